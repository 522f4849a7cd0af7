//! Reviews that commits and ticks queue.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{MEAN, division_by_zero, no_findings, ollama, ollama_says, use_server};
use crate::support::{Reply, Sandbox, Server};

fn hooked(server: &Server, more: &str) -> Sandbox {
    let repo = Sandbox::with_hooks();
    use_server(&repo, "ollama", server, more);
    repo.write("stats.py", MEAN);
    repo
}

fn reviewer() -> Server {
    ollama(|prompt, _| {
        if prompt.contains("+|    return total / len(xs)\n") {
            division_by_zero()
        } else {
            no_findings()
        }
    })
}

#[test]
fn a_commit_is_reviewed_after_the_fact_shown_once_and_closed_when_fixed() {
    let server = reviewer();
    let repo = hooked(&server, "");
    repo.commit("Add stats").ok();
    repo.jarvis("wait").ok();
    repo.write("a.txt", "a\n");
    repo.commit("Add a").ok().says("divides by zero");
    repo.write("b.txt", "b\n");
    repo.commit("Add b").ok().omits("divides by zero");
    repo.write("stats.py", MEAN.replace("len(xs)", "max(len(xs), 1)"));
    repo.commit("Fix stats").ok();
    repo.jarvis("wait").ok();
    assert!(repo.list("findings").is_empty());
}

#[test]
fn a_tick_its_commit_an_amend_and_a_rebase_cost_one_call_together() {
    let server = reviewer();
    let repo = hooked(&server, "");
    repo.git("checkout -q -b topic").ok();
    repo.advance(600);
    repo.jarvis("tick").ok();
    repo.jarvis("wait").ok();
    let id = repo.list("findings")[0]["id"].clone();
    repo.commit("Add stats").ok();
    repo.git("commit -q --amend -m 'Add the mean'").ok();
    repo.sh(
        "git checkout -q main && git commit -q --allow-empty -m Move && git rebase -q main topic",
    )
    .ok();
    repo.jarvis("wait").ok();
    assert_eq!(repo.json("review HEAD")["findings"][0]["id"], id);
    assert_eq!((server.requests().len(), repo.list("findings").len()), (1, 1));
}

#[test]
fn a_failed_review_stays_pending_raises_one_p2_and_is_done_later() {
    let fixed = Arc::new(AtomicBool::new(false));
    let is_fixed = Arc::clone(&fixed);
    let server = Server::start(move |_, _| {
        if is_fixed.load(Ordering::SeqCst) {
            ollama_says(&division_by_zero())
        } else {
            Reply::new(500, "out of memory")
        }
    });
    let repo = hooked(&server, "retries = 0");
    repo.commit("Add stats").ok();
    for _ in 0..6 {
        repo.jarvis("wait");
    }
    let about_the_model = || {
        repo.list("alerts")
            .into_iter()
            .filter(|it| it["message"].to_string().contains("out of memory"))
    };
    assert_eq!(about_the_model().map(|it| it["priority"].clone()).collect::<Vec<_>>(), ["P2"]);
    fixed.store(true, Ordering::SeqCst);
    repo.jarvis("wait").ok();
    assert_eq!((repo.list("findings").len(), about_the_model().count()), (1, 0));
}

#[test]
fn a_long_retry_after_and_the_daily_cap_hold_the_review() {
    let server = Server::start(|_, _| Reply::new(429, "slow down").header("Retry-After", "3600"));
    for (more, why) in [("", "slow down"), ("daily_calls = 0", "daily cap")] {
        let repo = hooked(&server, more);
        repo.commit("Add stats").ok();
        repo.jarvis("wait").says(why);
        repo.jarvis("events --json").omits("WORK_FAILED");
    }
}
