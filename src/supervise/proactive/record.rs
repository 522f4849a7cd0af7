//! What the agent is told of the past, read again for each item, and the current track within it.

use std::fmt::Write;

use anyhow::Result;

use super::formats::one_line;
use super::{build_log, host, questions};
use crate::context::Context;
use crate::files::Lock;
use crate::{llm, text};

const TRACK: &str = "current-track.md";
/// Starts the one line of the track that the pass rewrites. The rest is the owner's.
const OWN_LINE: &str = "jarvis: ";
const LOG_LINES: usize = 20;
const ANSWERS: usize = 5;
const LONGEST_PART: usize = 16_000;

pub fn for_agent(cx: &Context) -> Result<String> {
    let (state, journal) = (cx.state()?, cx.journal()?);
    let track = state.read(TRACK).unwrap_or_else(|error| Some(format!("{error:#}")));
    let mut asked = String::new();
    for question in questions::open(journal)? {
        writeln!(asked, "{} (waiting): {}", question.id, one_line(&question.text))?;
    }
    let (all, here) = (journal.all_questions()?, host());
    let answered = all.iter().rev().filter(|it| it.host == here);
    for (question, answer) in
        answered.filter_map(|it| it.answer.as_ref().map(|said| (it, said))).take(ANSWERS)
    {
        writeln!(
            asked,
            "{} (answered): {} Answer: {answer}",
            question.id,
            one_line(&question.text)
        )?;
    }
    let parts = [
        ("the current track", track.unwrap_or_default()),
        ("questions for the owner", asked),
        ("the end of the build log", build_log::tail(state, LOG_LINES).join("\n")),
    ];
    let filled = parts.iter().filter(|(_, part)| !part.trim().is_empty());
    Ok(filled.map(|(label, part)| llm::data(label, &text::shorten(part, LONGEST_PART))).collect())
}

/// Says in the track where the work now stands. A track that cannot be read is left alone.
pub fn move_track(cx: &Context, position: &str) -> Result<()> {
    let (state, _alone) = (cx.state()?, Lock::take(&cx.lock_file("track"))?);
    let Ok(old) = state.read(TRACK) else { return Ok(()) };
    let old = old.unwrap_or_else(|| "# Current track\n\n".to_owned());
    let own = format!("{OWN_LINE}{}", one_line(position));
    let mut lines: Vec<&str> = old.lines().collect();
    match lines.iter_mut().rfind(|line| line.starts_with(OWN_LINE)) {
        Some(line) if *line == own => return Ok(()),
        Some(line) => *line = &own,
        None => lines.push(&own),
    }
    state.write(TRACK, &(lines.join("\n") + "\n"))
}
