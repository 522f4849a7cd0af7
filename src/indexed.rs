//! A text that is asked many questions, each of which costs about as much as its answer.

use std::any::Any;
use std::borrow::Cow;
use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use crate::data::Lines;
use crate::memo::Memo;
use crate::words;

/// About as many searches from end to end as the index costs. Most texts never get one.
const SCANS: usize = 64;
/// No more bytes than this are quicker to search than to look up.
const SHORT: usize = 512;
/// The length of the pieces in the index.
const PIECE: usize = 4;

/// Gives the same answers as the plain text.
#[derive(Default)]
pub struct Indexed<'a> {
    text: Cow<'a, str>,
    scans: AtomicUsize,
    pieces: OnceLock<Pieces>,
    lines: OnceLock<Lines>,
    memo: Memo<String>,
}

impl Deref for Indexed<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl<'a> Indexed<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn of_lines<T: AsRef<str>>(lines: impl IntoIterator<Item = T>) -> Self {
        Self::new(lines.into_iter().fold(String::new(), |all, it| all + it.as_ref() + "\n"))
    }

    /// A fact about the text, worked out once for each place in the code that asks.
    #[track_caller]
    pub fn once<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        self.once_for("", make)
    }

    /// As [`Indexed::once`], for each key.
    #[track_caller]
    pub fn once_for<T: Any + Send + Sync>(&self, key: &str, make: impl FnOnce() -> T) -> Arc<T> {
        self.memo.get(key.to_owned(), make)
    }

    #[track_caller]
    pub fn try_once_for<T: Any + Send + Sync>(
        &self,
        key: &str,
        make: impl FnOnce() -> anyhow::Result<T>,
    ) -> anyhow::Result<Arc<T>> {
        self.memo.try_get(key.to_owned(), make)
    }

    /// Where a needle starts within some bytes, ascending and without overlap.
    pub fn starts(&self, bytes: Range<usize>, needle: &str) -> impl Iterator<Item = usize> {
        let (text, needle) = (self.text.as_bytes(), needle.as_bytes());
        let Range { start, end } = bytes;
        let is_worth_it = bytes.len() > SHORT
            && needle.len() >= PIECE
            && u32::try_from(text.len()).is_ok()
            && self.is_busy();
        let pieces = is_worth_it.then(|| self.pieces.get_or_init(|| Pieces::of(text)));
        let scanned = pieces.is_none().then(|| {
            let within = text.get(start..end).unwrap_or_default();
            memchr::memmem::find_iter(within, needle).map(move |at| start + at)
        });
        let mut free = start;
        let candidates = pieces.into_iter().flat_map(move |it| it.candidates(needle, start));
        let looked_up =
            candidates.take_while(move |at| at + needle.len() <= end).filter(move |at| {
                let is_there = *at >= free && text[*at..].starts_with(needle);
                free = if is_there { at + needle.len() } else { free };
                is_there
            });
        scanned.into_iter().flatten().chain(looked_up)
    }

    fn is_busy(&self) -> bool {
        self.scans.fetch_add(1, Ordering::Relaxed) >= SCANS
    }

    pub fn contains(&self, needle: &str) -> bool {
        let search = || self.starts(0..self.len(), needle).next().is_some();
        if needle.len() < PIECE && self.len() > SHORT {
            *self.once_for(needle, search)
        } else {
            search()
        }
    }

    pub fn has_word(&self, word: &str) -> bool {
        !word.is_empty() && self.places(word).next().is_some()
    }

    /// As [`words::places`].
    pub fn places<'s>(&'s self, word: &'s str) -> impl Iterator<Item = (&'s str, &'s str)> {
        self.places_in(0..self.len(), word)
    }

    /// As if some bytes were the whole text.
    pub fn places_in<'s>(
        &'s self,
        bytes: Range<usize>,
        word: &'s str,
    ) -> impl Iterator<Item = (&'s str, &'s str)> {
        let (part, offset) = (self.get(bytes.clone()).unwrap_or_default(), bytes.start);
        words::whole_among(part, word, self.starts(bytes, word).map(move |at| at - offset))
    }

    /// The lines that hold a needle, each once and with its number.
    pub fn lines_with(&self, needle: &str) -> impl Iterator<Item = (usize, &str)> {
        let mut last = 0;
        let starts = self.starts(0..self.len(), needle).take_while(|at| *at < self.len());
        let numbers = starts.filter(|_| !needle.contains('\n')).map(|at| self.line_of(at));
        numbers
            .filter(move |it| std::mem::replace(&mut last, *it) != *it)
            .map(|it| (it, self.line(it)))
    }

    fn numbering(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::of(self))
    }

    /// The number of the line that holds a byte. Lines count from 1.
    pub fn line_of(&self, byte: usize) -> usize {
        self.numbering().at(byte)
    }

    /// The first byte of a line, or the end of the text.
    pub fn line_start(&self, number: usize) -> usize {
        self.numbering().start(number).unwrap_or(self.len())
    }

    /// Without its line break, and empty if there is no such line.
    pub fn line(&self, number: usize) -> &str {
        let line = &self[self.line_start(number)..self.line_start(number + 1)];
        line.strip_suffix('\n').map_or(line, |it| it.strip_suffix('\r').unwrap_or(it))
    }

    /// From the start of a line up to a byte in it.
    pub fn line_before(&self, byte: usize) -> &str {
        &self[self.line_start(self.line_of(byte))..byte]
    }

    /// The column of a byte, in characters from 1.
    pub fn column_of(&self, byte: usize) -> usize {
        let before = self.line_before(byte);
        1 + if *self.once(|| self.is_ascii()) { before.len() } else { before.chars().count() }
    }
}

/// Where each run of a few bytes stands, grouped by its hash.
struct Pieces {
    bits: u32,
    /// Where each group starts in `places`, and where the last one ends.
    groups: Vec<u32>,
    /// Ascending within a group.
    places: Vec<u32>,
}

fn hash(piece: &[u8], bits: u32) -> usize {
    let number = piece.first_chunk().map_or(0, |it| u32::from_le_bytes(*it));
    (number.wrapping_mul(0x9E37_79B1) >> (u32::BITS - bits)) as usize
}

impl Pieces {
    fn of(text: &[u8]) -> Self {
        let bits = (text.len() / PIECE).max(2).ilog2().min(20);
        let mut groups = vec![0_u32; (1 << bits) + 2];
        text.windows(PIECE).for_each(|piece| groups[hash(piece, bits) + 2] += 1);
        (1..groups.len()).for_each(|at| groups[at] += groups[at - 1]);
        let mut places = vec![0; text.len()];
        for (at, piece) in (0..).zip(text.windows(PIECE)) {
            let next = &mut groups[hash(piece, bits) + 1];
            places[*next as usize] = at;
            *next += 1;
        }
        Self { bits, groups, places }
    }

    /// Where a needle may start from a byte on, by the rarest of its pieces.
    fn candidates(&self, needle: &[u8], from: usize) -> impl Iterator<Item = usize> {
        let groups = needle.windows(PIECE).map(|piece| {
            let group = hash(piece, self.bits);
            &self.places[self.groups[group] as usize..self.groups[group + 1] as usize]
        });
        let (offset, rarest) = groups.enumerate().min_by_key(|it| it.1.len()).unwrap_or_default();
        let first = rarest.partition_point(|at| (*at as usize) < from + offset);
        rarest[first..].iter().map(move |at| *at as usize - offset)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn the_index_answers_as_the_plain_text_does(
            text in "[abé .\n]{600,900}",
            needles in prop::collection::vec("[abé .\n]{1,5}", 3 * SCANS),
            skipped in 0..80_usize,
        ) {
            let (indexed, from) = (Indexed::new(&text), text.ceil_char_boundary(skipped));
            for needle in &needles {
                prop_assert_eq!(indexed.contains(needle), text.contains(needle));
                let places = indexed.places_in(from..text.len(), needle);
                prop_assert!(places.eq(words::places(&text[from..], needle)));
                let lines = (1..).zip(text.lines()).filter(|it| it.1.contains(needle));
                prop_assert!(indexed.lines_with(needle).eq(lines));
            }
            prop_assert!(indexed.pieces.get().is_some());
        }
    }
}
