//! More findings than a review shows.

use super::{commit_unseen, conflict, open};
use crate::support::{Sandbox, column, leak};

fn flooded() -> Sandbox {
    let repo = Sandbox::with_hooks();
    (10..40).for_each(|number| repo.write(&format!("f{number}.txt"), conflict()));
    repo
}

fn alerts(repo: &Sandbox) -> Vec<String> {
    open(repo);
    column(&repo.json("alerts")["alerts"], "message")
}

#[test]
fn a_finding_past_the_cap_is_listed_and_blocks_once_the_rest_are_dismissed() {
    let repo = flooded();
    let review = repo.json("review");
    let (shown, rest) = (column(&review["findings"], "id"), column(&review["past_cap"], "id"));
    assert_eq!((shown.len(), rest.len(), open(&repo).len()), (25, 5, 30));
    let sarif = repo.jarvis("review --format sarif").json();
    assert_eq!(sarif["runs"][0]["results"].as_array().unwrap().len(), 30);
    repo.jarvis("review --format github").says("5 more findings");
    repo.jarvis(&format!("dismiss {}", shown.join(" "))).ok();
    repo.commit("Flood").fails().says("f39.txt");
    repo.jarvis(&format!("dismiss {}", rest.join(" "))).ok();
    repo.commit("Flood").ok();
}

#[test]
fn a_commit_has_one_alert_until_its_last_finding_is_settled() {
    let repo = flooded();
    commit_unseen(&repo);
    let id = repo.list("alerts")[0]["id"].clone();
    assert!(matches!(&alerts(&repo)[..], [one] if one.contains("30 blocking findings")));

    repo.sh("echo more >> README.md && git commit -qa --amend --no-verify -m Amended").ok();
    assert!(matches!(&alerts(&repo)[..], [one] if one.contains(&repo.rev("HEAD")[..8])));
    assert_eq!(repo.list("alerts")[0]["id"], id);

    (10..39).for_each(|number| repo.write(&format!("f{number}.txt"), "resolved\n"));
    commit_unseen(&repo);
    assert!(matches!(&alerts(&repo)[..], [one] if one.contains("conflict-marker at f39.txt:1")));
    repo.jarvis(&format!("dismiss {}", repo.list("findings")[0]["id"].as_str().unwrap())).ok();
    assert!(alerts(&repo).is_empty());
}

#[test]
fn the_secrets_that_one_commit_keeps_in_history_share_an_alert() {
    let repo = Sandbox::with_hooks();
    for name in ["a.py", "b.py"] {
        repo.write(name, leak());
    }
    commit_unseen(&repo);
    repo.sh("rm a.py b.py").ok();
    commit_unseen(&repo);
    assert!(matches!(&alerts(&repo)[..], [one] if one.starts_with("2 secrets are gone")));
    repo.git("reset -q --hard HEAD~2").ok();
    assert!(alerts(&repo).is_empty());
}

#[test]
fn an_alert_that_the_first_release_raised_for_one_finding_still_resolves() {
    let repo = Sandbox::with_hooks();
    repo.write("a.txt", conflict());
    commit_unseen(&repo);
    let id = column(&repo.json("findings")["findings"], "id").remove(0);
    assert_eq!(repo.list("alerts")[0]["cause"], format!("finding:{id}"));
    // That release kept the alert, and no list of the findings behind it.
    let journal = rusqlite::Connection::open(repo.path(".git/jarvis/journal.db")).unwrap();
    let forget = "DELETE FROM facts WHERE key = 'findings.alerts.blocking'";
    assert_eq!(journal.execute(forget, []).unwrap(), 1);
    drop(journal);
    repo.write("a.txt", "resolved\n");
    commit_unseen(&repo);
    assert!(alerts(&repo).is_empty());
}
