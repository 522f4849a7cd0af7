//! Scores and the review of the whole change, by a scripted model or by a person.

use super::*;

const JUDGE: &str =
    "[[judge]]\nname = \"naming\"\nquestion = \"Do the names explain themselves?\"\nat_least = 8\n";
pub const GOOD_SCORE: &str =
    r#"{"score": 9, "grounds": [{"path": "calc.sh", "quote": "add() {"}], "action": "None."}"#;

pub fn use_model(repo: &Sandbox, body: &str) {
    repo.stand_in("model", &format!("cat > $HOME/asked\n{body}"));
    configure(repo, "[model]\nbackend = \"command\"\nrun = \"model\"\n");
}

fn use_score(repo: &Sandbox, reply: &str) {
    use_model(
        repo,
        &format!("case $JARVIS_SCHEMA in *blockers*) echo '{{}}';; *) echo '{reply}';; esac"),
    );
}

#[test]
fn a_score_counts_only_with_real_grounds_and_an_action() {
    let repo = project("fix", &format!("max_iterations = 1\n{TESTS}{JUDGE}"));
    for (from, to, detail) in [
        ("add() {", "fn invented()", "no grounds"),
        ("None.", "", "no action"),
        ("9", "90", "not between"),
        ("9", "7", "needs at least 8"),
    ] {
        use_score(&repo, &GOOD_SCORE.replace(from, to));
        let score = &ends(&repo, "run --fresh", "paused")["scores"][0];
        assert_eq!(score["result"], "failed");
        mentions(&score["detail"], detail);
    }
    use_model(&repo, "exit 1");
    mentions(&ends(&repo, "run", "escalated")["question"], "could not score naming");
    use_score(&repo, GOOD_SCORE);
    assert_eq!(ends(&repo, "run", "passed")["scores"][0]["grounds"][0], "calc.sh: add() {");
}

#[test]
fn with_no_model_a_person_scores_each_tree() {
    let repo = project("fix; echo more >> README.md", &format!("{TESTS}{JUDGE}"));
    assert_eq!(ends(&repo, "run --yes", "paused")["reason"], "needs-score");
    repo.jarvis("loop score naming 9 --grounds '' --action none").exits(2).says("needs grounds");
    let again =
        ends(&repo, "score naming 4 --grounds 'calc.sh is terse' --action 'Explain it'", "paused");
    assert_eq!(again["iterations"], 2);
    assert!(prompt(&repo, "2-task").contains("To do: Explain it"));
    ends(&repo, "score naming 9 --grounds 'README.md explains it' --action none", "passed");
}

#[test]
fn a_blocker_of_the_final_review_becomes_an_item() {
    let repo = project("fix; [ $JARVIS_ITEM = task ] || echo Documented >> README.md", TESTS);
    let review = r#"{"blockers": [{"path": "calc.sh", "quote": "double() {", "message": "Describe it."},
        {"path": "nowhere", "quote": "nothing", "message": "Vague."}]}"#;
    let after = r#"{"suggestions": [{"message": "Add triple."}]}"#;
    use_model(
        &repo,
        &format!(
            "if grep -q Documented $HOME/asked; then echo '{after}'; else echo '{review}'; fi"
        ),
    );
    let report = ends(&repo, "run", "passed");
    assert_eq!(report["items"].as_array().unwrap().len(), 2);
    mentions(&report["items"][1], "Describe it.");
    mentions(&report["review"]["suggestions"], "Add triple.");
}

#[test]
fn the_built_in_reviewer_blocks_with_no_model_until_a_person_overrules_it() {
    let agent = "fix; printf '<<<<<<< HEAD\\na\\n=======\\nb\\n>>>>>>> x\\n' > notes.txt";
    let repo = project(agent, TESTS);
    mentions(&ends(&repo, "run", "escalated")["review"]["blockers"], "notes.txt");
    mentions(&ends(&repo, "allow", "passed")["review"]["warnings"], "notes.txt");
    repo.jarvis("loop allow").exits(2).says("no violation or blocker");
}
