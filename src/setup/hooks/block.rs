//! Jarvis's lines in a file that belongs to someone else. Taking them out restores every byte.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};

use crate::setup::Changes;

pub const OPENING: &str = "# >>> jarvis";
pub const CLOSING: &str = "# <<< jarvis";

/// The text before and after the first block. One that lacks its closing line is no block.
pub fn around(text: &str) -> Option<(&str, &str)> {
    let mut start = None;
    let mut at = 0;
    for line in text.split_inclusive('\n') {
        if line.trim_start().starts_with(OPENING) {
            start = Some(at);
        }
        at += line.len();
        if let Some(start) = start.filter(|_| line.trim() == CLOSING) {
            return Some((&text[..start], &text[at..]));
        }
    }
    None
}

pub fn without_blocks(mut text: &str) -> String {
    let mut rest = String::new();
    while let Some((before, after)) = around(text) {
        rest.push_str(before);
        text = after;
    }
    rest + text
}

/// `text` with `block` after its first `lines` lines, unless the last of them is unfinished.
pub fn inserted(text: &str, lines: usize, block: &str) -> Option<String> {
    let (before, after) = text.split_at(text.split_inclusive('\n').take(lines).map(str::len).sum());
    (before.is_empty() || before.ends_with('\n')).then(|| [before, block, after].concat())
}

/// A file's exact text, which is empty if there is no such file.
pub fn read(path: &Path) -> Result<String> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        read => read.with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Takes the blocks out of a file, and removes a file that held nothing else.
pub fn strip(path: &Path, changes: &mut Changes) -> Result<()> {
    let Some(text) = read(path).ok().filter(|text| around(text).is_some()) else { return Ok(()) };
    let rest = without_blocks(&text);
    if rest.is_empty() { changes.remove(path) } else { changes.write(path, &rest) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const BLOCK: &str = "# >>> jarvis: why\nline\n# <<< jarvis\n";

    #[test]
    fn a_block_that_lost_its_end_swallows_nothing() {
        let text = format!("# >>> jarvis\nmine\n{BLOCK}last");
        assert_eq!(without_blocks(&text), "# >>> jarvis\nmine\nlast");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn removal_undoes_insertion(text in "(\\PC{0,5}(\n|\r\n)?){0,5}", lines in 0_usize..4) {
            if let Some(edited) = inserted(&text, lines, BLOCK) {
                prop_assert_eq!(without_blocks(&edited), text);
            }
        }
    }
}
