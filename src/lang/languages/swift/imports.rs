//! Swift's imports, and the packages that `Package.swift` declares.

use crate::lang::prelude::*;

pub const IMPORTS: ImportSpec =
    ImportSpec { read: |node, all| all.extend(import(node)), ..ImportSpec::BASE };

pub const MODULES: ModuleSpec = ModuleSpec {
    member_accesses: &["navigation_expression"],
    module_of_owner: type_of_owner,
    // Only in a type that conforms to nothing, in a file of its name.
    find_missing: |project, _, owner, name| {
        let Some(file) = only_file_named(project, &format!("{}.swift", owner.module))? else {
            return Ok(None);
        };
        let text = project.text(&file)?;
        let is_closed = ["enum", "struct", "class"].iter().any(|kind| {
            let header = format!("{kind} {} {{", owner.module);
            text.lines_with(&header)
                .any(|(_, it)| it.ends_with(&header) && !it.starts_with([' ', '\t']))
        });
        let is_implicit = listed("self init Type allCases", name);
        Ok(Missing::in_text(name, file, &text, &["\n@", "extension "])
            .filter(|_| is_closed && !is_implicit))
    },
    has_extensions: true,
    ..ModuleSpec::BASE
};

pub const PACKAGES: PackageSpec = PackageSpec {
    package_of: |module| Some(packages::first_part(module)).filter(|it| !comes_with_the_system(it)),
    is_manifest: |name| name == "Package.swift",
    // A product may hold several modules, whose names start like its own.
    lists: |manifest, module| {
        let stem =
            split_identifier(module).into_iter().find(|it| it != "swift").unwrap_or_default();
        let letters: String = stem.chars().take(3).collect();
        packages::lists_loosely(
            manifest,
            if module.starts_with(&letters.to_uppercase()) { &letters } else { &stem },
        )
    },
    // Code outside a package's own folders is built by Xcode.
    is_provided: |project, from, _| {
        let Some(manifest) = project.nearest(from, "Package.swift")? else { return Ok(true) };
        let within = from[paths::folder(&manifest).len()..].trim_start_matches('/');
        Ok(!within.starts_with("Sources/") && !within.starts_with("Tests/"))
    },
    ..PackageSpec::BASE
};

fn import(node: Node) -> Option<Import> {
    let path = (node.kind() == "import_declaration").then(|| node.child("identifier"))??;
    let (_, opened) = node.earlier(|it| it.kind() == "directive" && it.text().starts_with("#if"));
    let (_, closed) =
        node.earlier(|it| it.kind() == "directive" && it.text().starts_with("#endif"));
    Some(Import { wildcard: true, optional: opened > closed, ..Import::new(node, path) })
}

/// Apple adds frameworks every year, and names most of them in a few ways.
fn comes_with_the_system(module: &str) -> bool {
    let starts = ["_", "Core", "AV", "Foundation", "Metal", "Swift", "App", "IO", "XC", "Package"];
    let ends =
        ["Kit", "UI", "Services", "Toolbox", "Support", "Framework", "Extension", "Extensions"];
    !module.starts_with(char::is_uppercase)
        || starts.iter().any(|it| module.starts_with(it))
        || ends.iter().any(|it| module.ends_with(it))
        || listed(include_str!("standard-modules.txt"), module)
}
