//! The semantic model of one file. Each part is built when first asked for, and only once.

use std::ops::Range;

use super::markup::code_in;
use super::outline;
use super::spec;
use super::syntax::Errors;
use super::tree::Tree;
use super::{Built, Language, Model, Node};
use crate::indexed::Indexed;

impl<'a> Model<'a> {
    /// `None` for an unknown language, for markup without code, or past a limit.
    pub fn whole(path: &'a str, text: &'a str) -> Option<Self> {
        let language = spec::of(path, text)?;
        Self::of_parts(language, path, text, &code_in(language, text), true)
    }

    /// Leaves out the bodies of functions that hold none of `lines`, which is most of the work.
    pub fn around(path: &'a str, text: &'a str, lines: &[Range<usize>]) -> Option<Self> {
        let language = spec::of(path, text)?;
        outline::around(language, text, lines)
            .and_then(|parts| Self::of_parts(language, path, text, &parts, false))
            .filter(Self::has_reliable_structure)
            .or_else(|| Self::whole(path, text))
    }

    /// As much of a file as it takes to see every use of a name.
    pub fn around_name(path: &'a str, text: &'a str, name: &str) -> Option<Self> {
        let holding = (1..).zip(crate::text::lines(text)).filter(|(_, line)| line.contains(name));
        let lines: Vec<Range<usize>> = holding.map(|(number, _)| number..number + 1).collect();
        Self::around(path, text, &lines)
    }

    fn of_parts(
        language: Language,
        path: &'a str,
        text: &'a str,
        parts: &[Range<usize>],
        complete: bool,
    ) -> Option<Self> {
        let respelt = (language.respell)(text);
        let read = respelt.as_deref().unwrap_or(text);
        let tree = Tree::of((language.grammar)(path, text), read, parts)?;
        let indexed = Indexed::new(text);
        Some(Self { language, path, text, indexed, complete, tree, built: Built::default() })
    }

    pub fn has_errors(&self) -> bool {
        self.tree.has_errors
    }

    /// Whether definitions and their nesting can be believed, despite any parse errors.
    pub fn has_reliable_structure(&self) -> bool {
        !self.has_errors() || self.language.syntax.errors == Errors::Routine || self.only_has_gaps()
    }

    /// Whether the errors are likely to be the grammar's own: a real parser finds none, or nothing
    /// is left open.
    fn only_has_gaps(&self) -> bool {
        *self.built.only_has_gaps.get_or_init(|| match self.language.syntax.lexical_fault {
            Some(fault) => fault(self.text).is_none(),
            None => self.complete && self.is_sound(),
        })
    }

    /// Whether single statements can be believed, despite any parse errors.
    pub fn has_reliable_statements(&self) -> bool {
        !self.has_errors() || self.language.syntax.errors != Errors::Serious || self.only_has_gaps()
    }

    /// Every named node, in the order of the text.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.root().descendants()
    }

    /// The named nodes that start on the lines that are `wanted`.
    pub fn nodes_on(&self, wanted: impl Fn(usize) -> bool) -> impl Iterator<Item = Node<'_>> {
        let mut last = (0, false);
        self.nodes().filter(move |node| {
            if last.0 != node.line() {
                last = (node.line(), wanted(node.line()));
            }
            last.1
        })
    }
}
