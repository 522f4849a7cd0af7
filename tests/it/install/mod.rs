//! `init`, `doctor`, and putting hooks and timers in place.

mod config_hooks;
mod doctor;
mod hooks;
mod init;
mod locations;
mod managers;
mod packages;
mod timer;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::support::{JARVIS, Ran, Sandbox};

/// Installs hooks, and then swaps the program that they start for one that logs its calls.
fn install_spied(sandbox: &Sandbox, arguments: &str) -> Ran {
    let link = sandbox.base.join("bin/jarvis");
    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink(JARVIS, &link).unwrap();
    let ran = sandbox.jarvis(&format!("install-hooks {arguments}"));
    // Without the launcher's note git waits for post-commit, so its call is logged in time.
    let forget = r#"rm -f "$(git rev-parse --git-common-dir)/jarvis-hooks/pre-commit.last-git""#;
    sandbox.stand_in("jarvis", &format!("shift; {forget}; {}", logger("jarvis:")));
    ran
}

/// Script text that logs a word, its first argument and how many lines of input it got.
fn logger(word: &str) -> String {
    format!("echo \"{word}${{1-}}:$(grep -c '')\" >>\"$HOME/calls\"")
}

/// The calls since the last look, sorted: config hooks and hook files run in another order.
fn calls(sandbox: &Sandbox) -> Vec<String> {
    let log = sandbox.base.join("home/calls");
    let mut calls: Vec<String> =
        fs::read_to_string(&log).unwrap_or_default().lines().map(str::to_owned).collect();
    fs::write(log, "").unwrap();
    calls.sort();
    calls
}

const COMMIT: [&str; 2] = ["jarvis:post-commit:0", "jarvis:pre-commit:0"];

/// Makes an empty commit and returns the calls that it caused.
#[track_caller]
fn commit_calls(sandbox: &Sandbox) -> Vec<String> {
    calls(sandbox);
    sandbox.git("commit -q --allow-empty -m Next").ok();
    calls(sandbox)
}

/// Every file below a folder with its mode and content, except jarvis's state and git's history.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, (u32, String)> {
    let mut found = BTreeMap::new();
    let unrelated = ["jarvis", ".jarvis", "objects", "refs", "logs", "index", "COMMIT_EDITMSG"];
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (path, about) = (entry.path(), entry.metadata().unwrap());
        if unrelated.iter().any(|name| entry.file_name() == *name) {
            continue;
        }
        if about.is_dir() {
            found.extend(snapshot(&path));
            continue;
        }
        let content = match fs::read_link(&path) {
            Ok(target) => format!("-> {}", target.display()),
            Err(_) => fs::read(&path).unwrap().escape_ascii().to_string(),
        };
        found.insert(path, (about.permissions().mode(), content));
    }
    found
}

#[track_caller]
fn assert_clean(sandbox: &Sandbox) {
    assert_eq!(sandbox.git("status --porcelain").ok().stdout, "");
}

/// Makes jarvis see git as this version, whichever really runs.
fn pretend_git_is(sandbox: &Sandbox, version: &str) {
    let git = crate::support::real_program("git").unwrap();
    let answer = format!("[ \"$1\" != version ] || exec echo git version {version}");
    sandbox.stand_in("git", &format!("{answer}\nexec '{}' \"$@\"", git.display()));
}

/// A repository in which jarvis relies on hook files alone.
pub fn with_older_git() -> Sandbox {
    let sandbox = Sandbox::new();
    pretend_git_is(&sandbox, "2.39.5");
    sandbox
}

/// A `systemctl` that logs its calls and remembers what is enabled.
pub fn with_systemd(sandbox: &Sandbox) {
    sandbox.stand_in(
        "systemctl",
        r#"shift; echo "$*" >>"$HOME/calls"; mkdir -p "$HOME/enabled"
        case $1 in
        enable) touch "$HOME/enabled/$3" ;;
        disable) rm "$HOME/enabled/$3" ;;
        is-*) test -e "$HOME/enabled/$2" ;;
        esac"#,
    );
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
