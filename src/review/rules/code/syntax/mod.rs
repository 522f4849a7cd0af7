//! Syntax errors in code, for the `syntax` rule. A grammar lags behind its language, so an error
//! counts only with a second sign: brackets that no longer pair up, or the shell's own word.

mod python;
mod shell;

use super::edit::Edit;
use crate::finding::Place;
use crate::review::languages::words::{has_word, words};
use crate::review::languages::{Language, Node, Source, definitions};
use crate::review::rules::Hit;

/// How many hunks are taken back, one at a time, to find the one that broke a file.
const TRIALS: usize = 24;

pub fn inspect(edit: &Edit) -> Vec<Hit> {
    if edit.file.hunks.is_empty() || is_not_meant_to_parse(edit) {
        return Vec::new();
    }
    if edit.language == Language::Shell {
        return shell::inspect(edit).into_iter().collect();
    }
    if edit.source.has_errors {
        return rejected(edit).into_iter().collect();
    }
    let tolerated = match edit.language {
        Language::Python => python::inspect(edit),
        Language::JavaScript => {
            edit.introduced().find_map(|it| Some(edit.hit(it.line(), javascript(it)?)))
        }
        _ => None,
    };
    tolerated.into_iter().collect()
}

/// Templates, fixtures, and files whose conflict markers have a rule of their own.
fn is_not_meant_to_parse(edit: &Edit) -> bool {
    let odd =
        ["fixture", "testdata", "template", "{{", "invalid", "snapshot", "tests/ui/", "/cases/"];
    odd.iter().any(|it| edit.file.path.contains(it))
        || edit.source.text.contains("\n<<<<<<< ")
        || edit.source.text.contains("@flow")
}

fn rejected(edit: &Edit) -> Option<Hit> {
    let source = edit.whole();
    let error = source.first_error()?;
    let old = Source::whole(&edit.file.path, edit.file.old_text());
    let was_sound = old.as_ref().is_none_or(|it| !it.has_errors);
    let unpaired = unpaired(source)
        .filter(|pair| surplus(edit.source.text, pair) != surplus(edit.file.old_text(), pair))
        .filter(|_| old.as_ref().is_none_or(|it| unpaired(it).is_none()));
    let preprocessed = edit.language == Language::C
        && edit.file.added_lines().any(|(_, it)| it.trim_start().starts_with('#'));
    let cause = match unpaired {
        Some(pair) if !preprocessed && (was_sound || edit.language == Language::C) => {
            format!("its `{pair}` do not pair up")
        }
        _ if !was_sound || may_be_a_gap(edit, error) => return None,
        _ if error.kind() == "ERROR" => "the parser stops here".to_owned(),
        _ => format!("a `{}` is missing", error.kind()),
    };
    let is_sound = |text: &str| {
        Source::whole(&edit.file.path, text)
            .is_some_and(|it| !it.has_errors || !was_sound && self::unpaired(&it).is_none())
    };
    Some(blame(edit, error.line(), &is_sound, &format!("The file does not parse: {cause}.")))
}

/// The first kind of bracket of which more are opened than closed, or fewer.
fn unpaired(source: &Source) -> Option<&'static str> {
    let tokens = source.nodes().flat_map(Node::parts).filter(|it| it.parts().next().is_none());
    let mut balance = [0_i64; 3];
    let is_bracket = |it: &Node| it.kind() == it.text() && it.text().len() <= 3;
    for c in tokens.filter(is_bracket).flat_map(|it| it.text().chars()) {
        if let Some(at) = "(){}[]".find(c) {
            balance[at / 2] += if at % 2 == 0 { 1 } else { -1 };
        }
    }
    ["()", "{}", "[]"].into_iter().zip(balance).find(|(_, open)| *open != 0).map(|(pair, _)| pair)
}

/// Openers less closers, in strings and comments too. The parser drops tokens as it recovers, so
/// its own count needs this to agree.
fn surplus(text: &str, pair: &str) -> usize {
    text.matches(&pair[..1]).count().wrapping_sub(text.matches(&pair[1..]).count())
}

/// Whether the lines of an error hold syntax that is valid but that the grammar may not know.
fn may_be_a_gap(edit: &Edit, error: Node) -> bool {
    let lines = error.line().saturating_sub(1)..=error.last_line().min(error.line() + 3);
    let text = lines.map(|line| edit.line(line)).collect::<Vec<_>>().join("\n");
    let marks: &[&str] = match edit.language {
        Language::C => {
            let is_macro = |word: &str| {
                word.len() > 2 && !word.contains(char::is_lowercase) || word.starts_with("__")
            };
            let in_statement = error.kind() == ";"
                && error.parent().is(&["expression_statement", "return_statement"]);
            let opens_block = edit.line(error.line()).ends_with('{')
                || edit.line(error.line() + 1).starts_with('{');
            return !in_statement
                || opens_block
                || words(&text).any(is_macro)
                || text.contains('#');
        }
        Language::JavaScript => &[
            "<",
            "&",
            "@",
            "using ",
            "accessor ",
            "satisfies",
            "export type",
            "import(",
            " with ",
            "assert ",
            "import ",
            "abstract",
            "declare",
            "unique",
            "\n[",
            "\n(",
            "\n`",
            "%",
        ],
        Language::Rust => &[
            "unsafe ", "safe ", "use<", "&raw", "gen ", "macro", "$", "~", "const ", "#[", "try ",
            "box ", "!", "where", "dyn ", "raw", "async ", "..", "default ",
        ],
        Language::Python => {
            &["t\"", "t'", "type ", "lazy ", "*", "{%", "{{", "match", "except ", "f\"", "f'"]
        }
        Language::Java => {
            &["case ", "import module", "instanceof", "super(", "this(", "@", "STR.", "_ "]
        }
        Language::Go => &["new(", "[", "{{"],
        Language::Ruby => &["<%", " in ", "=>", "...", "**", "&)", "*)", "&&", "||", ":\n"],
        Language::Shell => &[],
    };
    let is_generic_definition = edit.language == Language::Python
        && text.contains('[')
        && (has_word(&text, "def") || has_word(&text, "class"));
    is_generic_definition
        || !text.is_ascii() && edit.file.old.is_none()
        || marks.iter().any(|mark| text.contains(mark))
}

/// A parser notices an error some way after its cause. This points at the hunk without which the
/// file is sound, and in it at a line with an odd quote if there is one.
fn blame(edit: &Edit, noticed: usize, is_sound: &dyn Fn(&str) -> bool, message: &str) -> Hit {
    let (old, new): (Vec<&str>, Vec<&str>) =
        (edit.file.old_text().lines().collect(), edit.source.text.lines().collect());
    let mut hunks: Vec<_> = edit.file.hunks.iter().collect();
    hunks.sort_by_key(|hunk| (hunk.added.start > noticed + 1, hunk.added.start.abs_diff(noticed)));
    let mends = |hunk: &&&crate::git::Hunk| {
        let parts = [
            new.get(..hunk.added.start - 1),
            old.get(hunk.removed.start - 1..hunk.removed.end - 1),
            new.get(hunk.added.end - 1..),
        ];
        is_sound(&(parts.map(Option::unwrap_or_default).concat().join("\n") + "\n"))
    };
    let trials = TRIALS.min(2_000_000 / edit.source.text.len().max(1));
    let culprit =
        if hunks.len() == 1 { hunks.first() } else { hunks.iter().take(trials).find(mends) };
    let line = culprit.map_or(noticed, |hunk| {
        let odd = |line: &usize| edit.line(*line).replace("\\\"", "").matches('"').count() % 2 == 1;
        let odd: Vec<usize> = hunk.added.clone().filter(odd).collect();
        match odd[..] {
            [only] => only,
            _ => noticed
                .clamp(hunk.added.start, hunk.added.end.saturating_sub(1).max(hunk.added.start)),
        }
    });
    let line = line.min(new.len()).max(1);
    let place = |line| Place { path: edit.file.path.clone(), line: Some(line) };
    let related = (line != noticed).then(|| place(noticed.min(new.len()))).into_iter().collect();
    Hit { related, ..edit.hit(line, message) }
}

/// What the grammar lets through and every engine refuses.
fn javascript(node: Node) -> Option<&'static str> {
    match node.kind() {
        "await_expression" => {
            let function = node.ancestors().find(|it| it.is(definitions::FUNCTIONS))?;
            function
                .child("async")
                .is_none()
                .then_some("`await` stands in a function that is not `async`.")
        }
        "variable_declarator"
            if node.field("value").is_none() && node.inside(definitions::FUNCTIONS) =>
        {
            node.parent().child("const").map(|_| "A `const` has no value.")
        }
        _ => None,
    }
}
