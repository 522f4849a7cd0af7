//! The contract, run on a person's own work where it lies, with no agent.

use anyhow::Result;
use serde::Serialize;

use super::document::Document;
use super::evidence::Check;
use super::fence::{self, Rule, Terms, Violation};
use super::judge::{self, Given};
use super::report::Results;
use super::workspace::{self, LoopWorkspace};
use crate::context::Context;
use crate::gate::runner::Outcome;
use crate::git::Oid;
use crate::llm::Model;
use crate::outcome::Exit;
use crate::review::change::Change;
use crate::review::diff_range::DiffRange;
use crate::ui::{BAD, DIM, GOOD, PLAIN, Page, STRONG, View};

#[derive(Debug, Serialize)]
pub struct Verification {
    verdict: Outcome,
    contract: String,
    base: Oid,
    #[serde(flatten)]
    results: Results,
    /// What the contract itself forbids. The rest of the fence is for agents.
    fence: Vec<Violation>,
}

/// `ask` gets a judge's name and question, when no model is set.
pub fn verify(
    cx: &Context,
    document: &Document,
    base: Option<&str>,
    ask: &dyn Fn(&str, &str) -> Option<Given>,
) -> Result<Verification> {
    let (contract, base) = (&document.contract, starting_point(cx, base)?);
    let work = DiffRange::work(&cx.repo, &cx.repo.status()?)?;
    let change = Change::of(&DiffRange { base: Some(base.clone()), merged: Vec::new(), ..work })?;
    let terms = Terms { contract, contract_path: &document.path, task: "", configured: &[] };
    let mut fence = fence::violations(&change, &terms);
    fence.retain(|it| matches!(it.rule, Rule::MustNot | Rule::Scope));
    fence.retain(|it| it.path.as_ref() != Some(&document.path));

    let (workspace, mut seen) = (
        LoopWorkspace::in_place(cx.repo.work_tree()?, &base, &workspace::logs(cx)),
        workspace::nothing_run(contract),
    );
    for gate in &contract.pass {
        seen.put(workspace.pass(gate)?);
    }
    for gate in &contract.measure {
        seen.put(workspace.measure(gate)?);
    }
    for item in &contract.item {
        if let Some(verify) = &item.verify {
            seen.put(workspace.item(&item.name, verify)?);
        }
    }
    workspace.must_not(contract, &mut seen)?;
    for gate in &contract.judge {
        let check = match Model::configured(cx) {
            Some(model) => judge::ask(cx, model, gate, &document.task, &change),
            None => ask(&gate.name, &gate.question)
                .ok_or_else(|| anyhow::anyhow!("no model is set, and no person gave a score"))
                .and_then(|given| given.validate().map(|()| given.check(gate))),
        };
        seen.put(check.unwrap_or_else(|error| Check {
            result: Outcome::Error,
            detail: format!("{error:#}"),
            ..judge::unscored(gate)
        }));
    }
    let verdict = if !fence.is_empty() || seen.checks.iter().any(|it| it.result == Outcome::Failed)
    {
        Outcome::Failed
    } else if seen.checks.iter().all(Check::passed) {
        Outcome::Passed
    } else {
        Outcome::Error
    };
    Ok(Verification {
        verdict,
        contract: document.path.clone(),
        base,
        results: Results::of(&seen),
        fence,
    })
}

/// Where this work left the given revision, or else the main line.
fn starting_point(cx: &Context, given: Option<&str>) -> Result<Oid> {
    let head = cx.repo.commit("HEAD")?.id;
    let mut other = given.map(|revision| cx.repo.commit(revision)).transpose()?;
    for name in ["heads/main", "heads/master", "remotes/origin/main", "remotes/origin/master"] {
        if other.is_none() {
            other = cx.repo.find_commit(&format!("refs/{name}"))?;
        }
    }
    let Some(other) = other else { return Ok(head) };
    let shared = cx.repo.merge_base(&other.id, &head)?;
    Ok(shared.unwrap_or(if given.is_some() { other.id } else { head }))
}

impl Verification {
    pub fn exit(&self) -> Exit {
        match self.verdict {
            Outcome::Passed => Exit::Passed,
            Outcome::Failed => Exit::Failed,
            Outcome::Error | Outcome::Skipped => Exit::Undecided,
        }
    }
}

impl View for Verification {
    fn render(&self, page: &mut Page) {
        let style = if self.verdict == Outcome::Passed { GOOD } else { BAD };
        let (name, since) =
            (format!("{} ", self.contract), format!(" · since {}", self.base.short()));
        page.parts(&[(STRONG, &name), (style, self.verdict.name()), (DIM, &since)]);
        self.results.render(page);
        for Violation { found, why, .. } in &self.fence {
            page.parts(&[(BAD, "  fence: "), (PLAIN, &format!("{found}: {why}"))]);
        }
    }
}
