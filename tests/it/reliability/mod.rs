//! Crashes, damage and odd input. Whatever happens, the user's work is unharmed and nothing pending is lost.

mod crashes;
mod damage;
mod formats;

use crate::support::{Sandbox, column};

const POLICY: &str = "[gates.tests]\nrun = \"sleep 0.05\"\n\n\
    [[merge]]\ninto = [\"main\"]\ntier = 3\ngates = [\"tests\"]\n\n\
    [redeploy]\nbuild = \"sleep 0.05; git rev-parse HEAD > $HOME/deployed\"\n";

/// Hooks, a gate and a redeploy, all installed and approved.
fn guarded() -> Sandbox {
    let repo = Sandbox::new();
    repo.configure(POLICY);
    repo.commit("Policy").ok();
    repo.jarvis("install-hooks").ok();
    repo.jarvis("tick").ok();
    repo
}

/// Commits a file with one finding in it, with no hook, so that a review, a gate and a deploy are pending.
fn add_pending(repo: &Sandbox, name: &str) {
    repo.write(name, "def pay():\n    breakpoint()\n");
    repo.sh(&format!("git add {name} && JARVIS=0 git commit -q -m {name} {name}")).ok();
}

/// The user's refs, index, stashes and files.
fn theirs(repo: &Sandbox) -> String {
    let files = "find . -type f ! -path './.git/*' ! -path './.jarvis/*' | sort | xargs cksum";
    repo.sh(&format!("git for-each-ref; git ls-files --stage; ls .git/*.lock; {files}")).stdout
}

/// Lets the next run recover, and checks that each of `names` was reviewed and the tip deployed.
#[track_caller]
fn assert_caught_up(repo: &Sandbox, names: &[String]) {
    repo.jarvis("wait").ok().says("nothing is pending");
    let found = column(&repo.json("findings")["findings"], "path");
    assert!(names.iter().all(|name| found.contains(name)), "{names:?} are not all in {found:?}");
    assert_eq!(repo.read("../home/deployed").trim(), repo.rev("main"));
}
