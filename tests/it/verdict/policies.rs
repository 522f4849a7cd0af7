//! Whose policy judges a merge or a push, and what a broken one stops.

use super::{slip_in, teammate, with_remote};
use crate::support::{Sandbox, leak};

const GATED: &str = "[gates.tests]\nrun = 'true'\n";
const TYPO: &str = "[watch]\nstrenght = 'low'\n";

fn gated(extra: &str) -> Sandbox {
    let repo = with_remote();
    repo.configure(&format!("{GATED}{extra}"));
    repo.commit("Policy").ok();
    repo.git("push -q").ok();
    repo
}

#[test]
fn no_kind_of_merge_is_judged_by_what_it_brings() {
    let rule = "[[rules]]\npattern = 'DRAFT'\nmessage = 'No drafts.'\nblock = true\n";
    for (path, text) in [("jarvis.toml", GATED), (".gitattributes", "a.txt linguist-generated\n")] {
        let repo = gated(rule);
        repo.git("switch -q -c topic").ok();
        repo.write(path, text);
        repo.write("a.txt", "DRAFT\n");
        repo.commit("Add").ok();
        repo.git("switch -q main").ok();
        for merge in [
            "git merge -q --squash topic && git commit -qm Squash",
            "git merge -q --no-ff topic",
            "jarvis merge topic",
        ] {
            repo.sh(merge).fails().says("No drafts.");
            repo.git("reset -q --hard").ok();
        }
    }
}

#[test]
fn a_broken_policy_stops_neither_the_pull_of_its_repair_nor_a_branch_without_gates() {
    let repo = gated("");
    let theirs = teammate(&repo);
    slip_in(&theirs, "jarvis.toml", &format!("{GATED}{TYPO}"));
    theirs.git("push -q").ok();
    repo.git("pull -q").ok();
    slip_in(&repo, "mine.txt", "mine\n");
    repo.sh("git branch topic && git push -q origin topic").ok().says("strenght");
    slip_in(&theirs, "jarvis.toml", GATED);
    theirs.git("push -q").ok();
    repo.git("pull -q --no-rebase").ok();
    repo.sh("git switch -q topic && git merge -q origin/main").ok();
}

#[test]
fn a_merge_that_breaks_the_policy_says_so_and_the_alert_is_still_sent() {
    let notify = "[notify]\ncommand = 'cat >> ~/sent'\n";
    let repo = gated(notify);
    repo.git("switch -q -c topic").ok();
    slip_in(&repo, "jarvis.toml", &format!("{GATED}{notify}{TYPO}"));
    repo.sh("git switch -q main && jarvis merge topic")
        .ok()
        .says("brings a config that has an error");
    repo.jarvis("wait").ok();
    assert!(repo.read("../home/sent").contains("cannot be gated"));
}

#[test]
fn a_secret_that_was_taken_off_the_remote_is_not_pushed_back() {
    let repo = with_remote();
    slip_in(&repo, "a.py", &leak());
    repo.sh("SKIP=secret git push -q").ok();
    teammate(&repo).sh("git reset -q --hard HEAD~ && git push -qf").ok();
    repo.git("push -q").fails().says("a.py:1");
}
