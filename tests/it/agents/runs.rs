//! From task to verdict: progress, stalls, limits and feedback.

use super::*;

#[test]
fn an_agent_fixes_the_project_in_steps_and_the_work_tree_is_untouched() {
    let agent = format!("case $JARVIS_ITERATION in 1) {FIX_ADD};; 2) {FIX_DOUBLE};; esac");
    let measure = "[[measure]]\nname = \"right\"\nat_least = 2\n\
        run = \"for it in tests/*.sh; do sh $it >&2 && echo; done | wc -l\"\n";
    let repo = project(&agent, &format!("{TESTS}{measure}"));
    repo.write("notes.txt", "mine\n");
    let (head, source) = (repo.rev("HEAD"), repo.read("calc.sh"));

    let report = ends(&repo, "run", "passed");
    assert_eq!((&report["iterations"], &report["tier"]), (&2.into(), &"thorough".into()));
    assert_eq!(report["branch"], "jarvis/fix-the-sums");
    assert_eq!(report["measures"][0]["value"], 2.0);
    let log = repo.read(report["measures"][0]["log"].as_str().unwrap());
    assert_eq!(log.lines().last().map(str::trim), Some("2"));
    mentions(&report["account"], "right moved from 0 to 1");
    assert!(prompt(&repo, "1-task").contains("add is wrong"));
    let second = prompt(&repo, "2-task");
    assert!(second.contains("Fix the sums") && second.contains("at_least = 2"));
    assert!(second.contains("double is wrong") && !second.contains("Diagnosis"));

    assert_eq!(repo.rev("jarvis/fix-the-sums~2"), head);
    assert_eq!((repo.rev("HEAD"), repo.read("calc.sh")), (head, source));
    assert_eq!(repo.git("status --porcelain").stdout, "?? notes.txt\n");
    let file = report["report_file"].as_str().unwrap();
    assert!(repo.read(file).contains("### right: passed"));
    let saved: Value = serde_json::from_str(&repo.read(&file.replace(".md", ".json"))).unwrap();
    assert_eq!(saved, report);
    assert_eq!(ends(&repo, "run", "passed"), report);
}

#[test]
fn a_claim_of_success_is_diagnosed_once_and_then_escalated() {
    let repo = project("echo 'All tests pass. Done!'", TESTS);
    let report = ends(&repo, "run", "escalated");
    assert_eq!((&report["iterations"], &report["reason"]), (&2.into(), &"stuck".into()));
    mentions(&report["commands"][0]["output"], "add is wrong");
    assert!(prompt(&repo, "2-task").contains("Stuck: tests"));
    mentions(&repo.json("alerts"), "fix-the-sums");

    set_agent(&repo, "fix");
    ends(&repo, "feedback 'Look at the operators'", "passed");
    assert!(prompt(&repo, "3-task").contains("Look at the operators"));
    assert_eq!(repo.list("alerts").len(), 0);
}

#[test]
fn an_agent_that_hangs_or_crashes_is_judged_by_what_it_left() {
    let repo = project("case $JARVIS_ITERATION in 1) sleep 600;; 2) kill -9 $$;; esac", TESTS);
    configure(&repo, "timeout = \"2s\"\n");
    let report = ends(&repo, "run", "escalated");
    mentions(&report["account"], "timed out");
    mentions(&report["question"], "the agent's turn failed");
    configure(&repo, "");
    set_agent(&repo, "fix; exit 1");
    ends(&repo, "run", "passed");
}

#[test]
fn green_gates_do_not_pass_a_task_whose_agent_never_worked() {
    let repo = project("exit 7", "[[pass]]\nname = \"fine\"\nrun = \"true\"\n");
    ends(&repo, "run", "escalated");
}

const COUNT: &str =
    "[[measure]]\nname = \"lines\"\nrun = \"cat README.md | wc -l\"\nat_least = 4\n";

#[test]
fn the_iteration_limit_pauses_even_under_yes_and_a_run_goes_on() {
    let repo = project("echo more >> README.md", &format!("max_iterations = 2\n{COUNT}"));
    let report = ends(&repo, "run --yes", "paused");
    assert_eq!(report["iterations"], 2);
    mentions(&report["options"], "go on");
    assert_eq!(ends(&repo, "run", "passed")["iterations"], 3);
}

#[test]
fn the_budget_pauses() {
    let agent = r#"echo more >> README.md; echo '{"type":"result","total_cost_usd":0.6}'"#;
    let repo = project(agent, &format!("budget_usd = 1\n{COUNT}"));
    let report = ends(&repo, "run", "paused");
    assert_eq!((&report["reason"], &report["cost_usd"]), (&"budget-limit".into(), &1.2.into()));
    ends(&repo, "run", "passed");
}

#[test]
fn a_measure_that_fails_or_prints_no_number_is_not_met() {
    let measure = |name, run| format!("[[measure]]\nname = '{name}'\nrun = '{run}'\nat_most = 9\n");
    let contract = measure("crash", "echo error at line 3; exit 1") + &measure("mute", "echo ok");
    let report = ends(&project("true", &contract), "run", "escalated");
    assert_eq!(report["measures"][0]["result"], "failed");
    assert_eq!(report["measures"][1]["result"], "error");
}

#[test]
fn a_slow_tier_waits_while_quick_gates_show_progress_but_decides_the_end() {
    let slow = "[[pass]]\nname = \"slow\"\ntier = \"thorough\"\nrun = \"echo >> $HOME/slow\"\n";
    let repo = project("echo more >> README.md", &format!("{COUNT}{slow}"));
    assert_eq!(ends(&repo, "run", "passed")["iterations"], 3);
    assert_eq!(repo.read("../home/slow").lines().count(), 2, "the baseline and the final tree");
}

#[test]
fn feedback_after_a_pass_is_another_round_and_a_question_waits_for_its_answer() {
    let repo = project("fix", TESTS);
    ends(&repo, "run", "passed");
    set_agent(&repo, "echo 'QUESTION: In which language?'");
    mentions(&ends(&repo, "feedback 'Add a guide'", "escalated")["question"], "which language?");
    set_agent(&repo, "echo Sums > guide.md");
    assert_eq!(ends(&repo, "feedback English", "passed")["iterations"], 3);
    assert!(prompt(&repo, "3-feedback").contains("In which language?\": English"));
    assert_eq!(on_branch(&repo, "guide.md").unwrap(), "Sums\n");
}

#[test]
fn the_loop_lane_runs_a_loop_in_the_background() {
    let repo = project("fix", TESTS);
    repo.jarvis("loop run --background").ok();
    repo.jarvis("wait").ok();
    assert_eq!(repo.json("loop status")["verdict"], "passed");
}

#[test]
fn an_agent_that_changes_nothing_escalates_and_a_person_may_accept_that() {
    let repo = project("echo 'I would rather not.'", "[[pass]]\nname = 'fine'\nrun = 'true'\n");
    let report = ends(&repo, "run", "escalated");
    assert_eq!((&report["reason"], &report["iterations"]), (&"no-change".into(), &2.into()));
    assert_eq!(report["agent_words"][0]["text"], "I would rather not.");
    assert!(prompt(&repo, "2-task").contains("No file has changed"));
    repo.jarvis("loop status").says("unverified").says("I would rather not.");
    assert_eq!(ends(&repo, "run --yes", "escalated")["iterations"], 3);
    mentions(&ends(&repo, "allow", "passed")["account"], "accepted that nothing was changed");
}

#[test]
fn a_further_round_that_changes_nothing_does_not_pass() {
    let repo = project("fix", TESTS);
    ends(&repo, "run", "passed");
    assert_eq!(ends(&repo, "feedback 'Add a guide'", "escalated")["reason"], "no-change");
}

#[test]
fn a_decimal_comma_is_read_and_an_ambiguous_number_is_an_error() {
    let measure =
        |name, it| format!("[[measure]]\nname = '{name}'\nrun = 'echo {it}'\nat_most = 9\n");
    let repo = project("true", &(measure("comma", "79,5") + &measure("doubt", "1,002")));
    let measures = &ends(&repo, "run", "escalated")["measures"];
    assert_eq!((&measures[0]["value"], &measures[0]["result"]), (&79.5.into(), &"failed".into()));
    assert_eq!(measures[1]["result"], "error");
    mentions(&measures[1]["detail"], "ambiguous: 1002 or 1.002");
}
