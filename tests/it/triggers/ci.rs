//! `tick --once`, as GitHub Actions, GitLab and scripts run it.

use serde_json::{Value, json};

use super::{CLEAN, DEBUGGER};
use crate::support::{Sandbox, column, leak, token};

const POLICY: &str = "[gates.tests]\nrun = \"test ! -e broken\"\n\n\
    [[merge]]\ninto = [\"main\"]\ntier = 3\ngates = [\"tests\"]\n\n\
    [redeploy]\nbuild = \"touch $HOME/deployed\"\n";

/// A detached HEAD one commit ahead of main.
fn change(name: &str, text: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.write("jarvis.toml", POLICY);
    repo.write("old.py", DEBUGGER);
    repo.commit("Policy").ok();
    repo.git("switch -q --detach").ok();
    repo.write(name, text);
    repo.commit("Change").ok();
    repo
}

fn on_github(repo: &Sandbox, event: &Value) {
    repo.write("../event.json", event.to_string());
    repo.set("GITHUB_ACTIONS", "true");
    repo.set("GITHUB_EVENT_PATH", repo.base.join("event.json"));
}

fn pull_request(repo: &Sandbox) -> Value {
    json!({ "pull_request": { "base": { "sha": repo.rev("main"), "ref": "main" } } })
}

fn paths(repo: &Sandbox) -> Vec<String> {
    column(&repo.jarvis("tick --once --trust --json").ok().json()["findings"], "path")
}

#[test]
fn a_pull_request_is_reviewed_and_gated_and_nothing_is_deployed() {
    let repo = change("new.py", DEBUGGER);
    on_github(&repo, &pull_request(&repo));
    assert_eq!(paths(&repo), ["new.py"]);
    repo.write("broken", "");
    repo.commit("Break").ok();
    assert_eq!(repo.jarvis("tick --once --trust --json").exits(1).json()["verdict"], "block");
    assert!(!repo.path("../home/deployed").exists());
}

#[test]
fn with_nothing_to_review_the_gates_give_the_verdict() {
    let repo = change("new.py", CLEAN);
    let said = repo.json("tick --once --trust --since HEAD --into main");
    assert_eq!(said["verdict"], "pass");
}

#[test]
fn gates_that_are_not_approved_are_no_pass() {
    let repo = change("new.py", CLEAN);
    on_github(&repo, &pull_request(&repo));
    repo.jarvis("tick --once").exits(2).says("trust");
}

#[test]
fn an_all_zero_base_is_measured_from_the_default_branch() {
    let zeros = "0".repeat(40);
    let repo = change("new.py", DEBUGGER);
    let repository = json!({ "default_branch": "main" });
    on_github(
        &repo,
        &json!({ "before": zeros, "ref": "refs/heads/new", "repository": repository }),
    );
    assert_eq!(paths(&repo), ["new.py"]);
    on_github(
        &repo,
        &json!({ "before": zeros, "ref": "refs/heads/main", "repository": repository }),
    );
    assert_eq!(paths(&repo), ["new.py", "old.py"], "a first push brings everything");
}

#[test]
fn gitlab_names_the_base_in_its_variables() {
    let repo = change("new.py", DEBUGGER);
    repo.set("GITLAB_CI", "true");
    repo.set("CI_COMMIT_BEFORE_SHA", "0".repeat(40));
    repo.set("CI_MERGE_REQUEST_DIFF_BASE_SHA", repo.rev("main"));
    repo.set("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main");
    assert_eq!(paths(&repo), ["new.py"]);
}

#[test]
fn a_shallow_clone_without_the_base_cannot_be_judged() {
    let repo = change("new.py", CLEAN);
    on_github(&repo, &pull_request(&repo));
    repo.git(&format!("clone -q --depth 1 file://{} ../shallow", repo.root.display())).ok();
    let shallow = repo.at("../shallow");
    shallow.jarvis("tick --once --trust").exits(2).says("fetch-depth: 0");
    on_github(&repo, &json!({ "before": "0".repeat(40), "ref": "refs/heads/new" }));
    shallow.jarvis("tick --once --trust").exits(2).says("fetch-depth: 0");
}

#[test]
fn a_secret_added_and_removed_inside_the_range_is_reported() {
    let repo = change("a.py", &leak());
    repo.write("a.py", CLEAN);
    repo.commit("Remove").ok();
    repo.jarvis("tick --once --trust --since main").exits(1).says("a.py:1").omits(&token());
    repo.jarvis("review main..HEAD").exits(1).says("no longer here");
}

#[test]
fn outside_ci_it_ignores_cadence_and_debounce() {
    let repo = Sandbox::new();
    repo.jarvis("tick").ok();
    repo.write("a.py", leak());
    repo.jarvis("tick --once").exits(1).says("a.py:1");
    repo.commit("Leak").ok();
    repo.jarvis("tick --once").exits(1).says("a.py:1");
    repo.jarvis("wait").ok();
    repo.jarvis("tick --once").exits(1).says("a.py:1");
}

#[test]
fn sarif_is_valid_and_annotations_are_encoded() {
    let repo = change("a b,é.py", DEBUGGER);
    let log = repo.jarvis("tick --once --trust --since main --format sarif").ok().json();
    let errors: Vec<String> =
        sarif_validator().iter_errors(&log).map(|it| it.to_string()).collect();
    assert_eq!(errors, [""; 0]);
    let place = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "a%20b%2C%C3%A9.py");
    let annotations = repo.jarvis("tick --once --trust --since main --format github").ok().stdout;
    assert!(annotations.starts_with("::warning file=a b%2Cé.py,line=2,title="), "{annotations}");
}

/// The official schema, as the `serde-sarif` crate ships it.
fn sarif_validator() -> jsonschema::Validator {
    // Beside this test lies rustc's list of that crate's sources, wherever cargo has put them.
    let built = std::env::current_exe().unwrap().with_file_name("").read_dir().unwrap();
    let is_list =
        |name: &str| name.starts_with("serde_sarif-") && name.rsplit('.').next() == Some("d");
    let lists = built.flatten().filter(|it| is_list(&it.file_name().to_string_lossy()));
    let sources: String = lists.map(|it| std::fs::read_to_string(it.path()).unwrap()).collect();
    let folder = sources
        .lines()
        .filter(|it| !it.contains(": "))
        .find_map(|it| it.strip_suffix("lib.rs:"))
        .unwrap();
    // `tests/not-root` names a copy that its user can read.
    let path = std::env::var("SARIF_SCHEMA").unwrap_or(folder.replace("\\ ", " ") + "schema.json");
    let schema = std::fs::read_to_string(path).unwrap();
    // Its pattern for language tags has a stray bracket, which a strict validator will not compile.
    let schema = schema.replace("{2}]?$", "{2}$");
    jsonschema::validator_for(&serde_json::from_str(&schema).unwrap()).unwrap()
}
