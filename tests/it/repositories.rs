//! The list of a user's repositories, and `--all`.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Sandbox, Screen, column, leak};

/// Another repository of the same user, beside the sandbox's own, with the hooks installed.
pub fn sibling(first: &Sandbox, name: &str) -> Sandbox {
    first.git(&format!("init -q ../{name}")).ok();
    let repo = first.at(&format!("../{name}"));
    repo.write("README.md", "# Notes\n");
    repo.commit("Start").ok();
    repo.jarvis("install-hooks").ok();
    repo
}

/// Has an agent leave the branch `jarvis/write-cart` ready.
pub fn leave_ready(repo: &Sandbox) {
    repo.configure("agent = { backend = 'command', run = 'echo made > cart.txt' }\n");
    repo.write(
        "loop.md",
        "Write cart\n\n```toml\npass = [{ name = 'made', run = 'test -e cart.txt' }]\n```\n",
    );
    repo.commit("Ask for a cart").ok();
    repo.sh("jarvis loop approve --yes && jarvis loop run").ok();
}

fn lines(anywhere: &Sandbox) -> Vec<Value> {
    let printed = anywhere.at("/").jarvis("--json status --all").ok().json();
    printed["repositories"].as_array().unwrap().clone()
}

fn names(anywhere: &Sandbox) -> Vec<String> {
    let paths = column(&lines(anywhere).into(), "path");
    paths.iter().map(|path| path.rsplit('/').next().unwrap().to_owned()).collect()
}

fn entries(repo: &Sandbox) -> Vec<PathBuf> {
    let folder = fs::read_dir(repo.base.join("home/.local/state/jarvis/repositories"));
    folder.into_iter().flatten().map(|it| it.unwrap().path()).collect()
}

#[test]
fn installing_records_a_repository_and_removing_the_last_part_forgets_it() {
    let repo = Sandbox::new();
    repo.sh("jarvis status && jarvis init --detect && jarvis install-timer --print").ok();
    repo.jarvis("status --all").ok().says("no repository yet");
    for (install, remove) in [
        ("init --yes", "uninstall"),
        ("install-hooks", "uninstall-hooks"),
        ("agent-hook install", "uninstall"),
    ] {
        repo.jarvis(install).ok();
        assert_eq!(names(&repo), ["repo"], "{install}");
        repo.jarvis(remove).ok();
        repo.jarvis("status").ok();
        assert_eq!(names(&repo), [""; 0], "{remove}");
    }
}

#[test]
fn any_tick_records_one_that_was_set_up_earlier() {
    let repo = Sandbox::with_hooks();
    repo.advance(0);
    for action in ["idle", "not-due", "not-due"] {
        fs::remove_file(&entries(&repo)[0]).unwrap();
        assert_eq!(repo.json("tick")["action"], action);
        assert_eq!(names(&repo), ["repo"]);
    }
}

#[test]
fn linked_work_trees_and_the_checkouts_of_gates_are_no_entries() {
    let repo = Sandbox::with_hooks();
    repo.configure("gates.inner.run = 'jarvis tick'\nmerge = [{ into = ['main'], tier = 3, gates = ['inner'] }]\n");
    repo.commit("Gate").ok();
    repo.jarvis("gate").ok();
    assert_eq!(entries(&repo).len(), 1);
    repo.sh("git worktree add -q ../side && jarvis wait").ok();
    fs::remove_file(&entries(&repo)[0]).unwrap();
    repo.at("../side").jarvis("install-hooks").ok();
    assert_eq!(names(&repo), ["repo"]);
}

#[test]
fn those_that_need_attention_come_first_and_nothing_is_marked_as_seen() {
    let calm = Sandbox::with_hooks();
    let [asking, leaking, urgent] =
        ["asking", "un\u{1b}safe", "urgent"].map(|it| sibling(&calm, it));
    asking.jarvis("questions ask Which colour?").ok();
    urgent.jarvis("alerts raise -p P0 The shop is down").ok();
    leaking.write("keys.py", leak());
    leaking.jarvis("review").exits(1);
    leaking.jarvis("alerts raise -p P1 Renew the certificate").ok();
    assert_eq!(names(&calm), ["urgent", "un\u{1b}safe", "asking", "repo"]);
    let all = lines(&calm);
    assert_eq!((&all[1]["findings"]["blocking"], &all[2]["questions"]), (&1.into(), &1.into()));
    assert_eq!(
        (&all[2]["needs_attention"], &all[3]["needs_attention"]),
        (&true.into(), &false.into())
    );
    let text =
        calm.jarvis("status --all").ok().omits("\u{1b}").says("1 P1 alert · 1 finding, 1 blocking");
    assert_eq!(text.stdout.lines().count(), 4);
    assert!(text.stdout.lines().last().unwrap().contains("main  all is well"), "{}", text.stdout);

    fs::remove_file(leaking.path("keys.py")).unwrap();
    assert_eq!(lines(&calm)[1]["findings"]["open"], 0);
    leaking.git("commit --allow-empty -m Nothing").ok().says("Renew the certificate");
}

#[test]
fn one_that_was_deleted_moved_or_cloned_anew_is_dropped() {
    let repo = Sandbox::with_hooks();
    for name in ["deleted", "moved", "linked", "anew"] {
        sibling(&repo, name);
    }
    let line = "rm -rf deleted anew && git init -q anew && mv moved there && mv linked far && ln -s far linked";
    repo.at("..").sh(line).ok();
    assert_eq!((names(&repo), entries(&repo).len()), (vec!["repo".to_owned()], 1));
    assert!(!repo.path("../anew/.git/jarvis").exists());
    repo.at("../there").jarvis("status").ok();
    assert_eq!(names(&repo), ["repo", "there"]);
}

#[test]
fn one_on_a_disk_that_is_not_mounted_is_kept_for_a_month() {
    let repo = Sandbox::with_hooks();
    let entry = entries(&repo).remove(0);
    // What is left of its path is then on another device than the repository was.
    fs::write(&entry, fs::read_to_string(&entry).unwrap().replace("device=", "device=9")).unwrap();
    let outside = repo.at("..");
    let is_away = || outside.jarvis("status --all").ok().stdout.contains("its disk is not mounted");
    outside.sh("mv repo away").ok();
    assert!(is_away());
    outside.sh("mv away repo").ok();
    outside.advance(29 * 86400);
    assert!(!is_away());
    outside.sh("mv repo away").ok();
    for _ in 0..2 {
        assert!(is_away());
        outside.advance(29 * 86400);
    }
    assert_eq!(names(&outside), [""; 0]);
}

#[test]
fn a_broken_repository_spoils_no_other_line() {
    let repo = Sandbox::with_hooks();
    let [config, journal, head, hanging] =
        ["config", "journal", "repo/head", "hanging"].map(|it| sibling(&repo, it));
    config.write("jarvis.toml", "[gates\n");
    journal.sh("rm .git/jarvis/journal.db* && mkdir .git/jarvis/journal.db").ok();
    head.write(".git/HEAD", "nonsense");
    hanging.sh("rm .git/config && mkfifo .git/config").ok();
    fs::write(entries(&repo)[0].with_file_name("0123"), "\0\0garbage").unwrap();
    let shown = repo.jarvis("status --all").ok().stdout;
    let said = [
        ("config", "config broken"),
        ("hanging", "no answer in 5 seconds"),
        ("0123", "is damaged"),
        ("journal", "cannot open the journal"),
        ("repo", "all is well"),
        ("head", "not inside a git repository"),
    ];
    for (name, words) in said {
        let line = shown.lines().find(|it| it.contains(&format!("/{name}  ")));
        assert!(line.is_some_and(|it| it.contains(words)), "{name} in:\n{shown}");
    }
    assert_eq!(shown.matches("all is well").count(), 1);
}

#[test]
fn a_list_that_cannot_be_written_stops_no_installer_and_no_tick() {
    let repo = Sandbox::new();
    repo.write("../home/.local/state/jarvis/repositories", "a file");
    repo.jarvis("install-hooks").ok().says("the list of repositories was not updated");
    repo.jarvis("tick").ok();
    repo.jarvis("status --all").exits(2).says("cannot read");
}

#[test]
fn bare_jarvis_outside_a_repository_lists_them_only_for_a_person() {
    let repo = Sandbox::with_hooks();
    let outside = repo.at("../home");
    outside.jarvis("").exits(2).says("is not inside a git repository");
    let mut screen = Screen::start(&outside, &[]);
    screen.shows("/repo  main  all is well");
    assert_eq!(screen.ends().code(), Some(0));
    assert_eq!(Screen::start(&outside, &["status"]).ends().code(), Some(2));
}

#[test]
fn ready_and_ui_list_every_repository_and_name_those_that_fail() {
    let repo = Sandbox::with_hooks();
    let (shop, broken) = (sibling(&repo, "shop"), sibling(&repo, "broken"));
    leave_ready(&shop);
    broken.write(".git/HEAD", "nonsense");
    for command in ["ready", "ui"] {
        let printed = repo.at("..").jarvis(&format!("--json {command} --all")).ok().json();
        assert_eq!(column(&printed[command], "repository"), [shop.root.to_str().unwrap()]);
        assert_eq!(column(&printed[command], "name"), ["write-cart"]);
        assert_eq!(column(&printed["errors"], "repository"), [broken.root.to_str().unwrap()]);
    }
    repo.jarvis("ready list --all").ok().says("/shop\nWrite cart").says("broken could not be read");
    shop.jarvis("ready --all drop write-cart").exits(2).says("--all only lists");
    repo.jarvis("status --all").says("1 ready to merge");
}
