//! `[commit] convention` and `pattern`.

use super::{add, on_topic};
use crate::support::{Ran, Sandbox, column};

const CONVENTIONAL: &str = "[commit]\nconvention = 'conventional'\n";

fn hooked(config: &str) -> Sandbox {
    let repo = on_topic(config);
    repo.jarvis("install-hooks").ok().says("commit-msg");
    repo
}

fn commit(repo: &Sandbox, message: &str) -> Ran {
    repo.write("../message", message);
    repo.git("commit -q --allow-empty -F ../message")
}

#[test]
fn the_hook_and_check_agree_on_every_message() {
    let repo = hooked(CONVENTIONAL);
    for good in [
        "feat: add a cart",
        "Fix(std::fs)!: keep the mode\r\n\r\nBREAKING CHANGE: it is kept\r\n",
        "\n\ndocs(가게): explain: why",
        "Revert \"feat: add a cart\"",
        "Merge branch 'main' into topic",
    ] {
        assert_eq!(commit(&repo, good).ok().text(), "");
    }
    assert_eq!(repo.json("check")["commits"], serde_json::json!([]));
    let bad = [
        ("Add a cart", "type(scope): description"),
        ("Merge sort is faster", "type(scope)"),
        ("fix(): it", "type(scope)"),
        ("fix (cart): it", "type(scope)"),
        ("#12 it\n\nfix: it", "type(scope)"),
        ("feet: add a cart", "did you mean \"feat\"?"),
        ("fix:it", "a space after the colon"),
        ("fix: ", "no description"),
        ("fix: it\nand more", "an empty line"),
    ];
    for (message, why) in bad {
        commit(&repo, message).exits(1).says(why).says("git commit -e -F");
        repo.git("commit -q --allow-empty --no-verify -F ../message").ok();
    }
    for command in ["check", "tick --once --since main"] {
        let said = repo.jarvis(&format!("{command} --json")).exits(1).json();
        assert_eq!(column(&said["commits"], "kind"), ["message"; 9]);
        repo.jarvis(&format!("{command} --format github"))
            .says("::error title=jarvis commit-message");
        repo.sh(&format!("SKIP=commit-message jarvis {command}"))
            .ok()
            .says("not checked: commit-message");
    }
}

#[test]
fn what_git_words_itself_passes_the_hook() {
    let repo = hooked(CONVENTIONAL);
    add(&repo, "a.txt", "one\n", "feat: add a");
    for line in [
        "git commit -q --allow-empty --fixup HEAD",
        "git commit -q --allow-empty --squash HEAD~",
        "git commit -q --allow-empty --fixup amend:HEAD~2",
        "git revert -n HEAD~3 && git commit -q",
        "git switch -q main && git merge -q --no-ff -m 'Land it' topic",
        "git commit -q --amend --no-edit",
        "SKIP=commit-message git commit -q --allow-empty -m Skipped",
        "JARVIS=0 git commit -q --allow-empty -m Off",
    ] {
        repo.sh(line).ok();
    }
    let said = repo.jarvis("check --json HEAD~2").ok().json();
    assert_eq!(column(&said["commits"], "kind"), ["fixup"; 3]);
}

#[test]
fn a_pattern_reads_the_message_without_gits_comments_and_diff() {
    let repo = hooked("[commit]\npattern = 'SHOP-\\d+$'\n");
    repo.sh("git switch -qc SHOP-1 && echo SHOP-2 > a.txt && git add -A").ok();
    let edited = |settings: &str, text: &str| {
        repo.stand_in("editor", &format!("{{ printf '{text}'; cat $1; }} > $1.new; mv $1.new $1"));
        repo.sh(&format!("git -c core.editor=editor {settings} commit -qv --allow-empty"))
    };
    for settings in ["", "-c 'core.commentChar=;'", "-c commit.cleanup=scissors"] {
        edited(settings, "Add a\\n").exits(1).says("does not match the pattern SHOP-\\d+$");
    }
    edited("", "").exits(1).says("empty commit message").omits("pattern");
    edited("", "# A note\\nAdd a for SHOP-3\\n\\nWhy.\\n").ok();
    commit(&repo, "Add b\n\nRefs: SHOP-4\n").ok();
    commit(&repo, "#5 for SHOP-5").ok();
    repo.jarvis("check").ok();
}

#[test]
fn the_team_can_name_its_own_types_and_a_bad_setting_is_explained() {
    let repo = hooked(&format!("{CONVENTIONAL}types = ['deps', 'feat']\n"));
    commit(&repo, "deps: update").ok();
    commit(&repo, "fix: it").exits(1).says("deps, feat");
    repo.write("jarvis.toml", "[commit]\nconvention = 'conventionel'\n");
    repo.jarvis("doctor").exits(1).says("did you mean \"conventional\"?");
    repo.write("jarvis.toml", "[commit]\npattern = '('\n");
    repo.jarvis("doctor").exits(1).says("not a regular expression");
}

#[test]
fn the_hook_is_installed_only_when_set_and_its_lack_is_noticed() {
    let repo = Sandbox::with_hooks();
    assert!(!repo.path(".git/hooks/commit-msg").exists());
    repo.write("jarvis.toml", CONVENTIONAL);
    commit(&repo, "Unchecked").ok().says("needs the commit-msg hook");
    commit(&repo, "Unchecked").ok().omits("commit-msg");
    repo.jarvis("health").says("needs the commit-msg hook");
    repo.jarvis("doctor").exits(1).says("needs the commit-msg hook").says("jarvis install-hooks");
    repo.jarvis("install-hooks").ok();
    repo.jarvis("doctor").ok();
    repo.git("worktree add -q ../other").ok();
    let other = repo.at("../other");
    other.write("jarvis.toml", CONVENTIONAL);
    commit(&other, "Checked").exits(1);
    repo.jarvis("uninstall-hooks").ok();
    commit(&repo, "Unchecked").ok();
}

#[test]
fn a_link_that_an_earlier_version_kept_does_not_make_the_hook_call_itself() {
    let repo = Sandbox::new();
    repo.script(".git/hooks/pre-commit", "true");
    repo.jarvis("install-hooks --files").ok();
    repo.sh("ln -s ../hooks/commit-msg .git/hooks.before-jarvis/commit-msg").ok();
    repo.write("jarvis.toml", CONVENTIONAL);
    repo.jarvis("install-hooks --files").ok();
    assert!(!repo.path(".git/hooks.before-jarvis/commit-msg").is_symlink());
    commit(&repo, "fix: it").ok();
}

#[test]
fn a_branch_cannot_drop_the_convention_and_old_history_is_left_alone() {
    let repo = on_topic(CONVENTIONAL);
    add(&repo, "jarvis.toml", "", "Drop it");
    repo.jarvis("check").exits(1).says("1 commit to reword");
    repo.jarvis("merge topic --into main --squash").exits(2).says("-m");
    repo.git("switch -q main").ok();
    repo.set("GITLAB_CI", "true");
    repo.set("CI_COMMIT_BRANCH", "main");
    repo.set("CI_DEFAULT_BRANCH", "main");
    assert_eq!(column(&repo.json("tick --once")["commits"], "subject"), ["Configure"]);
    repo.jarvis("merge topic --squash -m 'chore: drop it'").ok();
}
