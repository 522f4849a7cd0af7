//! `review --all`.

use serde_json::json;

use super::{DEBUGGER, conflict, rules};
use crate::support::{Sandbox, column};

fn old_project() -> Sandbox {
    let repo = Sandbox::new();
    repo.write("src/a.py", DEBUGGER);
    repo.write("src/fixed.py", DEBUGGER);
    repo.write("src-notes/b.txt", conflict());
    repo.write(".gitignore", "ignored.py\n");
    repo.commit("Old").ok();
    repo.write("src/fixed.py", "A = 1\n");
    repo.write("new.py", DEBUGGER);
    repo.write("ignored.py", DEBUGGER);
    repo
}

fn paths(repo: &Sandbox, arguments: &str) -> Vec<String> {
    column(&repo.json(&format!("review --all {arguments}"))["findings"], "path")
}

#[test]
fn it_reads_the_tree_as_it_stands_and_opens_nothing() {
    let repo = old_project();
    assert_eq!(paths(&repo, ""), ["src-notes/b.txt", "new.py", "src/a.py"]);
    repo.jarvis("review --all").exits(1).says("2  debugger").says("1  conflict-marker  1 blocking");
    assert_eq!(
        repo.json("review --all")["totals"]["debugger"],
        json!({ "findings": 2, "blocking": 0 })
    );
    assert!(repo.list("findings --all").is_empty() && repo.list("alerts").is_empty());
}

#[test]
fn paths_are_read_from_the_current_folder() {
    let repo = old_project();
    assert_eq!(paths(&repo, "src/"), ["src/a.py"]);
    assert_eq!(paths(&repo.at("src"), ". ../new.py"), ["new.py", "src/a.py"]);
    assert_eq!(paths(&repo, repo.path("new.py").to_str().unwrap()), ["new.py"]);
    for nothing in ["sr", "ignored.py", "..", "HEAD"] {
        repo.jarvis(&format!("review --all {nothing}")).exits(2).says("names no file");
    }
    repo.jarvis("review HEAD src").exits(2).says("--all");
    repo.jarvis("review --all --staged").exits(2);
}

#[test]
fn its_findings_can_be_dismissed() {
    let repo = old_project();
    let ids = column(&repo.json("review --all")["findings"], "id");
    repo.jarvis(&format!("dismiss {}", ids[0])).ok();
    repo.jarvis(&format!("dismiss {} --shared --reason Meant", ids[1])).ok();
    assert_eq!(paths(&repo, ""), ["src/a.py"]);
}

#[test]
fn a_large_tree_is_read_whole_and_a_linter_runs_once() {
    let repo = Sandbox::new();
    for number in 0..230 {
        repo.write(&format!("m{number}.py"), format!("def pay{number}():\n    breakpoint()\n"));
    }
    repo.write("jarvis.toml", "[linters.other]\nrun = 'false'\n");
    repo.jarvis("review --all m8.py").says("the linter other is not approved");
    repo.configure("[linters.own]\nrun = 'echo ran >> $HOME/runs; echo m7.py:1:1: Odd; false'\n");
    let said = repo.json("review --all");
    assert_eq!(
        (&said["coverage"]["reviewed"], &said["totals"]["debugger"]["findings"]),
        (&json!(232), &json!(230))
    );
    assert!(rules(&said).contains(&"own".to_owned()), "{said}");
    assert_eq!(repo.read("../home/runs"), "ran\n");
    assert_eq!(paths(&repo, "m8.py"), ["m8.py"]);
    repo.jarvis("review --all").ok().says("205 of them are not shown").omits("jarvis findings");
    let sarif =
        repo.jarvis("review --all --format sarif").ok().omits("primaryLocationLineHash").json();
    assert_eq!(sarif["runs"][0]["results"].as_array().unwrap().len(), 231);
}
