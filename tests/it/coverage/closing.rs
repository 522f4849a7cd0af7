//! A finding closes only on proof, and says where it is.

use serde_json::json;

use super::{DEBUGGER, OWN_RULE, commit_unseen, filler, long_sum, lose, open};
use crate::support::{Reply, Sandbox, Server, leak};

fn committed(files: &[(&str, &str)]) -> Sandbox {
    let repo = Sandbox::with_hooks();
    for (name, text) in files {
        repo.write(name, text);
    }
    commit_unseen(&repo);
    repo
}

#[test]
fn a_file_that_cannot_be_parsed_keeps_a_finding_while_it_keeps_the_line() {
    let repo = committed(&[("a.py", DEBUGGER)]);
    for rest in [long_sum(), filler(100, 4), "\0\n".to_owned()] {
        repo.write("a.py", format!("{DEBUGGER}{rest}"));
        assert_eq!(open(&repo), ["debugger a.py:2"]);
        repo.write("a.py", rest);
        assert!(open(&repo).is_empty());
    }
}

#[test]
fn a_syntax_error_fixes_nothing() {
    let (code, data) = ("def pay():\n    return totl\n", "{\n\"a\": 1,\n\"a\": 2\n}\n");
    let repo = committed(&[("a.py", code), ("b.json", data)]);
    let expected = ["duplicate-key b.json:3", "undefined-name a.py:2"];
    assert_eq!(open(&repo), expected);
    repo.write("a.py", format!("{code}def refund(:\n"));
    repo.write("b.json", format!("{data}]"));
    assert_eq!(open(&repo), expected);
}

#[test]
fn a_blocking_finding_returns_when_the_commit_that_fixed_it_is_undone() {
    for undo in ["reset -q --hard HEAD~", "commit -q --amend --allow-empty --no-edit --no-verify"] {
        let config = format!("{OWN_RULE}block = true\n");
        let repo = committed(&[("jarvis.toml", &config), ("a.txt", "eval(1)\n")]);
        repo.sh("git rm -q a.txt && git commit -qm Fix && jarvis wait").ok();
        assert!(open(&repo).is_empty());
        repo.sh(&format!("git checkout -q HEAD~ a.txt && git {undo} && jarvis wait")).ok();
        repo.jarvis("status").says("1 open").omits("none open");
        assert_eq!(open(&repo), ["no-eval a.txt:1"], "{undo}");
    }
}

#[test]
fn a_blocking_finding_returns_with_the_commit_that_held_it() {
    let repo = committed(&[("a.py", &leak())]);
    let commit = repo.rev("HEAD");
    for restore in ["reset -q --hard", "cherry-pick"] {
        repo.sh("git reset -q --hard HEAD~ && jarvis wait").ok();
        assert!(open(&repo).is_empty() && repo.list("alerts").is_empty());
        repo.sh(&format!("git {restore} {commit}")).ok();
        repo.jarvis("wait");
        repo.jarvis("status").says("1 open").omits("none open");
        assert_eq!(open(&repo), ["secret a.py:1"], "{restore}");
        assert_eq!(repo.list("alerts").len(), 1, "{restore}");
    }
}

#[test]
fn a_missing_blob_closes_nothing() {
    let repo = committed(&[("a.py", &leak())]);
    repo.git("switch -qc topic").ok();
    repo.write("a.py", leak() + "X = 1\n");
    repo.sh("git add -A && JARVIS=0 git commit -qm Edit").ok();
    lose(&repo, "HEAD:a.py");
    assert_eq!(open(&repo), ["secret a.py:1"]);
    assert_eq!(repo.list("alerts").len(), 1);
}

#[test]
fn an_own_rules_finding_outlives_a_broken_config_and_ends_with_its_rule() {
    let repo = committed(&[("jarvis.toml", OWN_RULE), ("a.txt", "eval(1)\n")]);
    repo.write("jarvis.toml", "[[rules");
    assert_eq!(repo.list("findings").len(), 1);
    repo.write("jarvis.toml", "");
    assert!(open(&repo).is_empty());
}

#[test]
fn a_finding_from_another_branch_names_it() {
    let repo = Sandbox::with_hooks();
    repo.git("switch -qc topic").ok();
    repo.write("jarvis.toml", OWN_RULE);
    repo.write("a.txt", "eval(1)\n");
    commit_unseen(&repo);
    assert!(repo.list("findings")[0]["branch"].is_null());
    repo.sh("JARVIS=0 git switch -q main").ok();
    repo.jarvis("status").says("on branch topic");
    repo.git("branch -m topic renamed").ok();
    repo.jarvis("findings").says("a.txt:1").says("on branch renamed");
    assert_eq!(repo.list("findings")[0]["branch"], "renamed");
    repo.git("merge -q renamed").ok();
    repo.jarvis("findings").says("a.txt:1").omits("on branch");
}

#[test]
fn another_work_trees_findings_are_its_own_to_close() {
    let repo = Sandbox::with_hooks();
    repo.sh("git worktree add -q -b topic ../topic && git worktree add -q --detach ../loose").ok();
    let (topic, loose) = (repo.at("../topic"), repo.at("../loose"));
    topic.write("a.py", DEBUGGER);
    topic.jarvis("review").ok();
    loose.write("b.py", DEBUGGER);
    loose.commit("Debug").ok();
    loose.jarvis("review HEAD").ok();
    assert_eq!(open(&repo), ["debugger a.py:2", "debugger b.py:2"]);
    repo.jarvis("findings").says("on branch topic");
}

#[test]
fn a_models_finding_closes_with_the_work_although_an_older_line_reads_the_same() {
    const MEAN: &str = "def mean(xs):\n    return sum(xs) / len(xs)\n";
    // The model quotes a line that the work adds, one that it leaves, or one in another file.
    for (path, line) in [("stats.py", 6), ("stats.py", 2), ("other.py", 2)] {
        let claim = json!({"path": path, "line": line, "quote": "return sum(xs) / len(xs)",
            "message": "An empty list divides by zero.", "kind": "bug"});
        let content = json!({"findings": [claim]}).to_string();
        let reply = json!({"message": {"content": content}, "done_reason": "stop"});
        let server = Server::start(move |_, _| Reply::json(200, &reply));
        let repo = Sandbox::new();
        repo.write("stats.py", MEAN);
        repo.write("other.py", MEAN);
        repo.commit("Mean").ok();
        let model =
            format!("[model]\nbackend = 'ollama'\nurl = '{}'\nname = 'tiny'\n", server.url());
        repo.write(".git/jarvis/config.toml", model);
        repo.write("stats.py", format!("{MEAN}\n\n{}", MEAN.replace("mean", "average")));
        repo.jarvis("review").ok();
        repo.write("notes.txt", "other work\n");
        assert_eq!(open(&repo), [format!("model/bug {path}:{line}")]);
        repo.git("checkout -q stats.py").ok();
        assert!(open(&repo).is_empty(), "{path}:{line}");
    }
}
