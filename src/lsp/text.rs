//! A file's text as a review reads it, and places in it as the editor counts them.

use std::ops::Range as Bytes;
use std::path::Path;

use lsp_types::{Position, PositionEncodingKind, Range, TextEdit};

use crate::git::{self, Hunk};

const MARK: &str = "\u{feff}";
/// How much of a line has to be left, from 0 to 1, for it to count as edited and not as replaced.
const LIKENESS: f64 = 0.5;

/// What a column counts.
#[derive(Clone, Copy, Default)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Encoding {
    pub fn named(kind: &PositionEncodingKind) -> Option<Self> {
        [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|it| it.kind() == *kind)
    }

    pub fn kind(self) -> PositionEncodingKind {
        match self {
            Self::Utf8 => PositionEncodingKind::UTF8,
            Self::Utf16 => PositionEncodingKind::UTF16,
            Self::Utf32 => PositionEncodingKind::UTF32,
        }
    }

    fn width(self, text: &str) -> usize {
        match self {
            Self::Utf8 => text.len(),
            Self::Utf16 => text.encode_utf16().count(),
            Self::Utf32 => text.chars().count(),
        }
    }
}

/// Lines count from 1, as in a finding.
pub struct Text {
    /// With LF at the end of each line, and no byte-order mark.
    pub body: String,
    /// The byte-order mark, if the editor counts it as a character.
    mark: &'static str,
    line_end: &'static str,
    starts: Vec<usize>,
}

impl Text {
    pub fn new(given: &str) -> Self {
        let mark = if given.starts_with(MARK) { MARK } else { "" };
        let body = given[mark.len()..].replace("\r\n", "\n");
        let crlf_count = given.len() - mark.len() - body.len();
        let breaks = memchr::memchr_iter(b'\n', body.as_bytes()).map(|at| at + 1);
        let starts: Vec<usize> = std::iter::once(0).chain(breaks).collect();
        let line_end = if crlf_count * 2 >= starts.len() { "\r\n" } else { "\n" };
        Self { body, mark, line_end, starts }
    }

    /// `None` for a file that is missing, binary or very large.
    pub fn read(path: &Path) -> Option<Self> {
        crate::text::read_typed(path).ok().flatten().map(|text| Self::new(&text))
    }

    pub fn line(&self, number: usize) -> Option<&str> {
        self.body[self.start_of(number)?..].split('\n').next()
    }

    pub fn start_of(&self, number: usize) -> Option<usize> {
        self.starts.get(number.checked_sub(1)?).copied()
    }

    pub fn last_line(&self) -> usize {
        self.starts.len() - usize::from(self.body.ends_with('\n'))
    }

    pub fn range(&self, bytes: Bytes<usize>, encoding: Encoding) -> Range {
        let [start, end] = [bytes.start, bytes.end].map(|offset| {
            let line = self.starts.partition_point(|start| *start <= offset) - 1;
            let mark = if line == 0 { self.mark } else { "" };
            let before = &self.body[self.starts[line]..offset];
            position(line, encoding.width(mark) + encoding.width(before))
        });
        Range { start, end }
    }

    pub fn edit(&self, bytes: Bytes<usize>, new: &str, encoding: Encoding) -> TextEdit {
        TextEdit { range: self.range(bytes, encoding), new_text: new.replace('\n', self.line_end) }
    }

    /// The edit that makes this text into `new`, from the first line that differs to the last.
    pub fn edit_into(&self, new: &str, encoding: Encoding) -> TextEdit {
        fn shared<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> usize {
            pairs.take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum()
        }
        let old = &self.body;
        let head = shared(old.split_inclusive('\n').zip(new.split_inclusive('\n')));
        let [old_rest, new_rest] = [&old[head..], &new[head..]].map(|it| it.split_inclusive('\n'));
        let tail = shared(old_rest.rev().zip(new_rest.rev()));
        self.edit(head..old.len() - tail, &new[head..new.len() - tail], encoding)
    }
}

/// Both count from 0.
pub fn position(line: usize, column: usize) -> Position {
    let [line, character] = [line, column].map(|it| u32::try_from(it).unwrap_or(u32::MAX));
    Position { line, character }
}

/// Where the lines of a saved text are after the edits that are not saved.
pub struct Moves<'a> {
    saved: &'a Text,
    pub now: &'a Text,
    hunks: Vec<Hunk>,
}

impl<'a> Moves<'a> {
    pub fn new(saved: &'a Text, now: &'a Text) -> Self {
        Self { saved, now, hunks: git::hunks(&saved.body, &now.body).unwrap_or_default() }
    }

    /// `None` if the line was deleted, or written anew.
    pub fn follow(&self, line: usize) -> Option<usize> {
        match self.hunks.iter().rfind(|it| it.removed.start <= line) {
            None => Some(line),
            Some(hunk) if hunk.removed.end <= line => {
                Some(line - hunk.removed.end + hunk.added.end)
            }
            Some(hunk) => self.moved_or_edited(line, hunk),
        }
    }

    fn moved_or_edited(&self, line: usize, hunk: &Hunk) -> Option<usize> {
        let old = self.saved.line(line)?.trim();
        let new = |number: usize| self.now.line(number).unwrap_or_default().trim();
        let expected = hunk.added.start + (line - hunk.removed.start);
        let added = self.hunks.iter().flat_map(|it| it.added.clone());
        let moved = added.filter(|it| new(*it) == old).min_by_key(|it| it.abs_diff(expected));
        moved.or_else(|| {
            let near = hunk.added.clone().filter(|it| it.abs_diff(expected) <= 20);
            let alike = near.map(|it| (strsim::sorensen_dice(old, new(it)), it));
            let best = alike.max_by(|a, b| a.0.total_cmp(&b.0))?;
            (best.0 >= LIKENESS).then_some(best.1)
        })
    }
}
