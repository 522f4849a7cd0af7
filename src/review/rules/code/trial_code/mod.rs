//! Code switched off or hard-coded to try something out.

mod settings;
mod stand_ins;

use std::collections::HashSet;
use std::ops::Range;

use super::edit::Edit;
use super::gathered;
use crate::finding::Severity;
use crate::lang::{Edited, Node};
use crate::review::rules::{Hit, Rule, Step};
use crate::words::{listed, split_identifier, words};

pub const RULE: Rule = Rule {
    id: "trial-code",
    summary: "Code switched off or hard-coded for a trial",
    explanation: "Finds working statements, markup or CI steps that were commented out where they \
        stood, with no note and nothing in their place; a condition forced with `false &&`, `true ||`, \
        `if false` or `#if 0`; a literal put in place of a decision, or of an expression that survives \
        in a comment; a pause of seconds; a debug flag, a debug log level or `set -x` turned on; an \
        address, a folder or a dependency on the author's own machine; and code whose own comment \
        calls it temporary. Commented-out prints and imports are left alone. Restore the code, delete \
        it, or write a comment that says why it is so.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Inspect(inspect), Step::Check(|change| Ok(settings::check(change)))],
};

fn inspect(edit: &Edit) -> Vec<Hit> {
    let mut hits = gathered(commented_out(edit));
    for node in edit.introduced() {
        let message = if node.is_comment() {
            remark(edit, node)
        } else {
            [forced, switched_on, stand_ins::fixed_answer, stand_ins::pause]
                .iter()
                .find_map(|check| check(edit, node))
        };
        hits.extend(message.map(|message| edit.hit(node.line(), message)));
    }
    hits
}

/// Hunks that do nothing but put live lines into comments.
fn commented_out(edit: &Edit) -> Vec<Hit> {
    let comments: Vec<Node> = (edit.model.nodes())
        .filter(|it| it.is_comment() && edit.file.adds(it.line()) && !it.text().starts_with("/**"))
        .filter(|it| {
            it.text().lines().next().is_some_and(|first| edit.line(it.line()) == first.trim())
        })
        .collect();
    let mut hits = Vec::new();
    for hunk in edit.file.hunks.iter().filter(|it| !it.removed.is_empty()) {
        let from = comments.partition_point(|it| it.line() < hunk.added.start);
        let own = &comments[from..comments.partition_point(|it| it.line() < hunk.added.end)];
        let Some(first) = own.first() else { continue };
        let was: HashSet<&str> = hunk.removed.clone().map(|line| edit.old_line(line)).collect();
        let commented: HashSet<usize> =
            own.iter().flat_map(|it| it.line()..=it.last_line()).collect();
        let is_comment = |line: &usize| commented.contains(line);
        let written = hunk.added.clone().filter(|line| !edit.line(*line).is_empty());
        let (off, live): (Vec<usize>, Vec<usize>) = written.partition(is_comment);
        let explained = off
            .iter()
            .map(|line| uncommented(edit.line(*line)))
            .any(|it| !it.is_empty() && !was.contains(it));
        let replaced = live.iter().any(|line| !was.contains(edit.line(*line)));
        let inside = first.line()..own.last().map_or(0, |it| it.last_line()) + 1;
        if !explained && !replaced && did_work(edit, inside) && !first.is_in_test() {
            let message =
                "Working code is commented out here, with no note and nothing in its place.";
            hits.push(edit.hit(first.line(), message));
        }
    }
    hits
}

fn uncommented(line: &str) -> &str {
    line.trim_start_matches(['/', '#', '*']).trim_end_matches("*/").trim()
}

/// Whether commented lines hold a call that mattered: no print, import or declaration.
fn did_work(edit: &Edit, lines: Range<usize>) -> bool {
    const IDLE: &str = "print println printf eprintln console log logger debug dbg puts echo import \
        use require include trace info warn dprintf cout cerr spdlog dump using";
    lines.map(|line| uncommented(edit.line(line))).any(|code| {
        let sets_member = code
            .split_once(" = ")
            .is_some_and(|(it, _)| !it.contains(' ') && it.contains(['.', '>']));
        let jumps =
            code.split([' ', ';']).next().is_some_and(|it| listed("throw raise return", it));
        // Only whole words count, and those that start a name: `LogInfo`, but not `FileInfo`.
        let mut names = words(code).take(3).flat_map(|it| split_identifier(it).into_iter().take(1));
        let acts = code.contains('(') && !code.starts_with('!')
            || jumps
            || sets_member
            || !edit.language.calls.needs_parentheses && code.contains(' ');
        acts && !code.ends_with(',')
            && !names.any(|word| listed(IDLE, &word))
            && !code.contains("Log")
    })
}

/// A comment that gives its own line, or the new lines below it, away.
fn remark(edit: &Edit, comment: Node) -> Option<String> {
    const ADMISSIONS: [&str; 12] = [
        "debug",
        "debugging",
        "temp",
        "tmp",
        "temporary",
        "for testing",
        "for debugging",
        "debug only",
        "testing only",
        "test code",
        "debug code",
        "just for debugging",
    ];
    const CHORES: &str = "todo fixme xxx remove delete this";
    let note = uncommented(comment.text());
    let code = edit.line(comment.line()).strip_suffix(comment.text().trim())?.trim();
    let mut words = split_identifier(note);
    words.retain(|it| !listed(CHORES, it));
    let next = comment.line() + 1;
    let marks_code = if code.is_empty() {
        // Among declarations it is a heading.
        edit.introduces(next)
            && comment.function().is_some_and(|it| !edit.file.adds(it.line()))
            && !edit.line(next).starts_with(['#', '/'])
            && !edit.line(next).to_lowercase().contains("debug")
    } else {
        !code.starts_with('#') && !code.ends_with(',')
    };
    if marks_code
        && ADMISSIONS.contains(&words.join(" ").trim_end_matches('s'))
        && !comment.is_in_test()
    {
        return Some(format!("The comment on this line marks it as a trial: \"{note}\"."));
    }
    stand_ins::beside_comment(edit, comment, code, note)
}

/// Tracing or a debug flag, turned on in a file that ran without it.
fn switched_on(edit: &Edit, node: Node) -> Option<String> {
    if let Some(command) = (edit.language.debugging.starts_tracing)(node, &edit.old_text) {
        return (edit.file.old.is_some() && !node.is_in_test())
            .then(|| format!("`{command}` traces every command from here on."));
    }
    let line = node.is_true().then(|| edit.line(node.line()))?;
    let (before, _) = line.split_once(['=', ':'])?;
    split_identifier(before).iter().any(|it| it == "debug").then_some(())?;
    let was_off = line.replace("true", "false").replace("True", "False");
    let is_slipped_in = || {
        split_identifier(before).last().is_some_and(|it| it == "debug")
            && before.contains(['.', '>'])
            && !line.ends_with(',')
            && node.function().is_some_and(|it| !edit.file.adds(it.line()))
            && !edit.removes(line)
            && !node.ancestors().any(|it| it.branches().is_some())
    };
    (was_off != line && (edit.removes(&was_off) || is_slipped_in()) && !node.is_in_test())
        .then(|| "A debug flag that was off is now on.".into())
}

fn forced(edit: &Edit, node: Node) -> Option<String> {
    let outcome = node.forced_outcome()?;
    // `if False: yield` is a way to write an empty generator.
    (!node.is_in_test()
        && !edit.line(node.line()).contains("/*")
        && !node.consequence().is_some_and(|it| it.text().starts_with("yield")))
    .then(|| {
        format!("The condition is always {outcome}, so the code no longer decides anything here.")
    })
}
