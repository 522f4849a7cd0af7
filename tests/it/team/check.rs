//! `jarvis check`.

use serde_json::json;

use super::{DEBUGGER, GATE, add, conflict, main_gets, on_topic, rules};
use crate::support::{Sandbox, column, leak, token};

#[test]
fn a_sound_branch_is_ready_and_nothing_moves() {
    let repo = on_topic(GATE);
    add(&repo, "a.txt", "one\n", "Add a");
    main_gets(&repo, "old.py", DEBUGGER);
    let refs = repo.git("for-each-ref").stdout;
    let said = repo.jarvis("check").ok().says("topic into origin/main").says("merges cleanly");
    said.says("tests passed")
        .says("topic is ready for origin/main")
        .omits("old.py")
        .omits("left out");
    assert_eq!(repo.git("for-each-ref").stdout, refs);
    assert_eq!(repo.git("status --porcelain").stdout, "");
    repo.jarvis("check").ok().says("cached");
    repo.jarvis("check --no-cache").ok().omits("cached");
}

#[test]
fn the_targets_gates_run_on_the_merge_result_whatever_the_branch_says() {
    let repo = on_topic("[gates.tests]\nrun = '! test -e ours -a -e theirs'\n");
    add(&repo, "ours", "", "Add ours");
    add(&repo, "jarvis.toml", "", "Drop the gates");
    repo.jarvis("check").ok();
    main_gets(&repo, "theirs", "");
    repo.jarvis("check")
        .exits(1)
        .says("not ready for origin/main: tests failed")
        .says("policy changed");
    repo.jarvis("check --accept-policy").ok();
    repo.jarvis("check --into heads/main").ok().says("topic into main");
}

#[test]
fn an_edit_of_the_policy_that_the_target_has_made_too_is_no_change() {
    let (repo, policy) = (on_topic(GATE), format!("{GATE}[gates.lint]\nrun = 'true'\n"));
    add(&repo, "jarvis.toml", &policy, "Add a gate");
    assert_eq!(repo.json("check")["policy_changed"], true);
    main_gets(&repo, "jarvis.toml", &policy);
    assert_eq!(repo.json("check")["policy_changed"], false);
}

#[test]
fn its_verdict_is_that_of_ci_on_the_services_merge_commit() {
    let repo = on_topic(GATE);
    add(&repo, "shop.py", "def total_price():\n    return 1\n", "Add the shop");
    repo.git("push -q origin topic:main").ok();
    add(&repo, "shop.py", "def amount():\n    return 1\n", "Rename it");
    add(&repo, "key.py", &leak(), "Add a key");
    add(&repo, "key.py", "KEY = None\n", "fixup! Add a key");
    main_gets(&repo, "app.py", "import shop\n\nshop.total_price()\n");
    let local = repo.jarvis("check --json").exits(1).omits(&token()).json();
    assert_eq!(rules(&local), ["secret", "stale-reference"]);

    let base = json!({ "sha": repo.rev("origin/main"), "ref": "main" });
    let event = json!({ "pull_request": { "base": base, "head": { "sha": repo.rev("topic") } } });
    repo.sh("git switch -q --detach origin/main && git merge -q --no-edit topic").ok();
    repo.write("../event.json", event.to_string());
    repo.set("GITHUB_EVENT_PATH", repo.base.join("event.json"));
    for command in ["tick --once", "check"] {
        let in_ci = repo.jarvis(&format!("{command} --json")).exits(1).json();
        for field in ["verdict", "findings", "commits", "policy_changed"] {
            assert_eq!(in_ci[field], local[field], "{command}: {field}");
        }
        assert_eq!(in_ci["gate"]["tree"], local["gate"]["tree"]);
    }
}

#[test]
fn a_finding_has_its_line_in_the_branch_although_the_target_moved_it() {
    let repo = on_topic("");
    let start = "A = 1\nB = 2\nC = 3\nD = 4\n";
    add(&repo, "a.py", start, "Start a");
    repo.git("push -q origin topic:main").ok();
    add(&repo, "a.py", &format!("{start}{DEBUGGER}"), "Debug");
    main_gets(&repo, "a.py", &format!("X = 0\nY = 0\n{start}"));
    repo.jarvis("check").ok().says("a.py:6 ");
}

#[test]
fn a_conflict_is_named_and_no_gate_runs() {
    let repo = on_topic(GATE);
    add(&repo, "README.md", "# Ours\n", "Ours");
    main_gets(&repo, "README.md", "# Theirs\n");
    repo.jarvis("check").exits(2).says("  README.md").says("git rebase origin/main");
    let said = repo.json("check");
    assert_eq!((&said["merges_cleanly"], &said["verdict"]), (&json!(false), &json!("error")));
    assert!(said["gate"].is_null());
    add(&repo, "notes.txt", &conflict(), "Notes");
    repo.jarvis("check").exits(1).says("1 blocking finding; 1 conflict").says("--shared");
}

#[test]
fn unfinished_commits_and_uncommitted_work_are_named_and_do_not_block() {
    let repo = on_topic("");
    let unfinished =
        ["fixup! Start", "squash! Start", "WIP", "wip: cart", "[WIP] Cart", "feat: wip"];
    for subject in unfinished.iter().chain(&["Wipe the cache", "Show WIP commits in the log"]) {
        add(&repo, "a.txt", subject, subject);
    }
    repo.write("key.py", leak());
    repo.write("jarvis.toml", "[broken");
    repo.jarvis("check").ok().says("6 unfinished commits").says("left out: 2 files");
    let said = repo.json("check");
    assert_eq!(column(&said["commits"], "subject"), unfinished);
    assert_eq!(said["uncommitted"], json!(["jarvis.toml", "key.py"]));
    assert_eq!(said["verdict"], "warn");
    assert_eq!(repo.json("check main")["uncommitted"], json!([]));
}

#[test]
fn an_open_blocker_of_the_branch_is_listed_until_it_is_fixed() {
    let repo = on_topic("");
    repo.jarvis("install-hooks").ok();
    let rule = "[[rules]]\nid = 'no-eval'\npattern = 'eval'\nmessage = 'No.'\nblock = true\n";
    add(&repo, "jarvis.toml", rule, "Forbid it");
    add(&repo, "a.txt", "eval(1)\n", "Use it");
    repo.jarvis("wait");
    assert_eq!(rules(&repo.jarvis("check --json").exits(1).json()), ["no-eval"]);
    repo.sh("SKIP=no-eval jarvis check").ok();
    add(&repo, "a.txt", "1\n", "Do without");
    repo.jarvis("check").ok();
}

#[test]
fn the_target_is_the_named_one_or_the_remotes_default_or_main() {
    let repo = Sandbox::new();
    repo.sh("git branch -m trunk && git switch -qc topic").ok();
    add(&repo, "a.txt", "one\n", "Add a");
    repo.jarvis("check").exits(2).says("--into");
    repo.jarvis("check --into trunc").exits(2).says("did you mean \"trunk\"?");
    repo.jarvis("check --into trunk~1").exits(2).says("no branch");
    let target = |arguments: &str| {
        let said = repo.jarvis(&format!("check --json {arguments}")).ok().json();
        ["into", "target"].map(|field| said[field].as_str().unwrap().to_owned())
    };
    assert_eq!(target("--into trunk"), ["trunk", "trunk"]);
    repo.git("branch main trunk").ok();
    assert_eq!(target(""), ["main", "main"]);
    repo.sh("git init -q --bare ../far && git remote add up ../far && git push -q up trunk").ok();
    for arguments in ["", "--into trunk", "--into up/trunk"] {
        assert_eq!(target(arguments), ["trunk", "up/trunk"], "{arguments}");
    }
    repo.jarvis("check trunk").ok().says("already has all of trunk");
    repo.sh("git switch -q --orphan pages && git commit -q --allow-empty -m Pages").ok();
    repo.jarvis("check").exits(2).says("no history in common");
}

#[test]
fn what_is_not_approved_or_not_readable_is_no_pass() {
    let repo = on_topic(GATE);
    add(&repo, "a.txt", "one\n", "Add a");
    repo.sh("rm .git/jarvis/approvals").ok();
    repo.jarvis("check").exits(2).says("jarvis trust").says("not ready");
    repo.jarvis("check --trust").ok();
    add(&repo, "jarvis.toml", "[reveiw]\n", "Misspell");
    repo.jarvis("check --trust").exits(2).says("did you mean \"review\"?");
}

#[test]
fn gate_on_a_topic_branch_points_to_check() {
    let repo = on_topic(GATE);
    repo.jarvis("gate").ok().says("ungated").says("`jarvis check`");
    repo.git("switch -q main").ok();
    repo.jarvis("gate").ok().omits("jarvis check");
}

#[test]
fn what_it_has_shown_is_not_shown_again_at_the_next_commit() {
    let repo = on_topic("");
    add(&repo, "a.py", DEBUGGER, "Debug");
    repo.jarvis("install-hooks").ok();
    repo.jarvis("check").ok().says("a.py:2");
    repo.git("commit -q --allow-empty -m Next").ok().omits("a.py");
}

#[test]
fn a_blocker_that_only_this_clone_dismissed_is_named_while_the_branch_has_it() {
    let repo = on_topic("");
    add(&repo, "notes.txt", &conflict(), "Notes");
    repo.jarvis("check").exits(1);
    repo.jarvis("dismiss --all").ok();
    repo.jarvis("check").ok().says("only in this clone").says("CI will not know");
    assert_eq!(column(&repo.json("check")["unshared"], "rule"), ["conflict-marker"]);
    add(&repo, "notes.txt", "one\n", "Resolve it");
    repo.jarvis("check").ok().omits("dismiss");
}

#[test]
fn commits_that_only_the_local_target_has_are_pointed_out() {
    let repo = on_topic("");
    add(&repo, "a.txt", "one\n", "Add a");
    repo.git("branch -f main").ok();
    add(&repo, "b.txt", "two\n", "Add b");
    repo.jarvis("check").ok().says("2 commits").says("your own main has 1 of them");
    repo.jarvis("check --into heads/main").ok().says(": 1 commit\n").omits("your own");
}

#[test]
fn a_guessed_gate_counts_as_it_does_in_ci() {
    let repo = on_topic("[gates.tests]\nrun = 'false'\nguessed = true\n");
    add(&repo, "a.txt", "one\n", "Add a");
    repo.jarvis("check").exits(1).says("not ready for origin/main: tests failed");
    repo.jarvis("--trust tick --once --since origin/main --into main").exits(1);
}
