use super::{NOTHING, places, project, reported, runs};
use crate::support::Sandbox;

const BLOCKING: &str = "run = 'checker \"$@\"'\npaths = ['*.txt']\nblock = true";

fn open(repo: &Sandbox) -> Vec<String> {
    places(&repo.json("findings")["findings"])
}

/// Commits everything without hooks, and has it reviewed.
fn commit(repo: &Sandbox) {
    repo.commit("Change").ok();
    repo.jarvis("review HEAD");
}

#[test]
fn a_finding_closes_when_the_linter_stops_reporting_it_though_its_line_stays() {
    let repo = project(BLOCKING, &[("a.txt", "use old\n")]);
    repo.write("a.txt", "use old\nuse x\nuse y\n");
    commit(&repo);
    assert_eq!(open(&repo), ["a.txt:2", "a.txt:3"]);
    repo.write("b.txt", "def x\n");
    commit(&repo);
    assert_eq!(open(&repo), ["a.txt:3"]);
}

#[test]
fn a_finding_follows_its_line_through_edits_and_renames() {
    let repo = project(BLOCKING, &[("a.txt", "one\ntwo\nthree\nfour\nfive\n")]);
    repo.write("a.txt", "one\ntwo\nthree\nfour\nfive\nuse x\n");
    commit(&repo);
    repo.git("mv a.txt b.txt").ok();
    repo.write("b.txt", "top\none\ntwo\nthree\nfour\nfive\nuse x again\n");
    commit(&repo);
    assert_eq!(open(&repo), ["b.txt:7"]);
    repo.write("b.txt", repo.read("b.txt").replace("again", "again # jarvis:allow lint"));
    commit(&repo);
    assert_eq!(open(&repo), NOTHING);
}

#[test]
fn an_old_twin_does_not_keep_a_finding_open() {
    let repo = project(BLOCKING, &[("a.txt", "use x\none\n")]);
    repo.write("a.txt", "use x\none\nuse x\n");
    assert_eq!(reported(&repo), ["a.txt:3"]);
    repo.write("a.txt", "use x\none\ntwo\n");
    repo.git("add -A").ok();
    assert_eq!(open(&repo), NOTHING);
}

#[test]
fn a_linter_that_did_not_run_closes_nothing() {
    let repo = project(BLOCKING, &[]);
    repo.write("a.txt", "use x\n");
    commit(&repo);
    for (round, broken) in ["exit 127", "echo crashed; exit 2"].into_iter().enumerate() {
        repo.stand_in("checker", broken);
        repo.write("a.txt", format!("use x\nround {round}\n"));
        repo.commit("More").ok();
        assert_eq!(open(&repo), ["a.txt:1"], "{broken}");
    }
    repo.write("jarvis.toml", "[linters.lint]\nrun = 'true'\n");
    repo.commit("Unapproved").ok();
    assert_eq!(open(&repo), ["a.txt:1"]);
}

#[test]
fn an_unrelated_edit_does_not_run_the_linter_again_and_one_to_its_settings_does() {
    let repo = project(&BLOCKING.replace("checker", "test -f lint.toml || checker"), &[]);
    repo.write("a.txt", "use x\n");
    commit(&repo);
    assert_eq!(open(&repo), ["a.txt:1"]);
    runs(&repo);
    repo.write("README.md", "# Shop\n\nMore.\n");
    assert_eq!((open(&repo).len(), runs(&repo)), (1, 0));
    repo.write("lint.toml", "off = true\n");
    repo.commit("Settings").ok();
    assert_eq!(open(&repo), NOTHING);
}

#[test]
fn a_failure_closes_once_the_linter_passes() {
    let settings = "run = '! grep -l ugly \"$@\"'\npaths = ['*.txt']\nblock = true";
    let repo = project(settings, &[("a.txt", "fine\n")]);
    repo.write("a.txt", "ugly\n");
    commit(&repo);
    repo.write("a.txt", "ugly\nmore\n");
    commit(&repo);
    assert_eq!(open(&repo), ["a.txt"]);
    repo.write("a.txt", "pretty\n");
    commit(&repo);
    assert_eq!(open(&repo), NOTHING);
}

#[test]
fn the_finding_that_a_linter_cannot_run_closes_once_it_can() {
    let repo = project("run = 'tidy'\nblock = true", &[]);
    repo.write("a.txt", "one\n");
    commit(&repo);
    assert_eq!(open(&repo), ["a.txt"]);
    repo.stand_in("tidy", "true");
    assert_eq!(open(&repo), NOTHING);
}
