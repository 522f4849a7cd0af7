//! Java's imports, and the source files that they lead to.

use crate::lang::prelude::*;

pub const IMPORTS: ImportSpec =
    ImportSpec { read: |node, all| all.extend(import(node)), ..ImportSpec::BASE };

pub const MODULES: ModuleSpec = ModuleSpec {
    candidates,
    spelling: |import| match import.members.first() {
        Some((class, _)) => Some(format!("{}.{class};", import.module)),
        None => Some(import.module.clone()),
    },
    // Another source folder, or Kotlin, may hold the class.
    is_elsewhere: |project, from, import, likeliest| {
        // A project may put a class of its own into a library's package.
        let maker: Vec<&str> = import.module.split('.').take(2).collect();
        let is_foreign = maker.len() == 2
            && listed("com org io net android androidx", maker[0])
            && !from.contains(&maker.join("/"));
        Ok(is_foreign
            || is_made_for_android(likeliest)
            || has_schemas(project, likeliest)?
            || is_in_kotlin(project, likeliest)?
            || project.has_namesake(paths::name(likeliest).trim_end_matches(".java"))?
            || project.has(&paths::folder(likeliest).replace("java", "kotlin"))?
                && likeliest.contains("java/"))
    },
    search_forms: |word| vec![format!(".{word};")],
    replacement: |gone, import| {
        Some(format!("{}/{}", import.module.replace('.', "/"), super::SPEC.module_word(gone)))
    },
    member_accesses: &["field_access", "method_invocation"],
    module_of_owner: |_, owner| {
        let is_class = owner.starts_with(char::is_uppercase) && owner.contains(char::is_lowercase);
        is_class.then(|| owner.to_owned())
    },
    find_missing: |project, from, import, name| {
        let Some(file) = class_file(project, from, &import.module)? else { return Ok(None) };
        let (text, unlisted) = (project.text(&file)?, &[" extends ", " implements ", "lombok"]);
        Ok(Missing::in_text(name, file, &text, unlisted).filter(|_| !text.is_empty()))
    },
    ..ModuleSpec::BASE
};

fn import(node: Node) -> Option<Import> {
    let path = (node.kind() == "import_declaration").then(|| node.first())??;
    if node.child("asterisk").is_some() {
        return Some(Import { wildcard: true, ..Import::new(node, path) });
    }
    let (mut import, name) = (Import::new(node, path.field("scope")?), path.field("name")?);
    import.bind(Some(name.text()), name);
    Some(import)
}

/// Whether Kotlin may give the class of this file: among others in one file, or as `@file:JvmName`.
pub fn is_in_kotlin(project: &dyn Project, file: &str) -> Result<bool> {
    let (package, class) = (paths::name(paths::folder(file)), super::SPEC.module_word(file));
    let is_beside = |path: &&str| paths::name(paths::folder(path)) == package;
    for path in project.with_extension("kt")?.into_iter().filter(is_beside) {
        let text = project.text(path)?;
        let is_declared = |(before, _): (&str, &str)| {
            before.ends_with("JvmName(\"")
                || listed("class interface object", brackets::last_word(before.trim_end()))
        };
        if class.ends_with("Kt") || text.places(class).any(is_declared) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the module of a file has schemas or queries, which are compiled to classes of any name.
pub fn has_schemas(project: &dyn Project, file: &str) -> Result<bool> {
    let module = file.rfind("src/").map_or("", |at| &file[..at]);
    for extension in "proto sq graphql thrift avsc g4 xsd wsdl aidl fbs".split(' ') {
        if project.with_extension(extension)?.iter().any(|it| it.starts_with(module)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The source folder of a file, and its twins for main and test code.
fn roots(project: &dyn Project, from: &str) -> Result<Vec<String>> {
    let text = project.text(from)?;
    let package = text
        .lines_with("package ")
        .find_map(|(_, it)| it.strip_prefix("package ")?.split(';').next());
    let package = package.unwrap_or_default().trim().replace('.', "/");
    let Some(root) = paths::folder(from).strip_suffix(&package) else { return Ok(Vec::new()) };
    let root = root.trim_end_matches('/');
    let mut roots =
        vec![root.to_owned(), root.replace("test", "main"), root.replace("test", "src")];
    roots.dedup();
    Ok(roots)
}

/// Only for a class whose package, or the one above it, holds classes of this project.
fn candidates(project: &dyn Project, from: &str, import: &Dependency) -> Result<Vec<String>> {
    let mut parts =
        import.module.split('.').chain(import.members.first().map(|it| it.0.as_str())).peekable();
    let package: Vec<&str> =
        std::iter::from_fn(|| parts.next_if(|it| !it.starts_with(char::is_uppercase))).collect();
    let Some(class) = parts.next().filter(|_| package.len() > 1) else { return Ok(Vec::new()) };
    let (mut files, mut is_ours) = (Vec::new(), false);
    for root in roots(project, from)? {
        let Some(folder) = paths::join(&root, &package.join("/")) else { continue };
        for near in [folder.as_str(), paths::folder(&folder)] {
            is_ours |= project.folder(near)?.keys().any(|it| paths::extension(it) == "java");
        }
        files.push(format!("{folder}/{class}.java"));
    }
    Ok(if is_ours { files } else { Vec::new() })
}

/// The project's file for a class that the file at `from` names.
pub fn class_file(project: &dyn Project, from: &str, name: &str) -> Result<Option<String>> {
    let text = project.text(from)?;
    let statement = |keyword: &str, holding: &str| {
        let lines = text.lines_with(holding).map(|(_, it)| it);
        lines
            .filter_map(|it| it.strip_prefix(keyword)?.split(';').next())
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let imports = statement("import ", &format!(".{name}"));
    let imported = imports.iter().find_map(|it| it.strip_suffix(name)?.strip_suffix('.'));
    let own = text.once(|| statement("package ", "package "));
    let package = imported.or(own.first().map(String::as_str)).unwrap_or_default();
    let file = format!("{}/{name}.java", package.replace('.', "/"));
    project.existing(roots(project, from)?.iter().filter_map(|it| paths::join(it, &file)).collect())
}

/// The classes that Android's build writes from layouts, navigation graphs and the manifest.
fn is_made_for_android(file: &str) -> bool {
    let class = paths::name(file).trim_end_matches(".java");
    listed("BuildConfig BR Manifest", class)
        || paths::is_under(file, &["databinding"])
        || ["FragmentArgs", "FragmentDirections", "ActivityArgs"]
            .iter()
            .any(|it| class.ends_with(it))
}
