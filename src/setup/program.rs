//! How hooks and timers, which do not have the user's shell, find jarvis and its tools.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::outcome::problem;
use crate::process::find_on_path;

/// This program, by its name on PATH if it has one: a package manager's link outlasts an upgrade.
pub fn binary() -> Result<PathBuf> {
    let running = std::env::current_exe().and_then(|it| it.canonicalize());
    let running = running.context("cannot tell where jarvis is installed")?;
    let is_this =
        |it: &PathBuf| it.is_absolute() && it.canonicalize().is_ok_and(|it| it == running);
    Ok(find_on_path("jarvis").filter(is_this).unwrap_or(running))
}

/// PATH without repeats and without the entries that depend on the current folder.
pub fn search_path() -> String {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut folders: Vec<String> = Vec::new();
    for folder in std::env::split_paths(&path).filter(|folder| folder.is_absolute()) {
        folders
            .extend(writable(&folder).ok().map(str::to_owned).filter(|it| !folders.contains(it)));
    }
    if folders.is_empty() { "/usr/bin:/bin".to_owned() } else { folders.join(":") }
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
