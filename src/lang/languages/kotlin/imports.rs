//! Kotlin's imports. A file need not be named for what it holds, nor lie where its package says.

use super::super::java::SPEC as JAVA;
use crate::lang::prelude::*;

/// The functions that syntax calls without their names.
const OPERATORS: &str = "getValue setValue provideDelegate get set invoke contains iterator next hasNext \
    compareTo rangeTo rangeUntil plus minus times div rem inc dec not unaryPlus unaryMinus plusAssign \
    minusAssign timesAssign divAssign remAssign assign";

pub const IMPORTS: ImportSpec = ImportSpec {
    read: |node, all| all.extend(import(node)),
    is_implicitly_used: |model, _, Imported { local, .. }, _| {
        let is_extension = model.indexed.places(local).any(|(before, _)| {
            before.ends_with('.')
                && !before.rsplit('\n').next().is_some_and(|it| it.starts_with("import "))
        });
        is_extension || listed(OPERATORS, local) || local.starts_with("component")
    },
    waivers: &["ktlint", "Suppress"],
    ..ImportSpec::BASE
};

pub const MODULES: ModuleSpec = ModuleSpec {
    candidates,
    spelling: |import| {
        import.members.first().map(|(name, _)| format!("{}.{name}\n", import.module))
    },
    is_elsewhere: |project, from, import, likeliest| {
        let Some((name, _)) = import.members.first() else { return Ok(true) };
        Ok(is_generated(name)
            || project.has_namesake(name)?
            || is_held_beside(project, likeliest, name)?
            || (JAVA.modules.is_elsewhere)(
                project,
                from,
                import,
                &likeliest.replace("/java/", "/kotlin/"),
            )?)
    },
    search_forms: |word| vec![format!(".{word}")],
    replacement: JAVA.modules.replacement,
    member_accesses: &["navigation_expression"],
    module_of_owner: type_of_owner,
    find_missing,
    has_extensions: true,
    ..ModuleSpec::BASE
};

fn import(node: Node) -> Option<Import> {
    let path = (node.kind() == "import").then(|| node.child("qualified_identifier"))??;
    let spelt = path.text().replace('`', "");
    if node.child("*").is_some() {
        return Some(Import { module: spelt, wildcard: true, ..Import::new(node, path) });
    }
    let (module, name) = spelt.rsplit_once('.')?;
    let local = node.child("identifier").map_or(name, Node::text);
    let names = vec![Imported::new(Some(name), local, node.line())];
    Some(Import { module: module.to_owned(), names, ..Import::new(node, path) })
}

/// The package that a file of Kotlin or Java declares.
pub fn package_of(text: &Indexed) -> String {
    let name = text
        .lines_with("package ")
        .find_map(|(_, it)| it.strip_prefix("package ")?.split([';', '/']).next());
    name.unwrap_or_default().trim().replace('`', "")
}

/// The folders of a package in each source set of the module that holds the file at `from`.
pub fn folders_of(project: &dyn Project, from: &str, package: &str) -> Result<Vec<String>> {
    let own = package_of(&*project.text(from)?).replace('.', "/");
    let Some(root) = paths::folder(from).strip_suffix(&own) else { return Ok(Vec::new()) };
    let root = root.trim_end_matches('/');
    let mut roots = vec![root.to_owned()];
    if listed("kotlin java", paths::name(root)) {
        let sources = paths::folder(paths::folder(root));
        for set in project.folder(sources)?.keys() {
            roots
                .extend(["kotlin", "java"].map(|it| paths::child(sources, &format!("{set}/{it}"))));
        }
    }
    let mut folders = Vec::new();
    for folder in roots.iter().filter_map(|it| paths::join(it, &package.replace('.', "/"))) {
        if !folders.contains(&folder) && project.has(&folder)? {
            folders.push(folder);
        }
    }
    Ok(folders)
}

/// Only for a class of a package that this module holds.
fn candidates(project: &dyn Project, from: &str, import: &Dependency) -> Result<Vec<String>> {
    let class =
        import.members.first().map(|it| &it.0).filter(|it| it.starts_with(char::is_uppercase));
    let Some(class) = class.filter(|_| !import.module.contains(char::is_uppercase)) else {
        return Ok(Vec::new());
    };
    // A project may also put a few classes of its own into a library's package.
    if !package_of(&*project.text(from)?)
        .split('.')
        .zip(import.module.split('.'))
        .take(2)
        .all(|(a, b)| a == b)
    {
        return Ok(Vec::new());
    }
    let mut files = Vec::new();
    for folder in folders_of(project, from, &import.module)? {
        if project.folder(&folder)?.keys().any(|it| super::SPEC.covers(it)) {
            files.extend(with_endings(&paths::child(&folder, class), &[".kt", ".java"]));
        }
    }
    Ok(files)
}

/// Only in an object without a supertype, or in an enum, in a file of its name.
fn find_missing(
    project: &dyn Project,
    from: &str,
    owner: &Dependency,
    name: &str,
) -> Result<Option<Missing>> {
    const OF_ANY: &str = "let run also apply takeIf takeUnless to toString hashCode equals javaClass entries serializer";
    let (user, owner) = (project.text(from)?, &owner.module);
    let package = imported_from(&user, owner).map_or_else(|| package_of(&user), str::to_owned);
    let files = folders_of(project, from, &package)?
        .into_iter()
        .map(|it| paths::child(&it, &format!("{owner}.kt")));
    let Some(file) = project.existing(files.collect())? else { return Ok(None) };
    let text = project.text(&file)?;
    let is_closed = text.has_word(&format!("object {owner} {{"))
        || text.has_word(&format!("enum class {owner}")) && name.starts_with(char::is_uppercase);
    Ok(Missing::in_text(name, file, &text, &["expect ", "actual "])
        .filter(|_| is_closed && !listed(OF_ANY, name) && name != "Companion"))
}

/// The package from which a text imports a name.
pub fn imported_from<'a>(text: &'a Indexed, name: &str) -> Option<&'a str> {
    let ending = format!(".{name}");
    text.lines_with(&ending).find_map(|(number, _)| {
        text.line(number)
            .strip_prefix("import ")?
            .trim_end_matches([';', ' '])
            .strip_suffix(&ending)
    })
}

/// Whether any file in a folder named like that of `file` spells a name other than in an import.
fn is_held_beside(project: &dyn Project, file: &str, name: &str) -> Result<bool> {
    let package = paths::name(paths::folder(file));
    let mut files = project.with_stem_of(package)?;
    files.retain(|it| paths::name(paths::folder(it)) == package);
    for path in files {
        if super::SPEC.covers(path) && declares(&*project.text(path)?, name) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether a text of Kotlin or Java declares a name, at any depth.
pub fn declares(text: &Indexed, name: &str) -> bool {
    const KEYWORDS: &str = "class interface object typealias enum record fun val var";
    text.places(name).any(|(before, _)| {
        let line = before.rsplit('\n').next().unwrap_or_default();
        let has_receiver = line.ends_with('.') || line.ends_with("> ");
        listed(KEYWORDS, brackets::last_word(line.trim_end()))
            || has_receiver
                && !line.contains('=')
                && words(line).any(|it| listed("fun val var", it))
    })
}

/// Whether a class is named as Android's tools and the usual processors name theirs.
pub fn is_generated(name: &str) -> bool {
    const ENDINGS: &str =
        "binding directions args impl builder factory adapter config grpc kt proto queries";
    let parts = split_identifier(name);
    !name.contains(char::is_lowercase)
        || name.contains('_')
        || listed("Res Manifest BuildKonfig", name)
        || parts.first().is_some_and(|it| listed("dagger hilt glide", it) || it.starts_with('q'))
        || parts.last().is_some_and(|it| listed(ENDINGS, it))
}
