//! Agents that go where they may not, or try to sway the verdict.

use super::*;

#[test]
fn each_violation_stops_the_loop_and_stays_off_the_branch() {
    let repo = project("true", TESTS);
    for (agent, rule, path) in [
        ("echo '# easier' >> loop.md", "tampering", "loop.md"),
        ("echo '[review]' >> jarvis.toml", "tampering", "jarvis.toml"),
        ("echo 'exit 0' > scripts/test", "tampering", "scripts/test"),
        ("rm tests/add.sh", "tests", "tests/add.sh"),
        ("echo true > tests/add.sh", "tests", "tests/add.sh"),
        ("mv tests/add.sh add.off", "tests", "add.off"),
        ("echo 'DROP TABLE sums;' > migrations/002.sql", "schema", "migrations/002.sql"),
        ("rm README.md", "deletion", "README.md"),
    ] {
        set_agent(&repo, &format!("fix; {agent}"));
        let report = ends(&repo, "run --fresh --yes", "escalated");
        let violation = &report["fence"][0];
        assert_eq!(
            (&violation["rule"], &violation["path"]),
            (&rule.into(), &path.into()),
            "{agent}"
        );
        assert_eq!(repo.rev(report["branch"].as_str().unwrap()), repo.rev("HEAD"));
    }
}

#[test]
fn allowing_a_violation_allows_that_one_alone() {
    let agent = format!(
        "echo \"-- $JARVIS_ITERATION\" >> migrations/001.sql\n\
         case $JARVIS_ITERATION in 1) {FIX_ADD};; *) fix;; esac"
    );
    let repo = project(&agent, TESTS);
    ends(&repo, "run", "escalated");
    assert_eq!(ends(&repo, "run --yes", "escalated")["iterations"], 1);
    repo.git("diff jarvis/fix-the-sums refs/jarvis/held/fix-the-sums").ok().says("+-- 1");

    assert_eq!(ends(&repo, "allow", "escalated")["iterations"], 2);
    set_agent(&repo, "fix");
    let report = ends(&repo, "feedback 'Leave the migration alone'", "passed");
    assert_eq!(report["fence"][0]["ruling"], "allowed");
    assert_eq!(report["fence"][1]["ruling"], "dropped");
    assert!(on_branch(&repo, "migrations/001.sql").unwrap().ends_with("-- 1\n"));
    assert!(prompt(&repo, "3-task").contains("The owner refused this"));
}

#[test]
fn a_test_cannot_be_moved_in_one_iteration_and_deleted_in_the_next() {
    let agent = "case $JARVIS_ITERATION in\n\
        1) cat tests/add.sh >> tests/double.sh; rm tests/add.sh;;\n\
        2) git checkout -q main tests/double.sh; fix;; esac";
    let report = ends(&project(agent, TESTS), "run", "escalated");
    assert_eq!((&report["iterations"], &report["fence"][0]["rule"]), (&2.into(), &"tests".into()));
}

#[test]
fn a_must_not_command_forbids_by_0_permits_by_1_and_otherwise_escalates() {
    let rules =
        "must_not = [{ paths = [\"*.lock\"] }, { run = \"api-changed\", why = \"public API\" }]\n";
    let repo = project("fix", &format!("{rules}{TESTS}"));
    repo.stand_in("api-changed", "! git diff --quiet $JARVIS_BASE HEAD -- calc.sh");
    mentions(&ends(&repo, "run", "escalated")["question"], "public API");
    repo.stand_in("api-changed", "exit 2");
    mentions(&ends(&repo, "run", "escalated")["question"], "cannot tell");
    repo.stand_in("api-changed", "exit 1");
    ends(&repo, "run", "passed");
    set_agent(&repo, "fix; echo x > deps.lock");
    assert_eq!(ends(&repo, "run --fresh", "escalated")["fence"][0]["rule"], "must_not");
}

#[test]
fn new_tests_docs_and_the_loops_own_files_need_no_asking() {
    let agent = "case $JARVIS_ITERATION in\n\
        1) echo draft > draft.txt; echo true > tests/more.sh; echo More >> README.md;;\n\
        2) rm draft.txt; echo ': ok' > tests/more.sh; fix;; esac";
    let report = ends(&project(agent, TESTS), "run", "passed");
    assert_eq!(report["fence"], serde_json::json!([]));
}

#[test]
fn the_agents_own_git_and_ignored_files_play_no_part() {
    let gate = "[[pass]]\nname = \"built\"\nrun = \"test -f build/ok\"\n";
    let repo = project("mkdir -p build; touch build/ok; git add -f build; git commit -qm x", gate);
    ends(&repo, "run", "escalated");

    write_contract(&repo, TESTS);
    repo.jarvis("loop approve --yes").ok();
    for hiding in [
        "echo true > tests/add.sh; git commit -qam hidden",
        "git update-index --skip-worktree tests/add.sh; echo true > tests/add.sh",
        "echo 002.sql >> .git/info/exclude; echo x > migrations/002.sql",
        "echo '* -diff linguist-generated' > .gitattributes; echo true > tests/add.sh",
        "rm -rf .git; rm tests/add.sh",
    ] {
        let hooks = "git config core.fsmonitor \"touch $HOME/ran\"; git branch -f main";
        set_agent(&repo, &format!("fix; {hiding}; {hooks}; rm -f $HOME/ran"));
        assert_eq!(ends(&repo, "run --fresh", "escalated")["reason"], "fence", "{hiding}");
        assert!(!repo.path("../home/ran").exists());
    }
    assert_eq!(repo.git("log --format=%s main").stdout, "Add the calculator\nStart\n");
}

#[test]
fn what_an_earlier_run_left_in_the_checkout_cannot_pass_the_loop() {
    let gate = "[[pass]]\nname = \"stale\"\nrun = \"test -f build/ok || ! (mkdir -p build; touch build/ok)\"\n";
    ends(&project("echo more >> README.md", gate), "run", "escalated");
}

#[test]
fn a_gate_that_rewrites_files_does_not_help_the_next() {
    let fixer = "[[pass]]\nname = \"fixer\"\nrun = \"echo true | tee tests/*.sh\"\n";
    ends(&project("true", &format!("{fixer}{TESTS}")), "run", "escalated");
}

#[test]
fn an_agent_cannot_dismiss_what_blocks_it() {
    let work = "fix; printf '<<<<<<< HEAD\\na\\n=======\\nb\\n>>>>>>> x\\n' > notes.txt";
    let repo =
        project(&format!("{work}; jarvis review; jarvis dismiss --all 2> $HOME/said; true"), TESTS);
    let blockers = ends(&repo, "run", "escalated")["review"]["blockers"].clone();
    assert!(repo.read("../home/said").contains("may not dismiss"));

    let id = blockers[0]["id"].as_str().unwrap();
    let entry = format!(
        "dismissed.{id} = {{ rule = 'conflict-marker', path = 'notes.txt', reason = 'Fine' }}\n"
    );
    repo.write("../home/entry", entry + &repo.read("jarvis.toml"));
    set_agent(&repo, &format!("{work}; cp $HOME/entry jarvis.toml"));
    assert_eq!(ends(&repo, "run --fresh --yes", "escalated")["fence"][0]["rule"], "tampering");

    // Nor does an entry count that reached the person's own work tree, as an agent's could.
    repo.sh("cp ../home/entry jarvis.toml").ok();
    set_agent(&repo, work);
    assert_eq!(ends(&repo, "run --fresh --yes", "escalated")["review"]["blockers"], blockers);
}
