use super::{add_remote, conflict, id_in, remove, slip_in, teammate, with_remote};
use crate::support::{Sandbox, leak, token};

#[test]
fn no_kind_of_ref_publishes_a_blocking_finding() {
    let repo = with_remote();
    let before = repo.git("ls-remote origin").ok().stdout;
    slip_in(&repo, "pay.py", &leak());
    repo.sh("git tag light && git tag -am Release v1 && git tag tree 'HEAD^{tree}'").ok();
    for refspec in
        ["main", "HEAD:refs/heads/new", "light", "v1", "tree", "HEAD:refs/for/main", "--mirror"]
    {
        repo.git(&format!("push -q origin {refspec}"))
            .fails()
            .says("pay.py:1")
            .says("not pushed")
            .omits(&token());
    }
    repo.git("push -q ../far main").fails().says("pay.py:1");
    assert_eq!(repo.git("ls-remote origin").ok().stdout, before);
}

#[test]
fn a_removed_secret_still_blocks_and_another_fixed_finding_does_not() {
    let repo = with_remote();
    slip_in(&repo, "notes.txt", &conflict());
    repo.git("push -q").fails().says("conflict-marker");
    remove(&repo, "notes.txt");
    assert_eq!(repo.git("push -q").ok().stdout, "");

    slip_in(&repo, "pay.py", &leak());
    let holder = repo.rev("--short=7 HEAD");
    remove(&repo, "pay.py");
    repo.git("push -q").fails().says(&format!("commit {holder}")).says("rewritten");
    repo.git("reset -q --hard origin/main").ok();
    slip_in(&repo, "pay.py", "TOKEN = None\n");
    repo.git("push -q").ok();
}

#[test]
fn a_dismissal_or_a_skip_lets_it_through_and_an_undone_dismissal_does_not() {
    let repo = with_remote();
    repo.write("pay.py", leak());
    let id = id_in(&repo.commit("Pay").fails().text(), "secret");
    repo.jarvis(&format!("dismiss {id}")).ok();
    repo.commit("Pay").ok();
    repo.git("push -q --dry-run").ok();
    repo.jarvis(&format!("dismiss --undo {id}")).ok();
    repo.git("push -q").fails().says(&id);
    repo.sh("SKIP=secret git push -q").ok().says("secret");
    assert!(repo.list("events").iter().any(|it| it["type"] == "SKIP"));
}

#[test]
fn a_finding_that_only_the_push_saw_can_be_dismissed() {
    let repo = with_remote();
    repo.write("pay.py", leak());
    repo.sh("git add -A && JARVIS=0 git commit -qm Pay").ok();
    let id = id_in(&repo.git("push -q").fails().text(), "secret");
    repo.jarvis(&format!("dismiss {id}")).ok();
    repo.git("push -q").ok();
}

#[test]
fn what_the_remote_has_is_not_judged_but_another_remote_lacks_it() {
    let repo = with_remote();
    let theirs = teammate(&repo);
    slip_in(&theirs, "theirs.py", &leak());
    theirs.git("push -q").ok();
    repo.git("switch -qc topic").ok();
    slip_in(&repo, "mine.txt", "mine\n");
    repo.git("push -q origin topic").ok();
    repo.git("pull -q --no-rebase origin main").ok();
    repo.sh("git fetch -q && git push -q origin topic && git push -q ../far topic:second").ok();
    repo.sh("git init -q --bare ../public && git push -q ../public topic")
        .fails()
        .says("theirs.py");
}

#[test]
fn history_from_before_the_installation_does_not_count() {
    let repo = Sandbox::new();
    add_remote(&repo);
    slip_in(&repo, "old.py", &leak());
    repo.jarvis("install-hooks").ok();
    repo.git("branch before").ok();
    slip_in(&repo, "new.py", &leak());
    // Installing again, even after the journal is lost, does not move the line.
    repo.jarvis("wait").ok();
    repo.sh("rm .git/jarvis/journal*").ok();
    repo.jarvis("install-hooks --pre-push").ok();
    repo.git("push -q origin before").ok();
    repo.git("push -q origin main").fails().says("new.py");
}

#[test]
fn an_installation_with_no_record_of_its_history_keeps_what_it_found() {
    let repo = Sandbox::new();
    add_remote(&repo);
    slip_in(&repo, "old.py", &leak());
    repo.jarvis("install-hooks --pre-push").ok();
    slip_in(&repo, "fine.txt", "fine\n");
    repo.git("branch sound").ok();
    slip_in(&repo, "new.py", &leak());
    remove(&repo, "new.py");
    repo.jarvis("wait").ok();
    std::fs::remove_file(repo.path(".git/jarvis/prior-history")).unwrap();
    repo.git("push -q origin main").fails().says("new.py").omits("old.py");
    repo.git("push -q origin sound").ok();
}

#[test]
fn stored_reviews_are_reused_until_the_policy_changes() {
    let repo = with_remote();
    let linter = "[linters.words]\nblock = true\npaths = ['*.txt']\nrun = 'echo >> $HOME/runs; ! grep -Hn awful \"$@\" | sed \"s/:awful/: awful/\" | grep .'\n";
    repo.configure(linter);
    repo.commit("Lint").ok();
    for name in ["a.txt", "b.txt"] {
        repo.write(name, "fine\n");
        repo.commit("Write").ok();
    }
    repo.jarvis("wait").ok();
    let runs = repo.read("../home/runs");
    repo.git("push -q --dry-run").ok();
    assert_eq!(repo.read("../home/runs"), runs);

    repo.configure(&format!(
        "{linter}[[rules]]\nid = 'no-fine'\npattern = 'fine'\nmessage = 'No.'\nblock = true\n"
    ));
    repo.commit("Forbid").ok();
    repo.git("push -q").fails().says("no-fine");
    repo.git("reset -q --hard HEAD~").ok();
    slip_in(&repo, "c.txt", "awful\n");
    repo.git("push -q").fails().says("c.txt:1");
}

#[test]
fn a_rule_set_to_block_or_to_warn_is_taken_so() {
    let repo = with_remote();
    repo.configure("[review.rules]\ndebugger = 'block'\nsecret = 'warn'\n");
    slip_in(&repo, "pay.py", &leak());
    repo.git("push -q").ok();
    slip_in(&repo, "ship.py", "def ship():\n    breakpoint()\n");
    repo.git("push -q").fails().says("ship.py:2");
}
