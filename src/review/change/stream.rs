//! The lines of a file of any size, in bounded memory, decoded as a file that is held would be.

use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::READ_LIMIT;
use crate::git::{Blob, Oid, Repo};
use crate::text;

/// How much of its start decides a file's encoding, and whether it is binary.
const HEAD: u64 = 8000;
const CHUNK: u64 = 256 << 10;
/// A longer line comes in parts.
const LONGEST_LINE: usize = 4 << 20;
/// How much of one part is repeated in the next, so that no match is cut in two.
const OVERLAP: usize = 64 << 10;
/// Stands where a line was cut, so that a pattern does not take that place for its start or end.
const CUT: &str = "…";

/// Takes a line and its number, and says whether to read on. The parts of a line share its number.
pub type Visitor<'a> = &'a mut dyn FnMut(usize, &str) -> ControlFlow<()>;

#[derive(Clone, Debug)]
pub enum Content {
    Blob(Oid),
    /// Uncommitted work that is too large to copy into a snapshot.
    Disk(PathBuf),
}

impl Content {
    /// The start of the text. `None` if it is binary.
    pub(super) fn head(&self, repo: &Repo) -> Result<Option<String>> {
        self.open(repo, |bytes| {
            let mut head = Vec::new();
            bytes.take(HEAD).read_to_end(&mut head)?;
            // The cut may fall inside a UTF-16 pair.
            let shorter = || text::decode(&head[..head.len().saturating_sub(2)]);
            Ok(text::decode(&head).or_else(|| (head.len() as u64 == HEAD).then(shorter)?))
        })
    }

    pub fn each_line(&self, repo: &Repo, visit: Visitor<'_>) -> Result<()> {
        self.open(repo, |bytes| each_line(bytes, visit))
    }

    fn open<T>(&self, repo: &Repo, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        match self {
            Self::Disk(path) => read(&mut File::open(path)?),
            Self::Blob(id) => match repo.blob(id.as_str(), READ_LIMIT)? {
                Blob::Bytes(bytes) => read(&mut &bytes[..]),
                Blob::TooLarge(_) => repo.stream_blob(id, read),
                Blob::Missing => bail!("this clone lacks the blob {}", id.short()),
            },
        }
    }
}

fn each_line(bytes: &mut dyn Read, visit: Visitor<'_>) -> Result<()> {
    let mut raw = Vec::new();
    bytes.take(HEAD).read_to_end(&mut raw)?;
    let (mark, big_endian) = match text::utf16(&raw) {
        Some((units, big_endian)) => (raw.len() - units.len(), Some(big_endian)),
        None => (if raw.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 }, None),
    };
    raw.drain(..mark);
    let (mut pending, mut number) = (Vec::new(), 1);
    loop {
        let is_last = bytes.take(CHUNK).read_to_end(&mut raw)? == 0;
        let searched = pending.len();
        match big_endian {
            Some(big_endian) => pending.extend(take_utf16(&mut raw, big_endian).bytes()),
            None => pending.append(&mut raw),
        }
        let last_break = memchr::memrchr(b'\n', &pending[searched..]);
        let whole =
            if is_last { pending.len() } else { last_break.map_or(0, |it| searched + it + 1) };
        for line in text::utf8_with_latin1(&pending[..whole]).lines() {
            if visit(number, line).is_break() {
                return Ok(());
            }
            number += 1;
        }
        pending.drain(..whole);
        if is_last {
            return Ok(());
        }
        if pending.len() > LONGEST_LINE {
            if visit(number, &(text::utf8_with_latin1(&pending) + CUT)).is_break() {
                return Ok(());
            }
            pending.splice(..pending.len() - OVERLAP, CUT.bytes());
        }
    }
}

/// Decodes `raw`, and leaves in it what the next chunk has to complete.
fn take_utf16(raw: &mut Vec<u8>, big_endian: bool) -> String {
    let pair = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    let mut units: Vec<u16> = raw.as_chunks().0.iter().copied().map(pair).collect();
    units.pop_if(|last| (0xD800..0xDC00).contains(last));
    raw.drain(..units.len() * 2);
    String::from_utf16_lossy(&units)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(mut bytes: &[u8]) -> Vec<(usize, String)> {
        let mut lines = Vec::new();
        let mut keep = |number, line: &str| {
            lines.push((number, line.to_owned()));
            ControlFlow::Continue(())
        };
        each_line(&mut bytes, &mut keep).unwrap();
        lines
    }

    #[test]
    fn a_stream_gives_the_lines_of_the_decoded_text() {
        let text = format!("{}last", "a café, 🙂\r\n\n".repeat(60_000));
        let marked = format!("\u{feff}{text}");
        let little = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [marked.into_bytes(), little, big, b"caf\xe9\nx\n".to_vec(), Vec::new()] {
            let held = text::decode(&bytes).unwrap();
            assert!(lines(&bytes).into_iter().eq((1..).zip(held.lines().map(str::to_owned))));
        }
    }

    #[test]
    fn a_very_long_line_comes_in_marked_parts_under_one_number() {
        let parts = lines(format!("{}\nnext\n", "x".repeat(5 << 20)).as_bytes());
        assert_eq!(parts.iter().map(|(number, _)| *number).collect::<Vec<_>>(), [1, 1, 2]);
        assert!(parts[0].1.ends_with(CUT) && parts[1].1.starts_with(CUT));
    }
}
