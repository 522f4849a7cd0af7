//! A change cut into pieces small enough to fit any window, each with a key that survives a rebase.

use std::collections::HashMap;
use std::ops::Range;

use super::Privacy;
use crate::finding::Skipped;
use crate::git::Hunk;
use crate::lang::{self, Definition, DefinitionKind};
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::{digest, secrets};

/// A piece ends at the first blank line after this many bytes, and at the latest at the second figure.
const PIECE_BYTES: Range<usize> = 300..1500;

/// A changed file as a model may see it: redacted.
pub struct Excerpt {
    pub path: String,
    /// Such as `new file`.
    pub remark: Option<String>,
    pub old: Vec<String>,
    pub new: Vec<String>,
    pub old_definitions: Vec<Definition>,
    pub definitions: Vec<Definition>,
}

/// Lines count from 1, and either range may be empty.
#[derive(Clone, Debug)]
pub struct Piece {
    pub excerpt: usize,
    pub removed: Range<usize>,
    pub added: Range<usize>,
    pub key: String,
}

/// Only [`Pieces::of`] makes one, so every sheet has been past a [`Privacy`].
pub struct Pieces {
    pub(super) excerpts: Vec<Excerpt>,
    /// Source code first, so that a limit cuts off what matters least.
    pub all: Vec<Piece>,
    /// Files that the built-in rules read and the model may not.
    pub withheld: Vec<Skipped>,
}

impl Pieces {
    pub fn of(change: &Change, privacy: &Privacy, wanted: impl Fn(&str) -> bool) -> Self {
        let mut pieces = Self { excerpts: Vec::new(), all: Vec::new(), withheld: Vec::new() };
        let is_open = |file: &&ChangedFile| file.skipped.is_none() && wanted(&file.path);
        let mut files: Vec<&ChangedFile> = change.files.iter().filter(is_open).collect();
        files.sort_by_cached_key(|file| {
            let is_code = lang::of(&file.path, file.new_text()).is_some();
            (file.new.is_none(), !is_code, paths::is_test(&file.path))
        });
        for file in files {
            match privacy.withholds_file(file) {
                Some(reason) => {
                    let reason = format!("not sent to the model: {reason}");
                    pieces.withheld.push(Skipped::left_out(&file.path, reason));
                }
                None => pieces.add(file),
            }
        }
        pieces
    }

    fn add(&mut self, file: &ChangedFile) {
        if file.hunks.is_empty() {
            return;
        }
        let excerpt = Excerpt::of(file);
        let mut repeats: HashMap<String, usize> = HashMap::new();
        for Hunk { removed, added } in file.hunks.iter().flat_map(|hunk| excerpt.cut(hunk)) {
            let (gone, came) = (lines(&excerpt.old, &removed), lines(&excerpt.new, &added));
            if gone.iter().chain(came).all(|line| line.trim().is_empty()) {
                continue;
            }
            let mut above = lines(&excerpt.new, &(1..added.start)).iter().rev();
            let above = above.find(|line| !line.trim().is_empty()).map_or("", String::as_str);
            let function = excerpt.function_at(added.start).map_or("", |it| &it.name);
            let content =
                digest::of([&file.path, function, above, &gone.join("\n"), &came.join("\n")]);
            let repeat =
                repeats.entry(content.clone()).and_modify(|count| *count += 1).or_default();
            let key = format!("{content}.{repeat}");
            self.all.push(Piece { excerpt: self.excerpts.len(), removed, added, key });
        }
        self.excerpts.push(excerpt);
    }

    pub fn file_count(&self) -> usize {
        self.excerpts.len()
    }

    pub fn path(&self, piece: &Piece) -> &str {
        &self.excerpts[piece.excerpt].path
    }
}

impl Excerpt {
    fn of(file: &ChangedFile) -> Self {
        // The whole text at once: a private key is only recognised with its first line.
        let redacted = |text: &str| secrets::redact(text).lines().map(str::to_owned).collect();
        Self {
            path: file.path.clone(),
            remark: remark(file),
            old: redacted(file.old_text()),
            new: redacted(file.new_text()),
            old_definitions: lang::defined_names(&file.path, file.old_text()),
            definitions: lang::defined_names(&file.path, file.new_text()),
        }
    }

    pub fn function_at(&self, line: usize) -> Option<&Definition> {
        function_at(&self.definitions, line)
    }

    /// The last of the removed lines stay with the first of those that replace them.
    fn cut(&self, hunk: &Hunk) -> Vec<Hunk> {
        let (mut removed, added) =
            (paragraphs(&self.old, &hunk.removed), paragraphs(&self.new, &hunk.added));
        let (none_removed, none_added) =
            (hunk.removed.end..hunk.removed.end, hunk.added.start..hunk.added.start);
        let mut joined = if added.is_empty() { None } else { removed.pop() };
        let alone = removed.into_iter().map(|removed| Hunk { removed, added: none_added.clone() });
        let rest = added
            .into_iter()
            .map(|added| Hunk { removed: joined.take().unwrap_or(none_removed.clone()), added });
        alone.chain(rest).collect()
    }
}

/// What happened to a file as a whole, such as `new file`.
pub(super) fn remark(file: &ChangedFile) -> Option<String> {
    match (&file.old, &file.new) {
        (None, _) => Some("new file".to_owned()),
        (_, None) => Some("deleted".to_owned()),
        (Some(old), _) => {
            (old.entry.path != file.path).then(|| format!("renamed from {}", old.entry.path))
        }
    }
}

pub fn function_at(definitions: &[Definition], line: usize) -> Option<&Definition> {
    let holds = |it: &&Definition| {
        it.kind == DefinitionKind::Function && (it.line..=it.last_line).contains(&line)
    };
    definitions.iter().filter(holds).min_by_key(|it| it.last_line - it.line)
}

/// The lines of a range that counts from 1, as far as there are any.
pub fn lines<'a, T>(all: &'a [T], range: &Range<usize>) -> &'a [T] {
    let end = range.end.saturating_sub(1).min(all.len());
    &all[range.start.saturating_sub(1).min(end)..end]
}

/// Cuts at blank lines, so that writing more of a new file leaves its earlier pieces as they were.
fn paragraphs(all: &[String], range: &Range<usize>) -> Vec<Range<usize>> {
    let (mut cuts, mut start, mut bytes) = (Vec::new(), range.start, 0);
    for (number, line) in range.clone().zip(lines(all, range)) {
        let at_break = line.trim().is_empty() && bytes >= PIECE_BYTES.start;
        if number > start && (at_break || bytes + line.len() > PIECE_BYTES.end) {
            cuts.push(start..number);
            (start, bytes) = (number, 0);
        }
        // Each line also costs its number.
        bytes += line.len() + 6;
    }
    cuts.extend(Some(start..range.end).filter(|rest| !rest.is_empty()));
    cuts
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn every_line_is_in_one_piece_and_appending_moves_no_earlier_cut(
            all in prop::collection::vec("|[a-z ]{1,200}", 1..80),
        ) {
            let cuts = paragraphs(&all, &(1..all.len() + 1));
            prop_assert!(cuts.iter().cloned().flatten().eq(1..=all.len()));
            let mut earlier = paragraphs(&all, &(1..all.len()));
            earlier.pop();
            prop_assert!(cuts.starts_with(&earlier));
        }
    }
}
