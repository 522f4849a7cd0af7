//! Loops that are killed, interrupted, cancelled or disturbed.

use std::process::{Child, Stdio};

use super::*;
use crate::support::{JARVIS, Ran, eventually};

/// A shell line that, while `$HOME/hold-NAME` exists, says that it has been reached and waits.
fn gate_post(name: &str) -> String {
    format!("while [ -f $HOME/hold-{name} ]; do echo $$ > $HOME/reached; sleep 0.1; done")
}

fn run_until(repo: &Sandbox, post: &str) -> Child {
    let _ = std::fs::remove_file(repo.path("../home/reached"));
    repo.write(&format!("../home/hold-{post}"), "");
    let mut command = repo.command(JARVIS);
    command.args(["loop", "run", "--json"]).stdout(Stdio::piped()).stderr(Stdio::null());
    let child = command.spawn().unwrap();
    eventually(post, || repo.path("../home/reached").exists());
    child
}

fn release(repo: &Sandbox, post: &str) {
    std::fs::remove_file(repo.path(&format!("../home/hold-{post}"))).unwrap();
}

#[test]
fn a_loop_killed_in_each_phase_resumes_and_repeats_no_finished_turn() {
    let contract = "must_not = [{ run = \"forbidden\" }]\n[[pass]]\nname = \"tests\"\nrun = \"gate\"\n\
        [[judge]]\nname = \"style\"\nquestion = \"Tidy?\"\nat_least = 5\n";
    let repo = project(&format!("{}; fix; echo >> $HOME/turns", gate_post("work")), contract);
    let (verify, baseline) = (gate_post("verify"), gate_post("baseline"));
    repo.stand_in("gate", &format!("{baseline}; ./scripts/test || exit 1; {verify}"));
    repo.stand_in("forbidden", &format!("{}; exit 1", gate_post("fence")));
    let (judge, review) = (gate_post("judge"), gate_post("review"));
    let replies = format!(
        "case $JARVIS_SCHEMA in *blockers*) {review}; echo '{{}}';; *) {judge}; echo '{}';; esac",
        judging::GOOD_SCORE
    );
    judging::use_model(&repo, &replies);

    for phase in ["baseline", "work", "fence", "verify", "judge", "review"] {
        let mut child = run_until(&repo, phase);
        child.kill().unwrap();
        child.wait().unwrap();
        let status = repo.json("loop status");
        assert_eq!((&status["verdict"], &status["at_work"]), (&"running".into(), &false.into()));
        // The next run has to end the orphan before the orphan may go on.
        let orphan = repo.read("../home/reached");
        if phase == "work" {
            let mut next = run_until(&repo, phase);
            eventually("a new agent", || ![&*orphan, ""].contains(&&*repo.read("../home/reached")));
            next.kill().unwrap();
            next.wait().unwrap();
            repo.jarvis("loop cancel").ok();
        }
        release(&repo, phase);
    }
    assert_eq!(ends(&repo, "run", "passed")["iterations"], 1);
    assert_eq!(repo.read("../home/turns"), "\n");
    assert_eq!(repo.rev("jarvis/fix-the-sums~1"), repo.rev("HEAD"));
}

#[test]
fn a_signal_pauses_and_the_loop_survives_losing_its_checkouts() {
    let repo = project(&format!("{}; fix", gate_post("work")), TESTS);
    let child = run_until(&repo, "work");
    repo.sh(&format!("kill -TERM {}", child.id())).ok();
    let report = Ran::from(child.wait_with_output().unwrap()).exits(3).json();
    assert_eq!(report["reason"], "interrupted");
    release(&repo, "work");
    std::fs::remove_dir_all(repo.path("../home/.cache")).unwrap();
    assert_eq!(ends(&repo, "run", "passed")["iterations"], 1);
}

#[test]
fn cancelling_lets_the_iteration_finish_and_lists_the_items() {
    let items = "[[item]]\nname = 'add'\naction = 'Fix add'\nverify = 'sh tests/add.sh'\n\
        [[item]]\nname = 'double'\naction = 'Fix double'\nneeds = ['add']\n";
    let repo = project(&format!("{}; {FIX_ADD}", gate_post("work")), &format!("{TESTS}{items}"));
    let child = run_until(&repo, "work");
    repo.jarvis("loop run").exits(2).says("already running");
    repo.jarvis("loop cancel").ok().says("once its current iteration has finished");
    release(&repo, "work");
    let report = Ran::from(child.wait_with_output().unwrap()).exits(1).json();
    assert_eq!(report["verdict"], "cancelled");
    assert_eq!([&report["items"][0]["done"], &report["items"][1]["done"]], [true, false]);
    repo.jarvis("loop status").ok().says("remaining  double");
}

#[test]
fn a_checked_out_branch_is_never_moved_and_commits_by_hand_are_kept() {
    let repo = project("true", TESTS);
    ends(&repo, "run", "escalated");
    repo.git("switch -q jarvis/fix-the-sums").ok();
    repo.write("hint.txt", "operators\n");
    repo.commit("Add a hint").ok();
    let mine = repo.rev("HEAD");
    set_agent(&repo, "fix");
    mentions(&ends(&repo, "run", "escalated")["question"], "is checked out");
    assert_eq!(repo.rev("HEAD"), mine);
    repo.git("switch -q main").ok();
    ends(&repo, "run", "passed");
    assert_eq!(repo.rev("jarvis/fix-the-sums~1"), mine);
}

#[test]
fn uninstall_leaves_an_unfinished_loop_its_work() {
    let repo = project("fix; echo 'DROP TABLE sums;' > migrations/002.sql", TESTS);
    ends(&repo, "run", "escalated");
    let checkouts = || repo.sh("ls -d ../home/.cache/jarvis/*/loops/fix-the-sums/*").ok().stdout;
    let before = checkouts();
    repo.jarvis("uninstall --yes").ok().says("fix-the-sums is unfinished");
    assert_eq!(checkouts(), before);
    ends(&repo, "allow", "passed");
}
