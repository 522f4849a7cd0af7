//! Small named values that need no table of their own.

use anyhow::Result;
use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Journal;
use super::values::Json;
use crate::git::WorktreeId;

/// The name of a value. Those that take a work tree are kept for each one.
#[derive(Clone, Copy, Debug)]
pub enum Fact<'a> {
    /// The last rate limits that an agent printed, after the time at which it did.
    AgentLimits,
    /// The question about an agent that is unavailable.
    AgentQuestion,
    /// By cause.
    AlertSentTo(&'a str),
    AlertTerms,
    BlockingAlerts,
    /// The files of the untracked bulk that a review at an agent's stop has read.
    BulkAtAgentStop(&'a WorktreeId),
    /// The same for the watch.
    BulkWatched(&'a WorktreeId),
    /// By cause: the work tree whose check raised the alert.
    CheckRaisedIn(&'a str),
    Conversations(&'a WorktreeId),
    /// By digest of the commands: the tracked files that they rewrite.
    DeployRewrites(&'a str),
    FindingHolders,
    FindingsChecked(&'a WorktreeId),
    FindingsMemory(&'a WorktreeId),
    FindingsRefreshed(&'a WorktreeId),
    /// The work that has finished, and that no digest has told of.
    FinishedWork,
    /// For each service, the outage in which the proactive pass ran its fix, and how often.
    FixAttempts,
    /// By file: how far it has been read.
    FollowPosition(&'a str),
    /// By digest of a guessed gate: it has passed once.
    GateProven(&'a str),
    /// By branch: its tip when a merge was refused.
    GateRefused(&'a str),
    /// By definition: the last tree in which a gate rewrote files, and those files.
    GateRewrote(&'a str),
    /// A digest of all that the scheduler last went by.
    GatesSituation,
    GatesUnapproved,
    /// The findings that agents were given before each conversation had a record. It is only read.
    HandedToAgent(&'a WorktreeId),
    /// When fixes were last queued beside a pass, and for which outages.
    HealthQueued,
    HistoryAlerts,
    InitDone,
    /// The parts of the agents' settings that were there, and empty, before `agent-hook install`.
    InstalledAgents(&'a WorktreeId),
    InstalledHooks,
    InstalledTimer,
    LackingHookNoticed,
    /// Whether each branch that passed is merged, as of the last look.
    Landings,
    /// The findings of the last `review --all`, which are not open.
    LastAudit,
    LastPass,
    LastProbes,
    LastPrompt(&'a WorktreeId),
    LastTrim,
    MirrorFired(&'a WorktreeId),
    /// By digest of a model and its server: the form of request that it takes.
    ModelForm(&'a str),
    NotesIndex,
    /// Only read: where the first release kept a remark about a commit.
    OldCommitRemark,
    /// Only read: where the first release kept the model's remarks.
    OldModelRemarks(&'a WorktreeId),
    Outages,
    OwnerActive,
    PassLeft,
    PassQueued,
    /// When work that waits for the agent may be tried again.
    PassRetry,
    PassStreak,
    Pause,
    PlanAssessment(&'a WorktreeId),
    PlanFinalReview(&'a WorktreeId),
    PlanStart(&'a WorktreeId),
    Published,
    Remarks,
    Tidied,
    Tips,
    UnapprovedNoticed,
    UnsettledFindings,
    WatchReviewed(&'a WorktreeId),
    /// By service.
    WebhookPace(&'a str),
}

impl Fact<'_> {
    /// Journals hold these spellings, so they never change.
    fn key(self) -> String {
        match self {
            Self::AgentLimits => "agent.limits".to_owned(),
            Self::AgentQuestion => "agent.question".to_owned(),
            Self::AlertSentTo(name) => format!("alerts.sent.{name}"),
            Self::AlertTerms => "alerts.terms".to_owned(),
            Self::BlockingAlerts => "findings.alerts.blocking".to_owned(),
            Self::BulkAtAgentStop(WorktreeId(id)) => format!("agent.bulk.{id}"),
            Self::BulkWatched(WorktreeId(id)) => format!("watch.bulk.{id}"),
            Self::CheckRaisedIn(name) => format!("monitor.raised-in.{name}"),
            Self::Conversations(WorktreeId(id)) => format!("agent.conversations.{id}"),
            Self::DeployRewrites(name) => format!("deploy.rewrites.{name}"),
            Self::FindingHolders => "findings.holders".to_owned(),
            Self::FindingsChecked(WorktreeId(id)) => format!("findings.checked.{id}"),
            Self::FindingsMemory(WorktreeId(id)) => format!("findings.memory.{id}"),
            Self::FindingsRefreshed(WorktreeId(id)) => format!("monitor.findings.{id}"),
            Self::FinishedWork => "agent.finished".to_owned(),
            Self::FixAttempts => "monitor.fix-attempts".to_owned(),
            Self::FollowPosition(name) => format!("follow.{name}"),
            Self::GateProven(name) => format!("gates.proven.{name}"),
            Self::GateRefused(name) => format!("gate-refused:{name}"),
            Self::GateRewrote(name) => format!("gates.rewrote.{name}"),
            Self::GatesSituation => "gates.situation".to_owned(),
            Self::GatesUnapproved => "gates.unapproved".to_owned(),
            Self::HandedToAgent(WorktreeId(id)) => format!("agent.handed.{id}"),
            Self::HealthQueued => "monitor.health-queued".to_owned(),
            Self::HistoryAlerts => "findings.alerts.history".to_owned(),
            Self::InitDone => "init.done".to_owned(),
            Self::InstalledAgents(WorktreeId(id)) => format!("installed.agents.{id}"),
            Self::InstalledHooks => "installed.hooks".to_owned(),
            Self::InstalledTimer => "installed.timer".to_owned(),
            Self::LackingHookNoticed => "notices.lacking-hook".to_owned(),
            Self::Landings => "loops.landings".to_owned(),
            Self::LastAudit => "findings.audit".to_owned(),
            Self::LastPass => "pass.last".to_owned(),
            Self::LastProbes => "monitor.services".to_owned(),
            Self::LastPrompt(WorktreeId(id)) => format!("prompt.{id}"),
            Self::LastTrim => "monitor.trimmed".to_owned(),
            Self::MirrorFired(WorktreeId(id)) => format!("mirror.fired.{id}"),
            Self::ModelForm(name) => format!("model.form.{name}"),
            Self::NotesIndex => "notes.index".to_owned(),
            Self::OldCommitRemark => "notices.left".to_owned(),
            Self::OldModelRemarks(WorktreeId(id)) => format!("model.remarks.{id}"),
            Self::Outages => "monitor.unwell".to_owned(),
            Self::OwnerActive => "owner.active".to_owned(),
            Self::PassLeft => "pass.left".to_owned(),
            Self::PassQueued => "pass.queued".to_owned(),
            Self::PassRetry => "pass.retry".to_owned(),
            Self::PassStreak => "pass.streak".to_owned(),
            Self::Pause => "pause".to_owned(),
            Self::PlanAssessment(WorktreeId(id)) => format!("plan.assessment.{id}"),
            Self::PlanFinalReview(WorktreeId(id)) => format!("plan.final-review.{id}"),
            Self::PlanStart(WorktreeId(id)) => format!("plan.start.{id}"),
            Self::Published => "monitor.published".to_owned(),
            Self::Remarks => "remarks".to_owned(),
            Self::Tidied => "tidied".to_owned(),
            Self::Tips => "tips".to_owned(),
            Self::UnapprovedNoticed => "notices.unapproved".to_owned(),
            Self::UnsettledFindings => "findings.unsettled".to_owned(),
            Self::WatchReviewed(WorktreeId(id)) => format!("watch.reviewed.{id}"),
            Self::WebhookPace(name) => format!("notify.{name}"),
        }
    }
}

impl Journal {
    pub fn fact<T: DeserializeOwned>(&self, fact: Fact<'_>) -> Result<Option<T>> {
        self.row("SELECT value FROM facts WHERE key = ?", [fact.key()], |row| {
            Ok(row.get::<_, Json<T>>(0)?.0)
        })
    }

    pub fn set_fact(&self, fact: Fact<'_>, value: &impl Serialize) -> Result<()> {
        self.execute("REPLACE INTO facts VALUES (?, ?)", params![fact.key(), Json(value)]).map(drop)
    }

    /// Removes what only saves time in a work tree, for all work trees but these.
    pub fn prune_facts(&self, existing: &[WorktreeId]) -> Result<()> {
        let all = WorktreeId::default();
        let prefixes = [
            Fact::BulkAtAgentStop(&all),
            Fact::BulkWatched(&all),
            Fact::FindingsChecked(&all),
            Fact::FindingsMemory(&all),
            Fact::FindingsRefreshed(&all),
            Fact::WatchReviewed(&all),
        ];
        let statement = "DELETE FROM facts WHERE substr(key, 1, length(?1)) = ?1
            AND substr(key, length(?1) + 1) NOT IN (SELECT value FROM json_each(?2))";
        self.atomically(|| {
            prefixes.into_iter().try_for_each(|prefix| {
                self.execute(statement, params![prefix.key(), Json(&existing)]).map(drop)
            })
        })
    }

    pub fn clear_fact(&self, fact: Fact<'_>) -> Result<()> {
        self.execute("DELETE FROM facts WHERE key = ?", [fact.key()]).map(drop)
    }
}
