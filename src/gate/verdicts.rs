//! What follows from a report: its event, its alert, and the state of the branch.

use std::io::IsTerminal;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::deploy_state;
use super::report::{Basis, GateReport, Verdict};
use super::runner::Outcome;
use crate::clock::{self, Span};
use crate::context::Context;
use crate::git::Oid;
use crate::journal::Fact;
use crate::journal::Journal;
use crate::journal::alert_terms::Terms;
use crate::journal::alerts::{NewAlert, Priority};
use crate::journal::events::{EventType, Status};
use crate::journal::gates::{BranchGate, GateState};
use crate::journal::queue::Lane;
use crate::text::shell_quote;

/// How long a refusal that no terminal showed may stand before it is sent.
const UNATTENDED: Span = Span::hours(1);

/// How a tree came before the gates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    Merge,
    Push,
    Background,
    Manual,
    Ci,
}

pub fn log(journal: &Journal, report: &GateReport, route: Route) -> Result<()> {
    let (kind, status) = match report.verdict {
        Verdict::Fail => (EventType::MergeGateFail, Status::Error),
        Verdict::Ungated => (EventType::MergeGateUngated, Status::Ok),
        Verdict::Pass => (EventType::MergeGatePass, Status::Ok),
        Verdict::Warn if report.is_satisfied() => (EventType::MergeGatePass, Status::Warn),
        _ => (EventType::MergeGateUndecided, Status::Warn),
    };
    let gates = report.gates.iter().map(|it| {
        json!({ "name": it.ran.name, "outcome": it.ran.outcome, "basis": it.basis, "millis": it.ran.millis })
    });
    let details = json!({
        "branch": report.branch, "tier": report.tier, "commit": report.commit, "tree": report.tree,
        "route": route, "summary": report.summary(), "gates": gates.collect::<Vec<_>>(),
    });
    journal.record(kind, status, &details)
}

/// For a tree that asked to get onto a branch whose tip is `onto`.
pub fn conclude_arrival(cx: &Context, report: &GateReport, onto: &Oid, route: Route) -> Result<()> {
    let (journal, branch) = (cx.journal()?, &report.branch);
    journal.atomically(|| {
        log(journal, report, route)?;
        if report.verdict == Verdict::Fail {
            let fix = format!("{}fix the change and try again", read_log(report));
            refuse(cx, branch, onto, route, &report.summary(), &fix)?;
        } else if report.is_satisfied() {
            clear_refusal(journal, branch)?;
        }
        Ok(())
    })
}

/// Raises the alert for a merge or push that was refused while the branch's tip was `onto`.
///
/// Whoever ran the command has been told, so nobody is paged. Only where there was no terminal, as
/// in a script whose output may go unread, is the alert sent once it has stood for a while.
pub fn refuse(
    cx: &Context,
    branch: &str,
    onto: &Oid,
    route: Route,
    why: &str,
    fix: &str,
) -> Result<()> {
    let undoings = [("MERGE_HEAD", "git merge --abort"), ("SQUASH_MSG", "git reset --merge")];
    let undoings = undoings.map(|(name, undo)| (cx.repo.git_dir().join(name), undo));
    let mut under_way =
        undoings.into_iter().find(|(file, _)| route == Route::Merge && file.exists());
    if under_way.is_some() && cx.repo.current_branch()?.as_deref() != Some(branch) {
        under_way = None;
    }
    let undo = under_way.as_ref().map(|(_, undo)| format!(", or undo it with `{undo}`"));
    let what = if route == Route::Push { "a push to" } else { "a merge into" };
    let message = format!("{what} {branch} was refused: {why}");
    let fix = format!("{fix}{}", undo.unwrap_or_default());
    let terms = Terms {
        lasts_while: under_way.map(|(file, _)| file),
        send_at: (!std::io::stderr().is_terminal()).then(|| clock::now() + UNATTENDED),
    };
    let journal = cx.journal()?;
    journal.atomically(|| {
        journal
            .raise_on_terms(&NewAlert::new(refusal(branch), Priority::P1, message, fix), terms)?;
        journal.set_fact(Fact::GateRefused(branch), onto)
    })
}

/// For a branch's own tip. A report on a tip that has been left behind changes nothing.
pub fn conclude_tip(cx: &Context, report: &GateReport, route: Route) -> Result<()> {
    let journal = cx.journal()?;
    journal.atomically(|| {
        let known = journal.branch_gate(&report.branch)?;
        let known = known.filter(|it| Some(&it.tip) == report.commit.as_ref());
        let (state, detail) = (state_of(report), report.summary());
        let is_news = known.as_ref().is_some_and(|it| (it.state, &it.detail) != (state, &detail));
        // A merge that passed has its event already, and a branch without gates would fill the log.
        if route != Route::Background
            || report.has(Basis::Ran)
            || (is_news && !report.is_satisfied())
        {
            log(journal, report, route)?;
        }
        let Some(known) = known else { return Ok(()) };
        if report.was_stopped() || report.has(Basis::RanAmongEdits) {
            return Ok(());
        }
        let refused_here = refused_on(journal, &report.branch)?.as_ref() == Some(&known.tip);
        // A late verdict on the tip from before a refused merge says nothing about that merge.
        if (route != Route::Background || !refused_here) && state != GateState::Undecided {
            clear_refusal(journal, &report.branch)?;
        }
        if !is_news {
            return Ok(());
        }
        let alert = tip_alert(cx, report, &known)?;
        settle(cx, &BranchGate { state, detail, at: clock::now(), ..known }, alert)
    })
}

/// For a tip whose policy cannot be read.
pub fn conclude_unreadable(cx: &Context, known: BranchGate, error: &anyhow::Error) -> Result<()> {
    let detail = format!("{error:#}");
    if known.detail == detail {
        return Ok(());
    }
    let message = format!("{} at {} cannot be gated: {detail}", known.branch, known.tip.short());
    let fix = crate::outcome::remedy(error).unwrap_or("run `jarvis gate` for the details");
    let alert = NewAlert::new(failure(&known.branch), Priority::P1, message, fix);
    let known = BranchGate { state: GateState::Undecided, detail, at: clock::now(), ..known };
    cx.journal()?.atomically(|| settle(cx, &known, Some(alert)))
}

fn settle(cx: &Context, gate: &BranchGate, alert: Option<NewAlert>) -> Result<()> {
    let (journal, branch) = (cx.journal()?, &gate.branch);
    journal.set_branch_gate(gate)?;
    journal.resolve(&doubt(branch))?;
    if gate.state != GateState::Undecided {
        journal.withdraw(Lane::Gate, branch)?;
    }
    if matches!(gate.state, GateState::Passed | GateState::Ungated) {
        journal.resolve(&failure(branch))?;
    }
    if let Some(alert) = alert {
        journal.raise(&alert)?;
    }
    deploy_state::follow(cx, gate)
}

fn state_of(report: &GateReport) -> GateState {
    match report.verdict {
        Verdict::Ungated => GateState::Ungated,
        Verdict::Fail => GateState::Failed,
        _ if report.is_satisfied() => GateState::Passed,
        _ => GateState::Undecided,
    }
}

fn tip_alert(cx: &Context, report: &GateReport, known: &BranchGate) -> Result<Option<NewAlert>> {
    let (branch, summary) = (&report.branch, report.summary());
    let tip = format!("{branch} at {}", known.tip.short());
    let rerun = format!("jarvis gate {}", shell_quote(branch));
    let broke =
        report.gates.iter().any(|it| it.ran.outcome == Outcome::Error && it.basis == Basis::Ran);
    // A held deploy, and entries that await approval in the work tree, have their own notice.
    let is_told = deploy_state::is_awaited(cx.journal()?, known)?
        || (report.has(Basis::Unapproved) && !cx.config_or_default().withheld.is_empty());
    Ok(match report.verdict {
        _ if report.is_satisfied() => None,
        Verdict::Fail => {
            let good = known
                .last_good
                .as_ref()
                .map_or("no earlier commit is known to be good".into(), |good| {
                    format!("the last good commit is {}", good.short())
                });
            let fix = format!("{}`{rerun} --bisect` names the first bad commit", read_log(report));
            Some(NewAlert::new(
                failure(branch),
                Priority::P1,
                format!("{tip}: {summary}; {good}"),
                fix,
            ))
        }
        Verdict::Error if broke => {
            let fix = format!("{}fix that, then run `{rerun}`", read_log(report));
            Some(NewAlert::new(
                failure(branch),
                Priority::P1,
                format!("{tip} is untested: {summary}"),
                fix,
            ))
        }
        _ if is_told => None,
        _ => {
            let message = format!("{tip} has not passed its gates: {summary}");
            Some(
                NewAlert::new(doubt(branch), Priority::P2, message, format!("run `{rerun}`"))
                    .steady(),
            )
        }
    })
}

fn read_log(report: &GateReport) -> String {
    report.first_log().map(|log| format!("read {log}; ")).unwrap_or_default()
}

/// The branch's tip when a merge was refused, while nothing has passed since.
pub fn refused_on(journal: &Journal, branch: &str) -> Result<Option<Oid>> {
    journal.fact(Fact::GateRefused(branch))
}

fn clear_refusal(journal: &Journal, branch: &str) -> Result<()> {
    journal.resolve(&refusal(branch))?;
    journal.clear_fact(Fact::GateRefused(branch))
}

/// Resolves what was raised for a branch that no longer exists.
pub fn forget(journal: &Journal, branch: &str) -> Result<()> {
    journal.resolve(&failure(branch))?;
    journal.resolve(&doubt(branch))?;
    clear_refusal(journal, branch)
}

fn failure(branch: &str) -> String {
    format!("gate:{branch}")
}

fn doubt(branch: &str) -> String {
    format!("gate-undecided:{branch}")
}

fn refusal(branch: &str) -> String {
    format!("gate-refused:{branch}")
}
