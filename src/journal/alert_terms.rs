//! Alerts about something that a person has just been told: when they end, and when they are sent.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Fact;
use super::Journal;
use super::alerts::{NewAlert, Notice};
use crate::clock::{self, Span, Timestamp};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    /// The alert is resolved once this file is gone.
    pub lasts_while: Option<PathBuf>,
    /// It is sent if it is still open then. With `None` it never is.
    pub send_at: Option<Timestamp>,
}

impl Journal {
    /// Raises an alert without sending it, whatever its priority.
    pub fn raise_on_terms(&self, new: &NewAlert, terms: Terms) -> Result<()> {
        self.atomically(|| {
            self.store_alert(new, false)?;
            let mut all = self.terms()?;
            all.insert(new.cause.clone(), terms);
            self.set_fact(Fact::AlertTerms, &all)
        })
    }

    fn terms(&self) -> Result<BTreeMap<String, Terms>> {
        Ok(self.fact(Fact::AlertTerms)?.unwrap_or_default())
    }

    pub(super) fn drop_terms(&self, cause: &str) -> Result<()> {
        let mut all = self.terms()?;
        all.remove(cause).map_or(Ok(()), |_| self.set_fact(Fact::AlertTerms, &all))
    }

    /// Resolves and sends the alerts whose terms say so, and returns when to look again.
    pub(super) fn apply_terms(&self) -> Result<Option<Timestamp>> {
        let now = clock::now();
        let has_ended = |terms: &Terms| terms.lasts_while.as_ref().is_some_and(|it| !it.exists());
        let is_due = |terms: &Terms| has_ended(terms) || terms.send_at.is_some_and(|at| at <= now);
        let mut all = self.terms()?;
        if all.values().any(is_due) {
            all = self.atomically(|| {
                for (cause, terms) in self.terms()?.into_iter().filter(|(_, it)| is_due(it)) {
                    if has_ended(&terms) {
                        self.resolve(&cause)?;
                    } else {
                        self.notify(&Notice::Alert(cause.clone()))?;
                        let mut all = self.terms()?;
                        all.insert(cause, Terms { send_at: None, ..terms });
                        self.set_fact(Fact::AlertTerms, &all)?;
                    }
                }
                self.terms()
            })?;
        }
        // Nothing tells jarvis when a file goes.
        let next =
            |it: &Terms| it.lasts_while.as_ref().map(|_| now + Span::seconds(50)).or(it.send_at);
        Ok(all.values().filter_map(next).min())
    }
}
