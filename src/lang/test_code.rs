//! Tests, and the marks that skip one or run it alone.

use std::ops::Range;

use super::{Kinds, Model, Node, NodeId, Words};
use crate::paths;
use crate::words::listed;

pub struct TestSpec {
    /// Whether a node is what makes a test of some code: an attribute, a function with such a
    /// name, or a call.
    pub(super) declares: fn(Node) -> bool,
    /// Whether an item is marked as test code, in a file that need not be a test file.
    pub(super) is_test_item: fn(Node) -> bool,
    /// The numbers of the lines that are tests, in such a file. It may not parse.
    pub inline_lines: fn(&[&str]) -> Range<usize>,
    /// Whether a runner picks test files by their names.
    pub found_by_file_name: bool,
    /// Whether a second test of one name silently replaces the first.
    pub later_replaces_earlier: bool,
    /// Calls that declare a test with a title, and skip it.
    pub(super) skipped_declarations: Words,
    /// Calls that skip the test in which they stand.
    pub(super) skip_calls: Words,
    /// Any other mark that skips a test, as it is written, and that test.
    pub(super) skip_mark: fn(Node<'_>) -> Option<(&str, Node<'_>)>,
    /// A mark that runs a test alone, as it is written.
    pub(super) focus_mark: fn(Node<'_>) -> Option<&str>,
    /// What can be the body of a test, other than a function.
    pub(super) bodies: Kinds,
}

impl TestSpec {
    pub(super) const BASE: Self = Self {
        declares: |_| false,
        is_test_item: |_| false,
        inline_lines: |_| 0..0,
        found_by_file_name: true,
        later_replaces_earlier: false,
        skipped_declarations: "",
        skip_calls: "skip",
        skip_mark: |_| None,
        focus_mark: |_| None,
        bodies: &[],
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    /// The test never runs. A skip under a condition is no mark.
    Skip,
    /// The test runs, and the others do not.
    Focus,
}

pub struct Mark<'a> {
    pub text: &'a str,
    pub node: Node<'a>,
    /// For a skip, all the code that it switches off.
    pub test: Node<'a>,
}

pub(super) struct MarkSite {
    kind: MarkKind,
    text: String,
    node: NodeId,
    test: NodeId,
}

impl Model<'_> {
    /// The nodes that declare a test or a group of them.
    pub fn tests(&self) -> impl Iterator<Item = Node<'_>> {
        let find = || self.nodes().filter(|it| (self.language.tests.declares)(*it)).map(Node::id);
        self.built.tests.get_or_init(|| find().collect()).iter().map(|it| self.node(*it))
    }

    /// The functions, and what else can be the body of a test.
    pub fn bodies(&self) -> impl Iterator<Item = Node<'_>> {
        self.nodes().filter(|it| it.is_function() || it.is(self.language.tests.bodies))
    }

    /// In the order of the text.
    pub fn marks(&self, kind: MarkKind) -> impl Iterator<Item = Mark<'_>> {
        let all = self.built.marks.get_or_init(|| self.nodes().filter_map(mark).collect());
        all.iter().filter(move |it| it.kind == kind).map(|it| Mark {
            text: &it.text,
            node: self.node(it.node),
            test: self.node(it.test),
        })
    }
}

fn mark(node: Node) -> Option<MarkSite> {
    let spec = &node.language().tests;
    let (kind, (text, marked)) = match (spec.focus_mark)(node) {
        Some(text) => (MarkKind::Focus, (text, node)),
        None => (MarkKind::Skip, (spec.skip_mark)(node).or_else(|| skipping_call(node))?),
    };
    Some(MarkSite { kind, text: text.to_owned(), node: node.id(), test: marked.id() })
}

fn skipping_call(node: Node<'_>) -> Option<(&str, Node<'_>)> {
    let (spec, call) = (&node.language().tests, node.as_call()?);
    if listed(spec.skipped_declarations, call.callee) {
        return call.has_title().then_some((call.callee, node));
    }
    listed(spec.skip_calls, call.callee).then(|| Some((call.callee, node.always_run_by()?)))?
}

impl<'a> Node<'a> {
    /// Whether it is in a test file, or in an item that is marked as test code.
    pub fn is_in_test(self) -> bool {
        *self.model().once(|| paths::is_test(self.model().path))
            || self.ancestors().chain([self]).any(self.language().tests.is_test_item)
    }

    /// The function or test body that runs this statement under no condition.
    pub(super) fn always_run_by(self) -> Option<Self> {
        let language = self.language();
        let is_plain = |it: &Node| it.is_expression_statement() || it.is(language.syntax.blocks);
        let holder = self.ancestors().find(|it| !is_plain(it))?;
        (holder.is_function() || holder.is(language.tests.bodies)).then_some(holder)
    }

    /// An annotation's text up to its arguments, if that is one of `names`.
    pub(super) fn annotation_among(self, names: Words) -> Option<&'a str> {
        self.text().split(['(', ' ']).next().filter(|it| listed(names, it))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_and_their_marks_are_found_by_line() {
        // The lines of the tests, the skips and the focus marks.
        let cases: [(&str, &str, [&[usize]; 3]); 6] = [
            (
                "a_test.py",
                "@skip('x')\ndef test_a():\n    pass\ndef b():\n    pass\n",
                [&[2], &[1], &[]],
            ),
            ("a.test.js", "it('a', f);\nxit('b', f);\nit.only('c', f);\n", [&[1], &[2], &[3]]),
            ("a.rs", "#[test]\n#[ignore]\nfn a() {}\n", [&[1], &[2], &[]]),
            ("a_test.go", "package a\nfunc TestA(t T) {\n\tt.Skip()\n}\n", [&[2], &[3], &[]]),
            ("ATest.java", "class A {\n@Test\n@Disabled\nvoid a() {}\n}\n", [&[2], &[3], &[]]),
            ("a_spec.rb", "it 'a', :focus do\n  skip if x\n  skip\nend\n", [&[1], &[3], &[1]]),
        ];
        for (path, text, expected) in cases {
            let model = Model::whole(path, text).unwrap();
            let marked = |kind| model.marks(kind).map(|it| it.node.line()).collect::<Vec<_>>();
            let tests = model.tests().map(Node::line).collect();
            assert_eq!(
                [tests, marked(MarkKind::Skip), marked(MarkKind::Focus)],
                expected,
                "{path}"
            );
        }
    }
}
