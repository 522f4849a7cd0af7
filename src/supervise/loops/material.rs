//! A change as text for a model or an agent, and the check of what a model says about it.

use std::fmt::Write;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::context::Context;
use crate::git::{Oid, Repo};
use crate::journal::model::Spender;
use crate::llm::{self, Model};
use crate::outcome::problem;
use crate::review::change::{Change, ChangedFile};
use crate::review::extent::Extent;
use crate::secrets;

const CONTEXT_LINES: usize = 3;
/// The most calls that one question about one change may take.
const MOST_PARTS: usize = 12;
/// Room for the instructions and the reply's schema, in tokens.
const OVERHEAD: usize = 900;

pub fn change(repo: &Repo, from: &Oid, to: &Oid) -> Result<Change> {
    Change::of(&Extent::between(repo, Some(from.clone()), to.clone()))
}

pub fn diff(change: &Change) -> String {
    change.files.iter().map(file_diff).collect()
}

fn file_diff(file: &ChangedFile) -> String {
    let state = match (&file.old, &file.new) {
        (None, _) => " (new)",
        (_, None) => " (deleted)",
        _ => "",
    };
    let mut text = format!("=== {}{state}\n", file.path);
    if let Some(reason) = file.skipped {
        return format!("{text}not shown: {reason}\n");
    }
    // Masked whole, since a key that spans lines cannot be recognised in pieces.
    let masked = [file.old_text(), file.new_text()].map(secrets::redact);
    let [old, new] = masked.each_ref().map(|text| text.lines().collect::<Vec<_>>());
    let mut shown = 1;
    for (at, hunk) in file.hunks.iter().enumerate() {
        let start = hunk.added.start.saturating_sub(CONTEXT_LINES).max(shown);
        let next = file.hunks.get(at + 1).map_or(usize::MAX, |next| next.added.start);
        shown = (hunk.added.end + CONTEXT_LINES).min(next);
        let _ = writeln!(text, "@@ line {start}");
        for (sign, side, lines) in [
            (' ', &new, start..hunk.added.start),
            ('-', &old, hunk.removed.clone()),
            ('+', &new, hunk.added.clone()),
            (' ', &new, hunk.added.end..shown),
        ] {
            for line in lines.filter_map(|number| side.get(number - 1)) {
                let _ = writeln!(text, "{sign}{line}");
            }
        }
    }
    text
}

/// The bodies of the calls that between them show the model all of a change, each after `lead`.
pub fn parts(model: Model, lead: &str, change: &Change) -> Result<Vec<String>> {
    let room = model.room().saturating_sub(llm::estimate_tokens(lead) + OVERHEAD);
    let (mut parts, mut part) = (Vec::new(), String::new());
    for text in change.files.iter().map(file_diff) {
        let heading = text.lines().next().unwrap_or_default();
        for line in text.split_inclusive('\n') {
            if llm::estimate_tokens(&part) + llm::estimate_tokens(line) > room && !part.is_empty() {
                parts.push(std::mem::replace(&mut part, format!("{heading}, continued\n")));
            }
            part.push_str(line);
        }
    }
    parts.push(part);
    let count = parts.len();
    if count > MOST_PARTS {
        let cause = format!("the change would take {count} calls, and the most is {MOST_PARTS}");
        return Err(problem(cause, "use a model with a larger context, or split the task"));
    }
    let body = |(number, part): (usize, String)| {
        format!("{lead}\n{}", llm::data(&format!("the change, part {number} of {count}"), &part))
    };
    Ok((1..).zip(parts).map(body).collect())
}

/// A place in the change.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Ground {
    /// A file of the change.
    pub path: String,
    /// One line of that file, copied exactly.
    pub quote: String,
}

impl Ground {
    /// Whether the quoted words are really in that file, before or after the change.
    pub fn holds_in(&self, change: &Change) -> bool {
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        let quote = squeezed(self.quote.trim_start_matches(['+', '-']));
        let texts = [&change.after, &change.before].map(|it| it.text(&self.path).ok().flatten());
        quote.len() >= 3
            && texts.iter().flatten().any(|text| squeezed(&secrets::redact(text)).contains(&quote))
    }
}

/// Does `work`, and adds what the model was charged meanwhile to `cost_usd`.
pub fn paid<T>(cx: &Context, cost_usd: &mut f64, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let spent = || anyhow::Ok(cx.journal()?.spent_today(Spender::Model)?.cost_usd);
    let before = spent()?;
    let result = work();
    *cost_usd += (spent()? - before).max(0.0);
    result
}
