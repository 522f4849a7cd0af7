//! Go's imports, the folders that they lead to, and other modules.

use std::collections::HashSet;

use super::names::package_has;
use crate::lang::prelude::*;

pub const IMPORTS: ImportSpec = ImportSpec {
    read: |node, all| all.extend(import(node)),
    is_use: |_, after| after.starts_with('.'),
    // A package's name need not be the end of its path.
    is_implicitly_used: |model, import, Imported { local, .. }, old_text| {
        local == "C"
            || import.module.contains('.')
                && import.node(model).field("name").is_none()
                && !old_text.contains(&format!("{local}."))
    },
    ..ImportSpec::BASE
};

pub const MODULES: ModuleSpec = ModuleSpec {
    candidates: |project, from, import| {
        Ok(own_package(project, from, &import.module)?.into_iter().collect())
    },
    is_folder: true,
    search_forms: |word| vec![format!("/{word}")],
    // In a group of imports, a line holds nothing but the path.
    is_import_line: |_| true,
    member_accesses: &["selector_expression", "qualified_type"],
    module_of_owner,
    find_missing: |project, from, import, name| {
        let own = own_package(project, from, &import.module)?;
        let Some(folder) = project.existing(own.into_iter().collect())? else { return Ok(None) };
        Ok((!package_has(project, &folder, name, false, &|_, _| true)?)
            .then(|| Missing::name(name, folder)))
    },
    ..ModuleSpec::BASE
};

pub const PACKAGES: PackageSpec = PackageSpec {
    // The paths of standard packages start with no host.
    package_of: |module| {
        module.split('/').next()?.contains('.').then(|| packages::unless_standard(module, ""))?
    },
    is_manifest: |name| listed("go.mod go.work", name),
    lists: |manifest, package| listed_starts(manifest, package).any(|it| it.contains('.')),
    may_be_a_file: false,
    ..PackageSpec::BASE
};

fn import(node: Node) -> Option<Import> {
    let path = (node.kind() == "import_spec").then(|| node.field("path"))??;
    let mut import = Import::new(node, path);
    match node.field("name") {
        Some(name) if name.text() == "." => import.wildcard = true,
        Some(name) if name.text() == "_" => {}
        Some(name) => import.bind(None, name),
        None => {
            let is_version =
                |it: &str| it.strip_prefix('v').is_some_and(|n| n.parse::<u8>().is_ok());
            let mut parts = path.text().trim_matches(['"', '`']).rsplit(['/', '.', '-']);
            let local = parts.find(|it| !is_version(it) && *it != "go")?;
            import.names.push(Imported::new(None, local, path.line()));
        }
    }
    Some(import)
}

/// The package imported under a name, unless a variable hides it.
fn module_of_owner(access: Node, owner: &str) -> Option<String> {
    let may_hide = |it: &Node| it.is_variable() && it.role() != "operand";
    let hides = |function: Node| {
        let names = function.descendants().filter(may_hide).map(|it| it.text().to_owned());
        function.once(|| names.collect::<HashSet<_>>()).contains(owner)
    };
    let mut functions = access.ancestors().filter(|it| it.field("parameters").is_some());
    access.model().source_of(owner).filter(|_| !functions.any(hides))
}

/// The folder of a package of the file's own module.
fn own_package(project: &dyn Project, from: &str, module: &str) -> Result<Option<String>> {
    let Some(manifest) = project.nearest(from, "go.mod")? else { return Ok(None) };
    let text = project.text(&manifest)?;
    let own = text.lines().find_map(|it| it.strip_prefix("module ")?.split_whitespace().next());
    let Some(own) = own else { return Ok(None) };
    // Another module may have a path below this one's.
    let required = listed_starts(&text, module).any(|it| it.len() > own.len());
    let rest =
        module.strip_prefix(own).filter(|it| !required && (it.is_empty() || it.starts_with('/')));
    Ok(rest.and_then(|it| paths::join(paths::folder(&manifest), it)))
}

/// The words of a manifest with which a path starts.
fn listed_starts<'a>(manifest: &Indexed, path: &'a str) -> impl Iterator<Item = &'a str> {
    let words =
        manifest.once(|| manifest.split_whitespace().map(str::to_owned).collect::<HashSet<_>>());
    (1..=path.len()).filter_map(|end| path.get(..end)).filter(move |it| words.contains(*it))
}
