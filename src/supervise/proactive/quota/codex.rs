//! Codex's weekly limits, from the session files that it keeps.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::pace::Figures;
use crate::clock::Timestamp;
use crate::files;
use crate::supervise::proactive::formats::{number_in, read_end};

const WEEK_MINUTES: u64 = 10_080;
/// How many session files are listed, newest day first, and how many of those are read.
const MOST_LISTED: usize = 5000;
const MOST_READ: usize = 20;
const TAIL_BYTES: u64 = 1 << 20;

/// The weekly limit with the least left, of those whose figures are fresh if any are.
pub fn tightest(now: Timestamp) -> Option<Figures> {
    let named = std::env::var_os("CODEX_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    let home = named.or_else(|| Some(files::home().ok()?.join(".codex")))?;
    let mut sessions = Vec::new();
    list_sessions(&home.join("sessions"), 3, &mut sessions);
    sessions.sort_by_key(|(written, _)| Reverse(*written));

    let mut latest: BTreeMap<String, Figures> = BTreeMap::new();
    for (written, path) in sessions.iter().take(MOST_READ).rev() {
        let tail = read_end(path, TAIL_BYTES).unwrap_or_default();
        for (id, figures) in tail.lines().filter_map(|line| weekly_in(line, *written)) {
            if latest.get(&id).is_none_or(|known| known.saved_at <= figures.saved_at) {
                latest.insert(id, figures);
            }
        }
    }
    latest.into_values().max_by(|a, b| {
        b.is_stale(now).cmp(&a.is_stale(now)).then(a.used_percentage.total_cmp(&b.used_percentage))
    })
}

fn list_sessions(folder: &Path, depth: u8, found: &mut Vec<(Timestamp, PathBuf)>) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    while let Some(path) = paths.pop().filter(|_| found.len() < MOST_LISTED) {
        if path.extension().is_some_and(|it| it == "jsonl") {
            let written = fs::metadata(&path).and_then(|it| it.modified());
            found.extend(written.ok().map(|written| (written.into(), path)));
        } else if depth > 0 {
            list_sessions(&path, depth - 1, found);
        }
    }
}

/// The allowance that a line reports on, and its weekly window, which may be in either slot.
fn weekly_in(line: &str, written: Timestamp) -> Option<(String, Figures)> {
    let line: Value = line.contains("token_count").then(|| serde_json::from_str(line).ok())??;
    let payload = Some(&line["payload"]).filter(|payload| payload["type"] == "token_count")?;
    let limits = &payload["rate_limits"];
    let slots = [&limits["primary"], &limits["secondary"]];
    let week = slots.into_iter().find(|slot| slot["window_minutes"] == WEEK_MINUTES)?;
    let figures = Figures {
        used_percentage: number_in(&week["used_percent"])?,
        resets_at: Timestamp::from_json(&week["resets_at"])?,
        saved_at: Timestamp::from_json(&line["timestamp"]).unwrap_or(written),
    };
    Some((limits["limit_id"].as_str().unwrap_or("codex").to_owned(), figures))
}
