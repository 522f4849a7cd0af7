use super::{DAY, HOUR, MONDAY, recorded, set_clock, tick_after};
use crate::support::{Sandbox, eventually};

const STAMP: &str = "echo $JARVIS_NOW >> ~/runs";
/// Runs until the test lets it end, or the sandbox is gone.
const SLOW: &str = "echo start >> ~/slow; while [ -d ~ ] && [ ! -e ~/go ]; do sleep 0.1; done; \
    echo end >> ~/slow";

fn job(name: &str, schedule: &str, run: &str) -> String {
    format!("[jobs.{name}]\nschedule = \"{schedule}\"\nrun = '{run}'\n")
}

fn configured(toml: &str) -> Sandbox {
    let repo = Sandbox::new();
    set_clock(&repo, MONDAY + 60);
    repo.configure(toml);
    repo
}

fn job_alerts(repo: &Sandbox) -> Vec<String> {
    let messages = repo.list("alerts").into_iter().map(|alert| alert["message"].to_string());
    messages.filter(|message| message.contains("the job")).collect()
}

#[test]
fn a_job_runs_at_its_time_and_runs_missed_in_sleep_become_one() {
    let repo = configured(&job("briefing", "0 9 * * 1-5", STAMP));
    assert_eq!(repo.list("jobs")[0]["next"], MONDAY + 9 * HOUR);
    for step in [0, 9 * HOUR - 61, 1, 1, 4 * DAY + HOUR, DAY, DAY] {
        tick_after(&repo, step);
    }
    let runs = [MONDAY + 9 * HOUR, MONDAY + 4 * DAY + 10 * HOUR + 1];
    assert_eq!(recorded(&repo, "runs"), runs.map(|time| time.to_string()));
    let listed = &repo.list("jobs")[0];
    assert_eq!(
        (&listed["name"], &listed["last"]["result"]),
        (&"briefing".into(), &"passed".into())
    );
}

#[test]
fn a_daily_job_runs_once_on_the_nights_the_clocks_change() {
    let (spring, autumn) = (1_772_953_200, 1_793_512_800);
    for (schedule, change, run) in [("30 2 * * *", spring, 0), ("30 1 * * *", autumn, -1800)] {
        let repo = configured(&job("nightly", schedule, STAMP));
        repo.set("TZ", "EST5EDT,M3.2.0,M11.1.0");
        set_clock(&repo, change - 2 * HOUR);
        (0..7).for_each(|_| tick_after(&repo, 1800));
        assert_eq!(recorded(&repo, "runs"), [(change + run).to_string()]);
    }
}

#[test]
fn a_clock_set_back_repeats_no_run_and_loses_no_schedule() {
    let repo = configured(&job("daily", "0 9 * * *", STAMP));
    for step in [0, 9 * HOUR, -HOUR, HOUR] {
        tick_after(&repo, step);
    }
    assert_eq!(recorded(&repo, "runs").len(), 1);
    for step in [-30 * DAY - HOUR, HOUR] {
        tick_after(&repo, step);
    }
    assert_eq!(recorded(&repo, "runs").len(), 2);
}

#[test]
fn a_job_runs_once_for_all_work_trees_and_in_the_first() {
    let repo = configured(&job("where", "@hourly", "pwd >> ~/runs"));
    repo.commit("Add a job").ok();
    repo.git("worktree add -q ../other").ok();
    let other = repo.at("../other");
    tick_after(&other, 0);
    tick_after(&other, HOUR);
    tick_after(&repo, 0);
    assert_eq!(recorded(&repo, "runs"), [repo.root.to_str().unwrap()]);
}

#[test]
fn a_slow_job_neither_overlaps_itself_nor_delays_another() {
    let repo = configured(&(job("slow", "* * * * *", SLOW) + &job("quick", "2 * * * *", STAMP)));
    repo.jarvis("tick").ok();
    eventually("the slow job starts", || !recorded(&repo, "slow").is_empty());
    repo.jarvis("jobs run slow").exits(2).says("already running");
    repo.advance(60);
    repo.jarvis("tick").ok();
    eventually("the quick job runs", || !recorded(&repo, "runs").is_empty());
    repo.sh("touch ~/go && jarvis wait").ok();
    assert_eq!(recorded(&repo, "slow"), ["start", "end", "start", "end"]);
}

#[test]
fn a_run_whose_worker_was_killed_is_ended_and_made_again() {
    let crash = "[ -e ~/crashed ] || { touch ~/crashed; while [ -d ~ ] && [ ! -e ~/go ]; do sleep 0.1; done; kill -9 $PPID; sleep 60; }";
    let repo = configured(&job("fragile", "* * * * *", &format!("{crash}; {STAMP}")));
    repo.jarvis("tick").ok();
    eventually("the job starts", || repo.base.join("home/crashed").exists());
    repo.sh("touch ~/go").ok();
    repo.jarvis("wait").ok();
    assert_eq!(recorded(&repo, "runs").len(), 1);
}

#[test]
fn a_failure_has_a_log_and_one_alert_until_the_job_passes() {
    let repo = configured(&job("backup", "* * * * *", "echo disk full; test -e ~/fixed"));
    tick_after(&repo, 0);
    repo.jarvis("jobs run backup").exits(1).says("disk full").says("exited with 1");
    assert_eq!(job_alerts(&repo), ["\"the job backup exited with 1: disk full\""]);
    let log = repo.read(repo.list("jobs")[0]["last"]["log"].as_str().unwrap());
    assert_eq!(log.matches("disk full").count(), 2);
    repo.sh("touch ~/fixed && jarvis jobs run backup").ok();
    assert_eq!(job_alerts(&repo), [""; 0]);
}

#[test]
fn a_job_is_ended_at_its_timeout() {
    let repo = configured(&(job("stuck", "@daily", "sleep 600") + "timeout = \"1s\"\n"));
    assert_eq!(repo.json("jobs run stuck")["result"], "timeout");
    assert_eq!(job_alerts(&repo), ["\"the job stuck timed out after 1s\""]);
}

#[test]
fn a_job_needs_approval_a_known_name_and_a_real_schedule() {
    let repo = Sandbox::new();
    repo.write("jarvis.toml", job("planted", "* * * * *", STAMP));
    tick_after(&repo, 0);
    repo.jarvis("jobs run planted").exits(2).says("jarvis trust jobs.planted");
    repo.jarvis("jobs").ok().says("planted is not approved");
    assert_eq!(recorded(&repo, "runs"), [""; 0]);

    repo.jarvis("trust --yes").ok();
    repo.jarvis("jobs run plante").exits(2).says("did you mean planted?");
    repo.write("jarvis.toml", job("never", "0 0 30 2 *", STAMP));
    repo.jarvis("jobs").exits(2).says("jarvis.toml:2").says("never runs");
}
