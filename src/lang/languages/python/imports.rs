//! Python's imports, the modules that they lead to, and distributions.

use super::waivers;
use crate::lang::prelude::*;
use crate::lang::project::Provided;
use crate::lang::project::exports::{self, Found};

pub const IMPORTS: ImportSpec = ImportSpec {
    read: |node, all| match node.kind() {
        "import_statement" => all.extend(node.children().map(|it| whole(node, it))),
        "import_from_statement" => all.extend(from(node)),
        _ => {}
    },
    is_guard: |node| node.kind() == "try_statement",
    is_use: |before, after| !is_in_sentence(before, after),
    is_implicitly_used: |model @ Model { path, .. }, import, name, _| {
        let hubs = "__init__ compat _compat conftest settings api";
        let is_hub = |part| listed(hubs, part) && (part != "api" || path.ends_with("api.py"));
        path.split(['/', '.']).any(is_hub)
            || name.member.is_none() && import.module.starts_with(&format!("{}.", name.local))
            || waivers::waives(model, "F401", name.line)
    },
    ..ImportSpec::BASE
};

pub const MODULES: ModuleSpec = ModuleSpec {
    candidates,
    has_relative_imports: true,
    spelling: |import| Some(format!("{} ", import.module)),
    search_forms: |word| vec![format!(".{word}"), format!("import {word}"), format!("from {word}")],
    import_of_word,
    find_missing,
    ..ModuleSpec::BASE
};

pub const PACKAGES: PackageSpec = PackageSpec {
    package_of: |module| {
        let package = packages::first_part(module);
        let is_standard = listed(include_str!("standard-modules.txt"), package);
        (package.starts_with(|c: char| c.is_ascii_alphabetic()) && !is_standard).then_some(package)
    },
    is_manifest: |name| {
        listed("pyproject.toml setup.py Pipfile", name) || name.contains("requirements")
    },
    is_other_source: |name| listed("setup.cfg tox.ini environment.yml uv.lock poetry.lock", name),
    lists: |manifest, package| {
        let other = DISTRIBUTIONS.iter().find(|it| it.0 == package);
        packages::lists_loosely(manifest, package)
            || other.is_some_and(|it| packages::lists_loosely(manifest, it.1))
    },
    // A module that was not staged, or was just removed, is the project's own too.
    is_provided: |project, from, package| {
        Ok(base(project, from, package)?.is_some() || project.text(from)?.contains("# /// script"))
    },
    ..PackageSpec::BASE
};

/// Modules whose distribution has another name.
const DISTRIBUTIONS: [(&str, &str); 9] = [
    ("PIL", "pillow"),
    ("cv2", "opencv"),
    ("sklearn", "scikit"),
    ("skimage", "scikit"),
    ("bs4", "beautifulsoup"),
    ("MySQLdb", "mysql"),
    ("fitz", "mupdf"),
    ("bson", "mongo"),
    ("google", "protobuf"),
];

fn whole(node: Node, name: Node) -> Import {
    let mut import = Import::new(node, name.field("name").unwrap_or(name));
    bind(&mut import, node, None, name.field("alias").or_else(|| name.first()).unwrap_or(name));
    import
}

fn from(node: Node) -> Option<Import> {
    let mut import = Import::new(node, node.field("module_name")?);
    // `from . util import a` means `.util`.
    import.module.retain(|it| !it.is_whitespace());
    import.wildcard = node.child("wildcard_import").is_some();
    for name in node.children().filter(|it| it.role() == "name") {
        let member = name.field("name").unwrap_or(name).text();
        bind(&mut import, node, Some(member), name.field("alias").unwrap_or(name));
    }
    Some(import)
}

/// `import a as a` says that the name is meant for importers.
fn bind(import: &mut Import, statement: Node, member: Option<&str>, local: Node) {
    let exported = statement.contains(&format!("{0} as {0}", local.text()));
    import.names.push(Imported { exported, ..Imported::new(member, local.text(), local.line()) });
}

/// A word of a sentence, in a string or a comment: no code has two names in a row.
fn is_in_sentence(before: &str, after: &str) -> bool {
    const KEYWORDS: &str = "and as assert async await case class def del elif else except for from global \
        if import in is lambda match nonlocal not or print raise return type while with yield";
    let previous = before.strip_suffix(' ').and_then(|it| it.rsplit([' ', '"']).next());
    let is_plain = |word: &str| {
        !word.is_empty() && word.chars().all(char::is_alphabetic) && !listed(KEYWORDS, word)
    };
    previous.is_some_and(is_plain) && !after.starts_with(['(', '['])
}

fn candidates(project: &dyn Project, from: &str, import: &Dependency) -> Result<Vec<String>> {
    let endings = [".py", "/__init__.py", "", ".pyi", ".pyx", ".c", ".cpp", ".rs"];
    let base = base(project, from, &import.module)?;
    let mut all = base.map_or_else(Vec::new, |base| with_endings(&base, &endings));
    // A package comes before a module of its name.
    if all.len() > 1 && project.has(&all[1])? {
        all.swap(0, 1);
    }
    Ok(all)
}

/// The path of a module, without its extension.
fn base(project: &dyn Project, from: &str, module: &str) -> Result<Option<String>> {
    let name = module.trim_start_matches('.');
    let path = name.replace('.', "/");
    if let Some(up) = (module.len() - name.len()).checked_sub(1) {
        return Ok(paths::join(paths::folder(from), &("../".repeat(up) + &path)));
    }
    let (top, roots) = (name.split('.').next().unwrap_or_default(), roots(project, from)?);
    for root in &roots {
        if project.has(&paths::join(root, &format!("{top}/__init__.py")).unwrap_or_default())? {
            return Ok(paths::join(root, &path));
        }
    }
    // A module of one file looks like any package's name, unless it was forgotten or just removed.
    let files = |root: &String| with_endings(&paths::child(root, top), &[".py", "/__init__.py"]);
    if project.existing(roots.iter().flat_map(files).collect())?.is_some() {
        return Ok(None);
    }
    let was_here = |file: &String| project.is_unstaged(file) || project.is_removed(file);
    let root = roots.iter().find(|root| files(root).iter().any(was_here));
    Ok(root.and_then(|root| paths::join(root, &path)))
}

/// The folders from which an absolute import in `from` may start: those that are no package.
fn roots(project: &dyn Project, from: &str) -> Result<Vec<String>> {
    let mut roots = Vec::new();
    for folder in paths::ancestors(from) {
        if folder.is_empty() || !project.has(&format!("{folder}/__init__.py"))? {
            roots.extend(["", "src", "lib"].iter().filter_map(|it| paths::join(folder, it)));
        }
    }
    roots.extend(project.source_roots(from)?);
    Ok(roots)
}

/// Like [`candidates`], and a plain name may also be a module of one file.
fn possible(project: &dyn Project, from: &str, import: &Import) -> Result<Vec<String>> {
    let mut all = candidates(project, from, &import.into())?;
    if all.is_empty() {
        let file = format!("{}.py", import.module.replace('.', "/"));
        all.extend(roots(project, from)?.iter().filter_map(|root| paths::join(root, &file)));
        all.retain(|it| it != from);
    }
    Ok(all)
}

pub fn through_wildcards(project: &dyn Project, path: &str, name: &str) -> Result<Provided> {
    let (text, mut answer) = (project.text(path)?, Provided::No);
    let Some(model) = text.outline() else { return Ok(answer) };
    for import in model.wildcards() {
        match exports::offers(project, possible(project, path, import)?, name)? {
            Found::Yes => return Ok(Provided::Yes),
            Found::No => {}
            Found::Unknown => {
                let module = &import.module;
                answer = Provided::Perhaps(format!(
                    "the names of `from {module} import *` are not all in the tree"
                ));
            }
        }
    }
    Ok(answer)
}

/// pytest collects the tests and the fixtures that a test file imports, and a fixture may be needed
/// by another one, or run by itself.
pub fn is_collected(
    project: &dyn Project,
    model: &Model,
    import: &Import,
    name: &Imported,
) -> Result<bool> {
    let Some(member) = name.member.as_deref().filter(|_| paths::is_test(model.path)) else {
        return Ok(false);
    };
    let defines_it = |candidates: &[String]| {
        let Some(path) = project.existing(candidates.to_vec())? else { return Ok(false) };
        let text = project.text(&path)?;
        let Some(source) = text.outline() else { return Ok(false) };
        let mut namesakes = source.exports_of(member);
        Ok(namesakes.any(|it| is_test_or_fixture(source.node_of(it), member)))
    };
    let start = possible(project, model.path, import)?;
    Ok(exports::follow(project, start, member, &defines_it)? == Found::Yes)
}

fn is_test_or_fixture(definition: Node, name: &str) -> bool {
    let is_fixture =
        |it: Node| it.text().split('(').next().is_some_and(|it| it.ends_with("fixture"));
    match definition.kind() {
        "function_definition" => {
            name.starts_with("test_")
                || definition.preceding().take_while(|it| it.kind() == "decorator").any(is_fixture)
        }
        "class_definition" => {
            let methods = definition.body().into_iter().flat_map(Node::descendants);
            name.starts_with("Test")
                && methods.into_iter().any(|it| it.field_text("name").starts_with("test"))
        }
        _ => definition.field("right").is_some_and(is_fixture),
    }
}

/// `from shop import cart` names a module, unless the package defines that name.
fn import_of_word(
    project: &dyn Project,
    from: &str,
    mut import: Dependency,
    word: &str,
) -> Result<Option<Dependency>> {
    if import.members.iter().any(|it| it.0 == word) && !import.module.ends_with(word) {
        let package = project.existing(candidates(project, from, &import)?)?;
        if has_word(&project.text(&package.unwrap_or_default())?, word) {
            return Ok(None);
        }
        import.module =
            format!("{}.{word}", import.module.strip_suffix('.').unwrap_or(&import.module));
    }
    Ok(Some(import))
}

fn find_missing(
    project: &dyn Project,
    from: &str,
    import: &Dependency,
    name: &str,
) -> Result<Option<Missing>> {
    let candidates = candidates(project, from, import)?;
    let module = project.existing(candidates.clone())?;
    let Some(module) = module.filter(|it| super::SPEC.covers(it)) else { return Ok(None) };
    let is_missing = exports::offers(project, candidates, name)? == Found::No;
    let missing = is_missing.then(|| Missing::name(name, module.clone()));
    if missing.is_none() || paths::name(&module) != "__init__.py" {
        return Ok(missing);
    }
    let folder = paths::folder(&module);
    let is_submodule = |file: &String| file.split('.').next() == Some(name);
    if name.starts_with('_') || project.folder(folder)?.keys().any(is_submodule) {
        return Ok(None);
    }
    let files = [format!("{name}.py"), name.to_owned()].map(|it| paths::join(folder, &it));
    let forgotten = files.into_iter().flatten().find(|it| project.is_unstaged(it));
    Ok(forgotten.map(|path| Missing { name: name.to_owned(), path, is_file: true }).or(missing))
}
