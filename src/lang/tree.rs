//! A syntax tree copied into one array, where a walk or a step to the parent costs next to nothing.

use std::collections::HashMap;
use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Point};

use super::{Language, Model, Node, NodeId};

/// Code past one of these limits is not read.
const SIZE_LIMIT: usize = 1 << 20;
const DEPTH_LIMIT: usize = 400;
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// A node with more children than this has an index of them.
const WIDE: usize = 32;

/// The kind of a node that holds text which the parser skipped.
const ERROR: &str = "ERROR";

pub(super) struct Tree {
    pub has_errors: bool,
    /// In the order of the text, each before its descendants.
    slots: Vec<Slot>,
}

struct Slot {
    kind: &'static str,
    field: &'static str,
    bytes: Range<usize>,
    line: usize,
    last_line: usize,
    parent: usize,
    /// The first slot that is not a descendant.
    end: usize,
    named: bool,
    missing: bool,
}

struct Grammar {
    language: tree_sitter::Language,
    kinds: Vec<String>,
    fields: Vec<String>,
}

impl Grammar {
    /// Loaded on first use, so that a language costs nothing until one of its files is read.
    fn of(language: tree_sitter::Language) -> &'static Self {
        static LOADED: Mutex<Vec<&Grammar>> = Mutex::new(Vec::new());
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = loaded.iter().find(|it| it.language == language) {
            return known;
        }
        let owned = |name: Option<&str>| name.unwrap_or_default().to_owned();
        let kinds = (0..).take(language.node_kind_count());
        let fields = (0..).take(language.field_count() + 1);
        let grammar = Box::leak(Box::new(Self {
            kinds: kinds.map(|id| owned(language.node_kind_for_id(id))).collect(),
            fields: fields.map(|id| owned(language.field_name_for_id(id))).collect(),
            language,
        }));
        loaded.push(grammar);
        grammar
    }

    fn parse(&self, text: &str, parts: &[Range<usize>]) -> Option<tree_sitter::Tree> {
        let mut parser = Parser::new();
        parser.set_language(&self.language).ok()?;
        parser.set_included_ranges(&located(text, parts)).ok()?;
        let start = Instant::now();
        let mut in_time = |_: &ParseState| {
            if start.elapsed() < TIME_LIMIT {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let options = ParseOptions::new().progress_callback(&mut in_time);
        let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(options))
    }

    fn flatten(&'static self, tree: &tree_sitter::Tree) -> Option<Vec<Slot>> {
        let mut slots: Vec<Slot> = Vec::with_capacity(tree.root_node().descendant_count());
        let mut open: Vec<usize> = Vec::new();
        let mut cursor = tree.walk();
        loop {
            let (node, at) = (cursor.node(), slots.len());
            let (line, end) = (node.start_position().row + 1, node.end_position());
            slots.push(Slot {
                kind: self.kinds.get(usize::from(node.kind_id())).map_or(ERROR, String::as_str),
                field: cursor.field_id().map_or("", |id| &self.fields[usize::from(id.get())]),
                bytes: node.byte_range(),
                line,
                last_line: line.max(end.row + usize::from(end.column > 0)),
                parent: open.last().copied().unwrap_or(0),
                end: at + 1,
                named: node.is_named(),
                missing: node.is_missing(),
            });
            if cursor.goto_first_child() {
                open.push(at);
                if open.len() > DEPTH_LIMIT {
                    return None;
                }
                continue;
            }
            while !cursor.goto_next_sibling() {
                let Some(finished) = open.pop() else { return Some(slots) };
                slots[finished].end = slots.len();
                cursor.goto_parent();
            }
        }
    }
}

/// Ascending ranges of bytes, with the rows and columns that the parser wants too.
fn located(text: &str, parts: &[Range<usize>]) -> Vec<tree_sitter::Range> {
    let (mut seen, mut row) = (0, 0);
    let mut point = |at: usize| {
        row += memchr::memchr_iter(b'\n', &text.as_bytes()[seen..at]).count();
        seen = at;
        Point { row, column: at - text[..at].rfind('\n').map_or(0, |end| end + 1) }
    };
    let locate = |part: &Range<usize>| tree_sitter::Range {
        start_byte: part.start,
        end_byte: part.end,
        start_point: point(part.start),
        end_point: point(part.end),
    };
    parts.iter().map(locate).collect()
}

impl Tree {
    /// The tree of some parts of a text. `None` past a limit.
    pub fn of(grammar: tree_sitter::Language, text: &str, parts: &[Range<usize>]) -> Option<Self> {
        if parts.is_empty() || text.len() > SIZE_LIMIT {
            return None;
        }
        let grammar = Grammar::of(grammar);
        let tree = grammar.parse(text, parts)?;
        Some(Self { has_errors: tree.root_node().has_error(), slots: grammar.flatten(&tree)? })
    }
}

impl Model<'_> {
    pub fn root(&self) -> Node<'_> {
        Node { model: self, at: 0 }
    }

    pub(super) fn node(&self, id: NodeId) -> Node<'_> {
        Node { model: self, at: id.0 }
    }

    /// How often the parser skipped text or made up a token.
    pub fn error_count(&self) -> usize {
        self.tree.slots.iter().filter(|slot| slot.missing || slot.kind == ERROR).count()
    }

    /// Where the parser first skipped text or made up a token.
    pub fn first_error(&self) -> Option<Node<'_>> {
        let at = self.tree.slots.iter().position(|slot| slot.missing || slot.kind == ERROR)?;
        Some(Node { model: self, at })
    }
}

/// What names a kind or a field of a grammar is private to `lang`.
impl<'a> Node<'a> {
    fn slot(self) -> &'a Slot {
        &self.model.tree.slots[self.at]
    }

    pub(super) fn id(self) -> NodeId {
        NodeId(self.at)
    }

    pub fn model(self) -> &'a Model<'a> {
        self.model
    }

    pub fn language(self) -> Language {
        self.model.language
    }

    pub(super) fn kind(self) -> &'static str {
        self.slot().kind
    }

    pub(super) fn is(self, kinds: &[&str]) -> bool {
        kinds.contains(&self.kind())
    }

    /// The name of the field that holds it in its parent, or nothing.
    pub(super) fn role(self) -> &'static str {
        self.slot().field
    }

    pub fn text(self) -> &'a str {
        self.model.text.get(self.bytes()).unwrap_or_default()
    }

    pub fn bytes(self) -> Range<usize> {
        self.slot().bytes.clone()
    }

    pub fn line(self) -> usize {
        self.slot().line
    }

    pub fn last_line(self) -> usize {
        self.slot().last_line
    }

    pub fn is_comment(self) -> bool {
        self.is(self.language().syntax.comments)
    }

    /// The token that the parser made up here, if it did.
    pub fn missing_token(self) -> Option<&'static str> {
        self.slot().missing.then(|| self.kind())
    }

    /// Whether it lies in text that the parser could not place.
    pub fn is_in_error(self) -> bool {
        self.inside(&[ERROR])
    }

    /// Whether the parser could not tell what this node is to the code around it.
    pub fn is_unplaced(self) -> bool {
        self.parent().kind() == ERROR
    }

    /// Whether the parser skipped text or made up a token within it.
    pub fn is_misread(self) -> bool {
        let slots = &self.model.tree.slots;
        let is_error = |at: &usize| slots[*at].missing || slots[*at].kind == ERROR;
        let errors = self.model.once(|| (0..slots.len()).filter(is_error).collect::<Vec<_>>());
        errors
            .get(errors.partition_point(|at| *at < self.at))
            .is_some_and(|at| *at < self.slot().end)
    }

    /// The text of the file after this node.
    pub fn after(self) -> &'a str {
        self.model.text.get(self.bytes().end..).unwrap_or_default()
    }

    /// The text of the file before this node.
    pub fn before(self) -> &'a str {
        self.model.text.get(..self.bytes().start).unwrap_or_default()
    }

    /// The root is its own parent.
    pub fn parent(self) -> Self {
        Self { at: self.slot().parent, ..self }
    }

    pub fn is_root(self) -> bool {
        self.at == 0
    }

    /// From the parent up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |it| (!it.is_root()).then(|| it.parent())).skip(1)
    }

    pub(super) fn inside(self, kinds: &[&str]) -> bool {
        self.ancestors().any(|it| it.is(kinds))
    }

    /// The outermost of the directly nested `kinds` around this node, or the node itself.
    pub(super) fn outermost(self, kinds: &[&str]) -> Self {
        self.ancestors().take_while(|it| it.is(kinds)).last().unwrap_or(self)
    }

    /// Whether `other` is this node or lies below it.
    pub fn holds(self, other: Self) -> bool {
        (self.at..self.slot().end).contains(&other.at)
    }

    /// This node and the named ones below it.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.at..self.slot().end).map(move |at| Self { at, ..self }).filter(|it| it.slot().named)
    }

    /// All children, with keywords, punctuation and comments.
    pub(super) fn parts(self) -> impl Iterator<Item = Self> {
        let within = move |at: usize| (at < self.slot().end).then_some(Self { at, ..self });
        std::iter::successors(within(self.at + 1), move |it| within(it.slot().end))
    }

    /// The named children, without comments.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.parts().filter(|it| it.slot().named && !it.is_comment())
    }

    pub fn first(self) -> Option<Self> {
        self.children().next()
    }

    pub(super) fn has_one_child(self) -> bool {
        self.children().take(2).count() == 1
    }

    pub(super) fn child(self, kind: &str) -> Option<Self> {
        self.part_by(Self::kind, kind)
    }

    pub(super) fn field(self, name: &str) -> Option<Self> {
        self.part_by(Self::role, name)
    }

    /// The first child of which `key` gives `wanted`. Each statement may ask this of its block.
    #[track_caller]
    fn part_by(self, key: impl Fn(Self) -> &'static str, wanted: &str) -> Option<Self> {
        let mut parts = self.parts();
        if let Some(near) = parts.by_ref().take(WIDE).find(|it| key(*it) == wanted) {
            return Some(near);
        }
        let mut rest = parts.peekable();
        rest.peek()?;
        let firsts = self.once(|| {
            let mut firsts = HashMap::new();
            for part in rest {
                firsts.entry(key(part)).or_insert(part.at);
            }
            firsts
        });
        firsts.get(wanted).map(|at| Self { at: *at, ..self })
    }

    /// Those among the [`Node::descendants`] that have this text.
    pub fn spelt(self, text: &str) -> impl Iterator<Item = Self> {
        let within = &self.model.tree.slots[self.at..self.slot().end];
        let starting_at = move |start: usize| {
            let first = within.partition_point(|it| it.bytes.start < start);
            let all = (self.at + first..)
                .zip(&within[first..])
                .take_while(move |it| it.1.bytes.start == start);
            all.filter(|(_, it)| it.named && it.bytes.len() == text.len())
                .map(move |(at, _)| Self { at, ..self })
        };
        self.model.indexed.starts(self.bytes(), text).flat_map(starting_at)
    }

    /// The last of all children that starts at or before a byte, and the one after that.
    pub(super) fn parts_around(self, byte: usize) -> (Option<Self>, Option<Self>) {
        let below = &self.model.tree.slots[self.at + 1..self.slot().end];
        let last =
            Self { at: self.at + below.partition_point(|it| it.bytes.start <= byte), ..self };
        let before =
            std::iter::once(last).chain(last.ancestors()).take_while(|it| *it != self).last();
        let next = before.map_or(self.at + 1, |it| it.slot().end);
        (before, (next < self.slot().end).then_some(Self { at: next, ..self }))
    }

    /// Empty if there is no such field.
    pub(super) fn field_text(self, name: &str) -> &'a str {
        self.field(name).map_or("", Self::text)
    }

    /// The named siblings that follow, without comments.
    pub fn following(self) -> impl Iterator<Item = Self> {
        let end = self.parent().slot().end;
        let after =
            move |it: &Self| (it.slot().end < end).then_some(Self { at: it.slot().end, ..self });
        std::iter::successors(after(&self), after).filter(|it| it.slot().named && !it.is_comment())
    }

    /// The named siblings that come before, nearest first and without comments.
    pub fn preceding(self) -> impl Iterator<Item = Self> {
        let parent = self.parent();
        let before = move |it: &Self| {
            let last = Self { at: it.at.checked_sub(1).filter(|at| *at > parent.at)?, ..self };
            std::iter::once(last).chain(last.ancestors()).find(|up| up.parent() == parent)
        };
        std::iter::successors(before(&self), before)
            .filter(|it| it.slot().named && !it.is_comment())
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.at == other.at
    }
}
