//! `jarvis ui`, on a real terminal. `tests/live/screen` has what needs a shell or a window around it.

use rustix::process::Signal;
use serde_json::json;

use crate::repositories::{leave_ready, sibling};
use crate::support::{Sandbox, Screen, column, eventually, leak, token};

const BUGGY: &str = "def pay(order):\n    breakpoint()\n    return order\n";

fn open(repo: &Sandbox) -> Screen {
    Screen::start(repo, &["ui"])
}

/// A repository with one finding in each of these files, which are not committed.
fn with_findings(names: &[&str]) -> Sandbox {
    let repo = Sandbox::with_hooks();
    for name in names {
        repo.write(name, BUGGY);
    }
    repo.jarvis("review").ok();
    repo
}

fn open_paths(repo: &Sandbox) -> Vec<String> {
    let mut paths = column(&repo.json("findings")["findings"], "path");
    paths.sort();
    paths
}

#[test]
fn without_a_terminal_it_says_so_or_prints_json() {
    let repo = with_findings(&["pay.py"]);
    repo.jarvis("questions ask Which colour?").ok();
    repo.jarvis("ui").exits(2).says("needs a terminal").says("--json");
    assert_eq!(column(&repo.json("ui")["ui"], "kind"), ["question", "finding"]);
}

#[test]
fn it_starts_well_sets_nothing_up_and_refreshes_by_itself() {
    let repo = Sandbox::new();
    let mut screen = open(&repo);
    screen.shows("All is well").shows("not set up here");
    assert!(!repo.path(".git/jarvis").exists() && !repo.path(".jarvis").exists());
    repo.jarvis("alerts raise -p P1 --fix 'Renew it.' The certificate expires").ok();
    screen.shows("fix: Renew it.").lacks("All is well");
    screen.press("d").shows("Resolve the P1 alert").press("\r").shows("Nothing was done");
    assert_eq!(repo.list("alerts").len(), 1);
    screen.press("dy").shows("✓ Resolved").shows("All is well").press("q");
    assert_eq!(screen.ends().code(), Some(0));
    eventually("the terminal is restored", || screen.is_restored());
}

#[test]
fn what_cannot_be_read_is_never_all_well() {
    let repo = Sandbox::with_hooks();
    let mut screen = open(&repo);
    screen.shows("All is well");
    repo.write("jarvis.toml", "[gates\n");
    screen.shows("problem  config").lacks("All is well");
    repo.sh("rm jarvis.toml .git/jarvis/journal.db* && mkdir .git/jarvis/journal.db").ok();
    screen.shows("cannot open the journal").shows("1 problem");
    assert!(!screen.text().contains("All is well"));
}

#[test]
fn a_key_never_acts_on_an_item_that_slid_under_the_cursor() {
    let repo = with_findings(&["a.py", "b.py", "c.py"]);
    let mut screen = open(&repo);
    screen.shows("▌high     a.py:2").press("j").shows("▌high     b.py:2");
    repo.jarvis("alerts raise -p P0 The shop is down").ok();
    screen.shows("The shop is down").shows("▌high     b.py:2");
    repo.write("b.py", "");
    screen.shows("▌gone     b.py:2").press("d").shows("That item has gone");
    screen.press("jddd").shows("▌gone     c.py:2");
    assert_eq!(open_paths(&repo), ["a.py"]);
    screen
        .shows("u undo")
        .press("u")
        .shows("at c.py:2 again?")
        .press("y")
        .shows("▌high     c.py:2");

    screen.press("D").shows("because:");
    repo.write("c.py", "");
    screen.shows("▌gone").press("it is meant\r").shows("nothing was done");
    screen.press("kD-- a demo\r").shows("✓ dismissed");
    repo.jarvis("--json events").says("-- a demo");
}

#[test]
fn a_finding_is_shown_and_edited_where_its_line_is_now() {
    let repo = with_findings(&["my pay.py"]);
    repo.write("my pay.py", format!("# one\n# two\n{BUGGY}"));
    repo.stand_in(
        "scribe",
        r#"printf '%s|' "$@" > "$HOME/asked"; echo Editing; read -r line; echo "$line" > "$3""#,
    );
    repo.set("EDITOR", "false");
    repo.set("VISUAL", "scribe --wait");
    let mut screen = open(&repo);
    screen.shows("> 4 │     breakpoint()").shows("3 │ def pay(order):").press("e").shows("Editing");
    screen.press("pass\n").shows("All is well");
    assert_eq!(
        repo.read("../home/asked"),
        format!("--wait|+4|{}|", repo.path("my pay.py").display())
    );
}

#[test]
fn ctrl_c_in_the_editor_and_a_missing_editor_leave_the_screen_running() {
    let repo = with_findings(&["pay.py"]);
    repo.set("EDITOR", "scribe");
    let mut screen = open(&repo);
    screen.shows("▌high").press("e").shows("cannot start scribe");
    repo.stand_in("scribe", "echo Editing; read -r line");
    screen
        .press("e")
        .shows("Editing")
        .press("\x03")
        .shows("scribe ended")
        .press("?")
        .shows("suspend");
}

#[test]
fn a_certain_fix_is_applied_and_undone() {
    let (repo, code) = (Sandbox::with_hooks(), "import os\n\nLIMIT = 3\n");
    repo.write("pay.py", code);
    repo.jarvis("review").ok();
    let mut screen = open(&repo);
    screen.shows("f fix").press("f").shows("✓ fixed pay.py").shows("All is well");
    assert!(!repo.read("pay.py").contains("import"));
    screen.press("uy").shows("✓ restored pay.py").shows("Findings 1");
    assert_eq!(repo.read("pay.py"), code);
}

#[test]
fn a_models_fix_is_applied_only_as_it_was_seen() {
    let (repo, code) = (Sandbox::new(), "def mean(xs):\n    return sum(xs) / len(xs)\n");
    let reply = json!({"findings": [{"path": "stats.py", "line": 2, "kind": "bug",
        "quote": "return sum(xs) / len(xs)", "message": "An empty list divides by zero.",
        "replacement": "return sum(xs) / max(1, len(xs))"}]});
    repo.stand_in("model", &format!("cat >/dev/null; echo '{reply}'"));
    repo.configure("model = { backend = 'command', run = 'model' }\n");
    repo.write("stats.py", code);
    repo.jarvis("review").says("divides by zero");
    let mut screen = Screen::start(&repo, &["ui", "--yes"]);
    let question = "Apply this fix, which a model wrote?";
    screen.shows("f fix").press("f").shows(question).shows("+    return sum(xs) / max(1, len(xs))");
    screen.press("n").shows("Nothing was done").press("f").shows(question);
    let edited = format!("# Sums\n{code}");
    repo.write("stats.py", &edited);
    screen.press("y").shows("has changed since it was shown");
    assert_eq!(repo.read("stats.py"), edited);
    screen.press("f").shows(question).press("y").shows("✓ fixed stats.py");
    assert!(repo.read("stats.py").contains("max(1, len(xs))"));
}

#[test]
fn outside_text_stays_text_and_secrets_stay_masked() {
    let repo = Sandbox::with_hooks();
    repo.write("keys\x1b[2J.py", format!("# 日本語\t\x1b]0;title\x07\n{}", leak()));
    repo.jarvis("review").exits(1);
    repo.set("NO_COLOR", "1");
    let mut screen = open(&repo);
    screen
        .shows(r"keys\u{1b}[2J.py")
        .shows("1 blocking")
        .press("\r")
        .shows(r"日本語    \u{1b}]0;title\u{7}");
    screen.shows("****").press("c").shows("clipboard");
    let printed = screen.printed();
    assert!(!printed.contains(&token()[8..]) && !printed.contains("\x1b]0;"), "{printed}");
    assert!(!printed.contains("[38;") && printed.contains("\x1b[7m"), "{printed:?}");
}

#[test]
fn an_environment_file_is_shown_without_its_values() {
    let repo = Sandbox::with_hooks();
    repo.write(".env", format!("PIN=sesame\nTOKEN={}\n", token()));
    repo.sh("git add -f .env && jarvis review --staged").exits(1);
    let mut screen = open(&repo);
    screen.shows("▌blocking").press("/secret\r").shows("1 │ PIN=…");
    assert!(!screen.printed().contains("sesame"));
}

#[test]
fn no_filter_paste_or_look_hides_a_blocking_finding() {
    let repo = with_findings(&["pay.py"]);
    repo.write("keys.py", leak());
    repo.jarvis("review").exits(1);
    let mut screen = open(&repo);
    screen
        .shows("▌blocking keys.py")
        .press("\x1b[200~dy\x1b[201~/PAY\r")
        .lacks("keys.py")
        .shows("1 blocking");
    screen.press("4").shows("Nothing matches").shows("1 blocking");
    screen
        .press("\x1b")
        .shows("▌blocking")
        .press("d")
        .shows("blocks nothing in this clone?")
        .press("n");
    screen.shows("Nothing was done");
    assert_eq!(open_paths(&repo), ["keys.py", "pay.py"]);
    repo.commit("Leak").fails().says("keys.py");
}

#[test]
fn a_finding_on_another_branch_is_shown_from_its_commit() {
    let repo = Sandbox::with_hooks();
    repo.git("switch -qc side").ok();
    repo.write("pay.py", BUGGY);
    repo.commit("Pay").ok();
    repo.sh("jarvis wait && git switch -q main").ok();
    let mut screen = open(&repo);
    screen.shows("on side").shows("3 │     return order").press("e").shows("Check out side first");
    repo.git("worktree add -q ../side side").ok();
    screen.press("R").shows("e edit");
    assert_eq!(repo.list("ui")[0]["work_tree"], repo.at("../side").root.to_str().unwrap());
}

#[test]
fn the_agent_takes_a_finding_and_works_on_after_the_screen_has_gone() {
    let repo = Sandbox::with_hooks();
    let agent = "echo Looking; until [ -e ~/go ]; do sleep 0.1; done; grep -v break pay.py > new; mv new pay.py";
    repo.stand_in("agent", agent);
    repo.configure("agent = { backend = 'command', run = 'agent' }\n");
    repo.write("pay.py", BUGGY);
    repo.commit("Pay").ok();
    let mut screen = open(&repo);
    screen.shows("a agent").press("a").shows("Have the agent fix").press("y").shows("✓ loop");
    screen
        .shows("running  agent fix-the")
        .press("G")
        .shows("Looking")
        .shows("following")
        .press("q");
    assert_eq!(screen.ends().code(), Some(0));
    repo.write("../home/go", "");
    eventually("the branch is ready", || repo.list("ready").len() == 1);
    let mut screen = open(&repo);
    screen.shows("▌ready").press("x").shows("Drop jarvis/fix-the").press("y").shows("✓ dropped");
    assert_eq!(repo.git("branch --list jarvis/*").stdout, "");
}

#[test]
fn a_merge_runs_beside_the_screen_with_its_gates_log_and_its_result() {
    let repo = Sandbox::with_hooks();
    leave_ready(&repo);
    repo.stand_in(
        "tests",
        "seq 100; echo Halfway; until [ -e ~/go ]; do sleep 0.1; done; [ -s ~/go ]",
    );
    repo.configure(
        "gates.tests.run = 'tests'\nmerge = [{ into = ['main'], tier = 3, gates = ['tests'] }]\n",
    );
    repo.sh("git commit -qam Gate --no-verify; echo pass > ~/go; jarvis wait; rm ~/go").ok();
    let before = repo.rev("main");
    let mut screen = open(&repo);
    screen
        .shows("▌ready")
        .press("\rG")
        .shows("+made")
        .press("hm")
        .shows("into main, if the result passes");
    screen.press("y").shows("running  gates").press("m").shows("still running for this item");
    screen.press("j").shows("Halfway").press("b").shows("held").lacks("Halfway");
    screen.press("q").shows("Stop it and quit?").press("n").shows("Nothing was done");
    repo.write("../home/go", "");
    screen
        .shows("✗ not merged")
        .press("o")
        .shows("└ full log")
        .press("g")
        .shows("✗ jarvis merge jarvis/write-cart");
    assert_eq!(repo.rev("main"), before);

    repo.write("../home/go", "pass");
    screen.press("q5").shows("▌ready").press("my").shows("✓ merged jarvis/write-cart into main");
    assert_eq!(repo.read("cart.txt"), "made\n");
}

#[test]
fn a_failed_gate_shows_its_log_with_or_without_its_alert() {
    let repo = Sandbox::with_hooks();
    let gate = "gates.tests.run = 'echo refund $((1 + 1)) is wrong; test -e ~/fixed'";
    repo.configure(&format!(
        "{gate}\nmerge = [{{ into = ['main'], tier = 3, gates = ['tests'] }}]\n"
    ));
    repo.commit("Gate").ok();
    repo.jarvis("wait");
    let mut screen = open(&repo);
    screen.shows("▌P1").shows("Alerts 1").press("\rG").shows("refund 2 is wrong");
    screen
        .press("hdy")
        .shows("failed   gates of main")
        .press("j")
        .lacks("P1 alert")
        .shows("refund 2 is wrong");
    repo.write("../home/fixed", "");
    screen.press("ry").shows("All is well");
}

#[test]
fn a_loop_that_asks_is_one_item_and_takes_its_answer() {
    let repo = Sandbox::with_hooks();
    repo.configure("agent = { backend = 'command', run = 'echo Pondering' }\n");
    repo.write(
        "loop.md",
        "Write cart\n\n```toml\npass = [{ name = 'made', run = 'false' }]\n```\n",
    );
    repo.commit("Ask for a cart").ok();
    repo.sh("jarvis loop approve --yes && jarvis loop run").exits(3);
    let mut screen = open(&repo);
    screen.shows("All 1").shows("other words go to the agent").press("\rG").shows("Pondering");
    screen.press("hacancel\r").shows("✓ Answered q1").shows("All is well");
    assert_eq!(repo.json("loop status")["verdict"], "cancelled");
}

#[test]
fn a_deploy_is_followed_and_its_log_stays_in_view_when_it_ends() {
    let repo = Sandbox::with_hooks();
    repo.stand_in("build", "echo Compiling; until [ -e ~/go ]; do sleep 0.1; done; echo Linked");
    let policy =
        "gates.tests.run = 'true'\nmerge = [{ into = ['main'], tier = 3, gates = ['tests'] }]";
    repo.configure(&format!("{policy}\nredeploy = {{ build = 'build' }}\n"));
    repo.commit("Deploy").ok();
    eventually("it builds", || repo.jarvis("logs build").stdout.contains("Compiling"));
    let mut screen = open(&repo);
    screen.shows("▌running  deploy of main").press("\r").shows("Compiling");
    repo.jarvis("alerts raise The list is not empty").ok();
    screen.shows("All 2");
    repo.write("../home/go", "");
    screen.shows("no longer listed").shows("Linked");
}

#[test]
fn with_all_each_command_runs_in_its_items_repository() {
    let repo = Sandbox::with_hooks();
    let (blog, gone) = (sibling(&repo, "blog"), sibling(&repo, "gone"));
    repo.jarvis("questions ask Which size?").ok();
    blog.jarvis("questions ask Which colour?").ok();
    let mut screen = Screen::start(&repo.at("../home"), &["ui", "--all"]);
    screen
        .shows("3 repositories")
        .shows("Questions 2")
        .press("/blog\r")
        .shows("▌question Which colour?");
    screen.press("a-grün, or blu\x17red\r").shows("✓ Answered q1");
    assert_eq!(blog.list("questions --all")[0]["answer"], "-grün, or red");
    assert_eq!(repo.list("questions").len(), 1);
    std::fs::remove_dir_all(&gone.root).unwrap();
    screen.shows("2 repositories");
    sibling(&repo, "new");
    screen.shows("3 repositories");
}

#[test]
fn a_signal_restores_the_terminal() {
    let repo = Sandbox::new();
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        let mut screen = open(&repo);
        assert!(!screen.shows("All is well").is_restored());
        assert_eq!(screen.signal(signal).ends().code(), Some(2));
        eventually("the terminal is restored", || screen.is_restored());
    }
}
