//! What CI services are given: annotations, the job summary and GitLab's Code Quality report.

use serde_json::json;

use super::{DEBUGGER, GATE, add, conflict, on_topic};
use crate::support::{column, token};

const IN_CI: [&str; 2] = ["check", "tick --once --since main --into main"];

#[test]
fn the_annotation_names_the_failed_gate_and_ends_with_its_output() {
    let noisy =
        format!("seq 1 500 | sed s/$/{}/; echo ::stop-commands::x {}", "x".repeat(300), token());
    let config = format!("{GATE}[gates.noisy]\nrun = 'sh noisy'\nwarn = true\n");
    let repo = on_topic(&config);
    add(&repo, "broken", "yes\n", "Break it");
    repo.write(".git/jarvis/config.toml", "[review]\nexclude = ['noisy']\n");
    add(&repo, "noisy", &format!("{noisy}; echo the end; false\n"), "Add noise");
    for command in IN_CI {
        let printed = repo.jarvis(&format!("{command} --format github")).exits(1).omits(&token());
        let [failed, warned] = printed.stdout.lines().collect::<Vec<_>>()[..] else {
            panic!("{}", printed.stdout)
        };
        let expected = "::error title=jarvis gate tests::The gate tests failed: exited with 1.";
        assert_eq!(failed, format!("{expected}%0A2 tests broke"));
        assert!(warned.starts_with("::warning title=jarvis gate noisy::"), "{warned}");
        assert!(warned.ends_with("%0Athe end") && warned.len() < 4096, "{warned}");
    }
}

#[test]
fn the_job_summary_is_added_to_and_keeps_outside_text_as_text() {
    let repo = on_topic("[gates.tests]\nrun = 'echo \\`\\`\\`; echo 2 tests broke; false'\n");
    add(&repo, "a|<b>.py", DEBUGGER, "WIP [link](x)");
    for command in IN_CI {
        repo.write("../summary.md", "earlier\n");
        repo.set("GITHUB_STEP_SUMMARY", repo.base.join("summary.md"));
        repo.jarvis(command).exits(1);
        let summary = repo.read("../summary.md");
        for part in [
            "earlier\n\n## jarvis: block\n",
            "| ✗ tests | failed |",
            "| a\\|\\<b\\>.py:2 | debugger |",
            "\n````text\n```\n2 tests broke\n````\n",
            "(WIP \\[link\\](x))",
        ] {
            assert!(summary.contains(part), "no {part:?} in {summary}");
        }
        repo.set("GITHUB_STEP_SUMMARY", repo.base.join("no/such/folder"));
        repo.jarvis(command).exits(1).says("the job summary was not written");
    }
}

#[test]
fn gitlab_gets_a_code_quality_report() {
    let repo = on_topic(GATE);
    assert_eq!(repo.jarvis("check --format gitlab").ok().json(), json!([]));
    repo.write("broken", "yes\n");
    repo.write("notes.txt", conflict());
    add(&repo, "a.py", DEBUGGER, "Debug");
    for command in IN_CI {
        let report = repo.jarvis(&format!("{command} --format gitlab")).exits(1).json();
        let names = ["conflict-marker", "debugger", "jarvis gate tests"];
        assert_eq!(column(&report, "check_name"), names);
        assert_eq!(column(&report, "severity"), ["blocker", "major", "blocker"]);
        assert_eq!(report[1]["location"], json!({ "path": "a.py", "lines": { "begin": 2 } }));
        assert_eq!(report[1]["fingerprint"], repo.json("check")["findings"][1]["id"]);
        assert!(report[2]["description"].as_str().unwrap().ends_with("2 tests broke"));
    }
    assert_eq!(repo.jarvis("review HEAD --format gitlab").json().as_array().unwrap().len(), 2);
    repo.jarvis("tick --format gitlab").exits(2).says("--once");
}
