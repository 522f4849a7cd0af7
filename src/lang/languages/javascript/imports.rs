//! ES modules and `require`, the files that they lead to, and npm packages.

use super::components;
use crate::lang::prelude::*;
use crate::lang::project::Route;
use crate::lang::project::exports::{self, Found};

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
        let has_jsx = || model.indexed.contains("</") || model.indexed.contains("/>");
        name.local == "React"
            || listed("h jsx Fragment", &name.local) && has_jsx()
            || model.path.ends_with(".d.ts")
            || model.language.markup.is_some() && components::may_use(&model.indexed, &name.local)
    },
    ..ImportSpec::BASE
};

pub const MODULES: ModuleSpec = ModuleSpec {
    candidates,
    folder_passes_names_on: false,
    has_relative_imports: true,
    assets: "json css scss sass less svg png jpg jpeg gif webp",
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
    import.wildcard = node.child("*").is_some();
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
    let module = import.module.split(['?', '!']).next().unwrap_or_default();
    // SvelteKit and React Router write a module of types for each route.
    if module.contains("/$") || module.contains("/+types") || module.contains(['*', '{']) {
        return Ok(Vec::new());
    }
    let is_relative = matches!(module.split('/').next(), Some("." | ".."));
    let route = if is_relative {
        let bases = paths::join(paths::folder(from), module).into_iter().collect();
        Some(Route { bases, is_sure: true, needs_listing: false })
    } else {
        project.route(from, module)?.or(usual_alias(project, from, module)?)
    };
    let Some(Route { bases, is_sure, .. }) = route else { return Ok(Vec::new()) };
    let mut all: Vec<String> = bases.iter().flat_map(|it| files(it, from)).collect();
    // `..` names a folder, and never the file of that name beside it.
    if matches!(paths::name(module), "" | "." | "..") {
        all.retain(|it| bases.iter().any(|base| paths::folder(it) == base));
    }
    if project.existing(all.clone())?.is_some() {
        return Ok(all);
    }
    // A tool rewrites the declarations that it generated, with whatever files it then finds.
    if from.ends_with(".d.ts") && has_generated_header(&project.text(from)?) {
        return Ok(Vec::new());
    }
    for base in &bases {
        all.extend(project.variants(from, base)?);
    }
    let merged = if is_relative { project.route(from, module)? } else { None };
    all.extend(merged.iter().flat_map(|it| &it.bases).flat_map(|it| files(it, from)));
    let counts = is_sure
        || all.iter().any(|it| project.is_removed(it) || project.is_unstaged(it))
        || project.existing(all.clone())?.is_some();
    Ok(if counts { all } else { Vec::new() })
}

fn has_generated_header(text: &str) -> bool {
    let comments = text.lines().take(10).filter(|it| it.trim_start().starts_with(['/', '*']));
    comments.flat_map(words).any(|it| it.eq_ignore_ascii_case("generated"))
}

/// Some frameworks set an alias with no setting to show for it. It counts only where its usual
/// meaning finds the folder.
fn usual_alias(project: &dyn Project, from: &str, module: &str) -> Result<Option<Route>> {
    let (roots, rest): (&[&str], _) = match module.split_once('/') {
        Some(("$lib", rest)) => (&["src/lib"], rest),
        Some(("@" | "~", rest)) => (&["src", "app", ""], rest),
        _ => return Ok(None),
    };
    let Some(manifest) = project.nearest(from, "package.json")? else { return Ok(None) };
    let within = |root: &&str| {
        paths::join(paths::folder(&manifest), &format!("{root}/{}", paths::folder(rest)))
    };
    let folder = project.existing(roots.iter().filter_map(within).collect())?;
    let base = folder.and_then(|it| paths::join(&it, paths::name(rest)));
    Ok(base.map(|it| Route { bases: vec![it], is_sure: rest.contains('/'), needs_listing: false }))
}

fn files(base: &str, from: &str) -> Vec<String> {
    const OTHERS: &str =
        "vue svelte json d.ts d.mts d.cts node coffee css scss mdx ios.js ios.tsx web.js web.tsx";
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
    let candidates = candidates(project, from, import)?;
    let Some(module) = project.existing(candidates.clone())? else { return Ok(None) };
    // A query such as `?worker` has the bundler make another module of the file.
    let is_missing = super::SPEC.covers(&module)
        && !import.module.contains(['?', '!'])
        && exports::offers(project, candidates, name)? == Found::No;
    Ok(is_missing.then(|| Missing::name(name, module)))
}

fn package_of(module: &str) -> Option<&str> {
    if module.contains([':', '!']) || module.starts_with("@/") {
        return None;
    }
    let slash = module.match_indices('/').nth(usize::from(module.starts_with('@')));
    let package = &module[..slash.map_or(module.len(), |it| it.0)];
    packages::unless_standard(package, include_str!("standard-modules.txt"))
}

fn lists(manifest: &Indexed, package: &str) -> bool {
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
