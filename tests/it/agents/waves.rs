//! Items: their order, their parallel work, their conflicts, scopes and checkpoints.

use super::*;

const FINE: &str = "[[pass]]\nname = \"fine\"\nrun = \"true\"\n";

fn item(name: &str, more: &str) -> String {
    format!(
        "[[item]]\nname = '{name}'\naction = 'Write {name}'\nverify = 'grep -rqx {name} out'\n{more}\n"
    )
}

const WRITE: &str = "mkdir -p out; echo $JARVIS_ITEM > out/$JARVIS_ITEM";

#[test]
fn a_wave_works_at_once_in_separate_checkouts_and_dependants_see_its_results() {
    let agent = format!(
        "touch $HOME/began-$JARVIS_ITEM; {WRITE}\n\
         until [ -f $HOME/began-a ] && [ -f $HOME/began-b ]; do sleep 0.1; done\n\
         ls out > $HOME/saw-$JARVIS_ITEM"
    );
    let items = item("a", "") + &item("b", "") + &item("c", "needs = ['a', 'b']");
    let repo = project(&agent, &format!("{FINE}{items}"));
    configure(&repo, "timeout = \"1m\"\n");
    assert_eq!(ends(&repo, "run", "passed")["iterations"], 2);
    let saw = ["a", "b", "c"].map(|name| repo.read(&format!("../home/saw-{name}")));
    assert_eq!(saw, ["a\n", "b\n", "a\nb\nc\n"]);
}

#[test]
fn a_conflict_becomes_a_new_item() {
    let agent = "mkdir -p out; echo ${JARVIS_ITEM#conflict-} >> out/shared";
    let repo = project(agent, &format!("{FINE}{}{}", item("a", ""), item("b", "")));
    let report = ends(&repo, "run", "passed");
    assert_eq!(report["items"][2]["origin"], "conflict");
    assert!(
        prompt(&repo, "2-conflict-b").contains("conflict with another item's work, in out/shared")
    );
    assert_eq!(on_branch(&repo, "out/shared").unwrap(), "a\nb\n");
}

#[test]
fn work_outside_an_items_scope_is_dropped_without_its_neighbours() {
    let items = item("a", "") + &item("b", "scope = ['out/b']");
    let agent = format!("{WRITE}; [ $JARVIS_ITERATION$JARVIS_ITEM != 1b ] || echo x > stray");
    let repo = project(&agent, &format!("{FINE}{items}"));
    assert_eq!(ends(&repo, "run", "escalated")["fence"][0]["rule"], "scope");
    ends(&repo, "feedback 'Stay in out/b'", "passed");
    assert!(on_branch(&repo, "stray").is_none() && !repo.path("../home/prompt-2-a").exists());
}

#[test]
fn checkpoints_stop_after_each_wave_or_item() {
    let items = item("a", "") + &item("b", "") + &item("c", "needs = ['a']");
    for (checkpoint, stops) in [("wave", 1), ("item", 2)] {
        let repo = project(WRITE, &format!("checkpoint = '{checkpoint}'\n{FINE}{items}"));
        for _ in 0..stops {
            assert_eq!(ends(&repo, "run", "paused")["reason"], "checkpoint");
        }
        ends(&repo, "run", "passed");
    }
}

#[test]
fn an_item_that_a_later_one_broke_and_gates_that_still_fail_are_worked_on() {
    let agent =
        format!("case $JARVIS_ITEM in gates) fix;; b) rm out/a; {WRITE};; a) {WRITE};; esac");
    let repo = project(&agent, &format!("{TESTS}{}{}", item("a", ""), item("b", "needs = ['a']")));
    assert_eq!(ends(&repo, "run", "passed")["iterations"], 4);
    assert!(on_branch(&repo, "out/a").is_some());
}
