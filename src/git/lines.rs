//! Line diffs of two texts in memory. libgit2 does this and never sees the repository.

use std::ops::Range;

use anyhow::Result;
use memchr::{memchr, memchr_iter, memmem, memrchr};

/// A run of lines that was replaced. Lines count from 1, and either range may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub removed: Range<usize>,
    pub added: Range<usize>,
}

pub fn hunks(old: &str, new: &str) -> Result<Vec<Hunk>> {
    if old == new {
        return Ok(Vec::new());
    }
    if old.is_empty() || new.is_empty() {
        let all = |text: &str| 1..text.lines().count() + 1;
        return Ok(vec![Hunk { removed: all(old), added: all(new) }]);
    }
    let mut hunks = Vec::new();
    narrow(
        Part { text: old.as_bytes(), skipped: 0 },
        Part { text: new.as_bytes(), skipped: 0 },
        &mut hunks,
    )?;
    Ok(hunks)
}

/// How many equal bytes stay beside a change, so that git places its hunk as it would in the whole file.
const MARGIN: usize = 2048;

/// Whole lines of a text.
#[derive(Clone, Copy)]
struct Part<'a> {
    text: &'a [u8],
    /// How many lines come before them.
    skipped: usize,
}

impl Part<'_> {
    fn split_at(self, at: usize) -> (Self, Self) {
        let (first, rest) = self.text.split_at(at);
        let skipped = self.skipped + memchr_iter(b'\n', first).count();
        (Self { text: first, ..self }, Self { text: rest, skipped })
    }

    /// The start of the line that holds a byte.
    fn line_start(self, at: usize) -> usize {
        memrchr(b'\n', &self.text[..at]).map_or(0, |end| end + 1)
    }
}

/// libgit2 hashes every byte that it is given, twice. So it gets only the places that differ.
fn narrow(old: Part, new: Part, hunks: &mut Vec<Hunk>) -> Result<()> {
    const STEP: usize = 256;
    if old.text == new.text {
        return Ok(());
    }
    let is_same = |(one, other): &(&[u8], &[u8])| one == other;
    let head = old.text.chunks_exact(STEP).zip(new.text.chunks_exact(STEP)).take_while(is_same);
    let head = old.line_start((head.count() * STEP).saturating_sub(MARGIN));
    let (old, new) = (old.split_at(head).1, new.split_at(head).1);
    let tail = old.text.rchunks_exact(STEP).zip(new.text.rchunks_exact(STEP)).take_while(is_same);
    // Where head and tail overlap, the change could stand anywhere in both, so both keep a margin.
    let shorter = old.text.len().min(new.text.len());
    let tail =
        (tail.count() * STEP).min(shorter.saturating_sub(MARGIN + STEP)).saturating_sub(MARGIN);
    let tail = memchr(b'\n', &old.text[old.text.len() - tail..]).map_or(0, |end| tail - end - 1);
    let [old, new] = [old, new].map(|it| Part { text: &it.text[..it.text.len() - tail], ..it });
    let Some((in_old, in_new)) = anchor(old, new) else { return diff(old, new, hunks) };
    let (old, new) = (old.split_at(in_old), new.split_at(in_new));
    narrow(old.0, new.0, hunks)?;
    narrow(old.1, new.1, hunks)
}

/// A line in the middle of a long run that both have once, at nearly the same place. The run is
/// longer than the shift, so no shorter diff goes past it.
fn anchor(old: Part, new: Part) -> Option<(usize, usize)> {
    const RUN: usize = 2 * MARGIN;
    let only_place = |text: &[u8], run: &[u8], near: usize| {
        let start = near.saturating_sub(RUN);
        let around = text.get(start..text.len().min(near + 2 * RUN))?;
        let first = memmem::find(around, run)?;
        memmem::find(&around[first + 1..], run).is_none().then_some(start + first)
    };
    let try_at = |quarters: usize| {
        let middle = old.line_start(old.text.len() / 4 * quarters);
        let start = middle.checked_sub(MARGIN)?;
        let run = old.text.get(start..start + RUN)?;
        only_place(old.text, run, start)?;
        Some((middle, only_place(new.text, run, start)? + MARGIN))
    };
    [2, 1, 3].into_iter().filter(|_| old.text.len() > 4 * RUN).find_map(try_at)
}

fn diff(old: Part, new: Part, hunks: &mut Vec<Hunk>) -> Result<()> {
    let mut options = git2::DiffOptions::new();
    options.context_lines(0).force_text(true).indent_heuristic(true).ignore_whitespace_eol(true);
    let patch = git2::Patch::from_buffers(old.text, None, new.text, None, Some(&mut options))?;
    // For an empty side, git gives the line before the gap.
    let range = |part: Part, start: u32, count: u32| {
        let start = part.skipped + start as usize + usize::from(count == 0);
        start..start + count as usize
    };
    for index in 0..patch.num_hunks() {
        let (hunk, _) = patch.hunk(index)?;
        hunks.push(Hunk {
            removed: range(old, hunk.old_start(), hunk.old_lines()),
            added: range(new, hunk.new_start(), hunk.new_lines()),
        });
    }
    Ok(())
}

/// The change to one file as `git diff` prints it.
pub fn unified_diff(path: &str, old: &[u8], new: &[u8]) -> Result<String> {
    let path = Some(std::path::Path::new(path));
    let diff = git2::Patch::from_buffers(old, path, new, path, None)?.to_buf()?;
    Ok(crate::text::utf8_with_latin1(&diff))
}

/// Two edited versions of `base` in one. `None` if they conflict.
pub fn merge_texts(base: &[u8], one: &[u8], other: &[u8]) -> Result<Option<Vec<u8>>> {
    let [base, one, other] = [base, one, other].map(|bytes| {
        let mut input = git2::MergeFileInput::new();
        input.content(bytes);
        input
    });
    // This starts the library, which `merge_file` needs and does not do.
    drop(git2::Buf::new());
    let merged = git2::merge_file(&base, &one, &other, None)?;
    Ok(merged.is_automergeable().then(|| merged.content().to_vec()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hunks_number_both_sides_from_one() {
        assert_eq!(
            hunks("a\nb\nc\n", "new\na\nc\n").unwrap(),
            [Hunk { removed: 1..1, added: 1..2 }, Hunk { removed: 2..3, added: 3..3 }]
        );
        assert_eq!(hunks("", "a\nb").unwrap(), [Hunk { removed: 1..1, added: 1..3 }]);
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_large_file_is_diffed_as_well_in_parts_as_whole(
            edits in proptest::collection::vec((0..1001_usize, 0..4_usize, 0..4_usize), 1..8),
            end in "\n?",
        ) {
            let function = |name: String| format!("def {name}():\n    return é('{name}')\n\n");
            let old: Vec<String> = (0..1000).map(|at| function(format!("old_{at}"))).collect();
            let (mut new, only_adds) = (old.clone(), edits.iter().all(|it| it.1 == 0));
            for (at, removed, added) in edits {
                let range = at.min(new.len())..(at + removed).min(new.len());
                new.splice(range, (0..added).map(|it| function(format!("new_{at}_{it}"))));
            }
            let (old, new) = (old.concat(), new.concat() + "last" + &end);
            let whole = |old: &str, new: &str| {
                let [old, new] = [old, new].map(|it| Part { text: it.as_bytes(), skipped: 0 });
                let mut hunks = Vec::new();
                diff(old, new, &mut hunks).map(|()| hunks).unwrap()
            };
            for old in [old.clone(), old + "last" + &end] {
                let (ours, gits) = (hunks(&old, &new).unwrap(), whole(&old, &new));
                let (mut patched, wanted): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
                for Hunk { removed, added } in ours.iter().rev() {
                    let lines = wanted[added.start - 1..added.end - 1].iter().copied();
                    patched.splice(removed.start - 1..removed.end - 1, lines);
                }
                assert_eq!(patched, wanted);
                // Which of several blank lines a replacement keeps is a tie, and may fall either way.
                let size = |all: &[Hunk]| all.iter().map(|it| it.added.len()).sum::<usize>();
                assert!(size(&ours) <= size(&gits));
                assert!(!only_adds || ours == gits);
            }
        }
    }

    #[test]
    fn a_line_added_among_equal_ones_is_one_hunk() {
        let (old, new) = ("same\n".repeat(9000), "same\n".repeat(9001));
        let [only] = &hunks(&old, &new).unwrap()[..] else { panic!("one hunk") };
        assert_eq!((only.removed.len(), only.added.len()), (0, 1));
        assert_eq!(hunks(&format!("a\n{old}b\n"), &format!("c\nd\n{old}e\n")).unwrap().len(), 2);
    }
}
