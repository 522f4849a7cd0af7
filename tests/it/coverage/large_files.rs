//! `secret`, `conflict-marker` and `[[rules]]` in files that are too large to hold.

use super::{OWN_RULE, commit_unseen, conflict, filler, open, places};
use crate::support::{Sandbox, column, leak, token};

fn with_own_rule(repo: Sandbox) -> Sandbox {
    repo.write("jarvis.toml", OWN_RULE);
    repo.commit("Rule").ok();
    repo
}

fn faults() -> String {
    format!("{}eval(1)\n{}", leak(), conflict())
}

#[test]
fn findings_have_the_ids_that_they_have_in_a_small_file() {
    let repo = with_own_rule(Sandbox::new());
    let key = format!(
        "-----BEGIN {0}-----\n{1}\n-----END {0}-----\n",
        "EC PRIVATE KEY",
        "aB3d".repeat(16)
    );
    let text = format!("{}{key}eval(2) # jarvis:allow no-eval\n", faults());
    let ids = |content: Vec<u8>| {
        repo.write("dump.sql", content);
        let mut review = repo.jarvis("review --json").exits(1).omits(&token()).json();
        review["findings"].as_array_mut().unwrap().retain(|it| it["rule"] != "large-file");
        (column(&review["findings"], "id"), column(&review["findings"], "excerpt"))
    };
    let small = ids(text.clone().into());
    assert_eq!(small.0.len(), 4);
    let large = format!("{}{text}", filler(100, 4));
    assert_eq!(ids(large.replace('\n', "\r\n").into()), small);
    assert_eq!(ids(large.encode_utf16().flat_map(u16::to_le_bytes).collect()), small);
}

#[test]
fn only_added_lines_count() {
    let repo = with_own_rule(Sandbox::new());
    repo.write("dump.sql", format!("{}{}", filler(100, 4), faults()));
    repo.commit("Old faults").ok();
    let found = |text: String| {
        repo.write("dump.sql", text);
        places(&repo.json("review")["findings"])
    };
    assert!(found(format!("{}new\n{}", filler(100, 4), faults())).is_empty());
    assert_eq!(found(format!("eval(1)\n{}{}", filler(100, 4), faults())), ["no-eval dump.sql:1"]);
    assert!(found(faults()).is_empty(), "the file shrank around them");
}

#[test]
fn a_merge_is_not_blamed_for_what_a_parent_had() {
    let repo = with_own_rule(Sandbox::new());
    let write =
        |first: &str, last: &str| repo.write("dump.sql", [first, &filler(100, 4), last].concat());
    write("a\n", "z\n");
    repo.commit("Start").ok();
    repo.git("switch -qc topic").ok();
    write("a\n", "eval(theirs)\n");
    repo.commit("Theirs").ok();
    repo.git("switch -q main").ok();
    write("eval(ours)\n", "z\n");
    repo.commit("Ours").ok();
    repo.git("merge --no-commit topic").ok();
    write("eval(ours)\n", "eval(theirs)\neval(new)\n");
    repo.commit("Merge").ok();
    assert_eq!(places(&repo.json("review HEAD")["findings"]), ["no-eval dump.sql:103"]);
}

#[test]
fn work_too_large_for_a_snapshot_is_read_from_the_disk() {
    let repo = with_own_rule(Sandbox::new());
    repo.write(".git/jarvis/config.toml", "[review.rules]\nsecret = 'off'\n");
    repo.write("dump.sql", format!("{}eval(1)\n{}", filler(2, 32), conflict()));
    let expected = ["conflict-marker dump.sql:4", "no-eval dump.sql:3"];
    assert_eq!(places(&repo.jarvis("review --json").exits(1).json()["findings"]), expected);
    assert_eq!(open(&repo), expected);
    repo.sh("rm dump.sql").ok();
    assert!(open(&repo).is_empty());
}

#[test]
fn a_secret_that_passed_through_a_large_file_is_found_in_its_range() {
    let repo = Sandbox::new();
    for last in [leak(), String::new()] {
        repo.write("dump.sql", filler(100, 4) + &last);
        repo.commit("Dump").ok();
    }
    repo.jarvis("review HEAD~2..HEAD").exits(1).says("dump.sql:101").says("no longer here");
}

#[test]
fn findings_stay_open_as_their_file_grows_and_close_when_it_is_fixed() {
    let repo = with_own_rule(Sandbox::with_hooks());
    repo.write("dump.sql", faults());
    commit_unseen(&repo);
    repo.write("dump.sql", filler(100, 4) + &faults());
    commit_unseen(&repo);
    assert_eq!(
        open(&repo),
        ["conflict-marker dump.sql:103", "no-eval dump.sql:102", "secret dump.sql:101"]
    );
    repo.write("dump.sql", filler(100, 4));
    commit_unseen(&repo);
    assert!(open(&repo).is_empty());
}
