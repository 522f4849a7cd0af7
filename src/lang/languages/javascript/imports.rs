//! ES modules and `require`, the files that they lead to, and npm packages.

use super::components;
use crate::lang::prelude::*;

pub const IMPORTS: ImportSpec = ImportSpec {
    read: |node, all| match node.kind() {
        "import_statement" | "export_statement" => all.extend(statement(node)),
        "call_expression" => all.extend(required(node)),
        _ => {}
    },
    is_guard: |node| node.kind() == "try_statement",
    span: |node| {
        Some(node.parent()).filter(|it| it.kind() == "variable_declarator").unwrap_or(node).bytes()
    },
    is_implicitly_used: |model, _, name, _| {
        listed("React h jsx Fragment", &name.local)
            || model.path.ends_with(".d.ts")
            || model.language.markup.is_some() && components::may_use(model.text, &name.local)
    },
    ..ImportSpec::BASE
};

pub const MODULES: ModuleSpec = ModuleSpec {
    candidates,
    folder_passes_names_on: false,
    has_relative_imports: true,
    assets: "json css scss svg png",
    search_forms: |word| vec![format!("/{word}")],
    find_missing,
    ..ModuleSpec::BASE
};

pub const PACKAGES: PackageSpec = PackageSpec {
    package_of,
    is_manifest: |name| name == "package.json",
    is_other_source: |name| {
        name.contains("config.") && !name.contains("lint") || name.contains("importmap")
    },
    lists,
    ..PackageSpec::BASE
};

fn statement(node: Node) -> Option<Import> {
    let holder = node.child("import_require_clause").unwrap_or(node);
    let mut import = Import::new(node, holder.field("source")?);
    let binders = ["import_clause", "namespace_import", "import_require_clause"];
    for part in node.descendants() {
        match part.kind() {
            "import_specifier" => {
                let name = part.field("name")?;
                import.bind(Some(name.text()), part.field("alias").unwrap_or(name));
            }
            "export_specifier" => {
                let name = Imported::new(Some(part.field_text("name")), "", part.line());
                import.names.push(Imported { exported: true, ..name });
            }
            "identifier" if part.parent().is(&binders) => import.bind(None, part),
            _ => {}
        }
    }
    Some(import)
}

fn required(call: Node) -> Option<Import> {
    matches!(call.field_text("function"), "require" | "import").then_some(())?;
    let path = call.field("arguments")?.first().filter(|it| it.kind() == "string")?;
    let mut import = Import::new(call, path);
    let declarator = Some(call.parent()).filter(|it| it.kind() == "variable_declarator");
    let target = declarator.filter(|_| call.field_text("function") == "require");
    match target.and_then(|it| it.field("name")) {
        Some(name) if name.kind() == "identifier" => import.bind(None, name),
        Some(pattern) => {
            for part in pattern.children() {
                match part.field("value") {
                    None if part.first().is_none() => import.bind(Some(part.text()), part),
                    Some(local) if local.kind() == "identifier" => {
                        import.bind(Some(part.field_text("key")), local);
                    }
                    _ => {}
                }
            }
        }
        None => {}
    }
    for name in &mut import.names {
        name.exported = call.parent().parent().parent().kind() == "export_statement";
    }
    Some(import)
}

fn candidates(project: &dyn Project, from: &str, import: &Dependency) -> Result<Vec<String>> {
    Ok(base(project, from, &import.module)?.map(|it| files(&it, from)).unwrap_or_default())
}

/// The path that an import leads to, which may lack its extension.
fn base(project: &dyn Project, from: &str, module: &str) -> Result<Option<String>> {
    let module = module.split(['?', '!']).next().unwrap_or_default();
    if module.contains("/$") || module.contains("/+types") || module.contains(['*', '{']) {
        return Ok(None);
    }
    if module.starts_with("./") || module.starts_with("../") {
        return Ok(paths::join(paths::folder(from), module));
    }
    let (roots, rest): (&[&str], _) = match module.split_once('/') {
        Some(("$lib", rest)) => (&["src/lib"], rest),
        Some(("@" | "~", rest)) => (&["src", "app", ""], rest),
        _ => return Ok(None),
    };
    // An alias is configured in many ways. It counts only where its usual meaning finds the folder.
    let Some(manifest) = project.nearest(from, "package.json")?.filter(|_| rest.contains('/'))
    else {
        return Ok(None);
    };
    let within = |root: &&str| {
        paths::join(paths::folder(&manifest), &format!("{root}/{}", paths::folder(rest)))
    };
    let folder = project.existing(roots.iter().filter_map(within).collect())?;
    Ok(folder.and_then(|it| paths::join(&it, paths::name(rest))))
}

fn files(base: &str, from: &str) -> Vec<String> {
    const OTHERS: &str =
        "vue svelte json d.ts node coffee css scss mdx ios.js ios.tsx web.js web.tsx";
    let mut extensions: Vec<&str> = super::SPEC.extensions.split(' ').collect();
    extensions.sort_by_key(|it| *it != paths::extension(from));
    extensions.extend(OTHERS.split(' '));
    // TypeScript imports a source by the name of what it compiles to.
    let stem = [".js", ".jsx", ".mjs", ".cjs"].iter().find_map(|it| base.strip_suffix(it));
    let completed =
        |stem: &str| extensions.iter().map(|it| format!("{stem}.{it}")).collect::<Vec<_>>();
    let index = completed(format!("{base}/index").trim_start_matches('/'));
    let mut all =
        [completed(stem.unwrap_or(base)), index, with_endings(base, &["/package.json"])].concat();
    if stem.is_some() || !paths::extension(base).is_empty() {
        all.insert(0, base.to_owned());
    }
    all
}

fn find_missing(
    project: &dyn Project,
    from: &str,
    import: &Dependency,
    name: &str,
) -> Result<Option<Missing>> {
    const UNLISTED: &[&str] = &[
        "export *",
        "export type *",
        "module.exports = require",
        "Object.",
        "exports[",
        "export =",
        "module.exports = new",
    ];
    let module = project.existing(candidates(project, from, import)?)?;
    let Some(module) = module.filter(|it| super::SPEC.covers(it)) else { return Ok(None) };
    let text = project.text(&module)?;
    let is_assigned = text.contains("module.exports = ") && !text.contains("module.exports = {");
    let is_spread = text.contains("module.exports") && text.contains("...");
    let is_readable = !(text.is_empty() || is_assigned || is_spread);
    Ok(Missing::in_text(name, module, &text, UNLISTED).filter(|_| is_readable))
}

fn package_of(module: &str) -> Option<&str> {
    if module.contains([':', '!']) || module.starts_with("@/") {
        return None;
    }
    let slash = module.match_indices('/').nth(usize::from(module.starts_with('@')));
    let package = &module[..slash.map_or(module.len(), |it| it.0)];
    packages::unless_standard(package, include_str!("standard-modules.txt"))
}

fn lists(manifest: &str, package: &str) -> bool {
    let scope = package.split('/').next().unwrap_or(package);
    let forms = [
        format!("\"{package}\""),
        format!("\"@types/{package}\""),
        format!("'{package}'"),
        format!("{scope}/*"),
        format!("'{scope}'"),
        format!("\"{scope}\""),
    ];
    forms.iter().any(|it| manifest.contains(it))
        || package.starts_with("@theme")
        || package.starts_with("@site")
}
