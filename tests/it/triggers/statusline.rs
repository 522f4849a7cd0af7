//! `statusline`, and the foreground `watch`.

use std::process::Stdio;

use crate::support::{JARVIS, Sandbox, eventually};

fn line(repo: &Sandbox) -> String {
    repo.jarvis("statusline").ok().text()
}

#[test]
fn it_is_silent_where_jarvis_is_not_set_up() {
    assert_eq!(line(&Sandbox::new()), "");
    assert_eq!(line(&Sandbox::without_repository()), "");
}

#[test]
fn it_follows_the_watch_without_git() {
    let repo = Sandbox::new();
    repo.advance(5);
    repo.jarvis("tick").ok();
    repo.write(".jarvis/checklist.md", "- [x] one\n- [ ] two\n");
    repo.jarvis("alerts raise --priority P1 Look").ok();
    repo.stand_in("git", "exit 9");
    assert_eq!(line(&repo), "🤖 watching · next 4m · plan 1/2 · 1 alert\n");
    repo.advance(360);
    assert!(line(&repo).contains("watching"));
    repo.advance(1);
    assert!(line(&repo).contains("stalled"));
    repo.write(".jarvis/status", format!("state=checking next_wake={}", repo.now()));
    assert!(line(&repo).contains("checking"));
}

#[test]
fn a_watch_that_exits_reads_as_stopped_until_the_next_tick() {
    let repo = Sandbox::new();
    let mut command = repo.command(JARVIS);
    let mut watch =
        command.arg("watch").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the first tick", || line(&repo).contains("watching"));
    repo.sh(&format!("kill -TERM {}", watch.id())).ok();
    assert!(watch.wait().unwrap().success());
    assert!(line(&repo).contains("stopped"));
    repo.jarvis("tick").ok();
    assert!(line(&repo).contains("watching"));
}
