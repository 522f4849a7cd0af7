//! What the everyday commands print, word for word. After a change of wording, run
//! `INSTA_UPDATE=always cargo test snapshots` and read the diff of `tests/it/snapshots/`.

use std::fmt::Write;

use regex::Regex;

use crate::install::{with_older_git, with_systemd};
use crate::support::{JARVIS, Sandbox, leak};

const NOW: &str = "1800000000";
const POLICY: &str = "[gates.tests]\nrun = \"! cat broken 2>/dev/null\"\n\n\
    [[merge]]\ninto = [\"main\"]\ntier = 3\ngates = [\"tests\"]\n";
const DEBUGGER: &str = "def pay():\n    breakpoint()\n";

/// A repository with a stopped clock, and a record of the commands that were shown.
struct Transcript {
    repo: Sandbox,
    text: String,
}

impl Transcript {
    fn new() -> Self {
        // Newer versions of git get other hooks, and the installer says so.
        let repo = with_older_git();
        with_systemd(&repo);
        repo.set("JARVIS_NOW", NOW);
        for name in ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"] {
            repo.set(name, format!("{NOW} +0000"));
        }
        // With fixed dates, every commit has the same id in every run.
        repo.git("commit -q --amend --no-edit --reset-author").ok();
        Self { repo, text: String::new() }
    }

    fn with_hooks() -> Self {
        let it = Self::new();
        it.unshown("jarvis install-hooks");
        it
    }

    /// A gated `main`, and the branches `good` and `bad` with one commit each.
    fn with_gates() -> Self {
        let it = Self::new();
        it.repo.configure(POLICY);
        it.unshown(
            "git add -A; git commit -qm Policy
            git switch -qc good; echo fine >feature; git add -A; git commit -qm Good
            git switch -qc bad main; echo 'the till is broken' >broken; git add -A
            git commit -qm Bad; git switch -q main; jarvis install-hooks",
        );
        it
    }

    fn unshown(&self, lines: &str) {
        self.repo.sh(&format!("set -e; {lines}")).ok();
    }

    /// Shows a command, and then lets the work that it started end, so that the next sees one state.
    fn show(&mut self, line: &str) {
        let ran = self.repo.sh(line);
        let (code, stdout, stderr) = (ran.code.unwrap(), ran.stdout, ran.stderr);
        let streams = format!("--- stdout\n{stdout}--- stderr\n{stderr}");
        writeln!(self.text, "$ {line}\nexit code {code}\n{streams}").unwrap();
        if self.repo.path(".git/jarvis").exists() {
            self.repo.jarvis("wait");
        }
    }

    /// The record, without what differs between runs and machines.
    fn stable(&self) -> String {
        let base = self.repo.base.to_str().unwrap();
        let mut text = self.text.replace(base, "[SANDBOX]").replace(JARVIS, "[JARVIS]");
        for (varies, name) in [
            (r"\b\d+(\.\d+)? ?m?s\b", "[DURATION]"),
            // A column is as wide as its longest duration.
            (r" {2,}\[DURATION]", "  [DURATION]"),
            (r"\[DURATION] {2,}", "[DURATION]  "),
            (r"-\w{4}\.log", "-[RANDOM].log"),
            (r"(jarvis-repo)-[0-9a-f]+", "$1-[HASH]"),
            (r"(?m) +$", ""),
        ] {
            text = Regex::new(varies).unwrap().replace_all(&text, name).into_owned();
        }
        text
    }

    fn check(&self, name: &str) {
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, self.stable());
        });
    }
}

#[test]
fn help() {
    let mut it = Transcript::new();
    it.show("jarvis --help");
    it.show("jarvis help --all");
    it.show("jarvis reveiw");
    it.check("help");
}

#[test]
fn init_and_doctor() {
    let mut it = Transcript::new();
    it.repo.write("Makefile", "test:\n\ttrue\n");
    it.show("jarvis doctor");
    it.show("jarvis init --yes");
    it.show("jarvis doctor");
    it.check("init_and_doctor");
}

#[test]
fn install_hooks() {
    let mut it = Transcript::new();
    it.show("jarvis install-hooks");
    it.show("jarvis install-hooks");
    it.show("jarvis uninstall-hooks");
    it.check("install_hooks");
}

#[test]
fn commits() {
    let mut it = Transcript::with_hooks();
    it.repo.write("clean.py", "def pay():\n    return 1\n");
    it.show("git add -A && git commit -qm Clean");
    it.repo.write("warned.py", DEBUGGER);
    it.show("git add -A && git commit -qm Warned");
    it.repo.write("blocked.py", leak());
    it.show("git add -A && git commit -qm Blocked");
    it.check("commits");
}

#[test]
fn review() {
    let mut it = Transcript::new();
    it.show("jarvis review");
    it.repo.write("pay.py", DEBUGGER);
    it.show("jarvis review");
    it.repo.write("keys.py", leak());
    it.unshown("git add -A");
    it.show("jarvis review --staged");
    it.show("jarvis review --staged --json");
    it.show("jarvis review nowhere");
    it.check("review");
}

#[test]
fn findings_dismiss_and_status() {
    let mut it = Transcript::with_hooks();
    it.show("jarvis status");
    it.repo.write("pay.py", DEBUGGER);
    it.unshown("git add -A; git commit -qm Pay; jarvis wait");
    it.show("jarvis findings");
    it.show("jarvis status");
    let id = it.repo.list("findings")[0]["id"].as_str().unwrap().to_owned();
    it.show(&format!("jarvis dismiss {id}"));
    it.show("jarvis findings");
    it.show("jarvis dismiss nothing");
    it.check("findings_dismiss_and_status");
}

#[test]
fn gate() {
    let mut it = Transcript::with_gates();
    it.show("jarvis gate good");
    it.show("jarvis gate good");
    it.show("jarvis gate bad");
    it.check("gate");
}

#[test]
fn merge() {
    let mut it = Transcript::with_gates();
    it.show("jarvis merge bad");
    it.show("jarvis merge good");
    it.show("jarvis merge nowhere");
    it.check("merge");
}

#[test]
fn tick() {
    let mut it = Transcript::with_hooks();
    it.show("jarvis tick");
    it.show("jarvis tick");
    it.repo.write("pay.py", DEBUGGER);
    it.repo.advance(600);
    it.show("jarvis tick");
    it.check("tick");
}

#[test]
fn rules() {
    let mut it = Transcript::new();
    // The first lines only, so that a new rule seldom changes this.
    it.show("jarvis rules >../list && head -n 4 ../list");
    it.show("jarvis rules debugger");
    it.show("jarvis rules debuger");
    it.check("rules");
}

#[test]
fn alerts() {
    let mut it = Transcript::new();
    it.show("jarvis alerts");
    it.show("jarvis alerts raise --key backup --priority P2 --fix 'run it again' 'backup failed'");
    it.repo.advance(120);
    it.show("jarvis alerts");
    it.show("jarvis alerts resolve backup");
    it.check("alerts");
}
