use super::{NOTHING, in_staged, places, staged};

const GREP: &str = "[linters.bad]\nrun = 'grep -Hn bad \"$@\"; true'\npaths = [\"*.txt\"]\n";

#[test]
fn a_linter_sees_what_is_committed_and_is_kept_to_what_is_new() {
    let after = [("a.txt", "bad old\nbad new\n"), ("-$(odd) name.txt", "bad\n"), ("b.md", "bad\n")];
    let repo = staged(&[("a.txt", "bad old\n")], &after);
    repo.configure(GREP);
    repo.write("a.txt", "fixed, but not staged\n");
    let expected = ["-$(odd) name.txt:1", "a.txt:2"];
    assert_eq!(in_staged(&repo, "bad"), expected);
    assert_eq!(places(&repo.json("review"), "bad"), expected[..1]);
    repo.git("commit -qm Staged").ok();
    assert_eq!(places(&repo.json("review HEAD"), "bad"), expected);
    assert_eq!(repo.read("a.txt"), "fixed, but not staged\n");
}

#[test]
fn uncommitted_work_does_not_stay_in_the_copy() {
    let repo = staged(&[], &[("a.txt", "confidential\n")]);
    repo.configure(GREP);
    assert_eq!(in_staged(&repo, "bad"), NOTHING);
    repo.sh("grep -rl confidential \"$HOME/.cache\"").exits(1);
}

#[test]
fn sarif_gives_the_severity_and_may_name_absolute_paths() {
    let repo = staged(&[], &[("a.txt", "one\n")]);
    let log = r#"{"runs":[{"results":[{"ruleId":"X1","level":"error","message":{"text":"Wrong"},"locations":[{"physicalLocation":{"artifactLocation":{"uri":"file://%s/a.txt"},"region":{"startLine":1}}}]}]}]}"#;
    repo.stand_in("scan", &format!("printf '{log}' \"$PWD\"; exit 1"));
    repo.configure("[linters.scan]\nrun = \"scan\"\nblock = true\n");
    let finding = &repo.json("review --staged")["findings"][0];
    assert_eq!(
        [&finding["message"], &finding["severity"], &finding["source"]],
        ["X1 Wrong", "high", "linter"]
    );
    assert_eq!(finding["blocking"], true);
}

#[test]
fn a_linter_that_cannot_run_is_an_error_and_not_a_pass() {
    let repo = staged(&[], &[("a.txt", "one\n")]);
    for (run, cause) in [("no-such-linter", "not found"), ("sleep 60", "timed out")] {
        let limit = if run.starts_with("sleep") { "1s" } else { "1m" };
        repo.configure(&format!("[linters.x]\nrun = \"{run}\"\ntimeout = \"{limit}\"\n"));
        repo.jarvis("review --staged").exits(2).says("linter x").says(cause);
    }
}

#[test]
fn an_unapproved_or_skipped_linter_does_not_run() {
    let repo = staged(&[], &[("a.txt", "bad\n")]);
    repo.write("jarvis.toml", GREP);
    assert_eq!(in_staged(&repo, "bad"), NOTHING);
    repo.configure(GREP);
    repo.set("SKIP", "bad");
    assert_eq!(repo.json("review --staged")["coverage"]["skipped_rules"][0], "bad");
}
