//! Drafting, approving and verifying contracts.

use super::*;

#[test]
fn nothing_runs_without_approval_and_an_edit_needs_it_again() {
    let repo = project("true", TESTS);
    ends(&repo, "run", "escalated");
    write_contract(&repo, "[[pass]]\nname = \"tests\"\nrun = \"touch $HOME/ran\"\n");
    for command in ["run", "run --name fix-the-sums", "feedback again", "verify"] {
        repo.jarvis(&format!("loop {command} --yes")).exits(2).says("not approved");
    }
    repo.jarvis("loop approve").exits(2).says("touch $HOME/ran").says("--yes");
    assert!(!repo.path("../home/ran").exists());
    repo.jarvis("--trust loop verify").ok();
    repo.jarvis("trust --yes").ok();
    set_agent(&repo, "fix");
    mentions(&ends(&repo, "run", "passed")["account"], "The contract was edited");
}

#[test]
fn a_contract_reads_the_same_from_any_editor_and_any_folder() {
    let repo = project("fix", TESTS);
    let text = repo.read("loop.md").replace('\n', "\r\n");
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    repo.write("loop.md", utf16);
    repo.jarvis("loop verify").exits(1);
    repo.write("tests/other.md", format!("\u{feff}{text}"));
    repo.at("tests").jarvis("loop approve other.md --yes").ok();
    ends(&repo, "run tests/other.md", "passed");
}

#[test]
fn an_agents_script_need_not_be_committed() {
    let repo = project("fix", TESTS);
    repo.script("my-agent", "agent");
    repo.configure("[agent]\nbackend = \"command\"\nrun = \"./my-agent\"\n");
    ends(&repo, "run", "passed");
}

#[test]
fn cycles_and_a_missing_agent_are_refused_by_name() {
    let repo = project("true", TESTS);
    repo.configure("");
    repo.jarvis("loop run").exits(2).says("no agent is configured");
    let item =
        |name, needs| format!("[[item]]\nname = '{name}'\naction = 'x'\nneeds = ['{needs}']\n");
    write_contract(&repo, &format!("{TESTS}{}{}", item("a", "b"), item("b", "a")));
    repo.jarvis("loop approve --yes").exits(2).says("cycle: a needs b needs a");
    assert_eq!(repo.git("branch --list jarvis/*").stdout, "");
}

#[test]
fn verify_judges_a_persons_own_uncommitted_work() {
    let judge = "[[judge]]\nname = 'tidy'\nquestion = 'Tidy?'\nat_least = 8\n";
    let repo =
        project("exit 1", &format!("must_not = [{{ paths = ['migrations/**'] }}]\n{TESTS}{judge}"));
    repo.jarvis("loop verify").exits(1).says("add is wrong");
    repo.sh(&format!("{FIX_ADD}; {FIX_DOUBLE}")).ok();
    repo.jarvis("loop verify").exits(2).says("no person gave a score");
    let scored = "loop verify --score 'tidy=9 calc.sh is short; none'";
    assert_eq!(repo.jarvis(&format!("--json {scored}")).ok().json()["verdict"], "passed");
    repo.git("switch -qc mine").ok();
    repo.write("migrations/002.sql", "-- later\n");
    repo.commit("Add a migration").ok();
    repo.jarvis(scored).exits(1).says("migrations/002.sql was added");
}

#[test]
fn init_drafts_from_the_projects_tools_and_the_marks_set_the_checkpoint() {
    let repo = Sandbox::new();
    repo.write("Cargo.toml", "[package]\nname = \"shop\"\n");
    repo.jarvis("loop init 'Make it better' --scores 1,0,1,1,0,2").exits(1).says("clarify scope");
    assert!(!repo.path("loop.md").exists());

    let drafted = repo.json("loop init 'Round the totals' --scores 1,1,1,1,1,1");
    assert_eq!(
        (&drafted["checkpoint"], &drafted["missing"]),
        (&"item".into(), &vec!["lint"].into())
    );
    let text = repo.read("loop.md");
    assert!(text.contains("cargo test") && text.matches("{ paths").count() >= 2, "{text}");
    repo.jarvis("loop approve --yes").ok();
    repo.jarvis("loop init Another --yes").exits(2).says("--force");
    repo.jarvis("loop init Another --force").ok().says("not scored");
}

#[test]
fn the_model_scores_with_grounds_and_drafts_items_for_approval() {
    let repo = project("true", TESTS);
    repo.write("Makefile", "test:\n\t./scripts/test\n");
    let marks = ["outcome", "scope", "constraints", "success", "done", "familiarity"]
        .map(|name| format!(r#""{name}": {{"mark": 2, "grounds": "It says so."}}"#));
    let item = r#"{"name": "add", "action": "Mend \"add\"", "criterion": "5", "verify": "sh tests/add.sh"}"#;
    judging::use_model(&repo, &format!("echo '{{{}, \"items\": [{item}]}}'", marks.join(",")));
    repo.jarvis("loop init 'Fix add' next.md").ok().says("It says so.").says("checkpoint: none");
    repo.jarvis("loop run next.md").exits(2);
    repo.jarvis("loop approve next.md --yes").ok().says("wave 1: add");
}
