//! Code that is legal, but cannot mean what it says.

use super::edit::Edit;
use crate::finding::Severity;
use crate::review::languages::definitions::FUNCTIONS;
use crate::review::languages::words::listed;
use crate::review::languages::{Language, Node};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "suspect-code",
    summary: "Legal code that cannot mean what it says",
    explanation: "Finds a statement after `return`, `throw` or `exit`; a value compared with or \
        assigned to itself; a literal assigned in a condition; `if (x);`; two branches with the same \
        body or condition; `==` on a Java string, `is` on a Python literal, a comparison with `NaN`; \
        an `assert` on a tuple; \
        a placeholder in a string that fills none in; an exception that is built and not thrown; and in shell, spaces around \
        the `=` of an assignment or none inside a test. Correct the line.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Inspect(inspect)],
};

type Check = fn(Language, Node) -> Option<String>;

fn inspect(edit: &Edit) -> Vec<Hit> {
    if edit.source.has_errors && !matches!(edit.language, Language::C | Language::Shell) {
        return Vec::new();
    }
    let checks: [Check; 6] = [unreachable, placeholder, operands, branches, statement, shell];
    let report = |node: Node| {
        let message = checks.iter().find_map(|check| check(edit.language, node))?;
        (!node.inside(&["ERROR"])).then(|| edit.hit(node.line(), message))
    };
    edit.introduced().filter_map(report).collect()
}

fn unreachable(language: Language, node: Node) -> Option<String> {
    let leaves = ["return_statement", "throw_statement", "raise_statement", "return"];
    let ends_program = ["sys.exit(", "exit(", "os.Exit(", "process.exit(", "System.exit("]
        .iter()
        .any(|it| node.text().starts_with(it));
    let exits = node.is(&leaves)
        || ends_program
            && node.kind() == "expression_statement"
            && node.following().next().is_some_and(|it| it.kind() != "return_statement")
        || node.kind() == "expression_statement" && node.child("return_expression").is_some()
        || language == Language::Shell
            && node.kind() == "command"
            && listed("exit return", node.field_text("name"));
    let blocks = [
        "block",
        "statement_block",
        "statement_list",
        "compound_statement",
        "body_statement",
        "then",
    ];
    let next = node.following().next().filter(|_| exits && node.parent().is(&blocks))?;
    let runs = [
        "expression_statement",
        "if_statement",
        "for_statement",
        "return_statement",
        "lexical_declaration",
        "let_declaration",
        "short_var_declaration",
        "call",
        "assignment",
        "command",
    ];
    let conditional = node.preceding().next().is_some_and(|it| {
        it.kind() == "attribute_item" || it.text().ends_with(')') && language == Language::C
    });
    (next.is(&runs)
        && !conditional
        && !next.text().starts_with("yield")
        && next.line() > node.last_line())
    .then(|| {
        format!(
            "The code from line {} on never runs, because this line always leaves.",
            next.line()
        )
    })
}

fn is_plain(node: Node) -> bool {
    !node.text().contains(['(', '+', '-', '!']) && node.text().contains(char::is_alphabetic)
}

fn operands(language: Language, node: Node) -> Option<String> {
    let kinds = [
        "binary_expression",
        "binary",
        "comparison_operator",
        "boolean_operator",
        "assignment_expression",
        "assignment_statement",
    ];
    if !node.is(&kinds) || language == Language::Shell {
        return None;
    }
    let [left, operator, right] = node.parts().collect::<Vec<_>>()[..] else { return None };
    let either = |test: fn(Node) -> bool| test(left) || test(right);
    match (language, operator.text()) {
        // `x != x` tests for NaN, and `x = x` wakes a Svelte component.
        (_, "==" | "===" | "&&" | "||" | "and" | "or" | "<" | ">" | "=")
            if left.text() == right.text()
                && is_plain(left)
                && !(operator.text() == "=" && language == Language::JavaScript)
                && !node.inside(&["assert_statement"]) =>
        {
            Some(format!("`{}` stands on both sides of `{}`.", left.text(), operator.text()))
        }
        (Language::Java, "==" | "!=") if either(|it| it.kind() == "string_literal") => {
            Some("Strings are compared by identity here. `equals` compares their text.".into())
        }
        (Language::Python, "is" | "is not")
            if either(|it| it.is(&["string", "integer", "list"])) =>
        {
            Some("`is` compares identity, which for a literal is a matter of chance.".into())
        }
        (Language::JavaScript, "==" | "===" | "!=" | "!==") if either(|it| it.text() == "NaN") => {
            Some("Nothing equals `NaN`, so this comparison always gives the same answer.".into())
        }
        _ => None,
    }
}

fn branches(language: Language, node: Node) -> Option<String> {
    if !node.is(&[
        "if_statement",
        "if_expression",
        "if",
        "ternary_expression",
        "conditional_expression",
    ]) {
        return None;
    }
    let (condition, then) = (node.field("condition")?, node.field("consequence")?);
    let test = condition
        .first()
        .filter(|_| condition.kind().starts_with("parenthesized"))
        .unwrap_or(condition);
    let literal =
        |it: Node| listed("true false null nil number integer number_literal string", it.kind());
    if test.is(&["assignment_expression", "assignment"])
        && test.field("right").is_some_and(literal)
        && test.child("=").is_some()
    {
        return Some("The condition assigns with `=`, where `==` would compare.".into());
    }
    if then.text() == ";" && node.field("alternative").is_none() {
        return Some("The `;` ends this `if`, so what follows runs whatever the condition.".into());
    }
    let other = node.field("alternative")?;
    if other.kind() == "elif_clause" || other.kind() == "elsif" {
        return same_condition(condition, other);
    }
    let other = if other.kind() == "else_clause" { other.first()? } else { other };
    let squeezed = |it: Node| it.text().split_whitespace().collect::<Vec<_>>().join(" ");
    let same =
        then.text().len().abs_diff(other.text().len()) < 200 && squeezed(then) == squeezed(other);
    if same
        && language != Language::Ruby
        && then.first().is_some()
        && !then.text().contains(['"', '\''])
    {
        return Some("Both branches are the same, so the condition decides nothing.".into());
    }
    same_condition(condition, other).filter(|_| {
        other.is(&["if_statement", "if_expression"]) && other.field("initializer").is_none()
    })
}

fn same_condition(condition: Node, next: Node) -> Option<String> {
    // A call may answer differently the second time.
    let calls = condition
        .descendants()
        .any(|it| it.kind().contains("call") || it.kind().contains("invocation"));
    (!calls && next.field_text("condition") == condition.text())
        .then(|| format!("Line {} repeats this condition, so its branch never runs.", next.line()))
}

fn statement(language: Language, node: Node) -> Option<String> {
    let inner = node.first()?;
    if node.kind() == "assert_statement" && inner.kind() == "tuple" && inner.first().is_some() {
        return Some("This asserts a tuple, which is always true. Drop the parentheses.".into());
    }
    let built = match (language, node.kind(), inner.kind()) {
        (Language::Python, "expression_statement", "call") => inner.field_text("function"),
        (_, "expression_statement", "new_expression") => inner.field_text("constructor"),
        (_, "expression_statement", "object_creation_expression") => inner.field_text("type"),
        _ => return None,
    };
    let is_error = built.starts_with(char::is_uppercase)
        && !built.contains('.')
        && (built.ends_with("Error") || built.ends_with("Exception"));
    (is_error && !node.inside(&["with_statement"]))
        .then(|| format!("`{built}` is built and never thrown."))
}

/// A message whose placeholder names a variable of its function, in a string that fills none in.
fn placeholder(language: Language, node: Node) -> Option<String> {
    let (opening, remedy) = match (language, node.kind()) {
        (Language::Python, "string") if node.text().starts_with(['"', '\'']) => {
            ("{", "an `f` before it")
        }
        (Language::JavaScript, "string") => ("${", "backticks"),
        (Language::Ruby, "string") if node.text().starts_with('\'') => ("#{", "double quotes"),
        _ => return None,
    };
    let name = node.text().split_once(opening)?.1.split_once('}')?.0;
    let (list, call) = (node.parent(), node.parent().parent());
    let callee = call.first()?.text();
    let speaks = ["print", "Error", "Exception", "log", "echo", "puts", "raise"]
        .iter()
        .any(|it| callee.contains(it));
    (speaks && list.role() == "arguments" && list.children().count() == 1).then_some(())?;
    let function = node.ancestors().find(|it| it.is(FUNCTIONS))?;
    function
        .descendants()
        .any(|it| it.kind() == "identifier" && it.text() == name)
        .then(|| format!("`{opening}{name}}}` stays as it is written: the string needs {remedy}."))
}

fn shell(language: Language, node: Node) -> Option<String> {
    if language != Language::Shell {
        return None;
    }
    let name = node.field_text("name");
    if node.kind() == "command"
        && node.field_text("argument") == "="
        && !listed("echo printf test [ tr cut", name)
        && !name.contains(['$', '/'])
    {
        return Some(format!("With spaces around `=`, this runs `{name}` as a command."));
    }
    let text = node.text();
    let cramped = node.kind() == "test_command"
        && text.starts_with("[ ")
        && text.split_whitespace().count() == 3
        && text.contains("\"=");
    cramped.then(|| "Without spaces around the operator, this test is always true.".into())
}
