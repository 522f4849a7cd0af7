//! Gates and redeploys, through real git and installed hooks.

mod background;
mod checkout;
mod commands;
mod deploy;
mod interruptions;
mod leftovers;
mod policy;
mod routes;
mod running;
mod tools;

use std::fs;
use std::ops::Deref;

use serde_json::Value;

use crate::support::{Ran, Sandbox};

/// Counts its runs, and fails on a tree that has a file called `broken`.
const TESTS: &str = "[gates.tests]\nrun = 'echo run >> \"$OUT/runs\"; ! cat broken 2>/dev/null'\n";
/// Says that it has started, and goes on once the test lets it.
const PAUSE: &str = "echo $$ > \"$OUT/started\"; until test -e \"$OUT/go\"; do test -d \"$OUT\" || exit; sleep 0.05; done";

/// A repository with a committed, approved policy and hooks. Commands write their traces to `$OUT`.
struct Shop(Sandbox);

impl Deref for Shop {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Shop {
    fn new(policy: &str) -> Self {
        Self::without_hooks(Sandbox::new(), policy).hooked()
    }

    fn without_hooks(sandbox: Sandbox, policy: &str) -> Self {
        fs::create_dir_all(sandbox.base.join("out")).unwrap();
        sandbox.set("OUT", sandbox.base.join("out"));
        sandbox.write("jarvis.toml", policy);
        sandbox.commit("Add the policy").ok();
        sandbox.jarvis("trust --yes").ok();
        Self(sandbox)
    }

    fn hooked(self) -> Self {
        self.jarvis("install-hooks").ok();
        self
    }

    /// Runs shell commands as if jarvis were not installed.
    fn unseen(&self, line: &str) {
        self.sh(&format!("set -e; export JARVIS=0; {line}")).ok();
    }

    /// Makes a branch from HEAD with one commit that writes a file, and stays where it is.
    fn branch(&self, name: &str, file: &str, content: &str) {
        self.git(&format!("switch -q -c {name}")).ok();
        self.write(file, content);
        self.unseen(&format!("git add -A; git commit -qm 'Write {file}'; git switch -q -"));
    }

    /// The branches `good` and `bad`, each one commit ahead of main.
    fn with_branches(self) -> Self {
        self.branch("good", "feature.txt", "fine\n");
        self.branch("bad", "broken", "the till is broken\n");
        self
    }

    /// Moves main on, so that a merge cannot fast-forward, and leaves nothing pending.
    fn diverged(self) -> Self {
        self.add("other.txt");
        self.wait();
        self
    }

    /// Commits a new file on the current branch.
    fn add(&self, file: &str) -> String {
        self.write(file, format!("{file}\n"));
        self.commit(&format!("Add {file}")).ok();
        self.rev("HEAD")
    }

    fn wait(&self) -> Ran {
        self.jarvis("wait").ok()
    }

    fn out(&self, name: &str) -> Vec<String> {
        let text = fs::read_to_string(self.base.join("out").join(name)).unwrap_or_default();
        text.lines().map(str::to_owned).collect()
    }

    fn runs(&self) -> usize {
        self.out("runs").len()
    }

    /// Waits for a [`PAUSE`] to begin, and returns its process id.
    fn paused(&self) -> String {
        crate::support::eventually("the command starts", || !self.out("started").is_empty());
        self.out("started").remove(0)
    }

    fn release(&self) {
        fs::write(self.base.join("out/go"), "").unwrap();
    }

    fn parents(&self) -> usize {
        self.git("log -1 --format=%p").ok().stdout.split_whitespace().count()
    }

    fn status(&self) -> String {
        self.git("status --porcelain").ok().stdout
    }

    /// The open alerts about gates and deploys, each as `PRIORITY message`.
    fn alerts(&self) -> Vec<String> {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let is_ours =
            |it: &Value| ["gate", "deploy"].iter().any(|kind| text(&it["cause"]).starts_with(kind));
        let alerts = self.list("alerts").into_iter().filter(is_ours);
        alerts.map(|it| format!("{} {}", text(&it["priority"]), text(&it["message"]))).collect()
    }

    #[track_caller]
    fn has_one_alert(&self, priority: &str, words: &str) {
        let alerts = self.alerts();
        assert!(
            matches!(&alerts[..], [it] if it.starts_with(priority) && it.contains(words)),
            "{alerts:?}"
        );
    }

    #[track_caller]
    fn has_no_alert(&self) {
        assert_eq!(self.alerts(), [""; 0]);
    }

    fn events(&self, kind: &str) -> Vec<Value> {
        self.list("events").into_iter().filter(|event| event["type"] == kind).collect()
    }
}
