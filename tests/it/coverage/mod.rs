//! What a review did not read, and the life of its findings.

mod closing;
mod floods;
mod incomplete;
mod large_files;
mod rechecks;

use serde_json::Value;

use crate::support::Sandbox;

const DEBUGGER: &str = "def pay():\n    breakpoint()\n";
const OWN_RULE: &str = "[[rules]]\nid = 'no-eval'\npattern = '^eval\\('\nmessage = 'No eval.'\n";

fn conflict() -> String {
    format!("{} HEAD\nours\n=======\ntheirs\n{} topic\n", "<".repeat(7), ">".repeat(7))
}

/// A line of Python that is nested too deep to parse.
fn long_sum() -> String {
    format!("total = {}\n", ["1"; 450].join(" + "))
}

/// `lines` lines that together are over `mib` MiB.
fn filler(lines: usize, mib: usize) -> String {
    format!("{}\n", "- ".repeat((mib << 19) / lines + 1)).repeat(lines)
}

/// Each finding as `rule path:line`, sorted.
fn places(findings: &Value) -> Vec<String> {
    let text = |it: &Value| it.as_str().unwrap().to_owned();
    let place = |it: &Value| format!("{} {}:{}", text(&it["rule"]), text(&it["path"]), it["line"]);
    let all = findings.as_array().unwrap().iter().filter(|it| it["rule"] != "large-file");
    let mut places: Vec<String> = all.map(place).collect();
    places.sort();
    places
}

fn open(repo: &Sandbox) -> Vec<String> {
    repo.jarvis("wait").ok();
    places(&repo.jarvis("findings --json").ok().omits("warning").json()["findings"])
}

/// Commits everything past pre-commit, and waits for the review in the background.
fn commit_unseen(repo: &Sandbox) {
    repo.sh("git add -A && git commit -q --no-verify -m Unseen").ok();
    repo.jarvis("wait").ok();
}

/// Deletes a loose object, as a damaged disk would.
fn lose(repo: &Sandbox, name: &str) {
    let id = repo.rev(name);
    std::fs::remove_file(repo.path(&format!(".git/objects/{}/{}", &id[..2], &id[2..]))).unwrap();
}
