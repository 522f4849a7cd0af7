//! One foreground pass of review and gates: `tick --once`, and the judgement that `check` shares.

use anyhow::Result;

use super::commits::QueuedCommit;
use super::pass::{Pass, RangeFacts};
use super::{ci, reconcile};
use crate::config::{Layer, PROJECT_FILE, dismissed};
use crate::context::{self, Context};
use crate::files::Lock;
use crate::finding::{Finding, Report};
use crate::gate::merge::Candidate;
use crate::gate::{GateReport, Requester, Subject, messages};
use crate::git::{Oid, Repo};
use crate::journal::findings::FindingState;
use crate::journal::queue::Lane;
use crate::model_review;
use crate::review::change::Change;
use crate::review::diff_range::DiffRange;
use crate::review::engine::{self, Options};
use crate::review::{ledger, range};
use crate::{gate, outcome, ui};

/// How to judge.
#[derive(Default)]
pub struct Terms {
    pub with_model: bool,
    /// Judges a range by its own policy, and not by the target's.
    pub accept_policy: bool,
    pub no_cache: bool,
    /// `key=value` settings, for this pass alone.
    pub settings: Vec<String>,
}

/// Commits on their way to a branch.
pub(super) struct Case {
    /// The target's tip without them. `None` means that all of history is new.
    pub base: Option<Oid>,
    pub tip: Oid,
    /// The branch whose gates to run.
    pub target: Option<String>,
    /// What the target would hold afterwards.
    pub result: Candidate,
    /// The blocking findings that these commits are known to have.
    pub open: Vec<Finding>,
}

/// `tick --once`: the commits after `since`, or those of the CI run, or else the work here.
pub fn run(cx: &Context, since: Option<&str>, into: Option<String>, terms: &Terms) -> Result<Pass> {
    let _lock = Lock::take(&cx.lock_file("tick"))?;
    let ci = match ci::detect(|name| std::env::var(name).ok()) {
        Err(error) if since.is_none() => return Err(error),
        Err(error) => {
            ui::warn(&format!("the CI run's target branch is unknown: {error:#}"));
            None
        }
        Ok(ci) => ci,
    };
    let target =
        into.or(ci.as_ref().and_then(|ci| ci.target.clone())).or(cx.repo.current_branch()?);
    if let Some((base, tip)) = range_of(cx, since, ci)? {
        let result = Candidate::Existing(cx.repo.commit(tip.as_str())?);
        return judge(cx, Case { base, tip, target, result, open: Vec::new() }, terms);
    }
    let (once, head) = (Once::new(cx, cx, None, terms), cx.repo.find_commit("HEAD")?);
    let mut review = once.local(head.as_ref().map(|it| &it.id))?;
    let subject = head.as_ref().map(|it| (Subject::commit(it, None), &it.id));
    let gates = once.gates(subject, target.as_deref(), &mut review)?;
    Ok(Pass::new("new commits and uncommitted work", review, gates, RangeFacts::default()))
}

/// `own` has the config of the change itself.
pub(super) fn judge(own: &Context, case: Case, terms: &Terms) -> Result<Pass> {
    let (repo, Case { base, tip, target, result, open }) = (&own.repo, case);
    let base = base.as_ref();
    let policy_from = base.filter(|_| !terms.accept_policy);
    // A dismissal counts in the change that brings it, whoever's policy applies.
    let targets = |it| own.under(gate::review_config(own, it).with_dismissals_of(repo, &tip));
    let under_target = policy_from.map(targets);
    let once = Once::new(under_target.as_ref().unwrap_or(own), own, policy_from, terms);

    let branch = range::diff_range(repo, base, &tip)?;
    let mut review = match &result {
        Candidate::New { tree, .. } => {
            let merged = DiffRange::between(repo, base.cloned(), tree.clone());
            let mut review = once.examine(&merged, Some(&tip))?;
            range::place_in(repo, &tip, tree, &mut review.findings)?;
            once.record(review, &branch, Some(&tip))?
        }
        _ => once.review(&branch, Some(&tip))?,
    };
    let config = once.cx.config_or_default();
    let counts =
        |it: &Finding| !config.dismisses(it) && !config.review.turns_off(&it.rule, &it.path);
    review.absorb(Report {
        findings: open.into_iter().filter(counts).collect(),
        ..Report::default()
    });
    review
        .coverage
        .skipped_rules
        .extend(messages::is_skipped(once.cx).then(|| messages::ID.into()));

    let mut facts = RangeFacts {
        policy_change: policy_change(&branch, &tip, policy_from)?,
        commits: messages::of_range(once.cx, base, &tip)?,
        dismissed: dismissed::committed(repo, &tip),
        conflicts: Vec::new(),
    };
    let earlier = branch.base.as_ref().map(|it| dismissed::committed(repo, it)).unwrap_or_default();
    facts.dismissed.retain(|id, it| earlier.get(id) != Some(it));
    review.remarks.extend(facts.policy_change.clone());
    let subject = match result {
        Candidate::Existing(commit) => {
            Some((Subject::commit(&commit, base.filter(|it| **it != tip).cloned()), commit.id))
        }
        Candidate::New { tree, parents } => Some((Subject::merge(tree.clone(), parents), tree)),
        Candidate::Nothing => {
            let landed = repo.commit(base.unwrap_or(&tip).as_str())?;
            Some((Subject::commit(&landed, None), landed.id))
        }
        Candidate::Conflicts(paths) => {
            facts.conflicts = paths;
            None
        }
    };
    let (subject, holder) = subject.unzip();
    let gates = once.gates(subject.zip(holder.as_ref()), target.as_deref(), &mut review)?;
    let name = format!("{}..{}", base.map_or("", Oid::short), tip.short());
    Ok(Pass::new(&name, review, gates, facts))
}

fn options(cx: &Context, settings: &[String]) -> Options {
    let given = cx.config_or_default().watch.settings(settings);
    given.warnings.iter().for_each(|warning| ui::warn(warning));
    if given.plan != cx.config_or_default().watch.plan {
        ui::warn("--once saves no plan: run `jarvis plan SOURCE` first");
    }
    let risk = if settings.is_empty() { cx.risk() } else { given.risk };
    Options { risk, skip: context::skipped_by_user(), ..Options::default() }
}

/// The base and the head of the commits to review. `None` outside CI, unless a base is named.
fn range_of(
    cx: &Context,
    since: Option<&str>,
    ci: Option<ci::Run>,
) -> Result<Option<(Option<Oid>, Oid)>> {
    if since.is_none() && ci.is_none() {
        return Ok(None);
    }
    let head = cx.repo.commit("HEAD")?.id;
    let base = match since {
        Some(since) if !since.parse::<Oid>().is_ok_and(|it| it.is_null()) => {
            Some(cx.repo.commit(since)?.id)
        }
        _ => ci::base(cx, &ci.unwrap_or(ci::Run { is_push: true, ..ci::Run::default() }), &head)?,
    };
    Ok(Some((base, head)))
}

/// Says so if the range changes the files that decide how it is judged, and whose were used.
fn policy_change(diff_range: &DiffRange, head: &Oid, from: Option<&Oid>) -> Result<Option<String>> {
    let Some(base) = &diff_range.base else { return Ok(None) };
    let mut files = diff_range.repo.paths_between(base, head)?;
    files.retain(|it| {
        it.rsplit('/').next() == Some(".gitattributes")
            || (it == PROJECT_FILE && !only_dismisses(&diff_range.repo, base, head))
    });
    if let Some(target) = from.filter(|it| !files.is_empty() && *it != base) {
        // The target may have made the same edit meanwhile.
        let differing = diff_range.repo.paths_between(target, head)?;
        files.retain(|it| differing.contains(it));
    }
    let outcome = from.map_or("The new one was used.".to_owned(), |it| {
        format!("The target's, at {}, was used; --accept-policy uses the new one.", it.short())
    });
    Ok((!files.is_empty())
        .then(|| format!("The policy changed in {}. {outcome}", files.join(", "))))
}

/// Whether two versions of the config differ in their dismissals, and in nothing else.
fn only_dismisses(repo: &Repo, before: &Oid, after: &Oid) -> bool {
    let parts = |source| {
        let layer = Layer::committed(repo, source).map(Layer::whole).transpose().ok()?;
        let mut rest = layer.map(|it| it.table).unwrap_or_default();
        Some((rest.remove(dismissed::SECTION), rest))
    };
    parts(before).zip(parts(after)).is_some_and(|(old, new)| old.0 != new.0 && old.1 == new.1)
}

struct Once<'a> {
    /// Under the config that judges.
    cx: &'a Context,
    /// Under the config of the change.
    own: &'a Context,
    policy_from: Option<&'a Oid>,
    terms: &'a Terms,
    options: Options,
}

impl<'a> Once<'a> {
    fn new(cx: &'a Context, own: &'a Context, from: Option<&'a Oid>, terms: &'a Terms) -> Self {
        Self { cx, own, policy_from: from, terms, options: options(cx, &terms.settings) }
    }

    fn review(&self, diff_range: &DiffRange, tip: Option<&Oid>) -> Result<Report> {
        self.record(self.examine(diff_range, tip)?, diff_range, tip)
    }

    fn examine(&self, diff_range: &DiffRange, tip: Option<&Oid>) -> Result<Report> {
        let cx = self.cx;
        let mut change = Change::of(diff_range)?;
        if let Some(target) = self.policy_from {
            change = change.by_attributes_of(target)?;
        }
        let mut report = engine::review(cx, &change, &self.options);
        if let Some(tip) = tip.filter(|_| diff_range.merged.is_empty()) {
            range::add_passing_secrets(cx, diff_range, tip, &self.options, &mut report)?;
        }
        // The change's own config may have a misspelt `exclude`, too.
        if self.terms.with_model && self.own.config().is_ok() && cx.config().is_ok() {
            report.absorb(model_review::review(cx, &change, &report.findings));
        }
        Ok(report)
    }

    fn record(&self, report: Report, seen_in: &DiffRange, tip: Option<&Oid>) -> Result<Report> {
        let seen = ledger::observation(self.cx, seen_in, tip);
        ledger::record(self.cx.journal()?, "once", &report, &seen).map(|_| report)
    }

    /// Gates a subject, which comes with the commit or tree that holds its own policy.
    ///
    /// Under a config that has an error none runs, and `review` says why.
    fn gates(
        &self,
        subject: Option<(Subject, &Oid)>,
        target: Option<&str>,
        review: &mut Report,
    ) -> Result<Option<GateReport>> {
        if let Err(error) = self.own.config().and(self.cx.config()) {
            let is_repaired = self.own.config().is_ok();
            let way = if is_repaired { "; --accept-policy uses the change's own" } else { "" };
            review.errors.push(outcome::in_one_line(&error) + way);
            return Ok(None);
        }
        let Some((subject, holder)) = subject else { return Ok(None) };
        let requester = if self.terms.no_cache { Requester::Rerun } else { Requester::Person };
        gate::check(self.own, &subject, self.policy_from.unwrap_or(holder), target, requester)
            .map(Some)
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
