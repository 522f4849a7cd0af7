//! Code that is legal, but cannot mean what it says.

use super::edit::Edit;
use crate::finding::Severity;
use crate::lang::{Node, Otherwise};
use crate::review::change::ChangedFile;
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "suspect-code",
    summary: "Legal code that cannot mean what it says",
    explanation: "Finds a statement after `return`, `throw` or `exit`; a value compared with or \
        assigned to itself; a literal assigned in a condition; `if (x);`; two branches with the same \
        body or condition; `==` on a Java string, `is` on a Python literal, a comparison with `NaN`; \
        an `assert` on a tuple; \
        a placeholder in a string that fills none in; an exception that is built and not thrown; \
        a comma missing between strings in a Python list; a verb in a Go print that takes no format; and in shell, spaces around \
        the `=` of an assignment or none inside a test. In any file, it finds keys that were meant for \
        a terminal or an editor, such as `:wq`. Correct the line.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[
        Step::Inspect(inspect),
        Step::Check(|change| Ok(change.reviewable().flat_map(keystrokes).collect())),
    ],
};

type Check = fn(Node) -> Option<String>;

fn inspect(edit: &Edit) -> Vec<Hit> {
    if !edit.model.has_reliable_statements() {
        return Vec::new();
    }
    let checks: [Check; 6] = [
        unreachable,
        placeholder,
        same_operands,
        branches,
        unthrown,
        edit.language.mistakes.suspect,
    ];
    let report = |node: Node| {
        let message = checks.iter().find_map(|check| check(node))?;
        (!node.is_in_error()).then(|| edit.hit(node.line(), message))
    };
    edit.introduced().filter_map(report).collect()
}

fn unreachable(node: Node) -> Option<String> {
    let line = node.unreachable_next().map(Node::line).filter(|it| *it > node.last_line())?;
    // A test may raise an error to see what becomes of it.
    (node.text().starts_with("return") || !node.is_in_test()).then_some(())?;
    Some(format!("The code from line {line} on never runs, because this line always leaves."))
}

fn same_operands(node: Node) -> Option<String> {
    let (left, operator, right) = node.operands()?;
    let text = left.text();
    // `x != x` tests for NaN.
    let is_pointless = matches!(operator, "==" | "===" | "&&" | "||" | "and" | "or" | "<" | ">")
        || operator == "=" && !node.language().flow.self_assignment_acts;
    let is_plain = || !text.contains(['(', '+', '-', '!']) && text.contains(char::is_alphabetic);
    (is_pointless && text == right.text() && is_plain() && !node.is_in_assertion())
        .then(|| format!("`{text}` stands on both sides of `{operator}`."))
}

fn branches(node: Node) -> Option<String> {
    let branches = node.branches()?;
    if branches.assigns_literal() {
        return Some("The condition assigns with `=`, where `==` would compare.".into());
    }
    let then = branches.then;
    match branches.otherwise {
        Otherwise::Nothing if then.text() == ";" => {
            Some("The `;` ends this `if`, so what follows runs whatever the condition.".into())
        }
        Otherwise::Test(other) | Otherwise::Code(other) if is_same_code(then, other) => {
            Some("Both branches are the same, so the condition decides nothing.".into())
        }
        Otherwise::Test(next) => same_condition(branches.condition, next),
        Otherwise::Nothing | Otherwise::Code(_) => None,
    }
}

/// Spacing is not compared, so code with a string does not count.
fn is_same_code(one: Node, other: Node) -> bool {
    one.text().len().abs_diff(other.text().len()) < 200
        && one.text().split_whitespace().eq(other.text().split_whitespace())
        && one.first().is_some()
        && !one.text().contains(['"', '\''])
}

fn same_condition(condition: Node, next: Node) -> Option<String> {
    // A call may answer differently the second time.
    let calls = || condition.descendants().any(|it| it.as_call().is_some());
    (next.condition()?.text() == condition.text() && !calls())
        .then(|| format!("Line {} repeats this condition, so its branch never runs.", next.line()))
}

fn unthrown(node: Node) -> Option<String> {
    let built = node.discarded_type()?;
    let is_error = built.starts_with(char::is_uppercase)
        && !built.contains('.')
        && (built.ends_with("Error") || built.ends_with("Exception"));
    is_error.then(|| format!("`{built}` is built and never thrown."))
}

/// A message whose placeholder names a variable of its function, in a string that fills none in.
fn placeholder(node: Node) -> Option<String> {
    const OUTPUTS: [&str; 7] = ["print", "Error", "Exception", "log", "echo", "puts", "raise"];
    let (opening, remedy) = (node.language().mistakes.plain_string)(node)?;
    let name = node.text().split_once(opening)?.1.split_once('}')?.0;
    node.sole_argument_of().filter(|callee| OUTPUTS.iter().any(|it| callee.contains(it)))?;
    let is_known = node.function()?.spelt(name).any(Node::is_variable);
    is_known
        .then(|| format!("`{opening}{name}}}` stays as it is written: the string needs {remedy}."))
}

/// What was typed into an old line while another window seemed to have the keyboard.
fn keystrokes(file: &ChangedFile) -> Vec<Hit> {
    let single = || file.hunks.iter().filter(|it| it.added.len() == 1 && it.removed.len() == 1);
    let old = file.removed_lines().filter(|(line, _)| single().any(|it| it.removed.start == *line));
    let new = file.added_lines().filter(|(line, _)| single().any(|it| it.added.start == *line));
    let judge = |((_, old), (number, new)): ((usize, &str), (usize, &str))| {
        let is_at_end = new.starts_with(old);
        let typed = new.strip_prefix(old).or_else(|| new.trim().strip_suffix(old.trim()))?;
        let is_glued = !old.trim().is_empty()
            && !(if is_at_end { typed.starts_with(' ') } else { typed.ends_with(' ') });
        let is_git = typed.starts_with("git ") && typed.len() < 12 && is_glued;
        (is_git
            || matches!(typed, ":w" | ":wq" | ":q" | ":q!")
                && !old.ends_with(char::is_alphanumeric))
        .then(|| {
            Hit::at(
                &file.path,
                number,
                format!("`{typed}` was typed into this line, as if into another window."),
            )
        })
    };
    let is_small = file.hunks.len() <= 50;
    if is_small { old.zip(new).filter_map(judge).collect() } else { Vec::new() }
}
