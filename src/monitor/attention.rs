//! All that needs a person in one repository, and all that is under way, as one list.
//!
//! Looking marks nothing as seen: the next hook still shows what it would have.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::collector_result::explain;
use super::heartbeat::Watch;
use super::setup::Setup;
use super::work::{self, Stage, Work};
use crate::context::Context;
use crate::finding::{Finding, Severity};
use crate::git::Oid;
use crate::journal::Journal;
use crate::journal::alerts::{Alert, Priority};
use crate::journal::findings::{FindingState, Stored};
use crate::journal::installation::HOOKS_ALERT;
use crate::journal::proactive::Question;
use crate::review::ledger;
use crate::state::State;
use crate::supervise::{proactive, ready};
use crate::ui::{BAD, GOOD};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Attention {
    /// `None` when HEAD is detached.
    pub branch: Option<String>,
    /// The most urgent first.
    #[serde(rename = "ui")]
    pub items: Vec<Item>,
    /// What is not set up or is switched off, which may be as the person wants it.
    pub notes: Vec<Remark>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Item {
    /// Something that is broken or could not be read.
    Problem(Remark),
    Alert(Alert),
    Finding(Box<Located>),
    Question(Question),
    Ready(Branch),
    Work(Work),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remark {
    pub topic: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Located {
    #[serde(flatten)]
    pub finding: Finding,
    /// `None` for work that is not committed.
    pub commit: Option<Oid>,
    /// The work tree that has the code. `None` if its branch is not checked out.
    pub work_tree: Option<String>,
    /// Whether `jarvis fix` can do something about it.
    pub fixable: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Branch {
    /// Its loop.
    pub name: String,
    pub title: String,
    pub commit: Oid,
    pub into: String,
    pub merges_cleanly: bool,
}

/// The least value is the most urgent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Urgency {
    P0,
    Problem,
    Blocking,
    P1,
    Failed,
    Question,
    Ready,
    High,
    P2,
    Medium,
    Low,
    Running,
    Waiting,
    P3,
}

impl Urgency {
    pub fn needs_a_person(self) -> bool {
        self < Self::Running
    }
}

impl Item {
    pub fn unreadable(topic: &str, error: &anyhow::Error) -> Self {
        Self::Problem(Remark { topic: topic.to_owned(), text: explain(error) })
    }

    /// The file of a finding, if its branch is checked out.
    pub fn file(&self) -> Option<PathBuf> {
        let Self::Finding(it) = self else { return None };
        Some(Path::new(it.work_tree.as_ref()?).join(&it.finding.path))
    }

    pub fn urgency(&self) -> Urgency {
        match self {
            Self::Problem(_) => Urgency::Problem,
            Self::Alert(alert) => match alert.priority {
                Priority::P0 => Urgency::P0,
                Priority::P1 => Urgency::P1,
                Priority::P2 => Urgency::P2,
                Priority::P3 => Urgency::P3,
            },
            Self::Finding(it) => match it.finding.severity {
                _ if it.finding.blocking => Urgency::Blocking,
                Severity::High => Urgency::High,
                Severity::Medium => Urgency::Medium,
                Severity::Low => Urgency::Low,
            },
            Self::Question(_) => Urgency::Question,
            Self::Ready(_) => Urgency::Ready,
            Self::Work(work) => match work.stage {
                Stage::Failed => Urgency::Failed,
                Stage::Running => Urgency::Running,
                Stage::Waiting => Urgency::Waiting,
            },
        }
    }
}

/// How much is done about the findings, which is most of the cost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// They are looked at again only if their files were edited, and are not located.
    Counts,
    Full,
}

impl Attention {
    /// A part that cannot be read is an item, so that its absence never reads as "all is well".
    pub fn gather(cx: &Context, depth: Depth) -> Result<Self> {
        let mut all = Self { branch: cx.repo.current_branch()?, ..Self::default() };
        // Looking must not set jarvis up where it never was.
        if !Journal::exists(&cx.store()) {
            let text = "not set up here · run `jarvis init`".to_owned();
            all.notes.push(Remark { topic: "jarvis".to_owned(), text });
            return Ok(all);
        }
        let journal = cx.journal()?;
        // A journal that cannot be written still lists what it has.
        let _ = journal.escalate();
        let mut told = all.read_setup(cx);
        let closed = match depth {
            Depth::Counts => super::findings::close_edited(cx),
            Depth::Full => super::findings::close_fixed(cx),
        };
        all.add("findings that may be fixed", closed.map(|()| Vec::new()));
        all.add("findings", findings(cx, depth));
        all.add("ready branches", branches(cx));
        let questions = proactive::questions::open(journal);
        for Question { id, loop_name, .. } in questions.iter().flatten() {
            told.push(format!("question:{id}"));
            told.extend(loop_name.iter().map(|name| format!("loop:{name}")));
        }
        all.add("questions", questions.map(|it| it.into_iter().map(Item::Question).collect()));
        let alerts = journal.alerts();
        let work = work::under_way(cx, alerts.as_deref().unwrap_or_default());
        all.add(
            "gates, deploys and agents",
            work.map(|it| it.into_iter().map(Item::Work).collect()),
        );
        let untold = |alerts: Vec<Alert>| {
            alerts.into_iter().filter(|it| !told.contains(&it.cause)).map(Item::Alert).collect()
        };
        all.add("alerts", alerts.map(untold));
        all.items.sort_by_key(Item::urgency);
        Ok(all)
    }

    fn add(&mut self, topic: &str, part: Result<Vec<Item>>) {
        self.items.extend(part.unwrap_or_else(|error| vec![Item::unreadable(topic, &error)]));
    }

    /// Returns the causes of the alerts that would say the same again.
    fn read_setup(&mut self, cx: &Context) -> Vec<String> {
        let watch = Watch::read(&State::peek(&cx.repo.layout()), Some(cx)).line();
        let mut told = Vec::new();
        for (topic, (style, text)) in
            Setup::read(cx).rows().into_iter().chain([("watch".into(), watch)])
        {
            if style == BAD || topic == "trust" {
                let causes =
                    [("config", "config"), ("trust", "unapproved"), ("hooks", HOOKS_ALERT)];
                told.extend(causes.iter().filter(|it| it.0 == topic).map(|it| it.1.to_owned()));
                self.items.push(Item::Problem(Remark { topic, text }));
            } else if style != GOOD {
                self.notes.push(Remark { topic, text });
            }
        }
        told
    }
}

fn findings(cx: &Context, depth: Depth) -> Result<Vec<Item>> {
    let (config, here) = (cx.config_or_default(), cx.repo.worktree_id());
    let mut open = cx.journal()?.findings(FindingState::Open)?;
    open.retain(|it| !config.dismisses(&it.finding));
    open.sort_by_cached_key(|it| (it.finding.path.clone(), it.finding.line));
    let is_here = |it: &Stored| {
        it.finding.branch.is_none() && (it.seen.commit.is_some() || it.seen.worktree == here)
    };
    let mut worktrees = Vec::new();
    if depth == Depth::Full {
        ledger::name_branches(cx, &mut open)?;
        if !open.iter().all(is_here) {
            worktrees = cx.repo.worktrees()?;
        }
    }
    let located = |stored: Stored| {
        let elsewhere = worktrees.iter().find(|it| match stored.seen.commit {
            Some(_) => it.branch == stored.finding.branch,
            None => it.id == stored.seen.worktree,
        });
        let root =
            if is_here(&stored) { Some(cx.repo.root()) } else { elsewhere.map(|it| &*it.root) };
        Item::Finding(Box::new(Located {
            work_tree: root.map(|it| it.to_string_lossy().into_owned()),
            fixable: crate::review::fixes::has_fix(cx, &stored.finding),
            commit: stored.seen.commit,
            finding: stored.finding,
        }))
    };
    Ok(open.into_iter().map(located).collect())
}

/// Oldest first, which is the order in which they can be merged.
fn branches(cx: &Context) -> Result<Vec<Item>> {
    let each = ready::waiting(cx)?.into_iter().rev().map(|(it, landing)| {
        Item::Ready(Branch {
            name: it.name,
            title: it.task,
            merges_cleanly: landing.conflicts.is_empty(),
            commit: landing.tip,
            into: landing.into,
        })
    });
    Ok(each.collect())
}
