//! SIGKILL at random moments, and many runs at once.

use std::process::Stdio;
use std::time::{Duration, Instant};

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{POLICY, add_pending, assert_caught_up, guarded, theirs};
use crate::support::{JARVIS, Sandbox, column, eventually};

/// `wait` runs reviews, gates and redeploys in one process, and `worker` is what the hooks start.
const VICTIMS: [&str; 7] =
    ["hook pre-commit", "tick", "wait", "worker", "wait", "gate --no-cache", "redeploy"];

/// Runs a command, kills it after `patience` unless it has ended, and returns how long it lived.
fn run_for(repo: &Sandbox, victim: &str, patience: Duration) -> (Duration, bool) {
    let mut command = repo.command(JARVIS);
    command.args(victim.split(' ')).stdout(Stdio::null()).stderr(Stdio::null());
    let (mut child, started) = (command.spawn().unwrap(), Instant::now());
    while started.elapsed() < patience && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(200));
    }
    child.kill().unwrap();
    (started.elapsed(), child.wait().unwrap().code().is_none())
}

/// `JARVIS_TEST_KILLS=500 cargo test random_moments` is the long form.
#[test]
fn kills_at_random_moments_harm_nothing_and_lose_nothing() {
    let wanted = std::env::var("JARVIS_TEST_KILLS").map_or(21, |count| count.parse().unwrap());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut lifetimes = [None; VICTIMS.len()];
    let mut kills = 0;
    while kills < wanted {
        let (repo, mut names) = (guarded(), Vec::new());
        for round in 0..2 * VICTIMS.len() {
            let (victim, lifetime) =
                (VICTIMS[round % VICTIMS.len()], &mut lifetimes[round % VICTIMS.len()]);
            names.push(format!("pending_{round}.py"));
            add_pending(&repo, &names[round]);
            repo.write("untracked.txt", format!("{round}\n"));
            repo.advance(1500);
            let before = theirs(&repo);
            // The first run of each kind is left alone, to learn how long one lasts on this machine.
            let patience =
                lifetime.map_or(Duration::MAX, |it: Duration| it.mul_f64(random.random()));
            let (lived, was_killed) = run_for(&repo, victim, patience);
            kills += u32::from(was_killed);
            if !was_killed {
                *lifetime = Some(lived);
            }
            assert_eq!(theirs(&repo), before, "after killing `{victim}` at {patience:?}");
        }
        assert_caught_up(&repo, &names);
        repo.git("fsck --no-dangling").ok();
        assert_eq!(column(&repo.json("alerts")["alerts"], "message"), [""; 0]);
    }
}

#[test]
fn the_next_run_ends_a_gate_whose_owner_was_killed() {
    let repo = guarded();
    repo.configure(&POLICY.replacen("sleep 0.05", "sleep 600 & echo $! > $HOME/sleeper; wait", 1));
    repo.sh("JARVIS=0 git commit -qam Slow").ok();
    let mut gate = repo
        .command(JARVIS)
        .arg("gate")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let sleeper = || std::fs::read_to_string(repo.path("../home/sleeper")).unwrap_or_default();
    eventually("the gate starts", || sleeper().ends_with('\n'));
    let records =
        || std::fs::read_dir(repo.path(".git/jarvis/groups")).into_iter().flatten().flatten();
    eventually("its group is recorded", || records().any(|it| it.metadata().unwrap().len() > 0));
    gate.kill().unwrap();
    gate.wait().unwrap();
    let is_alive = || {
        repo.sh(&format!("ps -o stat= -p {}", sleeper().trim()))
            .stdout
            .trim()
            .starts_with(['S', 'R'])
    };
    assert!(is_alive());
    repo.git("reset -q --hard HEAD~").ok();
    repo.advance(1500);
    repo.jarvis("tick").ok();
    eventually("the orphan is ended", || !is_alive());
}

#[test]
fn a_process_that_only_has_a_recorded_id_is_left_alone() {
    use std::os::unix::process::CommandExt;
    let repo = guarded();
    let mut stranger = repo.command("sleep").arg("600").process_group(0).spawn().unwrap();
    repo.write(".git/jarvis/groups/1-2-3", format!("{}\nanother start time", stranger.id()));
    repo.jarvis("wait").ok();
    let survived = stranger.try_wait().unwrap().is_none();
    stranger.kill().unwrap();
    stranger.wait().unwrap();
    assert!(survived && !repo.path(".git/jarvis/groups/1-2-3").exists());
}

#[test]
fn twenty_ticks_and_commits_at_once_across_work_trees_all_count() {
    let repo = guarded();
    let names: Vec<String> = (0..10).map(|number| format!("tree_{number}.py")).collect();
    let mut lines = Vec::new();
    for (number, name) in names.iter().enumerate() {
        repo.git(&format!("worktree add -q -b side-{number} ../tree-{number}")).ok();
        repo.write(&format!("../tree-{number}/{name}"), "def pay():\n    breakpoint()\n");
        let verify = if number % 2 == 0 { "" } else { "--no-verify" };
        lines.push(format!("cd ../tree-{number} && git add -A && git commit -q {verify} -m Pay"));
        lines.push(format!("cd ../tree-{number} && jarvis tick"));
    }
    add_pending(&repo, "main.py");
    repo.advance(1500);
    let start = |line: &String| {
        repo.command("sh")
            .args(["-c", line])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for child in lines.iter().map(start).collect::<Vec<_>>() {
        crate::support::Ran::from(child.wait_with_output().unwrap()).ok().omits("warning");
    }
    assert_caught_up(&repo, &names);
}
