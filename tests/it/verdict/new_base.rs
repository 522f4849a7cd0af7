//! Two sides that are sound apart, and break together.

use super::slip_in;
use crate::support::Sandbox;

const LIBRARY: &str = "def old_total(cart):\n    return sum(cart)\n";
const CALLER: &str = "import shop\n\n\ndef pay(cart):\n    return shop.old_total(cart)\n";

/// On `topic`, after it and `main` have each gained one commit.
fn diverged(on_main: (&str, &str), on_topic: (&str, &str)) -> Sandbox {
    let repo = Sandbox::new();
    slip_in(&repo, "shop.py", LIBRARY);
    repo.jarvis("install-hooks").ok();
    repo.git("branch topic").ok();
    slip_in(&repo, on_main.0, on_main.1);
    repo.git("switch -q topic").ok();
    slip_in(&repo, on_topic.0, on_topic.1);
    repo
}

/// Each open finding as its rule and all that it says.
fn findings(repo: &Sandbox) -> Vec<String> {
    repo.jarvis("wait").ok();
    repo.list("findings").iter().map(ToString::to_string).collect()
}

#[test]
fn a_call_to_what_the_other_side_renamed_is_found_and_closes_with_its_fix() {
    let renamed = LIBRARY.replace("old_", "new_");
    let (rename, call) = (("shop.py", renamed.as_str()), ("pay.py", CALLER));
    for (on_main, on_topic) in [(rename, call), (call, rename)] {
        for combine in ["git rebase -q main", "git merge -q main", "jarvis merge main"] {
            let repo = diverged(on_main, on_topic);
            repo.sh(combine).ok();
            let found = findings(&repo);
            assert!(
                matches!(&found[..], [it] if it.contains("old_total") && it.contains("pay.py")),
                "{combine}: {found:?}"
            );
            slip_in(&repo, "pay.py", &CALLER.replace("old_", "new_"));
            assert_eq!(findings(&repo), [""; 0], "{combine}");
        }
    }
}

#[test]
fn a_rebase_that_no_hook_saw_is_found_too() {
    let repo = diverged(("shop.py", "def new_total(cart):\n    return 0\n"), ("pay.py", CALLER));
    assert_eq!(findings(&repo), [""; 0]);
    repo.sh("export JARVIS=0; git rebase -q main && git commit -q --allow-empty -m More").ok();
    assert_eq!(findings(&repo).len(), 1);
}

#[test]
fn what_either_side_had_alone_is_not_reported() {
    for combine in ["rebase -q main", "merge -q main"] {
        let repo = Sandbox::new();
        repo.git("branch topic").ok();
        slip_in(&repo, "theirs.py", "def ship():\n    breakpoint()\n");
        repo.git("switch -q topic").ok();
        slip_in(&repo, "mine.txt", "mine\n");
        repo.jarvis("install-hooks").ok();
        repo.git(combine).ok();
        assert_eq!(findings(&repo), [""; 0], "{combine}");
    }
}

#[test]
fn a_short_name_is_traced_by_its_calls() {
    let repo =
        diverged(("other.txt", "x\n"), ("pay.py", "from util import old\n\nfolder = old()\n"));
    repo.sh("printf 'def old():\\n    return 1\\n' > util.py; git add -A; git commit -qm Util")
        .ok();
    repo.sh("git switch -q main; git checkout topic util.py; git commit -qm Util").ok();
    repo.sh("git switch -q topic; git rebase -q main; git switch -q main").ok();
    slip_in(&repo, "util.py", "def new():\n    return 1\n");
    repo.sh("git switch -q topic; git rebase -q main").ok();
    let found = findings(&repo);
    assert!(matches!(&found[..], [it] if it.contains("`old` is still used")), "{found:?}");
}

#[test]
fn what_a_rebase_or_merge_broke_blocks_the_push_and_the_merge_until_it_is_fixed() {
    for combine in ["git rebase -q main", "git merge -q main"] {
        let repo = diverged(("shop.py", &LIBRARY.replace("old_", "new_")), ("pay.py", CALLER));
        super::add_remote(&repo);
        repo.write(
            ".git/jarvis/config.toml",
            "review.rules.stale-reference = 'block'\nreview.rules.unknown-member = 'off'\n",
        );
        repo.sh(&format!("jarvis install-hooks --pre-push; {combine}; jarvis wait")).ok();
        repo.git("push -q origin topic").fails().says("old_total");
        repo.jarvis("merge topic --into main").exits(1).says("old_total");
        slip_in(&repo, "pay.py", &CALLER.replace("old_", "new_"));
        repo.git("push -q origin topic").ok();
    }
}
