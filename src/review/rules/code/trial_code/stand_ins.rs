//! Fixed values and pauses that take the place of the real thing for a trial.

use super::super::edit::Edit;
use crate::lang::{Edited, Node};
use crate::words::{listed, split_identifier};

fn is_literal(code: &str) -> bool {
    listed("true false True False null nil None", code)
        || code.trim_end_matches(['L', 'l', 'f']).parse::<f64>().is_ok()
        || code.starts_with(['"', '\''])
            && code.matches(['"', '\'']).count() == 2
            && code.ends_with(['"', '\''])
}

/// What leads up to the value that a line assigns or returns, and that value.
fn valued(code: &str) -> Option<(&str, &str)> {
    let value = code.rsplit_once(" = ").map(|it| it.1).or_else(|| code.strip_prefix("return "))?;
    Some((&code[..code.len() - value.len()], value.trim_end_matches([';', ','])))
}

/// A literal, with the expression that it replaced in a comment beside it or above it.
pub fn beside_comment(edit: &Edit, comment: Node, code: &str, note: &str) -> Option<String> {
    let was = note.trim_end_matches([';', ',']);
    let (value, was, is_code) = if code.is_empty() {
        let next = comment.line() + 1;
        let ((lead, value), (old_lead, was)) = (valued(edit.line(next))?, valued(note)?);
        (value, was, lead == old_lead && edit.introduces(next) && edit.removes(note))
    } else {
        let (lead, value) = valued(code)?;
        let callee = was.split('(').next().unwrap_or_default();
        let is_call = was.ends_with(')') && !callee.is_empty() && !callee.contains(' ');
        let is_member =
            !was.contains(' ') && was.contains('.') && was.starts_with(char::is_alphabetic);
        let sign = if lead.contains(" = ") { "=" } else { "return" };
        let is_code = (is_call || is_member) && note.ends_with(';')
            || was.len() > 3 && edit.removes(&format!("{sign} {was}"));
        (value, was, is_code)
    };
    (is_code && is_literal(value) && !is_literal(was) && !comment.is_in_test()).then(|| {
        format!("`{value}` is hard-coded in place of the expression in the comment beside it.")
    })
}

/// `true` or `false` as the only change to a line that worked its answer out.
pub fn fixed_answer(edit: &Edit, node: Node) -> Option<String> {
    matches!(node.text(), "true" | "false" | "True" | "False").then_some(())?;
    let hunk = edit.hunk_of(node.line()).filter(|it| it.removed.len() == it.added.len())?;
    let old = edit.old_line(hunk.removed.start + node.line() - hunk.added.start);
    let ((lead, value), (old_lead, was)) = (valued(edit.line(node.line()))?, valued(old)?);
    let is_decision = ["==", "!=", " && ", " || ", " and ", " or ", " < ", " > "]
        .iter()
        .any(|it| was.contains(it));
    (lead == old_lead && value == node.text() && is_decision && !node.is_in_test()).then(|| {
        format!("`{value}` is hard-coded in place of `{}`.", crate::text::shorten(was, 60))
    })
}

/// A wait of whole seconds, slipped in between old lines to watch something happen.
pub fn pause(edit: &Edit, node: Node) -> Option<String> {
    let call = node
        .as_call()
        .filter(|it| ["sleep", "delay"].iter().any(|name| it.name().eq_ignore_ascii_case(name)))?;
    let [time] = call.arguments()[..] else { return None };
    let is_long = match time.text().parse::<u32>() {
        Ok(count) => {
            (1..=30).contains(&count) && call.name() == "sleep" && !call.callee.contains("Thread")
                || count >= 1000
        }
        Err(_) => {
            split_identifier(time.text()).iter().any(|it| listed("second seconds secs", it))
                && time.text().contains(char::is_numeric)
        }
    };
    let hunk = edit.hunk_of(node.line())?;
    let is_alone = hunk.removed.is_empty()
        && hunk.added.clone().all(|line| line == node.line() || edit.line(line).is_empty())
        && !edit.line(node.line()).contains(edit.language.syntax.line_comment);
    // A loop that waits is polling or retrying, and a script waits for other programs.
    let is_meant = edit.language.is_command_script
        || node.is_in_test()
        || node.ancestors().any(|it| {
            ["for", "while", "loop"]
                .iter()
                .any(|word| it.text().split([' ', '(']).next() == Some(word))
                || (edit.language.debugging.is_handler)(it)
        });
    (is_long && is_alone && !is_meant)
        .then(|| "A pause is put in here with no note, as for a trial.".into())
}
