//! Line diffs of two texts in memory. libgit2 does this and never sees the repository.

use std::ops::Range;

use anyhow::Result;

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
    let mut options = git2::DiffOptions::new();
    options.context_lines(0).force_text(true).indent_heuristic(true).ignore_whitespace_eol(true);
    let (old, new) = (old.as_bytes(), new.as_bytes());
    let patch = git2::Patch::from_buffers(old, None, new, None, Some(&mut options))?;
    // For an empty side, git gives the line before the gap.
    let range = |start: u32, count: u32| {
        let start = start as usize + usize::from(count == 0);
        start..start + count as usize
    };
    (0..patch.num_hunks())
        .map(|index| {
            let (hunk, _) = patch.hunk(index)?;
            Ok(Hunk {
                removed: range(hunk.old_start(), hunk.old_lines()),
                added: range(hunk.new_start(), hunk.new_lines()),
            })
        })
        .collect()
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
}
