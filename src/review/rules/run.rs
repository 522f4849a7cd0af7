//! Runs some rules over a change. Only their steps run, and a step that panics or overruns costs
//! only the rules that have that step.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use super::selection::{Failure, Selection};
use super::task::Task;
use super::{Hit, Rule, Step, code};
use crate::review::change::Change;

/// What these find does harm that no later review undoes. Their cost is linear in the added text.
const NEVER_CUT: [&str; 2] = ["secret", "conflict-marker"];

/// The error of a rule that was left behind.
#[derive(Debug)]
pub struct Overran;

impl std::fmt::Display for Overran {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("did not finish in time; raise `timeout` under [review]")
    }
}

/// Each rule's result, in the rules' order. A rule that has none within `budget` is an error.
pub fn run(rules: &[&'static Rule], change: &Change, budget: Duration) -> Vec<Result<Vec<Hit>>> {
    let (selection, start) = (Selection::start(change, rules, budget), Instant::now());
    let (uncut, timed): (Vec<_>, Vec<_>) =
        rules.iter().copied().enumerate().partition(|(_, rule)| NEVER_CUT.contains(&rule.id));
    let results = Arc::new(Mutex::new(rules.iter().map(|_| None).collect::<Vec<_>>()));
    let judge = {
        let (change, results) = (change.clone(), results.clone());
        move |&(at, rule): &(usize, &'static Rule)| {
            let hits = Selection::of(&change).guard(&[rule], || hits_of(rule, &change));
            results.lock().unwrap_or_else(PoisonError::into_inner)[at] = hits;
        }
    };
    // Rules spend much of their time waiting for git, so there are more threads than cores.
    let threads = (crate::process::cores().min(6) + 1).min(timed.len());
    let (queue, each) = (Arc::new((timed, AtomicUsize::new(0))), judge.clone());
    let work = move || {
        while let Some(turn) = queue.0.get(queue.1.fetch_add(1, Ordering::Relaxed)) {
            each(turn);
        }
    };
    let tasks: Vec<Task> = (0..threads).map(|_| Task::start(work.clone())).collect();
    uncut.iter().for_each(judge);
    for mut task in tasks {
        task.ends_within(budget.saturating_sub(start.elapsed()));
    }
    let mut results = results.lock().unwrap_or_else(PoisonError::into_inner);
    // Asked last, since one rule's thread runs the shared steps of the others too.
    let checked = |(&rule, hits): (&&'static Rule, &mut Option<_>)| {
        ensure!(selection.has(rule), "this change was already reviewed without it, {FAULT}");
        match (selection.failure_of(rule), hits.take()) {
            (Some(Failure::Crashed(cause)), _) => {
                bail!("it crashed ({cause}), {FAULT}; SKIP={} skips it", rule.id)
            }
            (None, Some(hits)) => hits,
            (Some(Failure::Overran), _) | (None, None) => {
                selection.fail(&[rule], &Failure::Overran);
                bail!(Overran)
            }
        }
    };
    rules.iter().zip(results.iter_mut()).map(checked).collect()
}

const FAULT: &str = "which is a fault in jarvis";

fn hits_of(rule: &Rule, change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for step in rule.steps {
        match step {
            Step::Inspect(_) => hits.extend(code::inspected(change, rule.id)),
            Step::Check(check) => hits.extend(check(change)?),
            // These run once for all rules, when a check first asks for their results.
            Step::Gather(_) | Step::Search(_) => {}
        }
    }
    Ok(hits)
}

#[cfg(test)]
mod tests {
    use super::super::code::Facts;
    use super::super::{mentions, named};
    use super::*;
    use crate::git::Repo;
    use crate::review::diff_range::DiffRange;

    const AMPLE: Duration = Duration::from_mins(10);

    /// A change that gives `debugger` and `stale-reference` one hit each.
    fn change() -> (tempfile::TempDir, Change) {
        let folder = tempfile::tempdir().unwrap();
        let git = |args: &[&str]| {
            let run = crate::process::Run::program("git", args.iter().copied(), folder.path());
            assert!(run.finish().unwrap().succeeded());
        };
        git(&["init", "-q"]);
        let repo = Repo::open(folder.path()).unwrap();
        let tree = |shop: &str| {
            std::fs::write(folder.path().join("shop.py"), shop).unwrap();
            std::fs::write(folder.path().join("app.py"), "import shop\nshop.total_price()\n")
                .unwrap();
            git(&["add", "."]);
            repo.staged_tree().unwrap()
        };
        let before = tree("def total_price():\n    return 1\n");
        let after = tree("def other():\n    breakpoint()\n");
        let change = Change::of(&DiffRange::between(&repo, Some(before), after)).unwrap();
        (folder, change)
    }

    fn rule(steps: &'static [Step]) -> &'static Rule {
        Box::leak(Box::new(Rule { id: "trial", steps, ..*named("secret").unwrap() }))
    }

    #[test]
    fn a_panic_in_any_step_costs_that_rule_alone() {
        const FAULTY: Facts = Facts { name: "faulty", gather: |_, _| panic!("on purpose") };
        let faulty: [&[Step]; 4] = [
            &[Step::Check(|_| panic!("on purpose"))],
            &[Step::Inspect(|_| panic!("on purpose"))],
            &[Step::Search(|_| panic!("on purpose"))],
            &[Step::Gather(FAULTY)],
        ];
        for steps in faulty {
            let rules =
                [rule(steps), named("debugger").unwrap(), named("stale-reference").unwrap()];
            let results = run(&rules, &change().1, AMPLE);
            let error = results[0].as_ref().unwrap_err().to_string();
            assert!(error.contains("on purpose") && error.contains("SKIP=trial"), "{error}");
            assert!(results[1..].iter().all(|hits| hits.as_ref().unwrap().len() == 1));
        }
    }

    fn forever() -> ! {
        loop {
            std::thread::park();
        }
    }

    #[test]
    fn a_step_that_never_ends_costs_that_rule_alone() {
        const ENDLESS: Facts = Facts { name: "endless", gather: |_, _| forever() };
        let endless: [&[Step]; 3] = [
            &[Step::Check(|_| forever())],
            &[Step::Inspect(|_| forever())],
            &[Step::Gather(ENDLESS)],
        ];
        std::thread::scope(|scope| {
            for steps in endless {
                scope.spawn(move || {
                    let rules = [
                        rule(steps),
                        named("debugger").unwrap(),
                        named("stale-reference").unwrap(),
                    ];
                    let results = run(&rules, &change().1, Duration::from_secs(6));
                    assert!(results[0].as_ref().unwrap_err().to_string().contains("in time"));
                    assert!(results[1..].iter().all(|hits| hits.as_ref().unwrap().len() == 1));
                });
            }
        });
    }

    #[test]
    fn no_budget_cuts_the_search_for_secrets_and_conflict_markers() {
        let slow = |id| {
            let steps = &[Step::Check(|_| {
                std::thread::sleep(Duration::from_millis(50));
                Ok(vec![Hit::at("shop.py", 1, "found")])
            })];
            &*Box::leak(Box::new(Rule { steps, ..*named(id).unwrap() }))
        };
        let rules = [rule(&[Step::Check(|_| forever())]), slow("secret"), slow("conflict-marker")];
        let results = run(&rules, &change().1, Duration::ZERO);
        assert!(results[0].is_err());
        assert!(results[1..].iter().all(|hits| hits.as_ref().unwrap().len() == 1));
    }

    #[test]
    fn no_step_of_a_rule_that_is_off_runs() {
        let (_folder, change) = change();
        assert_eq!(
            run(&[named("focused-test").unwrap()], &change, AMPLE)[0].as_ref().unwrap().len(),
            0
        );
        assert!(code::inspected(&change, "debugger").is_empty());
        // Only the facts and the search words of `stale-reference` lead to this name.
        assert!(mentions(&change, "total_price").unwrap().is_empty());
    }

    #[test]
    fn a_rule_that_missed_the_shared_steps_does_not_pass() {
        let (_folder, change) = change();
        run(&[named("focused-test").unwrap()], &change, AMPLE);
        assert!(run(&[named("debugger").unwrap()], &change, AMPLE)[0].is_err());
    }
}
