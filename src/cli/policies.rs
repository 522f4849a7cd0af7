//! `jarvis policies`.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use crate::clock::{self, Span, Timestamp};
use crate::context::Context;
use crate::journal::telemetry::{Counts, Policies, Telemetry};
use crate::notes;
use crate::outcome::Exit;
use crate::ui::{BAD, DIM, PLAIN, Page, Ui, View, WARN};

#[derive(Clone, Copy, clap::Args)]
pub struct Args {
    /// Count only this last period, such as 24h or 7d
    #[arg(long, value_name = "DURATION")]
    since: Option<Span>,
}

pub fn run(cx: &Context, ui: Ui, args: Args) -> Result<Exit> {
    notes::check_role(cx, "policies")?;
    let (journal, since) = (cx.journal()?, args.since.map(|period| clock::now() - period));
    let Telemetry { total, errors, error_rate, policies, .. } =
        since.map_or_else(|| journal.telemetry(), |since| journal.telemetry_since(since))?;
    ui.show(&Summary { since, counts: policies, events: total, errors, error_rate })?;
    Ok(Exit::Passed)
}

#[derive(Serialize)]
struct Summary {
    /// `None` for all time.
    since: Option<Timestamp>,
    #[serde(flatten)]
    counts: Policies,
    events: u64,
    errors: u64,
    error_rate: f64,
}

impl View for Summary {
    fn render(&self, page: &mut Page) {
        let Policies { warnings, blocks, skipped_rules, skipped_gates, bypassed_hooks } =
            &self.counts;
        let of = |counts: &Counts, rule: &str| counts.get(rule).copied().unwrap_or(0);
        let rules: BTreeSet<&String> = warnings.keys().chain(blocks.keys()).collect();
        let mut rules = Vec::from_iter(rules);
        rules.sort_by_key(|rule| Reverse((of(blocks, rule), of(warnings, rule))));
        if rules.is_empty() {
            page.line("No rule has warned or blocked.");
        } else {
            let cell = |style, count: u64| (if count > 0 { style } else { DIM }, count.to_string());
            let rows = rules.into_iter().map(|rule| {
                [(PLAIN, rule.clone()), cell(WARN, of(warnings, rule)), cell(BAD, of(blocks, rule))]
            });
            let head = ["rule", "warnings", "blocks"].map(|title| (DIM, title.to_owned()));
            page.table([head].into_iter().chain(rows));
        }
        page.line("");
        let Self { events, errors, error_rate, .. } = self;
        let rate = format!("{:.1}% ({errors} of {events} events)", error_rate * 100.0);
        page.table([
            row("skipped rules", skipped_rules),
            row("skipped gates", skipped_gates),
            row("bypassed hooks", bypassed_hooks),
            [(DIM, "error rate".to_owned()), (PLAIN, rate)],
        ]);
    }
}

fn row(title: &str, counts: &Counts) -> [(anstyle::Style, String); 2] {
    let each: Vec<String> = counts.iter().map(|(name, count)| format!("{name} ×{count}")).collect();
    let cell = if each.is_empty() { (PLAIN, "none".to_owned()) } else { (WARN, each.join(", ")) };
    [(DIM, title.to_owned()), cell]
}
