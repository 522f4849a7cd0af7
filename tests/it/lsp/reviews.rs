//! What a save reviews, what it leaves alone, and what arrives by itself.

use serde_json::json;

use super::editor::{Editor, range, uri};
use super::{MEAN, use_model};
use crate::support::{Sandbox, column, eventually, leak, token};

const STOPS: &str = "x = 1\nbreakpoint()\n";
/// Reports each line that says `wrong`, once the file `go` exists.
const LINTER: &str = r#"echo run >>"$HOME/runs"
until [ -e "$HOME/go" ]; do sleep 0.05; done
! grep -Hn wrong "$@" | sed 's/^\([^:]*:[0-9]*\):.*/\1: is wrong/' | grep ."#;

fn with_linter(settings: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.stand_in("lint", LINTER);
    let config = format!("[linters.lint]\nrun = 'lint \"$@\"'\npaths = ['*.py']\n{settings}");
    repo.write("jarvis.toml", config);
    repo.write("a.py", "x = 1\n");
    repo.commit("Base").ok();
    repo
}

/// Unlike `jarvis findings`, this closes none.
fn open(repo: &Sandbox, rule: &str) -> u64 {
    repo.list(&format!("rules {rule}"))[0]["open"].as_u64().unwrap()
}

fn runs(repo: &Sandbox) -> usize {
    std::fs::read_to_string(repo.base.join("home/runs")).unwrap_or_default().lines().count()
}

#[test]
fn a_rename_shows_its_stale_caller_in_a_closed_file_until_it_is_undone() {
    let repo = Sandbox::with_hooks();
    let prices = "def total_price(items):\n    return sum(items)\n";
    repo.write("prices.py", prices);
    repo.write("cart.py", "import prices\n\nDUE = prices.total_price([1])\n");
    repo.commit("Base").ok();
    let mut editor = Editor::start(&repo);
    editor.open("prices.py");
    editor.shows("prices.py", &[]);
    editor.save("prices.py", &prices.replace("total_price", "gross_price"));
    let stale = &editor.shows("cart.py", &["3 stale-reference"])[0];
    assert_eq!(range(stale), [2, 13, 2, 24]);
    assert_eq!(json!([stale["source"], stale["severity"]]), json!(["jarvis", 4]));
    let related = stale["relatedInformation"].as_array().unwrap();
    let explanation = &repo.list("rules stale-reference")[0]["explanation"];
    assert_eq!(related.last().unwrap()["message"], *explanation);
    assert_eq!(repo.list("findings")[0]["id"], stale["data"]["id"]);

    editor.save("prices.py", prices);
    editor.shows("cart.py", &[]);
    eventually("it is closed", || open(&repo, "stale-reference") == 0);
}

#[test]
fn a_secret_is_an_error_and_masked_and_a_draft_a_hint_until_it_is_committed() {
    let repo = Sandbox::with_hooks();
    repo.write("a.py", format!("import os\n{}", leak()));
    let mut editor = Editor::start(&repo);
    let shown = editor.shows("a.py", &["1 unused-import", "2 secret"]);
    assert_eq!(json!([shown[0]["severity"], shown[1]["severity"]]), json!([4, 1]));
    assert!(!json!(shown).to_string().contains(&token()));

    editor.open("a.py");
    editor.save("a.py", "import os\n");
    editor.shows("a.py", &["1 unused-import"]);
    repo.commit("Add").ok().says("unused-import");
    repo.jarvis("wait").ok();
    let file = uri(&repo, "a.py");
    editor.until("a warning", |it| it.diagnostics[&file].iter().any(|it| it["severity"] == 2));
    editor.save("a.py", "\"\"\"Tools.\"\"\"\n\nimport os\n");
    let moved = &editor.shows("a.py", &["3 unused-import"])[0];
    assert!(moved["message"].as_str().unwrap().contains(&repo.rev("HEAD")[..7]), "{moved}");
}

#[test]
fn a_save_asks_no_model_and_what_the_background_finds_arrives_by_itself() {
    let repo = Sandbox::with_hooks();
    let model = use_model(&repo);
    let mut editor = Editor::start(&repo);
    editor.open_at(&uri(&repo, "stats.py"), "");
    editor.save("stats.py", &format!("{MEAN}breakpoint()\n"));
    editor.shows("stats.py", &["4 debugger"]);
    editor.save("stats.py", MEAN);
    editor.shows("stats.py", &[]);
    repo.jarvis("worker model").ok();
    assert_eq!(model.requests().len(), 0);

    // The watch still takes the work for unreviewed, and hands it to the model.
    repo.jarvis("tick debounce=0s").ok();
    let id = editor.shows("stats.py", &["3 model/bug"])[0]["data"]["id"].clone();
    repo.jarvis(&format!("dismiss {}", id.as_str().unwrap())).ok();
    editor.shows("stats.py", &[]);
}

#[test]
fn rules_do_not_wait_for_a_linter_and_a_burst_of_saves_runs_it_once_more() {
    let repo = with_linter("");
    repo.jarvis("trust --yes").ok();
    let mut editor = Editor::start(&repo);
    editor.open("a.py");
    editor.save("a.py", "wrong = 0\n");
    eventually("the linter starts", || runs(&repo) == 1);
    for number in 1..=5 {
        editor.save("a.py", &format!("wrong = {number}\n"));
        editor.shows("a.py", &[]);
    }
    editor.save("a.py", "x = 1\nwrong = 6\nbreakpoint()\n");
    editor.shows("a.py", &["3 debugger"]);
    repo.write("../home/go", "");
    editor.shows("a.py", &["2 lint", "3 debugger"]);
    assert!(runs(&repo) <= 4, "twice on the work and at most twice on the base: {}", runs(&repo));

    std::fs::remove_file(repo.base.join("home/go")).unwrap();
    editor.save("a.py", "x = 1\ny = 2\nwrong = 6\n");
    editor.shows("a.py", &["3 lint"]);
    repo.write("../home/go", "");
    editor.save("a.py", "x = 2\n");
    editor.shows("a.py", &[]);
    eventually("the linter closes its finding", || open(&repo, "lint") == 0);
}

#[test]
fn a_save_during_a_review_is_not_taken_for_reviewed() {
    let repo = with_linter("");
    repo.write("../home/go", "");
    repo.jarvis("trust --yes").ok();
    repo.write("a.py", "wrong = 0\n");
    repo.write("b.py", "wrong = 0\n");
    repo.jarvis("review").ok();
    let mut editor = Editor::start(&repo);
    editor.open("a.py");
    editor.shows("a.py", &["1 lint"]);
    std::fs::remove_file(repo.base.join("home/go")).unwrap();
    let before = runs(&repo);
    editor.save("a.py", "right = 0\n");
    eventually("the linter starts", || runs(&repo) > before);
    editor.save("a.py", "wrong = 0\n");
    editor.save("b.py", "right = 0\n");
    repo.write("../home/go", "");
    let paths = || column(&repo.json("findings")["findings"], "path");
    eventually("the last save counts", || open(&repo, "lint") == 1 && paths() == ["a.py"]);
    editor.shows("a.py", &["1 lint"]);
}

#[test]
fn a_background_linter_runs_only_to_close_its_findings() {
    let repo = with_linter("when = 'background'");
    repo.write("../home/go", "");
    repo.jarvis("trust --yes").ok();
    let mut editor = Editor::start(&repo);
    editor.open("a.py");
    editor.save("a.py", "wrong = 0\n");
    editor.shows("a.py", &[]);
    assert_eq!(runs(&repo), 0);
    repo.jarvis("review").ok();
    editor.shows("a.py", &["1 lint"]);
    editor.save("a.py", "right = 0\n");
    editor.shows("a.py", &[]);
    eventually("the linter closes its finding", || open(&repo, "lint") == 0);
}

#[test]
fn a_rule_does_not_repeat_what_a_preset_says() {
    let repo = Sandbox::new();
    repo.stand_in("ruff", "! grep -Hn '^import os' a.py | sed 's/:import.*/:8: F401 `os` imported but unused/' | grep .");
    repo.write(".git/jarvis/config.toml", "[linters.ruff]\npreset = 'ruff'\n");
    repo.jarvis("findings").ok();
    repo.write("a.py", "import os\n");
    let mut editor = Editor::start(&repo);
    editor.open("a.py");
    editor.shows("a.py", &["1 ruff"]);
    editor.save("a.py", "x = 1\nimport os\n");
    editor.shows("a.py", &["2 ruff"]);
    assert_eq!(column(&repo.json("findings")["findings"], "rule"), ["ruff"]);
}

#[test]
fn a_fresh_clone_runs_nothing_and_gets_no_state_until_it_is_trusted() {
    let repo = with_linter("");
    repo.write("../home/go", "");
    repo.write("a.py", "wrong = 1\nbreakpoint()\n");
    let mut editor = Editor::start(&repo);
    editor.shows("a.py", &["2 debugger"]);
    editor.warns("the linter lint is not approved");
    assert_eq!(runs(&repo), 0);
    assert!(!repo.path(".git/jarvis").exists() && !repo.path(".jarvis").exists());
    repo.jarvis("lsp --trust").exits(2).says("jarvis trust");

    repo.jarvis("trust --yes").ok();
    editor.shows("a.py", &["1 lint", "2 debugger"]);
}

#[test]
fn a_broken_config_is_reported_once_and_the_rules_go_on() {
    let repo = Sandbox::new();
    repo.write("jarvis.toml", "[review]\nthreshold = 'severe'\n");
    repo.write("a.py", STOPS);
    let mut editor = Editor::start(&repo);
    editor.open("a.py");
    for _ in 0..3 {
        editor.save("a.py", STOPS);
        editor.shows("a.py", &["2 debugger"]);
    }
    assert_eq!(editor.warnings.len(), 1, "{:?}", editor.warnings);
    editor.warns("jarvis.toml:2");
}

#[test]
fn a_pause_holds_new_findings_until_it_ends() {
    let repo = Sandbox::with_hooks();
    repo.write("a.py", STOPS);
    let mut editor = Editor::start(&repo);
    editor.open("a.py");
    editor.shows("a.py", &["2 debugger"]);
    repo.jarvis("pause").ok();
    editor.save("a.py", "import os\n");
    editor.shows("a.py", &[]);
    editor.warns("jarvis resume");
    repo.jarvis("resume").ok();
    editor.shows("a.py", &["1 unused-import"]);
}

#[test]
fn findings_follow_a_stash_and_a_switch_made_outside_the_editor() {
    let repo = Sandbox::with_hooks();
    repo.git("switch -qc side").ok();
    repo.write("b.py", "import os\n");
    repo.commit("Add").ok();
    repo.jarvis("wait").ok();
    repo.write("a.py", STOPS);
    let mut editor = Editor::start(&repo);
    editor.shows("a.py", &["2 debugger"]);
    editor.shows("b.py", &["1 unused-import"]);
    repo.git("stash -qu").ok();
    editor.shows("a.py", &[]);
    repo.git("switch -q main").ok();
    editor.shows("b.py", &[]);
    assert_eq!(repo.list("findings")[0]["branch"], "side");
}

/// A server that woke itself by reading the journal would start git again and again.
#[cfg(target_os = "linux")]
#[test]
fn nothing_runs_while_nothing_changes() {
    let repo = Sandbox::with_hooks();
    repo.write("a.py", STOPS);
    let mut editor = Editor::start(&repo);
    editor.shows("a.py", &["2 debugger"]);
    let tasks = format!("/proc/{}/task", editor.server.id());
    let switches = || -> Vec<String> {
        let threads = std::fs::read_dir(&tasks).unwrap().flatten();
        let states =
            threads.filter_map(|it| std::fs::read_to_string(it.path().join("status")).ok());
        states
            .map(|it| it.lines().filter(|line| line.contains("ctxt_switches")).collect())
            .collect()
    };
    eventually("no thread wakes for over a second", || {
        let before = switches();
        std::thread::sleep(std::time::Duration::from_millis(1200));
        before == switches()
    });
}
