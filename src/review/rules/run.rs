//! Runs some rules over a change. Only their steps run, and a panic in a step costs only the rules
//! that have that step.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Result, bail, ensure};

use super::selection::Selection;
use super::{Hit, Rule, Step, code};
use crate::review::change::Change;

/// Room for rules that walk deeply nested code.
const STACK_SIZE: usize = 32 << 20;

/// Each rule's result, in the rules' order.
pub fn run(rules: &[&'static Rule], change: &Change) -> Vec<Result<Vec<Hit>>> {
    let selection = Selection::start(change, rules);
    let next = AtomicUsize::new(0);
    let work = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let run = |rule| selection.guard(&[rule], || hits_of(rule, change));
        turns.map_while(|at| Some((at, run(*rules.get(at)?)))).collect::<Vec<_>>()
    };
    // Rules spend much of their time waiting for git, so there are more threads than cores.
    let threads = thread::available_parallelism().map_or(2, usize::from).min(6) + 1;
    let mut results: Vec<_> = thread::scope(|scope| {
        let start =
            |_| thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).ok();
        let started: Vec<_> = (0..threads.min(rules.len())).filter_map(start).collect();
        started.into_iter().filter_map(|it| it.join().ok()).flatten().collect()
    });
    // Nothing is left unless the system refused every thread.
    results.extend(work());
    results.sort_by_key(|(at, _)| *at);
    // Asked last, since one rule's thread runs the shared steps of the others too.
    let checked = |(at, hits): (usize, Option<_>)| {
        let rule = rules[at];
        ensure!(selection.has(rule), "this change was already reviewed without it, {FAULT}");
        if let Some(cause) = selection.crash_of(rule) {
            bail!("it crashed ({cause}), {FAULT}; SKIP={} skips it", rule.id);
        }
        hits.expect("a rule without a result has crashed")
    };
    results.into_iter().map(checked).collect()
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
            let results = run(&rules, &change().1);
            let error = results[0].as_ref().unwrap_err().to_string();
            assert!(error.contains("on purpose") && error.contains("SKIP=trial"), "{error}");
            assert!(results[1..].iter().all(|hits| hits.as_ref().unwrap().len() == 1));
        }
    }

    #[test]
    fn no_step_of_a_rule_that_is_off_runs() {
        let (_folder, change) = change();
        assert_eq!(run(&[named("focused-test").unwrap()], &change)[0].as_ref().unwrap().len(), 0);
        assert!(code::inspected(&change, "debugger").is_empty());
        // Only the facts and the search words of `stale-reference` lead to this name.
        assert!(mentions(&change, "total_price").unwrap().is_empty());
    }

    #[test]
    fn a_rule_that_missed_the_shared_steps_does_not_pass() {
        let (_folder, change) = change();
        run(&[named("focused-test").unwrap()], &change);
        assert!(run(&[named("debugger").unwrap()], &change)[0].is_err());
    }
}
