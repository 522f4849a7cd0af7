//! Where in the tree an import leads, by each language's conventions.

use anyhow::Result;

use crate::review::change::{Change, paths};
use crate::review::languages::{Dependency, Language};

/// The paths that would satisfy an import, the likeliest first. Empty for a package from
/// elsewhere, and wherever the conventions cannot tell.
pub fn candidates(
    change: &Change,
    language: Language,
    from: &str,
    import: &Dependency,
) -> Result<Vec<String>> {
    let (module, folder) = (import.module.as_str(), paths::folder(from));
    Ok(match language {
        Language::JavaScript => {
            script_base(change, from, module)?.map(|it| script_files(&it, from)).unwrap_or_default()
        }
        Language::Python => python_base(change, from, module)?.map_or_else(Vec::new, |base| {
            ends(&base, &[".py", "/__init__.py", "", ".pyi", ".pyx", ".c", ".cpp", ".rs"])
        }),
        Language::Rust if import.nearby => {
            let own = paths::join(folder, paths::name(from).trim_end_matches(".rs"));
            let is_root = matches!(paths::name(from), "main.rs" | "lib.rs" | "mod.rs" | "build.rs");
            let mut folders: Vec<String> = own.filter(|_| !is_root).into_iter().collect();
            // Any file may be the root of a crate, but those under `src` seldom are.
            if is_root || !paths::is_under(from, &["src"]) || folder.ends_with("bin") {
                folders.insert(0, folder.to_owned());
            }
            let bases =
                folders.iter().filter_map(|it| paths::join(it, module.trim_start_matches("r#")));
            bases.flat_map(|base| ends(&base, &[".rs", "/mod.rs"])).collect()
        }
        Language::Go => go_package(change, from, module)?.into_iter().collect(),
        Language::Java => java_files(change, from, import)?,
        Language::Ruby if import.nearby => paths::join(folder, module)
            .map_or_else(Vec::new, |it| ends(&it, &[".rb", "", ".so", ".bundle"])),
        Language::C => {
            let roots = paths::ancestors(from).flat_map(|it| {
                ["", "include", "src"].map(|sub| paths::join(it, &format!("{sub}/{module}")))
            });
            roots.flatten().collect()
        }
        _ => Vec::new(),
    })
}

/// The first of some paths that exists.
pub fn existing(
    change: &Change,
    candidates: impl IntoIterator<Item = String>,
) -> Result<Option<String>> {
    for path in candidates {
        if change.has(&path)? {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

/// The nearest file of this name in the folders that hold `from`.
pub fn nearest(change: &Change, from: &str, name: &str) -> Result<Option<String>> {
    existing(change, paths::ancestors(from).filter_map(|folder| paths::join(folder, name)))
}

fn ends(base: &str, endings: &[&str]) -> Vec<String> {
    endings
        .iter()
        .map(|ending| format!("{base}{ending}").trim_start_matches('/').to_owned())
        .collect()
}

fn script_base(change: &Change, from: &str, module: &str) -> Result<Option<String>> {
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
    let Some(manifest) = nearest(change, from, "package.json")?.filter(|_| rest.contains('/'))
    else {
        return Ok(None);
    };
    let within = |root: &&str| {
        paths::join(paths::folder(&manifest), &format!("{root}/{}", paths::folder(rest)))
    };
    let folder = existing(change, roots.iter().filter_map(within))?;
    Ok(folder.and_then(|it| paths::join(&it, paths::name(rest))))
}

fn script_files(base: &str, from: &str) -> Vec<String> {
    let mut extensions = Language::JavaScript.extensions().to_vec();
    extensions.sort_by_key(|it| *it != paths::extension(from) || matches!(*it, "vue" | "svelte"));
    extensions.extend([
        "json", "d.ts", "node", "coffee", "css", "scss", "mdx", "ios.js", "ios.tsx", "web.js",
        "web.tsx",
    ]);
    // TypeScript imports a source by the name of what it compiles to.
    let stem = [".js", ".jsx", ".mjs", ".cjs"].iter().find_map(|it| base.strip_suffix(it));
    let completed =
        |stem: &str| extensions.iter().map(|it| format!("{stem}.{it}")).collect::<Vec<_>>();
    let index = completed(format!("{base}/index").trim_start_matches('/'));
    let mut all = [completed(stem.unwrap_or(base)), index, ends(base, &["/package.json"])].concat();
    if stem.is_some() || !paths::extension(base).is_empty() {
        all.insert(0, base.to_owned());
    }
    all
}

pub fn python_base(change: &Change, from: &str, module: &str) -> Result<Option<String>> {
    let name = module.trim_start_matches('.');
    let path = name.replace('.', "/");
    if let Some(up) = (module.len() - name.len()).checked_sub(1) {
        return Ok(paths::join(paths::folder(from), &("../".repeat(up) + &path)));
    }
    let top = name.split('.').next().unwrap_or_default();
    for root in python_roots(change, from)? {
        if change.has(&paths::join(&root, &format!("{top}/__init__.py")).unwrap_or_default())? {
            return Ok(paths::join(&root, &path));
        }
    }
    // A module of one file looks like any package's name, unless it was forgotten or just removed.
    let roots = python_roots(change, from)?;
    let files = |root: &String| ends(&paths::child(root, top), &[".py", "/__init__.py"]);
    if existing(change, roots.iter().flat_map(files))?.is_some() {
        return Ok(None);
    }
    let was_here = |file: &String| {
        change.unstaged(file) || change.files.iter().any(|it| it.lost_path() == Some(file))
    };
    Ok(roots
        .iter()
        .find(|root| files(root).iter().any(was_here))
        .and_then(|root| paths::join(root, &path)))
}

/// The folders from which an absolute import in `from` may start: those that are no package.
pub fn python_roots(change: &Change, from: &str) -> Result<Vec<String>> {
    let mut roots = Vec::new();
    for folder in paths::ancestors(from) {
        if folder.is_empty() || !change.has(&format!("{folder}/__init__.py"))? {
            roots.extend(["", "src", "lib"].iter().filter_map(|it| paths::join(folder, it)));
        }
    }
    Ok(roots)
}

fn go_package(change: &Change, from: &str, module: &str) -> Result<Option<String>> {
    let Some(manifest) = nearest(change, from, "go.mod")? else { return Ok(None) };
    let text = change.text(&manifest)?.unwrap_or_default();
    let own = text.lines().find_map(|it| it.strip_prefix("module ")?.split_whitespace().next());
    let Some(own) = own else { return Ok(None) };
    // Another module may have a path below this one's.
    let required = text.split_whitespace().any(|it| it.len() > own.len() && module.starts_with(it));
    let rest =
        module.strip_prefix(own).filter(|it| !required && (it.is_empty() || it.starts_with('/')));
    Ok(rest.and_then(|it| paths::join(paths::folder(&manifest), it)))
}

/// The source folder of a Java file, and its twins for main and test code.
pub fn java_roots(change: &Change, from: &str) -> Result<Vec<String>> {
    let text = change.text(from)?.unwrap_or_default();
    let package = text.lines().find_map(|it| it.strip_prefix("package ")?.split(';').next());
    let package = package.unwrap_or_default().trim().replace('.', "/");
    let Some(root) = paths::folder(from).strip_suffix(&package) else { return Ok(Vec::new()) };
    let root = root.trim_end_matches('/');
    let mut roots =
        vec![root.to_owned(), root.replace("test", "main"), root.replace("test", "src")];
    roots.dedup();
    Ok(roots)
}

/// Only for a class whose package, or the one above it, holds classes of this project.
fn java_files(change: &Change, from: &str, import: &Dependency) -> Result<Vec<String>> {
    let mut parts =
        import.module.split('.').chain(import.members.first().map(|it| it.0.as_str())).peekable();
    let package: Vec<&str> =
        std::iter::from_fn(|| parts.next_if(|it| !it.starts_with(char::is_uppercase))).collect();
    let Some(class) = parts.next().filter(|_| package.len() > 1) else { return Ok(Vec::new()) };
    let (mut files, mut is_ours) = (Vec::new(), false);
    for root in java_roots(change, from)? {
        let Some(folder) = paths::join(&root, &package.join("/")) else { continue };
        for near in [folder.as_str(), paths::folder(&folder)] {
            is_ours |= change.listing.folder(near)?.keys().any(|it| paths::extension(it) == "java");
        }
        files.push(format!("{folder}/{class}.java"));
    }
    Ok(if is_ours { files } else { Vec::new() })
}

/// Whether any file, wherever it is, has this name before its extension or a template's suffix.
/// This lists the whole tree, so it is the last check before a report.
pub fn has_namesake(change: &Change, ending: &str) -> Result<bool> {
    let matches = |path: &str| {
        path.rfind(ending).is_some_and(|at| {
            let rest = &path[at + ending.len()..];
            (at == 0 || path[..at].ends_with('/')) && (rest.is_empty() || rest.starts_with('.'))
        })
    };
    Ok(change.after.entries()?.iter().any(|entry| matches(&entry.path)))
}
