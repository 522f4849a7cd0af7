//! `tick --once`: one foreground pass of review and gates, for CI and for scripts.

use anyhow::Result;

use super::commits::QueuedCommit;
use super::{ci, reconcile};
use crate::config::PROJECT_FILE;
use crate::context::{self, Context};
use crate::files::Lock;
use crate::finding::Report;
use crate::git::Oid;
use crate::journal::findings::FindingState;
use crate::journal::queue::Lane;
use crate::model_review;
use crate::review::change::Change;
use crate::review::diff_range::DiffRange;
use crate::review::engine::{self, Options};
use crate::review::{ledger, range};
use crate::{gate, outcome, ui};

pub struct Request {
    pub since: Option<String>,
    /// The branch whose gates to run.
    pub into: Option<String>,
    pub with_model: bool,
    /// Judges a range by its own policy, and not by the target's.
    pub accept_policy: bool,
    /// `key=value` settings, for this pass alone.
    pub settings: Vec<String>,
}

pub struct Pass {
    pub subject: String,
    pub review: Report,
    pub gates: Option<gate::GateReport>,
    /// A remark, if the range changes the policy.
    pub policy_change: Option<String>,
}

pub fn run(cx: &Context, request: &Request) -> Result<Pass> {
    let _lock = Lock::take(&cx.lock_file("tick"))?;
    let ci = match ci::detect(|name| std::env::var(name).ok()) {
        Err(error) if request.since.is_none() => return Err(error),
        Err(error) => {
            ui::warn(&format!("the CI run's target branch is unknown: {error:#}"));
            None
        }
        Ok(ci) => ci,
    };
    let head = cx.repo.head()?;
    let target = request
        .into
        .clone()
        .or(ci.as_ref().and_then(|ci| ci.target.clone()))
        .or(cx.repo.current_branch()?);
    let range = range_of(cx, request, ci)?;
    let base = range.as_ref().and_then(|(base, _)| base.as_ref());
    let policy_from = base.filter(|_| !request.accept_policy);
    let under_target = policy_from.map(|it| cx.under(gate::review_config(cx, it)));
    let judge = under_target.as_ref().unwrap_or(cx);
    // The change's own config may have a misspelt `exclude`, too.
    let with_model = request.with_model && cx.config().is_ok() && judge.config().is_ok();
    let once = Once { cx: judge, policy_from, with_model, options: options(judge, request) };

    let (subject, mut review, policy_change) = if let Some((base, head)) = &range {
        let diff_range = range::diff_range(&cx.repo, base.as_ref(), head)?;
        let subject = format!("{}..{}", base.as_ref().map_or("", Oid::short), head.short());
        (
            subject,
            once.review(&diff_range, Some(head))?,
            policy_change(&diff_range, head, policy_from)?,
        )
    } else {
        ("new commits and uncommitted work".to_owned(), once.local(head.as_ref())?, None)
    };
    review.remarks.extend(policy_change.clone());
    let gates = match (cx.config().and(judge.config()), &head) {
        (Err(error), _) => {
            let is_repaired = cx.config().is_ok();
            let way = if is_repaired { "; --accept-policy uses the change's own" } else { "" };
            review.errors.push(outcome::in_one_line(&error) + way);
            None
        }
        (Ok(_), Some(head)) => {
            Some(gate::check(cx, head, policy_from.unwrap_or(head), target.as_deref(), base)?)
        }
        (Ok(_), None) => None,
    };
    Ok(Pass { subject, review, gates, policy_change })
}

fn options(cx: &Context, request: &Request) -> Options {
    let given = cx.config_or_default().watch.settings(&request.settings);
    given.warnings.iter().for_each(|warning| ui::warn(warning));
    if given.plan != cx.config_or_default().watch.plan {
        ui::warn("--once saves no plan: run `jarvis plan SOURCE` first");
    }
    let risk = if request.settings.is_empty() { cx.risk() } else { given.risk };
    Options { risk, skip: context::skipped_by_user(), ..Options::default() }
}

/// The base and the head of the commits to review. `None` outside CI, unless a base is named.
fn range_of(
    cx: &Context,
    request: &Request,
    ci: Option<ci::Run>,
) -> Result<Option<(Option<Oid>, Oid)>> {
    if request.since.is_none() && ci.is_none() {
        return Ok(None);
    }
    let head = cx.repo.commit("HEAD")?.id;
    let base = match &request.since {
        Some(since) if !since.parse::<Oid>().is_ok_and(|it| it.is_null()) => {
            Some(cx.repo.commit(since)?.id)
        }
        _ => base_in_ci(cx, &ci.unwrap_or(ci::Run { is_push: true, ..ci::Run::default() }), &head)?,
    };
    Ok(Some((base, head)))
}

/// Says so if the range changes the files that decide how it is judged, and whose were used.
fn policy_change(diff_range: &DiffRange, head: &Oid, from: Option<&Oid>) -> Result<Option<String>> {
    let Some(base) = &diff_range.base else { return Ok(None) };
    let mut files = diff_range.repo.paths_between(base, head)?;
    files.retain(|it| it == PROJECT_FILE || it.rsplit('/').next() == Some(".gitattributes"));
    let outcome = from.map_or("The new one was used.".to_owned(), |it| {
        format!("The target's, at {}, was used; --accept-policy uses the new one.", it.short())
    });
    Ok((!files.is_empty())
        .then(|| format!("The policy changed in {}. {outcome}", files.join(", "))))
}

/// Where the run's change starts. `None` means that all of history is new.
fn base_in_ci(cx: &Context, run: &ci::Run, head: &Oid) -> Result<Option<Oid>> {
    // The service merges onto the target as it is now, which may be newer than the event's base.
    if let [first, second, ..] = &cx.repo.commit(head.as_str())?.parents[..]
        && Some(second) == run.offered.as_ref()
    {
        return Ok(Some(cx.repo.commit(first.as_str())?.id));
    }
    // The target's policy is the one that it has now.
    if let (true, Some(fork), Some(target)) = (run.base_is_fork, &run.base, &run.target)
        && let Some(tip) = cx.repo.resolve(&format!("refs/remotes/origin/{target}"))?
        && cx.repo.merge_base(&tip, head)?.as_ref() == Some(fork)
    {
        return Ok(Some(tip));
    }
    if let Some(base) = &run.base {
        // After a forced push the old tip is in no clone, however deep.
        if cx.repo.is_shallow() || !run.is_push || cx.repo.find_commit(base.as_str())?.is_some() {
            return Ok(Some(cx.repo.commit(base.as_str())?.id));
        }
        ui::note(&format!("the push replaced {}, so the whole branch is reviewed", base.short()));
    }
    let names = run
        .target
        .iter()
        .chain(&run.default_branch)
        .map(String::as_str)
        .chain(["HEAD", "main", "master"]);
    let on_default = run.target.is_some() && run.target == run.default_branch;
    for name in
        names.flat_map(|name| [format!("refs/remotes/origin/{name}"), format!("refs/heads/{name}")])
    {
        if let Some(other) =
            cx.repo.find_commit(&name)?.filter(|other| other.id != *head && !on_default)
        {
            return Ok(Some(other.id));
        }
    }
    // A first push brings all of history. A schedule, or a branch with nothing new, gets the last commit.
    if run.is_push && (on_default || run.default_branch.is_none()) {
        return Ok(None);
    }
    let parent = cx.repo.commit(head.as_str())?.parents.into_iter().next();
    parent.map(|parent| Ok(cx.repo.commit(parent.as_str())?.id)).transpose()
}

struct Once<'a> {
    cx: &'a Context,
    policy_from: Option<&'a Oid>,
    with_model: bool,
    options: Options,
}

impl Once<'_> {
    fn review(&self, diff_range: &DiffRange, tip: Option<&Oid>) -> Result<Report> {
        let cx = self.cx;
        let mut change = Change::of(diff_range)?;
        if let Some(target) = self.policy_from {
            change = change.by_attributes_of(target)?;
        }
        let mut report = engine::review(cx, &change, &self.options);
        if let Some(tip) = tip.filter(|_| diff_range.merged.is_empty()) {
            range::add_passing_secrets(cx, diff_range, tip, &self.options, &mut report)?;
        }
        if self.with_model {
            report.absorb(model_review::review(cx, &change, &report.findings));
        }
        ledger::record(cx.journal()?, "once", &report, &ledger::observation(cx, diff_range, tip))?;
        Ok(report)
    }

    /// Outside CI: what a due tick would review, and the blocking findings that are still open.
    fn local(&self, head: Option<&Oid>) -> Result<Report> {
        let (cx, journal) = (self.cx, self.cx.journal()?);
        let status = cx.repo.status()?;
        let mut commits: Vec<Oid> = match reconcile::unseen_commits(cx)? {
            Some(made) => made.into_iter().map(|(commit, _)| commit).collect(),
            None => head.into_iter().filter(|_| status.files.is_empty()).cloned().collect(),
        };
        for item in journal.queue()?.iter().filter(|item| item.lane == Lane::Review) {
            commits.push(item.payload::<QueuedCommit>()?.commit);
        }
        let mut report = self.review(&DiffRange::work(&cx.repo, &status)?, None)?;
        for commit in commits {
            let Some(commit) = cx.repo.find_commit(commit.as_str())? else { continue };
            if head.is_some_and(|head| cx.repo.is_ancestor(&commit.id, head).unwrap_or(true)) {
                let alone =
                    self.review(&DiffRange::commit(&cx.repo, &commit)?, Some(&commit.id))?;
                report.coverage.reviewed += alone.coverage.reviewed;
                report.absorb(alone);
            }
        }
        ledger::refresh_with(cx, &status)?;
        // What a later commit fixed is no fault of the result, unless it is a secret.
        let open = journal.findings(FindingState::Open)?;
        report
            .findings
            .retain(|it| it.rule == "secret" || open.iter().any(|open| open.finding.id == it.id));
        let mut findings = Vec::new();
        for stored in open.into_iter().filter(|it| it.finding.blocking) {
            if let (Some(commit), Some(head)) = (&stored.seen.commit, head)
                && cx.repo.find_commit(commit.as_str())?.is_some()
                && cx.repo.is_ancestor(commit, head)?
            {
                findings.push(stored.finding);
            }
        }
        report.absorb(Report { findings, ..Report::default() });
        Ok(report)
    }
}
