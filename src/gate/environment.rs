//! The variables that would otherwise lead a command in a checkout back to the user's work tree.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Settings for a child, in order. `None` removes a variable.
pub type Variables = Vec<(OsString, Option<OsString>)>;

/// An installer must not take the user's active virtual environment for its own.
pub(super) fn for_setup(work_tree: &Path, checkout: &Path) -> Variables {
    let mut variables = vec![("VIRTUAL_ENV".into(), None), ("UV_PROJECT_ENVIRONMENT".into(), None)];
    variables.extend(shared(work_tree, checkout));
    variables
}

pub(super) fn for_gates(work_tree: &Path, checkout: &Path) -> Variables {
    let mut variables = shared(work_tree, checkout);
    let is_python =
        ["pyproject.toml", "setup.py", "setup.cfg"].iter().any(|it| checkout.join(it).exists());
    if is_python && own_venv(checkout).is_none() {
        // This comes before an editable install of the work tree in whichever Python is used.
        let sources = Some(checkout.join("src")).filter(|it| it.is_dir());
        let first = sources.into_iter().chain([checkout.to_owned()]);
        variables.push(list("PYTHONPATH", first.chain(moved("PYTHONPATH", work_tree, checkout))));
    }
    variables
}

fn shared(work_tree: &Path, checkout: &Path) -> Variables {
    // Cargo trusts file times, so a target folder shared with the work tree would serve its builds.
    let is_cargo = checkout.join("Cargo.toml").exists() && !checkout.join(".cargo").exists();
    let mut variables = vec![
        ("CARGO_BUILD_TARGET_DIR".into(), None),
        ("CARGO_TARGET_DIR".into(), is_cargo.then(|| checkout.join("target").into())),
    ];
    for name in ["PYTHONPATH", "NODE_PATH"] {
        variables.push(list(name, moved(name, work_tree, checkout).into_iter()));
    }
    if let Some(venv) = own_venv(checkout) {
        variables.push(list("PATH", [venv.join("bin")].into_iter().chain(entries("PATH"))));
        variables.push(("VIRTUAL_ENV".into(), Some(venv.into())));
    }
    variables
}

fn own_venv(checkout: &Path) -> Option<PathBuf> {
    Some(checkout.join(".venv")).filter(|it| !it.is_symlink() && it.join("pyvenv.cfg").exists())
}

fn entries(name: &str) -> Vec<PathBuf> {
    let value = env::var_os(name).filter(|value| !value.is_empty());
    value.map(|value| env::split_paths(&value).collect()).unwrap_or_default()
}

/// A search path, with each folder of the work tree replaced by the checkout's.
fn moved(name: &str, work_tree: &Path, checkout: &Path) -> Vec<PathBuf> {
    let relocate =
        |path: PathBuf| path.strip_prefix(work_tree).map_or(path.clone(), |it| checkout.join(it));
    entries(name).into_iter().map(relocate).collect()
}

fn list(name: &str, folders: impl Iterator<Item = PathBuf>) -> (OsString, Option<OsString>) {
    (name.into(), env::join_paths(folders).ok().filter(|joined| !joined.is_empty()))
}
