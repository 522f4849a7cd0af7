//! How hooks, timers and agents, which do not have the user's shell, find jarvis and its tools.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::outcome::problem;
use crate::process::find_on_path;
use crate::ui;

/// The npm package that has the command, and depends on the one that has the binary.
const PACKAGE: &str = "jarvis-git";

/// What a path holds if a package runner put it there for one run.
const RUNNERS: [(&str, &str); 7] = [
    ("/_npx/", "npx"),
    ("/pnpm/dlx/", "pnpm dlx"),
    ("/bunx-", "bunx"),
    ("/archive-v0/", "uvx"),
    ("/pipx/.cache/", "pipx run"),
    ("/.cache/pipx/", "pipx run"),
    ("/Caches/pipx/", "pipx run"),
];
pub const INSTALL_FOR_GOOD: &str =
    "install jarvis for good, or as a dependency of the project, and run that one's `jarvis init`";

/// This program and never a wrapper, by a package manager's link if there is one: that outlasts an upgrade.
pub fn binary() -> Result<PathBuf> {
    let running = env::current_exe().and_then(|it| it.canonicalize());
    let running = running.context("cannot tell where jarvis is installed")?;
    let is_this =
        |it: &PathBuf| it.is_absolute() && it.canonicalize().is_ok_and(|it| it == running);
    let link = find_on_path("jarvis").into_iter().chain(links_to_store(&running)).find(is_this);
    Ok(link.unwrap_or(running))
}

/// pnpm and its like keep each version in a folder of its own, and link to the one in use.
fn links_to_store(running: &Path) -> Vec<PathBuf> {
    let modules = running.ancestors().nth(3).filter(|it| it.ends_with("node_modules"));
    let Some(inner) = modules.and_then(|it| running.strip_prefix(it).ok()) else {
        return Vec::new();
    };
    // A package's dependencies lie beside it, and `..` starts from where a link leads.
    let routes = [inner.to_owned(), Path::new(PACKAGE).join("..").join(inner)];
    let here = env::current_dir().unwrap_or_default();
    let folders = running.ancestors().chain(here.ancestors()).map(|it| it.join("node_modules"));
    let links = folders.flat_map(|folder| {
        let is_link =
            |route: &&PathBuf| route.iter().take(1).all(|it| folder.join(it).is_symlink());
        routes.iter().filter(is_link).map(|route| folder.join(route)).collect::<Vec<_>>()
    });
    links.collect()
}

/// For an agent's settings: the bare name where any shell's PATH leads to this program.
pub fn command() -> Result<String> {
    let binary = binary()?;
    warn_if_temporary(&binary);
    // A virtual environment is on PATH only while it is active.
    let is_in_venv = binary.ancestors().nth(2).is_some_and(|it| it.join("pyvenv.cfg").exists());
    let is_on_path = !is_in_venv && find_on_path("jarvis").is_some_and(|it| it == binary);
    Ok(if is_on_path { "jarvis" } else { writable(&binary)? }.to_owned())
}

/// Why a binary may vanish though nobody uninstalls it.
pub fn why_temporary(binary: &Path) -> Option<String> {
    let path = binary.to_string_lossy();
    let (_, runner) = RUNNERS.iter().find(|(part, _)| path.contains(part))?;
    Some(format!("{path} is in the cache of {runner}, which may be cleared any day"))
}

pub fn warn_if_temporary(binary: &Path) {
    static ONCE: std::sync::Once = std::sync::Once::new();
    if let Some(why) = why_temporary(binary) {
        ONCE.call_once(|| ui::warn(&format!("{why}; {INSTALL_FOR_GOOD}")));
    }
}

/// PATH without repeats, and without the entries that depend on the current folder or script.
pub fn search_path() -> String {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut folders: Vec<String> = Vec::new();
    for folder in env::split_paths(&path).filter(|it| it.is_absolute() && !is_for_a_script(it)) {
        folders
            .extend(writable(&folder).ok().map(str::to_owned).filter(|it| !folders.contains(it)));
    }
    if folders.is_empty() { "/usr/bin:/bin".to_owned() } else { folders.join(":") }
}

/// What npm, pnpm or Yarn put on PATH to run jarvis. A gate would find the work tree's tools there.
fn is_for_a_script(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    env::var_os("npm_config_user_agent").is_some()
        && (folder.ends_with("node_modules/.bin")
            || name == "node-gyp-bin"
            || name.starts_with("yarn--")
            || env::var_os("BERRY_BIN_FOLDER").is_some_and(|it| it == folder))
}

/// A path as text that a script, a unit, a plist and a crontab can all hold.
pub fn writable(path: &Path) -> Result<&str> {
    path.to_str().filter(|text| !text.contains(char::is_control)).ok_or_else(|| {
        problem(
            format!("{} has a control character or is not UTF-8", path.display()),
            "rename that folder",
        )
    })
}
