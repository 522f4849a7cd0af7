//! A syntax tree copied into one array, where a walk or a step to the parent costs next to nothing.

use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Point};

use super::{Language, focus};

/// Code past one of these limits is not read.
const SIZE_LIMIT: usize = 1 << 20;
const DEPTH_LIMIT: usize = 400;
const TIME_LIMIT: Duration = Duration::from_secs(5);

pub struct Source<'a> {
    pub language: Language,
    pub path: &'a str,
    pub text: &'a str,
    /// False if the bodies of some functions were left out.
    pub complete: bool,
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

#[derive(Clone, Copy)]
pub struct Node<'a> {
    source: &'a Source<'a>,
    at: usize,
}

struct Grammar {
    language: tree_sitter::Language,
    kinds: Vec<String>,
    fields: Vec<String>,
}

impl Grammar {
    fn of(language: Language, path: &str, text: &str) -> &'static Self {
        static LOADED: [OnceLock<Grammar>; 10] = [const { OnceLock::new() }; 10];
        let typed = match path.rsplit('.').next() {
            Some("vue" | "svelte") => ["tsx", "ts"].into_iter().find(|name| {
                text.contains(&format!("lang=\"{name}")) || text.contains(&format!("lang='{name}"))
            }),
            extension => extension,
        };
        let (at, language) = match (language, typed) {
            (Language::JavaScript, Some("ts" | "mts" | "cts")) => {
                (0, tree_sitter_typescript::LANGUAGE_TYPESCRIPT)
            }
            (Language::JavaScript, Some("tsx")) => (1, tree_sitter_typescript::LANGUAGE_TSX),
            (Language::JavaScript, _) => (2, tree_sitter_javascript::LANGUAGE),
            (Language::Python, _) => (3, tree_sitter_python::LANGUAGE),
            (Language::Rust, _) => (4, tree_sitter_rust::LANGUAGE),
            (Language::Go, _) => (5, tree_sitter_go::LANGUAGE),
            (Language::Java, _) => (6, tree_sitter_java::LANGUAGE),
            (Language::Ruby, _) => (7, tree_sitter_ruby::LANGUAGE),
            (Language::C, _) => (8, tree_sitter_c::LANGUAGE),
            (Language::Shell, _) => (9, tree_sitter_bash::LANGUAGE),
        };
        LOADED[at].get_or_init(|| {
            let language = tree_sitter::Language::new(language);
            let owned = |name: Option<&str>| name.unwrap_or_default().to_owned();
            let kinds = (0..).take(language.node_kind_count());
            let fields = (0..).take(language.field_count() + 1);
            Self {
                kinds: kinds.map(|id| owned(language.node_kind_for_id(id))).collect(),
                fields: fields.map(|id| owned(language.field_name_for_id(id))).collect(),
                language,
            }
        })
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
                kind: self.kinds.get(usize::from(node.kind_id())).map_or("ERROR", String::as_str),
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

impl<'a> Source<'a> {
    /// `None` for an unknown language, or past a limit.
    pub fn whole(path: &'a str, text: &'a str) -> Option<Self> {
        let language = Language::of(path, text)?;
        Self::parts(language, path, text, &focus::code(path, text), true)
    }

    /// Leaves out the bodies of functions that hold none of `lines`, which is most of the work.
    pub fn around(path: &'a str, text: &'a str, lines: &[Range<usize>]) -> Option<Self> {
        let language = Language::of(path, text)?;
        focus::around(language, path, text, lines)
            .and_then(|parts| Self::parts(language, path, text, &parts, false))
            .filter(|source| !source.has_errors || language == Language::C)
            .or_else(|| Self::whole(path, text))
    }

    fn parts(
        language: Language,
        path: &'a str,
        text: &'a str,
        parts: &[Range<usize>],
        complete: bool,
    ) -> Option<Self> {
        if parts.is_empty() || text.len() > SIZE_LIMIT {
            return None;
        }
        let grammar = Grammar::of(language, path, text);
        let tree = grammar.parse(text, parts)?;
        let has_errors = tree.root_node().has_error();
        Some(Self { language, path, text, complete, has_errors, slots: grammar.flatten(&tree)? })
    }

    pub fn root(&self) -> Node<'_> {
        Node { source: self, at: 0 }
    }

    /// Every named node, in the order of the text.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.root().descendants()
    }

    /// Where the parser first skipped text or made up a token.
    pub fn first_error(&self) -> Option<Node<'_>> {
        let at = self.slots.iter().position(|slot| slot.missing || slot.kind == "ERROR")?;
        Some(Node { source: self, at })
    }

    /// Whether markup around the code can use its names: a Vue or Svelte file.
    pub fn is_component(&self) -> bool {
        focus::is_component(self.path)
    }
}

impl<'a> Node<'a> {
    fn slot(self) -> &'a Slot {
        &self.source.slots[self.at]
    }

    pub fn kind(self) -> &'static str {
        self.slot().kind
    }

    pub fn is(self, kinds: &[&str]) -> bool {
        kinds.contains(&self.kind())
    }

    /// The name of the field that holds it in its parent, or nothing.
    pub fn role(self) -> &'static str {
        self.slot().field
    }

    pub fn text(self) -> &'a str {
        self.source.text.get(self.bytes()).unwrap_or_default()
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
        self.is(&["comment", "line_comment", "block_comment"])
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

    pub fn inside(self, kinds: &[&str]) -> bool {
        self.ancestors().any(|it| it.is(kinds))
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
    pub fn parts(self) -> impl Iterator<Item = Self> {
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

    pub fn child(self, kind: &str) -> Option<Self> {
        self.parts().find(|it| it.kind() == kind)
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.parts().find(|it| it.role() == name)
    }

    /// Empty if there is no such field.
    pub fn field_text(self, name: &str) -> &'a str {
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
