//! The general shape of a language's code: comments, strings, blocks and statements.

use std::collections::HashSet;
use std::ops::Range;

use super::outline::Line;
use super::{Kinds, Model, Node};
use crate::data;

/// What a parse error says about the rest of the tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Errors {
    /// Anything may have been misread.
    Serious,
    /// The statements around it are still read correctly.
    Local,
    /// Sound files have them too, because of a preprocessor.
    Routine,
}

/// What a real parser makes of a file.
pub struct Opinion {
    /// The line and the cause of its first error.
    pub fault: Option<(usize, String)>,
    /// The names that no scope binds. Empty after an error.
    pub unbound: HashSet<String>,
}

type LexicalFault = fn(&str) -> Option<(usize, String)>;
type SkippableBody = fn(&[Line], usize, bool) -> Option<Range<usize>>;

pub struct SyntaxSpec {
    pub line_comment: &'static str,
    /// Whether the body of a function starts and ends with a line of its brackets.
    pub has_braces: bool,
    /// A parser that knows the language better than the grammar does, given a path and its text.
    /// It is asked only to confirm a suspicion, and gives `None` for a file that it cannot read.
    pub parser: Option<fn(&str, &str) -> Option<Opinion>>,
    /// The line and the cause of a bracket or a quote left open, found without the grammar. Such a
    /// language's grammar fails on sound files.
    pub lexical_fault: Option<LexicalFault>,
    /// What a line may lack at its end. Empty where that would also mend a macro.
    pub separators: &'static [&'static str],
    /// A file that configures a tool, as data.
    pub settings: fn(&Model) -> Option<data::Node>,
    pub(super) errors: Errors,
    pub(super) comments: Kinds,
    pub(super) strings: Kinds,
    /// What holds a list of statements.
    pub(super) blocks: Kinds,
    /// What wraps an expression to make a statement of it.
    pub(super) expression_statements: Kinds,
    pub(super) parentheses: Kinds,
    /// The literal for truth.
    pub(super) truths: Kinds,
    /// Code that is compiled only under the condition on its first line.
    pub(super) build_conditions: Kinds,
    /// The indices of the lines that need no parsing in a function that starts at an index. With
    /// the flag, the body of a type may be given too. See `outline`.
    pub(super) skippable_body: SkippableBody,
    /// The body of a function, where the grammar gives it no field.
    pub(super) bodies: Kinds,
}

impl SyntaxSpec {
    pub(super) const BASE: Self = Self {
        line_comment: "//",
        has_braces: true,
        parser: None,
        lexical_fault: None,
        separators: &[","],
        settings: |_| None,
        errors: Errors::Serious,
        comments: &[],
        strings: &[],
        blocks: &[],
        expression_statements: &[],
        parentheses: &[],
        truths: &[],
        build_conditions: &[],
        skippable_body: |_, _, _| None,
        bodies: &[],
    };

    pub fn has_preprocessor(&self) -> bool {
        self.errors == Errors::Routine
    }
}

impl<'a> Node<'a> {
    pub fn is_string(self) -> bool {
        self.is(self.language().syntax.strings)
    }

    pub fn is_true(self) -> bool {
        self.is(self.language().syntax.truths)
    }

    /// Whether it stands directly in a block.
    pub fn is_statement(self) -> bool {
        self.parent().is(self.language().syntax.blocks)
    }

    pub(super) fn is_expression_statement(self) -> bool {
        self.is(self.language().syntax.expression_statements)
    }

    /// The statement that consists of this expression, or else the expression.
    pub fn as_statement(self) -> Self {
        if self.parent().is_expression_statement() { self.parent() } else { self }
    }

    pub fn body(self) -> Option<Self> {
        self.field("body")
            .or_else(|| self.children().find(|it| it.is(self.language().syntax.bodies)))
    }

    /// The line that decides whether this is compiled, such as `#ifdef DEBUG`.
    pub fn build_condition(self) -> Option<&'a str> {
        self.is(self.language().syntax.build_conditions).then(|| self.text().lines().next())?
    }
}

impl Model<'_> {
    /// What the language's own parser makes of the whole file. This parses it anew.
    pub fn second_opinion(&self) -> Option<Opinion> {
        (self.language.syntax.parser?)(self.path, self.text)
    }

    /// Whether the grammar, or failing that the language's own parser, reads the whole file.
    pub fn is_sound(&self) -> bool {
        !self.has_errors() || self.second_opinion().is_some_and(|it| it.fault.is_none())
    }

    /// The first kind of bracket of which more are opened than closed, or fewer.
    pub fn unpaired_brackets(&self) -> Option<&'static str> {
        let tokens = self.nodes().flat_map(Node::parts).filter(|it| it.parts().next().is_none());
        let mut balance = [0_i64; 3];
        let is_bracket = |it: &Node| it.kind() == it.text() && it.text().len() <= 3;
        for c in tokens.filter(is_bracket).flat_map(|it| it.text().chars()) {
            if let Some(at) = "(){}[]".find(c) {
                balance[at / 2] += if at % 2 == 0 { 1 } else { -1 };
            }
        }
        let mut pairs = ["()", "{}", "[]"].into_iter().zip(balance);
        pairs.find(|(_, open)| *open != 0).map(|(pair, _)| pair)
    }
}
