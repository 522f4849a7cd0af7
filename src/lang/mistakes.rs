//! Mistakes that have a form of their own in each language, and how far its parser can be believed.

use std::path::Path;

use super::edited::Edited;
use super::{Marks, Node};

type Refusal = fn(&dyn Edited) -> Option<(usize, String)>;

pub struct MistakeSpec {
    /// Whether a node is a handler that takes any error and does nothing.
    pub swallows_errors: fn(Node) -> bool,
    /// For a string that fills nothing in: how a placeholder would open, and what the string needs.
    pub plain_string: fn(Node) -> Option<(&'static str, &'static str)>,
    /// The type that an expression builds, unless building it may be the point.
    pub(super) built_type: fn(Node<'_>) -> Option<&str>,
    /// Why a node cannot mean what it says, as a sentence.
    pub suspect: fn(Node) -> Option<String>,

    /// The line and the message for new code that the grammar accepts and the language does not.
    pub refusal: Refusal,
    /// Whether a parse error may be valid code that the grammar does not know.
    pub is_grammar_gap: fn(&ParseError) -> bool,
    /// Signs that a file is in a dialect which the grammar does not read.
    pub dialects: Marks,
    /// A program that judges syntax better than the grammar.
    pub checker: Option<Checker>,
}

impl MistakeSpec {
    pub(super) const BASE: Self = Self {
        swallows_errors: |_| false,
        plain_string: |_| None,
        built_type: |_| None,
        suspect: |_| None,
        refusal: |_| None,
        is_grammar_gap: |_| true,
        dialects: &["@flow"],
        checker: None,
    };
}

pub struct Checker {
    /// Looked for on `PATH`.
    pub program: &'static str,
    /// The line and the cause of the program's first complaint about a text. It runs none of it.
    pub complaint: fn(&Path, &str) -> Option<(usize, String)>,
    /// Without the program, only the lack of one of these tokens counts.
    pub closers: Marks,
}

pub struct ParseError<'a> {
    pub(super) node: Node<'a>,
    /// The lines of the error and the one before, trimmed.
    pub(super) text: String,
    pub(super) edit: &'a dyn Edited,
}

impl<'a> ParseError<'a> {
    pub fn new(node: Node<'a>, edit: &'a dyn Edited) -> Self {
        let lines = node.line().saturating_sub(1)..=node.last_line().min(node.line() + 3);
        Self { node, text: lines.map(|line| edit.line(line)).collect::<Vec<_>>().join("\n"), edit }
    }

    /// Whether its lines hold one of these, or are in a new file and not ASCII.
    pub(super) fn is_near(&self, marks: Marks) -> bool {
        !self.text.is_ascii() && self.edit.old_text().is_none()
            || marks.iter().any(|mark| self.text.contains(mark))
    }
}

impl<'a> Node<'a> {
    /// The type of the object that this statement builds and then drops.
    pub fn discarded_type(self) -> Option<&'a str> {
        self.is_expression_statement().then_some(())?;
        (self.language().mistakes.built_type)(self.first()?)
    }

    /// Whether the block in this field holds no statement.
    pub(super) fn has_empty(self, field: &str) -> bool {
        self.field(field).is_some_and(|block| block.first().is_none())
    }

    /// Whether this name of a caught error says that it is dropped on purpose.
    pub(super) fn says_ignored(self) -> bool {
        let name = self.text();
        name.starts_with('_') || name.starts_with("ignore") || name == "expected"
    }

    /// Whether this has one of `operators`, with an operand that passes a test.
    pub(super) fn compares(self, operators: &[&str], test: fn(Self) -> bool) -> bool {
        self.operands().is_some_and(|(left, operator, right)| {
            operators.contains(&operator) && (test(left) || test(right))
        })
    }
}
