//! One changed file of code, parsed, as an inspection sees it.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::review::change::{Change, ChangedFile};
use crate::review::languages::{Language, Node, Source, is_test_path};
use crate::review::rules::Hit;

pub struct Edit<'a> {
    pub change: &'a Change,
    pub file: &'a ChangedFile,
    pub language: Language,
    /// The new version, which may lack the bodies of untouched functions.
    pub source: Source<'a>,
    lines: Vec<&'a str>,
    moved: &'a HashSet<&'a str>,
    whole: OnceCell<Option<Source<'a>>>,
    old: OnceCell<Option<Source<'a>>>,
}

impl<'a> Edit<'a> {
    pub fn of(
        change: &'a Change,
        file: &'a ChangedFile,
        moved: &'a HashSet<&'a str>,
    ) -> Option<Self> {
        let added: Vec<_> = file.hunks.iter().map(|hunk| hunk.added.clone()).collect();
        let source = Source::around(&file.path, file.new_text(), &added)?;
        Some(Self {
            change,
            file,
            language: source.language,
            lines: source.text.lines().collect(),
            source,
            moved,
            whole: OnceCell::new(),
            old: OnceCell::new(),
        })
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

    /// Whether the change wrote a line, and did not just move or indent it.
    pub fn introduces(&self, line: usize) -> bool {
        self.file.adds(line) && !self.moved.contains(self.line(line))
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
            || self.language == Language::Rust && node.ancestors().any(marked)
    }

    pub fn hit(&self, line: usize, message: impl Into<String>) -> Hit {
        Hit::at(&self.file.path, line, message)
    }
}
