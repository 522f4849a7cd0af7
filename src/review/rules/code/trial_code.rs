//! Code switched off or hard-coded to try something out.

use std::collections::HashSet;
use std::ops::Range;

use super::edit::Edit;
use super::gathered;
use crate::finding::Severity;
use crate::lang::{Edited, Node};
use crate::review::rules::{Hit, Rule, Step};
use crate::words::{listed, split_identifier};

pub const RULE: Rule = Rule {
    id: "trial-code",
    summary: "Code switched off or hard-coded for a trial",
    explanation: "Finds working statements that were commented out where they stood, with no note and \
        nothing in their place; a condition forced with `false &&`, `true ||`, `if false` or `#if 0`; \
        a literal put in place of an expression that survives in a comment beside it; \
        a debug flag or `set -x` turned on; and a line \
        whose own comment calls it temporary. Commented-out prints and imports are left alone. Restore \
        the code, delete it, or write a comment that says why it is off.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Inspect(inspect)],
};

fn inspect(edit: &Edit) -> Vec<Hit> {
    let mut hits = gathered(commented_out(edit));
    for node in edit.introduced() {
        let message = if node.is_comment() {
            remark(edit, node)
        } else {
            forced(edit, node).or_else(|| switched_on(edit, node))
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
        let is_comment =
            |line: &usize| own.iter().any(|it| (it.line()..=it.last_line()).contains(line));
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
        use require include trace info warn dprintf";
    lines.map(|line| uncommented(edit.line(line))).any(|code| {
        let acts =
            code.contains('(') || !edit.language.calls.needs_parentheses && code.contains(' ');
        acts && !code.ends_with(',')
            && !split_identifier(code).iter().take(3).any(|word| listed(IDLE, word))
    })
}

fn is_literal(code: &str) -> bool {
    listed("true false True False null nil None", code)
        || code.trim_end_matches(['L', 'l', 'f']).parse::<f64>().is_ok()
        || code.starts_with(['"', '\''])
            && code.matches(['"', '\'']).count() == 2
            && code.ends_with(['"', '\''])
}

/// A comment that gives its own line away.
fn remark(edit: &Edit, comment: Node) -> Option<String> {
    let note = uncommented(comment.text());
    let code = edit.line(comment.line()).strip_suffix(comment.text().trim())?.trim();
    let admissions =
        ["temporary", "for testing", "for debugging", "debug only", "testing only", "debug"];
    if !code.is_empty()
        && !code.starts_with('#')
        && admissions.contains(&split_identifier(note).join(" ").as_str())
        && !comment.is_in_test()
        && !code.ends_with(',')
    {
        return Some(format!("The comment on this line marks it as a trial: \"{note}\"."));
    }
    let value = code.rsplit_once(" = ").map(|it| it.1).or_else(|| code.strip_prefix("return "))?;
    let (value, was) = (value.trim_end_matches(';'), note.trim_end_matches(';'));
    let is_call = was.ends_with(')')
        && was.split('(').next().is_some_and(|it| !it.is_empty() && !it.contains(' '));
    (is_literal(value)
        && !is_literal(was)
        && (is_call && note.ends_with(';')
            || was.len() > 3
                && edit.removes(&format!(
                    "{} {was}",
                    if code.contains(" = ") { "=" } else { "return" }
                ))))
    .then(|| {
        format!("`{value}` is hard-coded in place of the expression in the comment beside it.")
    })
}

/// Tracing or a debug flag, turned on in a file that ran without it.
fn switched_on(edit: &Edit, node: Node) -> Option<String> {
    if let Some(command) = (edit.language.debugging.starts_tracing)(node, edit.file.old_text()) {
        return (edit.file.old.is_some() && !node.is_in_test())
            .then(|| format!("`{command}` traces every command from here on."));
    }
    let line = node.is_true().then(|| edit.line(node.line()))?;
    let (before, _) = line.split_once(['=', ':'])?;
    let was_off = line.replace("true", "false").replace("True", "False");
    (split_identifier(before).iter().any(|it| it == "debug")
        && was_off != line
        && edit.removes(&was_off)
        && !node.is_in_test())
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
