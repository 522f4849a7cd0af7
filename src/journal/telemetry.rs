//! Totals of events and of policy decisions. They are kept as events arrive, so reading them takes
//! the same time however long the journal is, and retention leaves them true.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::Journal;
use super::events::{Event, EventType, Filter, Status};
use super::values::Word;
use crate::clock::Timestamp;

pub type Counts = BTreeMap<String, u64>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Telemetry {
    pub total: u64,
    pub errors: u64,
    /// The share of events whose status is `ERROR`, from 0 to 1.
    pub error_rate: f64,
    pub by_type: Counts,
    pub policy_warnings: u64,
    pub policies: Policies,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Policies {
    /// By rule. A finding counts once, however many reviews report it.
    pub warnings: Counts,
    /// By rule. A finding counts each time that it blocks.
    pub blocks: Counts,
    pub skipped_rules: Counts,
    pub skipped_gates: Counts,
    pub bypassed_hooks: Counts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum DecisionKind {
    Warning,
    Block,
    SkippedRule,
    SkippedGate,
    Bypass,
}

struct Decision<'a> {
    kind: DecisionKind,
    /// The rule, gate or hook.
    name: &'a str,
    /// For a warning, the finding that must not be counted twice.
    finding: Option<&'a str>,
}

const POLICY_EVENTS: [EventType; 3] = [EventType::Review, EventType::Skip, EventType::HookBypassed];

fn decisions(event: &Event) -> Vec<Decision<'_>> {
    let named = |kind, key| event.text(key).map(|name| Decision { kind, name, finding: None });
    match event.own_type() {
        Some(EventType::Review) => {
            let findings = event.details.get("findings").and_then(|it| it.as_array());
            findings.into_iter().flatten().filter_map(decision_on).collect()
        }
        Some(EventType::Skip) if event.text("kind") == Some("gate") => {
            Vec::from_iter(named(DecisionKind::SkippedGate, "id"))
        }
        Some(EventType::Skip) => Vec::from_iter(named(DecisionKind::SkippedRule, "id")),
        Some(EventType::HookBypassed) => Vec::from_iter(named(DecisionKind::Bypass, "hook")),
        _ => Vec::new(),
    }
}

fn decision_on(finding: &serde_json::Value) -> Option<Decision<'_>> {
    let name = finding["rule"].as_str()?;
    Some(if finding["blocking"] == true {
        Decision { kind: DecisionKind::Block, name, finding: None }
    } else {
        Decision { kind: DecisionKind::Warning, name, finding: finding["id"].as_str() }
    })
}

impl Telemetry {
    fn count_events(&mut self, kind: String, status: Status, count: u64) {
        self.total += count;
        self.errors += if status == Status::Error { count } else { 0 };
        *self.by_type.entry(kind).or_default() += count;
        #[expect(clippy::cast_precision_loss, reason = "a rate needs few digits")]
        let rate = self.errors as f64 / self.total.max(1) as f64;
        self.error_rate = rate;
    }

    fn count_decisions(&mut self, kind: DecisionKind, name: String, count: u64) {
        let counts = match kind {
            DecisionKind::Warning => &mut self.policies.warnings,
            DecisionKind::Block => &mut self.policies.blocks,
            DecisionKind::SkippedRule => &mut self.policies.skipped_rules,
            DecisionKind::SkippedGate => &mut self.policies.skipped_gates,
            DecisionKind::Bypass => &mut self.policies.bypassed_hooks,
        };
        *counts.entry(name).or_default() += count;
        self.policy_warnings += if kind == DecisionKind::Warning { count } else { 0 };
    }
}

/// A row of two keys and a count.
fn counted<A, B>(row: &rusqlite::Row<'_>) -> rusqlite::Result<(A, B, u64)>
where
    A: rusqlite::types::FromSql,
    B: rusqlite::types::FromSql,
{
    Ok((row.get(0)?, row.get(1)?, row.get::<_, i64>(2)?.unsigned_abs()))
}

impl Journal {
    pub(super) fn tally(&self, event: &Event) -> Result<()> {
        const ADD_ONE: &str = "VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1";
        let statement = format!("INSERT INTO event_totals {ADD_ONE}");
        self.execute(&statement, params![event.kind, Word(event.status)])?;
        for Decision { kind, name, finding } in decisions(event) {
            let note = |id| {
                self.execute("INSERT OR IGNORE INTO warned VALUES (?, ?)", params![id, event.at])
            };
            if finding.map(note).transpose()? != Some(0) {
                let statement = format!("INSERT INTO policy_totals {ADD_ONE}");
                self.execute(&statement, params![Word(kind), name])?;
            }
        }
        Ok(())
    }

    /// The totals since the journal began.
    pub fn telemetry(&self) -> Result<Telemetry> {
        let mut telemetry = Telemetry::default();
        for (kind, Word(status), count) in self.rows("SELECT * FROM event_totals", [], counted)? {
            telemetry.count_events(kind, status, count);
        }
        for (Word(kind), name, count) in self.rows("SELECT * FROM policy_totals", [], counted)? {
            telemetry.count_decisions(kind, name, count);
        }
        Ok(telemetry)
    }

    /// The totals of a recent period, counted from the events that are still kept.
    pub fn telemetry_since(&self, since: Timestamp) -> Result<Telemetry> {
        let mut telemetry = Telemetry::default();
        let query = "SELECT type, status, count(*) FROM events WHERE at >= ? GROUP BY 1, 2";
        for (kind, Word(status), count) in self.rows(query, [since], counted)? {
            telemetry.count_events(kind, status, count);
        }
        let types = POLICY_EVENTS.map(EventType::name).to_vec();
        let events = self.events(&Filter { types, since: Some(since), ..Filter::default() })?;
        let mut warned = HashSet::new();
        for Decision { kind, name, finding } in events.iter().flat_map(decisions) {
            if finding.is_none_or(|id| warned.insert(id)) {
                telemetry.count_decisions(kind, name.to_owned(), 1);
            }
        }
        Ok(telemetry)
    }

    /// When each finding since `since` was opened, and when each was fixed.
    pub fn finding_times(&self, since: Timestamp) -> Result<(Vec<Timestamp>, Vec<Timestamp>)> {
        let times = |query| self.rows(query, [since], |row| row.get(0));
        Ok((
            times("SELECT opened_at FROM findings WHERE opened_at >= ?")?,
            times("SELECT closed_at FROM findings WHERE state = 'fixed' AND closed_at >= ?")?,
        ))
    }
}
