//! One changed file of code, parsed, as an inspection sees it.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::git::Hunk;
use crate::review::change::{Change, ChangedFile};
use crate::review::languages::definitions::FUNCTIONS;
use crate::review::languages::words::words;
use crate::review::languages::{Language, Node, Source, is_test_path};
use crate::review::rules::Hit;

pub struct Edit<'a> {
    pub change: &'a Change,
    pub file: &'a ChangedFile,
    pub language: Language,
    /// The new version, which may lack the bodies of untouched functions.
    pub source: Source<'a>,
    lines: Vec<&'a str>,
    old_lines: Vec<&'a str>,
    removed_words: HashSet<&'a str>,
    whole: OnceCell<Option<Source<'a>>>,
    old: OnceCell<Option<Source<'a>>>,
}

impl<'a> Edit<'a> {
    pub fn of(change: &'a Change, file: &'a ChangedFile) -> Option<Self> {
        let added: Vec<_> = file.hunks.iter().map(|hunk| hunk.added.clone()).collect();
        let source = Source::around(&file.path, file.new_text(), &added)?;
        Some(Self {
            change,
            file,
            language: source.language,
            lines: source.text.lines().collect(),
            source,
            old_lines: file.old_text().lines().collect(),
            removed_words: file.removed_lines().flat_map(|(_, line)| words(line)).collect(),
            whole: OnceCell::new(),
            old: OnceCell::new(),
        })
    }

    /// Past a syntax error, what seems unbound or removed may only have been misread.
    pub fn is_readable(&self) -> bool {
        !self.source.has_errors || self.language == Language::C
    }

    /// The new version with nothing left out. Ask only to confirm a suspicion.
    pub fn whole(&self) -> &Source<'a> {
        if self.source.complete {
            return &self.source;
        }
        let whole = self.whole.get_or_init(|| Source::whole(self.source.path, self.source.text));
        whole.as_ref().unwrap_or(&self.source)
    }

    /// The old version, which may lack the bodies of untouched functions.
    pub fn old(&self) -> Option<&Source<'a>> {
        let parse = || {
            let removed: Vec<_> = self.file.hunks.iter().map(|it| it.removed.clone()).collect();
            Source::around(&self.file.old.as_ref()?.entry.path, self.file.old_text(), &removed)
        };
        self.old.get_or_init(parse).as_ref()
    }

    /// A line of the new version, trimmed.
    pub fn line(&self, number: usize) -> &'a str {
        self.lines.get(number.wrapping_sub(1)).map_or("", |line| line.trim())
    }

    /// A line of the old version, trimmed.
    pub fn old_line(&self, number: usize) -> &'a str {
        self.old_lines.get(number.wrapping_sub(1)).map_or("", |line| line.trim())
    }

    pub fn removed_words(&self) -> &HashSet<&'a str> {
        &self.removed_words
    }

    /// Whether a removed line held this text.
    pub fn removes(&self, text: &str) -> bool {
        self.file.removed_lines().any(|(_, line)| line.contains(text))
    }

    /// Whether a hunk lies within a node or at its end.
    pub fn touches(&self, node: Node) -> bool {
        let hunks = &self.file.hunks;
        let first = hunks.get(hunks.partition_point(|hunk| hunk.added.end < node.line()));
        first.is_some_and(|hunk| hunk.added.start <= node.last_line() + 1)
    }

    /// Whether the change may have altered what the file offers, and not only what its functions
    /// do. If not, few rules need the old version.
    pub fn reshapes(&self) -> bool {
        let bodies = self.source.nodes().filter(|it| it.is(FUNCTIONS) && self.touches(*it));
        let bodies: Vec<Node> = bodies.filter_map(|it| it.field("body")).collect();
        let braced = usize::from(!matches!(self.language, Language::Python | Language::Ruby));
        let indent = |line: &str| line.len() - line.trim_start().len();
        let is_within = |hunk: &Hunk, body: &Node| {
            let header = self.lines.get(body.parent().line() - 1).map_or(0, |it| indent(it));
            let removed = self.old_lines.get(hunk.removed.start - 1..hunk.removed.end - 1);
            body.line() + braced <= hunk.added.start
                && hunk.added.end + braced <= body.last_line() + 1
                && removed.unwrap_or_default().iter().all(|it| it.is_empty() || indent(it) > header)
        };
        self.file.old.is_some()
            && self.file.hunks.iter().any(|hunk| !bodies.iter().any(|body| is_within(hunk, body)))
    }

    /// Whether the change wrote a line, and did not just move or indent it.
    pub fn introduces(&self, line: usize) -> bool {
        self.file.adds(line) && !self.file.is_moved(line)
    }

    /// The nodes that start on a line that the change introduced.
    pub fn introduced(&self) -> impl Iterator<Item = Node<'_>> {
        let mut last = (0, false);
        self.source.nodes().filter(move |node| {
            if last.0 != node.line() {
                last = (node.line(), self.introduces(node.line()));
            }
            last.1
        })
    }

    /// Whether a node is test code: in a test file, or in Rust below a test attribute.
    pub fn in_test(&self, node: Node) -> bool {
        let marked = |item: Node| {
            let mut attributes = item.preceding().take_while(|it| it.kind() == "attribute_item");
            attributes.any(|it| it.text().contains("test"))
        };
        is_test_path(&self.file.path)
            || self.language == Language::Rust && node.ancestors().chain([node]).any(marked)
    }

    pub fn hit(&self, line: usize, message: impl Into<String>) -> Hit {
        Hit::at(&self.file.path, line, message)
    }
}
