//! The alerts about findings: one for a commit, however many it holds, until the last is settled.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::finding::Finding;
use crate::git::Oid;
use crate::journal::Fact;
use crate::journal::Journal;
use crate::journal::alerts::{NewAlert, Priority};

#[derive(Clone, Copy)]
pub enum About {
    /// Blocking findings that got into a commit.
    Blocking,
    /// Secrets that are gone from the code, and that a commit still holds.
    History,
}

/// The findings that keep one alert open.
#[derive(Serialize, Deserialize)]
struct Group {
    commit: Oid,
    ids: BTreeSet<String>,
}

/// By cause. An alert that is not listed stands for the one finding that its cause names.
type Groups = BTreeMap<String, Group>;

impl About {
    /// Raises the commit's alert, or adds these findings to the one that it has.
    pub fn raise(self, journal: &Journal, findings: &[&Finding], commit: &Oid) -> Result<()> {
        let Some(first) = findings.first() else { return Ok(()) };
        let mut ids: BTreeSet<String> = findings.iter().map(|it| it.id.clone()).collect();
        journal.atomically(|| {
            let mut groups: Groups = journal.fact(self.fact())?.unwrap_or_default();
            // An amended commit takes over the alert of the one that it replaces.
            let own = groups.iter().find(|(_, it)| it.commit == *commit);
            let own = own.or_else(|| groups.iter().find(|(_, it)| !it.ids.is_disjoint(&ids)));
            let cause = match (own, self.cause(&first.id)) {
                (Some((cause, _)), _) => cause.clone(),
                (None, cause) if groups.contains_key(&cause) => format!("{cause}:{commit}"),
                (None, cause) => cause,
            };
            ids.extend(groups.remove(&cause).into_iter().flat_map(|it| it.ids));
            self.take_out(journal, &mut groups, &ids, &cause)?;
            let group = Group { commit: commit.clone(), ids };
            journal.raise(&self.alert(&cause, &group, first))?;
            groups.insert(cause, group);
            journal.set_fact(self.fact(), &groups)
        })
    }

    /// Takes findings out of their alerts, and returns those that an open alert stood for.
    pub fn settle(self, journal: &Journal, ids: &BTreeSet<String>) -> Result<BTreeSet<String>> {
        if ids.is_empty() {
            return Ok(BTreeSet::new());
        }
        journal.atomically(|| {
            let mut groups: Groups = journal.fact(self.fact())?.unwrap_or_default();
            let alerted = self.take_out(journal, &mut groups, ids, "")?;
            journal.set_fact(self.fact(), &groups).map(|()| alerted)
        })
    }

    fn take_out(
        self,
        journal: &Journal,
        groups: &mut Groups,
        ids: &BTreeSet<String>,
        spared: &str,
    ) -> Result<BTreeSet<String>> {
        let mut alerted = BTreeSet::new();
        for id in ids {
            let cause = self.cause(id);
            if cause != spared && !groups.contains_key(&cause) && journal.resolve(&cause)? {
                alerted.insert(id.clone());
            }
        }
        for (cause, group) in groups.iter_mut().filter(|(_, it)| !it.ids.is_disjoint(ids)) {
            if journal.alert(cause)?.is_some() {
                alerted.extend(group.ids.intersection(ids).cloned());
            }
            group.ids.retain(|id| !ids.contains(id));
            let Some(next) = group.ids.first() else {
                journal.resolve(cause)?;
                continue;
            };
            if let Some(next) = journal.finding(next)? {
                journal.reword(&self.alert(cause, group, &next.finding))?;
            }
        }
        groups.retain(|_, group| !group.ids.is_empty());
        Ok(alerted)
    }

    fn fact(self) -> Fact<'static> {
        match self {
            Self::Blocking => Fact::BlockingAlerts,
            Self::History => Fact::HistoryAlerts,
        }
    }

    fn cause(self, id: &str) -> String {
        match self {
            Self::Blocking => format!("finding:{id}"),
            Self::History => format!("secret-in-history:{id}"),
        }
    }

    fn alert(self, cause: &str, group: &Group, one: &Finding) -> NewAlert {
        let (commit, place, Finding { id, rule, path, .. }) =
            (group.commit.short(), one.place(), one);
        let (message, fix) = match (self, group.ids.len()) {
            (Self::Blocking, 1) => (
                format!("commit {commit} has a blocking finding: {rule} at {place}"),
                format!("fix it before you push, or run `jarvis dismiss {id}`"),
            ),
            (Self::Blocking, all) => (
                format!("commit {commit} has {all} blocking findings, such as {rule} at {place}"),
                "fix or dismiss them before you push; `jarvis findings` lists them".to_owned(),
            ),
            (Self::History, 1) => (
                format!("a secret is gone from {path} but is still in commit {commit}"),
                format!("rotate it and run `jarvis dismiss {id}`, or rewrite that commit"),
            ),
            (Self::History, all) => (
                format!("{all} secrets are gone from the code but are still in commit {commit}"),
                format!(
                    "rotate and dismiss them, or rewrite that commit; `jarvis review {commit}` lists them"
                ),
            ),
        };
        match self {
            Self::Blocking => NewAlert::new(cause, Priority::P1, message, fix),
            Self::History => NewAlert::new(cause, Priority::P2, message, fix).steady(),
        }
    }
}
