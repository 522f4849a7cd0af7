//! `jarvis uninstall`, and the caches of repositories that are gone.

use std::io::Write;

use super::{DEBUGGER, GATE};
use crate::install::with_systemd;
use crate::support::{JARVIS, Ran, Sandbox, terminal};

const DAY: i64 = 24 * 3600;

fn fill_cache(repo: &Sandbox) {
    repo.configure(GATE);
    repo.commit("Configure").ok();
    repo.jarvis("gate").ok();
}

fn in_use() -> Sandbox {
    let repo = Sandbox::new();
    with_systemd(&repo);
    fill_cache(&repo);
    repo.sh("jarvis install-hooks --pre-push && jarvis install-timer").ok();
    repo.write("a.py", DEBUGGER);
    repo.jarvis("review").ok();
    repo
}

fn caches(repo: &Sandbox) -> usize {
    let entries = std::fs::read_dir(repo.base.join("home/.cache/jarvis")).unwrap();
    entries.filter(|it| it.as_ref().unwrap().path().is_dir()).count()
}

fn in_terminal(repo: &Sandbox, arguments: &[&str], typed: &str) -> Ran {
    let (mut outer, inner) = terminal();
    outer.write_all(format!("{typed}\x04\x04").as_bytes()).unwrap();
    let mut command = repo.command(JARVIS);
    command.args(arguments).stdin(inner.try_clone().unwrap()).stderr(inner);
    command.output().unwrap().into()
}

#[test]
fn it_removes_the_hooks_the_timer_and_this_repositorys_cache() {
    let repo = in_use();
    repo.git("clone -q . ../other").ok();
    repo.at("../other").jarvis("gate --trust").ok();
    repo.jarvis("uninstall --yes").ok().says("That freed").says("The journal is kept");
    assert_eq!(caches(&repo), 1);
    let left = "ls .git/hooks .git/jarvis-hooks ../home/enabled ../home/.config/systemd/user";
    repo.sh(&format!("{left} 2>/dev/null | grep -v -e sample -e : -e '^$'")).exits(1);
    repo.git("config --get-regexp ^hook").exits(1);
    assert_eq!(repo.list("findings").len(), 1);
    repo.jarvis("uninstall").ok().says("There were no hooks");
}

#[test]
fn only_a_person_can_have_the_journal_deleted() {
    let repo = in_use();
    repo.write(".git/jarvis/config.toml", "# Mine.\n");
    repo.write(".jarvis/plan.md", "My plan\n");
    for (arguments, typed) in [(&["uninstall", "--yes"][..], "y\n"), (&["uninstall"], "\n")] {
        in_terminal(&repo, arguments, typed).ok();
        assert!(repo.path(".git/jarvis/journal.db").exists());
    }
    in_terminal(&repo, &["uninstall"], "y\n").ok().omits("is kept");
    assert_eq!(repo.sh("ls -A .git/jarvis").stdout, "config.toml\n");
    assert_eq!(repo.read(".jarvis/plan.md"), "My plan\n");
}

#[test]
fn where_jarvis_never_was_it_leaves_no_trace() {
    let repo = Sandbox::new();
    repo.jarvis("uninstall").ok().says("There were no hooks");
    assert!(!repo.path(".git/jarvis").exists() && !repo.path(".jarvis").exists());
}

#[test]
fn a_step_that_fails_is_reported_and_the_others_are_done() {
    let repo = in_use();
    repo.sh(
        "rm .git/info/exclude; cd .git/jarvis/locks && rm gate-checkout && mkdir gate-checkout",
    )
    .ok();
    in_terminal(&repo, &["uninstall"], "y\n").exits(2).says("cannot remove the cache");
    assert!(
        !repo.path(".git/jarvis-hooks").exists() && repo.path(".git/jarvis/journal.db").exists()
    );
}

#[test]
fn a_cache_goes_30_days_after_its_repository_was_first_missed() {
    let repo = Sandbox::new();
    fill_cache(&repo);
    repo.git("clone -q . ../other").ok();
    repo.at("../other").jarvis("gate --trust").ok();
    repo.write("../home/.cache/jarvis/not-ours/file", "");
    let after = |days: i64| {
        repo.advance(days * DAY);
        repo.jarvis("collect");
        caches(&repo)
    };
    assert_eq!(after(100), 3, "age alone removes nothing");
    repo.sh("mv ../other ../unmounted").ok();
    assert_eq!((after(2), after(29)), (3, 3));
    repo.sh("mv ../unmounted ../other").ok();
    assert_eq!(after(2), 3);
    repo.sh("rm -rf ../other").ok();
    assert_eq!((after(2), after(29), after(2)), (3, 3, 2));
}

#[test]
fn the_timer_of_the_last_repository_clears_its_cache() {
    let repo = Sandbox::new();
    fill_cache(&repo);
    let home = repo.at("../home");
    home.sh("rm -rf ../repo").ok();
    for left in [1, 0] {
        home.jarvis("-C ../repo tick").exits(2);
        assert_eq!(caches(&home), left);
        home.advance(30 * DAY);
    }
}
