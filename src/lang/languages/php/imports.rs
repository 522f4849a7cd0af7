//! `use` and `require`, the files that Composer's PSR-4 map leads to, and Composer's packages.

use serde_json::Value;

use crate::lang::prelude::*;

pub const IMPORTS: ImportSpec = ImportSpec {
    read: |node, all| match node.kind() {
        "namespace_use_clause" => all.extend(used(node)),
        "require_expression" | "require_once_expression" => all.extend(required(node)),
        _ => {}
    },
    is_guard: |node| node.is(&["if_statement", "try_statement", "binary_expression"]),
    // A dot joins strings, and names are the same in any case.
    is_implicitly_used: |model, import, name, _| {
        let text = model.once(|| Indexed::new(model.text.to_ascii_lowercase()));
        let name = name.local.to_ascii_lowercase();
        text.places_in(import.span.end..text.len(), &name).any(|(before, after)| {
            after.starts_with("::")
                || before.ends_with('.') && after.starts_with('(')
                || before.ends_with("new ")
        })
    },
    is_use: |line, _| !line.ends_with(['$', '\\']) && !line.ends_with("->"),
    waivers: &["phpcs:", "@phpstan-", "@noinspection"],
    ..ImportSpec::BASE
};

pub const MODULES: ModuleSpec = ModuleSpec {
    candidates,
    index_stems: "",
    spelling: |import| Some(full_name(import) + if import.nearby { "" } else { ";" }),
    is_elsewhere,
    search_forms: |word| vec![format!("\\{word}"), format!("/{word}.php")],
    is_import_line: |line| words(line).any(|it| listed("use require require_once", it)),
    member_accesses: &["scoped_call_expression", "class_constant_access_expression"],
    module_of_owner: type_of_owner,
    find_missing,
    ..ModuleSpec::BASE
};

pub const PACKAGES: PackageSpec = PackageSpec {
    package_of: |module| {
        module.split('\\').next().filter(|it| !it.is_empty() && !listed(EXTENSIONS, it))
    },
    is_manifest: |name| name == "composer.json",
    is_other_source: |name| name == "composer.lock",
    // A package's name says little about its namespace, which only the lockfile records.
    is_provided: |project, from, vendor| {
        let manifest = project.nearest(from, "composer.json")?.unwrap_or_default();
        let is_locked = project.has(&paths::child(paths::folder(&manifest), "composer.lock"))?;
        let is_plugin = !project.text(&manifest)?.contains("psr-4");
        Ok(!is_locked || is_plugin || namespace_of(&*project.text(from)?).starts_with(vendor))
    },
    ..PackageSpec::BASE
};

/// The namespaces of PHP itself, of its usual extensions, and of attributes that only tools read.
const EXTENSIONS: &str = "Random Dom BcMath Pdo Uri FFI FTP IMAP LDAP PgSql Ds MongoDB Swoole OpenSwoole Relay \
    RdKafka Grpc Decimal parallel JetBrains Composer Facades Tests";

fn used(clause: Node) -> Option<Import> {
    let declaration = clause.outermost(&["namespace_use_group"]).parent();
    let path = clause.first()?;
    let prefix = declaration.child("namespace_name").map_or("", Node::text);
    let whole = format!("{prefix}\\{}", path.text());
    let (module, name) = whole
        .trim_start_matches('\\')
        .rsplit_once('\\')
        .unwrap_or(("", whole.trim_start_matches('\\')));
    let local = clause.field("alias").map_or(name, Node::text);
    // A function or a constant is in no file of its own.
    let is_class = clause.field("type").or_else(|| declaration.field("type")).is_none();
    Some(Import {
        module: module.to_owned(),
        names: vec![Imported::new(is_class.then_some(name), local, clause.line())],
        ..Import::new(declaration, path)
    })
}

/// `require __DIR__ . '/file.php'`. Any other path depends on how PHP is started.
fn required(node: Node) -> Option<Import> {
    let joined = node
        .first()
        .map(|it| it.first().filter(|_| it.kind() == "parenthesized_expression").unwrap_or(it))?;
    let (folder, _, path) = joined.operands()?;
    let is_literal = path.is_string() && !path.text().contains('$');
    (folder.text() == "__DIR__" && is_literal)
        .then(|| Import { nearby: true, ..Import::new(node, path) })
}

fn full_name(import: &Dependency) -> String {
    match import.members.first() {
        Some((class, _)) => format!("{}\\{class}", import.module),
        None => import.module.clone(),
    }
}

/// The first namespace that a text declares.
pub fn namespace_of<'a>(text: &'a Indexed) -> &'a str {
    let rest = text
        .lines_with("namespace ")
        .find_map(|(_, it)| it.trim_start_matches("<?php").trim_start().strip_prefix("namespace "));
    rest.and_then(|it| it.split([';', '{']).next()).unwrap_or_default().trim()
}

fn candidates(project: &dyn Project, from: &str, import: &Dependency) -> Result<Vec<String>> {
    if import.nearby {
        let path = paths::join(paths::folder(from), &import.module);
        return Ok(path.filter(|it| !paths::is_vendored(it)).into_iter().collect());
    }
    if import.members.is_empty() {
        Ok(Vec::new())
    } else {
        class_files(project, from, &full_name(import))
    }
}

/// Where the nearest `composer.json` has a class looked for.
pub fn class_files(project: &dyn Project, from: &str, class: &str) -> Result<Vec<String>> {
    let Some(manifest) = project.nearest(from, "composer.json")? else { return Ok(Vec::new()) };
    // The `syntax` rule reports a manifest that does not parse.
    let text = project.text(&manifest)?;
    let parsed = text.once(|| serde_json::from_str::<Value>(&text).ok());
    let Some(settings) = &*parsed else {
        return Ok(Vec::new());
    };
    let map = |standard| {
        let maps = ["autoload", "autoload-dev"].map(|it| settings[it][standard].as_object());
        maps.into_iter().flatten().flatten().map(move |entry| (standard, entry))
    };
    let mut files = Vec::new();
    for (standard, (prefix, folders)) in map("psr-4").chain(map("psr-0")) {
        let Some(rest) = class.strip_prefix(prefix.as_str()).filter(|_| !prefix.is_empty()) else {
            continue;
        };
        // The older standard keeps the prefix in the path.
        let rest = if standard == "psr-0" { class } else { rest };
        let folders = folders.as_array().map_or(std::slice::from_ref(folders), Vec::as_slice);
        let file = |folder| format!("{folder}/{}.php", rest.replace('\\', "/"));
        let found = folders
            .iter()
            .filter_map(Value::as_str)
            .filter_map(|it| paths::join(paths::folder(&manifest), &file(it)));
        files.extend(found.map(|it| (prefix.len(), it)));
    }
    files.sort_by_key(|(prefix, _)| std::cmp::Reverse(*prefix));
    Ok(files.into_iter().map(|(_, file)| file).collect())
}

/// `use` also names a namespace, and a package may add to the project's own.
fn is_elsewhere(
    project: &dyn Project,
    from: &str,
    import: &Dependency,
    likeliest: &str,
) -> Result<bool> {
    let Some((class, _)) = import.members.first() else { return Ok(false) };
    let text = project.text(from)?;
    if project.has(likeliest.trim_end_matches(".php"))? || text.contains(&format!("{class}\\")) {
        return Ok(true);
    }
    let folder = paths::folder(likeliest);
    let is_own = import.module.starts_with("App\\");
    if !is_own && !project.has(folder)? {
        return Ok(true);
    }
    let lock = project.nearest(from, "composer.lock")?.map(|it| project.text(&it)).transpose()?;
    let is_shared =
        |lock: &Indexed| lock.contains(&format!("\"{}\\\\\"", import.module.replace('\\', "\\\\")));
    // Without a lockfile, the root of a library's namespace may be shared with its siblings.
    if lock.map_or(!is_own && import.module.matches('\\').count() < 2, |it| is_shared(&it)) {
        return Ok(true);
    }
    let mut near = project.with_stem_of(paths::name(likeliest))?;
    near.retain(|it| paths::name(it) == paths::name(likeliest));
    let beside = project.folder(folder)?;
    let beside = beside.iter().filter(|it| it.1.is_some()).map(|it| paths::child(folder, it.0));
    for path in near.into_iter().map(str::to_owned).chain(beside) {
        let other = project.text(&path)?;
        if namespace_of(&other) == import.module && declares(&other, class) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Only where the class and all that it inherits from are the project's own.
fn find_missing(
    project: &dyn Project,
    from: &str,
    owner: &Dependency,
    name: &str,
) -> Result<Option<Missing>> {
    const MOST_READ: usize = 20;
    let (mut pending, mut read) = (vec![(from.to_owned(), owner.module.clone())], Vec::new());
    while let Some((user, class)) = pending.pop() {
        let Some(file) = file_of(project, &user, &class)?.filter(|_| read.len() < MOST_READ) else {
            return Ok(None);
        };
        let text = project.text(&file)?;
        if text.once(|| Indexed::new(text.to_lowercase())).has_word(&name.to_lowercase())
            || text.contains("__call")
        {
            return Ok(None);
        }
        let Some(model) = text.outline().filter(|it| !it.has_errors()) else { return Ok(None) };
        let clauses = model
            .nodes()
            .filter(|it| it.is(&["base_clause", "class_interface_clause", "use_declaration"]));
        let supertypes = clauses.flat_map(Node::children).map(|it| it.text().to_owned());
        pending.extend(
            model
                .once(|| supertypes.collect::<Vec<_>>())
                .iter()
                .map(|it| (file.clone(), it.clone())),
        );
        read.push(file.clone());
    }
    Ok(read
        .into_iter()
        .next()
        .filter(|_| !listed("cases from tryFrom", name))
        .map(|it| Missing::name(name, it)))
}

/// The project's file for a class that the file at `from` names.
fn file_of(project: &dyn Project, from: &str, class: &str) -> Result<Option<String>> {
    let text = project.text(from)?;
    let all = text.once(|| Indexed::of_lines(text.lines().filter(|it| it.starts_with("use "))));
    let mut imports = all.lines_with(class).map(|(_, it)| it).filter(|it| has_word(it, class));
    let full_name = match imports.next().map(|it| it["use ".len()..].trim_end_matches(';')) {
        Some(path) if path.ends_with(&format!("\\{class}")) => path.to_owned(),
        Some(_) => return Ok(None),
        None => format!("{}\\{class}", namespace_of(&text)),
    };
    project.existing(class_files(project, from, &full_name)?)
}

/// Whether a text declares a type of this name.
pub fn declares(text: &str, name: &str) -> bool {
    places(text, name).any(|(before, _)| {
        listed("class interface trait enum", brackets::last_word(before.trim_end()))
    })
}
