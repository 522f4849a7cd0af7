//! Merges into one branch wait their turn.

use std::process::Child;

use super::add;
use crate::support::{Sandbox, eventually};

fn with_gate(run: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.configure(&format!("[gates.tests]\nrun = '{run}'\n"));
    repo.commit("Configure").ok();
    repo
}

fn branch(repo: &Sandbox, name: &str) {
    repo.git(&format!("switch -qc {name} main")).ok();
    add(repo, name, "", name);
    repo.git("switch -q main").ok();
}

/// Starts a merge, and returns once it has printed `sign`.
fn start(repo: &Sandbox, name: &str, sign: &str) -> Child {
    let log = format!("../home/{name}.log");
    repo.write(&log, "");
    let line = format!("exec jarvis merge --no-ff -m 'Land {name}' {name} >>{log} 2>&1");
    let child = repo.command("sh").args(["-c", &line]).spawn().unwrap();
    eventually(sign, || repo.read(&log).contains(sign));
    child
}

fn landed(repo: &Sandbox) -> Vec<String> {
    let log = repo.git("log --reverse --merges --format=%s main").ok();
    log.stdout.lines().map(str::to_owned).collect()
}

#[test]
fn all_32_merges_of_eight_work_trees_land_and_each_is_gated_once() {
    let repo = with_gate("echo ran >> $HOME/runs");
    repo.jarvis("install-hooks").ok();
    let work = |tree: usize| {
        repo.git(&format!("worktree add -q -b t{tree} ../t{tree}")).ok();
        format!(
            "cd ../t{tree} && for n in 1 2 3 4; do echo {tree} > f{tree}-$n && git add -A && \
             git commit -qm Work && jarvis merge --no-ff t{tree} --into main || exit; done >../{tree}.log 2>&1"
        )
    };
    let lines: Vec<String> = (0..8).map(work).collect();
    let spawn = |line: &String| repo.command("sh").args(["-c", line]).spawn().unwrap();
    let children: Vec<Child> = lines.iter().map(spawn).collect();
    for (tree, mut child) in children.into_iter().enumerate() {
        assert!(child.wait().unwrap().success(), "{}", repo.read(&format!("../{tree}.log")));
    }
    assert_eq!(landed(&repo).len(), 32);
    assert_eq!(repo.git("ls-files f*").stdout.lines().count(), 32);
    assert_eq!(repo.git("status --porcelain").stdout, "");
    assert_eq!(repo.read("../home/runs").lines().count(), 32);
}

#[test]
fn they_land_in_the_order_of_arrival_whoever_is_killed() {
    let repo = with_gate("echo gating >> $HOME/a.log; until test -e $HOME/go; do sleep 0.05; done");
    for name in ["a", "b", "c", "d", "e"] {
        branch(&repo, name);
    }
    let mut holder = start(&repo, "a", "gating");
    let [second, mut waiter, fourth, fifth] =
        ["b", "c", "d", "e"].map(|name| start(&repo, name, "waiting for the merge of a"));
    assert!(repo.read("../home/e.log").contains("4 ahead"));
    for killed in [&mut waiter, &mut holder] {
        killed.kill().unwrap();
        killed.wait().unwrap();
    }
    repo.write("../home/go", "");
    for mut child in [second, fourth, fifth] {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(landed(&repo), ["Land b", "Land d", "Land e"]);
    repo.jarvis("merge c").ok().omits("waiting");
    assert_eq!(repo.sh("find .git/jarvis/locks/*.queue -type f").ok().stdout, "");
}

#[test]
fn a_target_that_keeps_moving_is_gated_again_three_times_and_no_more() {
    let repo = with_gate(
        "echo ran >> $HOME/runs; cd $HOME/../repo; n=$(grep -c ran $HOME/runs); \
         test $n -gt $(cat $HOME/moves) || { touch m$n; git add m$n; git commit -qm Move; }",
    );
    branch(&repo, "a");
    repo.write("../home/moves", "4");
    repo.jarvis("merge a").exits(2).says("(3 of 3)").says("nothing was merged");
    assert_eq!((repo.read("../home/runs").lines().count(), landed(&repo).len()), (4, 0));
    repo.write("../home/moves", "7");
    repo.jarvis("merge a").ok().says("(3 of 3)");
    assert!(repo.path("a").exists() && repo.path("m7").exists());
}
