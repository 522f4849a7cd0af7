//! The dashboard's bar charts, as heights in percent.

use std::collections::BTreeMap;
use std::time::Duration;

use chrono::Days;
use serde::Serialize;

use crate::clock::{self, Timestamp};
use crate::journal::gates::{GateRun, Outcome};

pub const DAYS: u64 = 14;
const RUNS_OF_A_GATE: usize = 24;

#[derive(Debug, Serialize)]
pub struct GateTimes {
    name: String,
    median: String,
    slowest: String,
    /// Oldest first.
    runs: Vec<RunBar>,
}

#[derive(Debug, Serialize)]
struct RunBar {
    at: Timestamp,
    took: String,
    height: u64,
    outcome: Outcome,
}

/// A chart for each gate, on a scale of its own. `runs` are newest first.
pub fn gate_times(runs: &[GateRun]) -> Vec<GateTimes> {
    let mut by_gate: BTreeMap<&str, Vec<&GateRun>> = BTreeMap::new();
    for run in runs {
        by_gate.entry(&run.name).or_default().push(run);
    }
    let chart = |(name, mut runs): (&str, Vec<&GateRun>)| {
        runs.truncate(RUNS_OF_A_GATE);
        let mut times: Vec<u32> = runs.iter().map(|run| run.millis).collect();
        times.sort_unstable();
        let (median, slowest) = (times[times.len() / 2], times[times.len() - 1]);
        let bar = |run: &&GateRun| RunBar {
            at: run.at,
            took: clock::elapsed(Duration::from_millis(run.millis.into())),
            height: percent(run.millis.into(), slowest.into()),
            outcome: run.outcome,
        };
        let runs = runs.iter().rev().map(bar).collect();
        GateTimes {
            name: name.into(),
            median: clock::elapsed(Duration::from_millis(median.into())),
            slowest: clock::elapsed(Duration::from_millis(slowest.into())),
            runs,
        }
    };
    by_gate.into_iter().map(chart).collect()
}

#[derive(Debug, Serialize)]
pub struct Day {
    label: String,
    opened: u64,
    fixed: u64,
    opened_height: u64,
    fixed_height: u64,
}

/// The last [`DAYS`] local days, oldest first.
pub fn findings_by_day(opened: &[Timestamp], fixed: &[Timestamp], now: Timestamp) -> Vec<Day> {
    let dates = |times: &[Timestamp]| times.iter().map(|at| at.local().date_naive()).collect();
    let (opened, fixed): (Vec<_>, Vec<_>) = (dates(opened), dates(fixed));
    let days = (0..DAYS)
        .rev()
        .filter_map(|back| now.local().date_naive().checked_sub_days(Days::new(back)));
    let on = |dates: &[_], day| dates.iter().filter(|date| **date == day).count() as u64;
    let counts: Vec<_> = days.map(|day| (day, on(&opened, day), on(&fixed, day))).collect();
    let most = counts.iter().map(|(_, opened, fixed)| *opened.max(fixed)).max().unwrap_or(0);
    let bars = counts.into_iter().map(|(day, opened, fixed)| Day {
        label: day.format("%-d %b").to_string(),
        opened,
        fixed,
        opened_height: percent(opened, most),
        fixed_height: percent(fixed, most),
    });
    bars.collect()
}

/// Rounded up, so that only nothing has no height.
fn percent(part: u64, whole: u64) -> u64 {
    (part * 100).div_ceil(whole.max(1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clock::Span;

    #[test]
    fn days_are_counted_and_scaled_to_the_busiest() {
        let now = Timestamp(1_800_000_000);
        let long_ago = now - Span::hours(24 * 30);
        let days = findings_by_day(&[now, now, now, now, long_ago], &[now], now);
        let today = &days[13];
        assert_eq!((today.opened, today.opened_height, today.fixed_height), (4, 100, 25));
        assert_eq!(days.iter().map(|day| day.opened).sum::<u64>(), 4);
    }
}
