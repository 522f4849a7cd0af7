//! What the background says besides findings. Each remark is kept until a person has seen it once.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::git::WorktreeId;
use crate::journal::Fact;
use crate::journal::Journal;
use crate::state::State;

/// How many unseen remarks of one kind are kept, and how many risk paths one line names.
const MOST_KEPT: usize = 200;
const MOST_NAMED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    /// The text is a risk path that changed.
    RiskPath,
    /// The authorship mirror, on uncommitted work.
    Mirror,
    /// About a commit, and so shown in any work tree.
    Commit,
    /// One review's account of the checklist, which the next one's replaces.
    PlanProgress,
    PlanComplete,
    Note,
}

impl Topic {
    pub const OF_A_PLAN: [Self; 2] = [Self::PlanProgress, Self::PlanComplete];
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    pub topic: Topic,
    pub text: String,
    worktree: WorktreeId,
}

impl Remark {
    pub fn new(cx: &Context, topic: Topic, text: impl Into<String>) -> Self {
        Self { topic, text: text.into(), worktree: cx.repo.worktree_id() }
    }
}

/// Keeps remarks for the next hook or `status`.
pub fn leave(journal: &Journal, new: &[Remark]) -> Result<()> {
    if new.is_empty() {
        return Ok(());
    }
    let replaces = |new: &Remark, old: &Remark| {
        let is_account = matches!(new.topic, Topic::PlanProgress | Topic::Mirror);
        new.topic == old.topic
            && new.worktree == old.worktree
            && (is_account || new.text == old.text)
    };
    edit(journal, |kept| {
        kept.retain(|old| !new.iter().any(|new| replaces(new, old)));
        for remark in new {
            let alike = |it: &Remark| it.topic == remark.topic;
            if kept.iter().filter(|it| alike(it)).count() >= MOST_KEPT
                && let Some(oldest) = kept.iter().position(alike)
            {
                kept.remove(oldest);
            }
            kept.push(remark.clone());
        }
    })
}

/// Whether any work tree may have a remark to show. It needs no git.
pub fn are_waiting(journal: &Journal) -> bool {
    waiting(journal).is_ok_and(|kept| !kept.is_empty())
}

pub fn waiting(journal: &Journal) -> Result<Vec<Remark>> {
    Ok(journal.fact(Fact::Remarks)?.unwrap_or_default())
}

/// The lines that nobody has seen in this work tree. They count as seen from here on.
pub fn take(cx: &Context, has_plan: fn(&State) -> bool) -> Result<Vec<String>> {
    adopt_old(cx)?;
    let (journal, here) = (cx.journal()?, cx.repo.worktree_id());
    // Nearly always there are none, and finding that out takes no write lock.
    if !are_waiting(journal) {
        return Ok(Vec::new());
    }
    let is_ours = |it: &mut Remark| it.topic == Topic::Commit || it.worktree == here;
    let has_plan = has_plan(cx.state()?);
    let mut taken: Vec<Remark> = edit(journal, |kept| kept.extract_if(.., is_ours).collect())?;
    // The plan's files may have been deleted by hand.
    taken.retain(|it| has_plan || !Topic::OF_A_PLAN.contains(&it.topic));
    let (risky, others): (Vec<_>, Vec<_>) =
        taken.into_iter().partition(|it| it.topic == Topic::RiskPath);
    let risky: Vec<String> = risky.into_iter().map(|it| it.text).collect();
    Ok(risk_notice(&risky).into_iter().chain(others.into_iter().map(|it| it.text)).collect())
}

/// Forgets remarks that have been shown another way.
pub fn mark_shown(journal: &Journal, shown: &[Remark]) -> Result<()> {
    if shown.is_empty() {
        Ok(())
    } else {
        edit(journal, |kept| kept.retain(|it| !shown.contains(it)))
    }
}

/// Forgets this work tree's remarks on topics that are over.
pub fn withdraw(cx: &Context, topics: &[Topic]) -> Result<()> {
    adopt_old(cx)?;
    let here = cx.repo.worktree_id();
    edit(cx.journal()?, |kept| kept.retain(|it| it.worktree != here || !topics.contains(&it.topic)))
}

pub fn risk_notice(paths: &[String]) -> Option<String> {
    let (named, rest) = paths.split_at(paths.len().min(MOST_NAMED));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    (!named.is_empty()).then(|| format!("jarvis: risk paths changed: {}{more}", named.join(", ")))
}

fn edit<T>(journal: &Journal, change: impl FnOnce(&mut Vec<Remark>) -> T) -> Result<T> {
    journal.atomically(|| {
        let mut kept = waiting(journal)?;
        let value = change(&mut kept);
        if kept.is_empty() {
            journal.clear_fact(Fact::Remarks)
        } else {
            journal.set_fact(Fact::Remarks, &kept)
        }?;
        Ok(value)
    })
}

/// Takes over the plain lines that the first release left unseen.
fn adopt_old(cx: &Context) -> Result<()> {
    let (journal, here) = (cx.journal()?, cx.repo.worktree_id());
    let model_fact = Fact::OldModelRemarks(&here);
    let old = || -> Result<Vec<Remark>> {
        let by_model: Vec<String> = journal.fact(model_fact)?.unwrap_or_default();
        let by_model = by_model.into_iter().map(|text| {
            let topic = if text.starts_with("plan: ") { Topic::PlanProgress } else { Topic::Note };
            Remark::new(cx, topic, text)
        });
        let on_commit: Option<String> = journal.fact(Fact::OldCommitRemark)?;
        Ok(by_model.chain(on_commit.map(|text| Remark::new(cx, Topic::Commit, text))).collect())
    };
    if old()?.is_empty() {
        return Ok(());
    }
    journal.atomically(|| {
        let old = old()?;
        edit(journal, |kept| drop(kept.splice(..0, old)))?;
        [model_fact, Fact::OldCommitRemark]
            .into_iter()
            .try_for_each(|fact| journal.clear_fact(fact))
    })
}
