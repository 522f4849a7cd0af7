//! `use` and `mod`, the files that they lead to, and crates.

use crate::lang::prelude::*;

pub const IMPORTS: ImportSpec = ImportSpec {
    read: |node, all| match node.kind() {
        "use_declaration" => {
            node.field("argument").into_iter().for_each(|it| used(node, it, "", all));
        }
        "mod_item" if node.body().is_none() => {
            all.extend(
                node.field("name").map(|it| Import { nearby: true, ..Import::new(node, it) }),
            );
        }
        _ => {}
    },
    span: |node| if node.kind() == "use_declaration" { 0..0 } else { node.bytes() },
    can_use_each_other: true,
    is_implicitly_used: |model, import, name, old_text| {
        may_be_trait(import, &name.local, old_text) || *model.once(|| has_child_modules(model))
    },
    ..ImportSpec::BASE
};

pub const MODULES: ModuleSpec = ModuleSpec {
    candidates: |_, from, import| Ok(module_files(from, import)),
    spelling: |_| None,
    is_redirected,
    search_forms: |word| vec![format!("mod {word};")],
    find_missing,
    has_paths: true,
    ..ModuleSpec::BASE
};

pub const PACKAGES: PackageSpec = PackageSpec {
    package_of: |module| {
        let standard = "std core alloc proc_macro test crate self super";
        packages::unless_standard(packages::first_part(module), standard)
    },
    is_manifest: |name| name == "Cargo.toml",
    is_provided: |project, from, package| {
        let is_bound = |(before, after): (&str, &str)| {
            before.ends_with("mod ")
                || after.starts_with([';', ',', '}'])
                || after.starts_with("::{self")
        };
        let text = project.text(from)?;
        Ok(text.places(package).any(is_bound) || text.contains("::*"))
    },
    ..PackageSpec::BASE
};

/// One import for each leaf of a `use` tree.
fn used(node: Node, tree: Node, prefix: &str, all: &mut Vec<Import>) {
    let join = |rest: &str| format!("{prefix}::{rest}").trim_matches(':').to_owned();
    match tree.kind() {
        "use_list" => tree.children().for_each(|it| used(node, it, prefix, all)),
        "scoped_use_list" => {
            let prefix = join(tree.field_text("path"));
            tree.field("list").into_iter().for_each(|it| used(node, it, &prefix, all));
        }
        "use_wildcard" => {
            let module = join(tree.first().map_or("", Node::text));
            all.push(Import { module, wildcard: true, ..Import::new(node, tree) });
        }
        _ => {
            let path = tree.field("alias").and(tree.field("path")).unwrap_or(tree);
            let mut name = path.field("name").unwrap_or(path);
            let mut import =
                Import { module: join(path.field_text("path")), ..Import::new(node, tree) };
            let itself = name.kind() == "self";
            if itself && let Some(list) = tree.parent().parent().field("path") {
                name = list.field("name").unwrap_or(list);
            } else if import.module.is_empty() {
                name.text().clone_into(&mut import.module);
            }
            let member = (!itself && import.module != name.text()).then(|| name.text());
            let local = tree.field("alias").unwrap_or(name);
            let exported = node.child("visibility_modifier").is_some();
            import
                .names
                .push(Imported { exported, ..Imported::new(member, local.text(), local.line()) });
            all.push(import);
        }
    }
}

/// A trait is used through its methods, without being named.
fn may_be_trait(import: &Import, name: &str, old_text: &Indexed) -> bool {
    const STRUCTS: &str = "HashMap HashSet BTreeMap BTreeSet VecDeque Arc Rc Mutex RwLock RefCell Cell \
        Cow Path PathBuf File Duration Instant SystemTime Command Ordering Range OsStr OsString Result";
    const WITHOUT_TRAITS: &str = "std::collections std::sync std::sync::atomic std::sync::mpsc \
        std::path std::time std::cell std::fs std::ffi";
    let as_value = |(before, after): (&str, &str)| {
        after.starts_with(" {") && !before.ends_with(": ") && !before.ends_with("+ ")
            || after.starts_with('(')
            || after.starts_with("::new(")
            || before.ends_with(['&', '<'])
            || before.ends_with("-> ")
            || before.ends_with("&mut ")
    };
    name.starts_with(char::is_uppercase)
        && name.contains(char::is_lowercase)
        && !listed(STRUCTS, name)
        && !listed(WITHOUT_TRAITS, &import.module)
        && (import.module == "anyhow" || !old_text.places(name).any(as_value))
}

/// Modules in other files can reach a private import through `super`.
fn has_child_modules(model: &Model) -> bool {
    !model.path.ends_with("main.rs")
        && model.root().children().any(|it| it.kind() == "mod_item" && it.body().is_none())
}

fn module_files(from: &str, import: &Dependency) -> Vec<String> {
    if !import.nearby {
        return Vec::new();
    }
    let folder = paths::folder(from);
    let own = paths::join(folder, paths::name(from).trim_end_matches(".rs"));
    let is_root = matches!(paths::name(from), "main.rs" | "lib.rs" | "mod.rs" | "build.rs");
    let mut folders: Vec<String> = own.filter(|_| !is_root).into_iter().collect();
    // Any file may be the root of a crate, but those under `src` seldom are.
    if is_root || !paths::is_under(from, &["src"]) || folder.ends_with("bin") {
        folders.insert(0, folder.to_owned());
    }
    let name = import.module.trim_start_matches("r#");
    let bases = folders.iter().filter_map(|it| paths::join(it, name));
    bases.flat_map(|base| with_endings(&base, &[".rs", "/mod.rs"])).collect()
}

/// `#[path]`, or a `mod` within a `mod`, puts a module somewhere else.
fn is_redirected(text: &Indexed, import: &Dependency) -> bool {
    let mut above = (1..=import.line).rev().map(|it| text.line(it));
    let own = above.next().unwrap_or_default();
    own.starts_with([' ', '\t'])
        || own.contains("path") && own.contains("#[")
        || above.take_while(|it| it.starts_with("#[")).any(|it| it.contains("path"))
}

/// Looks in the last file on a `crate::` path for the name that the path takes from it.
fn find_missing(
    project: &dyn Project,
    from: &str,
    import: &Dependency,
    name: &str,
) -> Result<Option<Missing>> {
    const UNLISTED: &[&str] =
        &["*;", "*}", "*,", "\ninclude!", "paste!", "derive(Builder", "strum", "::include_"];
    let mut parts = import.module.split("::").chain([name]);
    let root = paths::ancestors(from).find(|it| paths::name(it) == "src");
    let Some(root) = root.filter(|_| parts.next() == Some("crate") && !from.contains("/bin/"))
    else {
        return Ok(None);
    };
    let (mut folder, mut file) = (root.to_owned(), None);
    for part in parts {
        folder = format!("{folder}/{part}");
        if let Some(next) = project.existing(with_endings(&folder, &[".rs", "/mod.rs"]))? {
            file = Some(next);
            continue;
        }
        // The root is left out: a crate may have two, and exported macros land there.
        let Some(file) = file else { break };
        let text = project.text(&file)?;
        return Ok(Missing::in_text(part, file, &text, UNLISTED).filter(|_| !text.is_empty()));
    }
    Ok(None)
}
