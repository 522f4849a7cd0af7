//! The JSONL file to which other programs append events. Each line is taken exactly once.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{intake, paths};
use crate::config::Scope;
use crate::context::Context;
use crate::digest;
use crate::journal::Fact;
use crate::journal::Journal;
use crate::journal::events::{EventType, Status};
use crate::outcome::problem;

const DEFAULT_FILE: &str = "events.jsonl";
/// Lines are taken this many to a transaction, so that no hook waits long for the write lock.
const BATCH: usize = 5000;
/// A line is read up to here, which is past the size of any acceptable event.
const LONGEST_LINE: usize = 1 << 20;
/// The bytes before the position that show whether the file has been rewritten.
const WITNESS: u64 = 256;

/// How far the file has been read.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Position {
    offset: u64,
    lines: u64,
    witness: String,
}

/// Adds new lines to the journal, in at most `batches` batches. Says whether any are left.
pub fn catch_up(cx: &Context, batches: usize) -> Result<bool> {
    let path = followed_file(cx)?;
    match path.metadata() {
        Err(_) => return Ok(false),
        Ok(found) if !found.is_file() => bail!("monitor.follow is not a regular file"),
        Ok(_) => {}
    }
    let file = File::open(&path).context("cannot read the followed events file")?;
    let (journal, key) = (cx.journal()?, position_key(cx, &path));
    for _ in 0..batches {
        if resume(journal, &key, &file)?.offset == file.metadata()?.size() {
            return Ok(false);
        }
        if journal.atomically(|| take_batch(journal, &key, &file))? < BATCH {
            return Ok(false);
        }
    }
    Ok(true)
}

/// By the path within the repository, so that moving the repository repeats nothing.
fn position_key(cx: &Context, path: &Path) -> String {
    match path.strip_prefix(cx.repo.root()) {
        Ok(within) => format!("{}:{}", cx.repo.worktree_id().0, within.display()),
        Err(_) => path.display().to_string(),
    }
}

fn followed_file(cx: &Context) -> Result<PathBuf> {
    let Some(named) = &cx.config_or_default().monitor.follow else {
        return Ok(cx.state()?.path(DEFAULT_FILE));
    };
    let path = paths::configured(cx, named)?;
    let root = cx.repo.root().canonicalize()?;
    let is_outside = path.canonicalize().is_ok_and(|real| !real.starts_with(root));
    // `[monitor]` needs no approval, so the repository may not aim it at the owner's other files.
    if is_outside && !is_set_by_owner(cx, named)? {
        return Err(problem(
            "monitor.follow in jarvis.toml names a file outside the work tree",
            "set it in jarvis/config.toml in the git directory instead",
        ));
    }
    Ok(path)
}

fn is_set_by_owner(cx: &Context, named: &str) -> Result<bool> {
    let layers = cx.layers()?;
    let own = layers.iter().filter(|layer| layer.scope != Scope::Project);
    let mut values = own.filter_map(|layer| layer.table.get("monitor")?.get("follow")?.as_str());
    Ok(values.any(|value| value == named))
}

/// Where reading goes on: the start, if the file was truncated or replaced by another.
fn resume(journal: &Journal, key: &str, file: &File) -> Result<Position> {
    let known = journal.fact::<Position>(Fact::FollowPosition(key))?;
    Ok(known
        .filter(|it| witness(file, it.offset).as_ref() == Some(&it.witness))
        .unwrap_or_default())
}

fn witness(file: &File, offset: u64) -> Option<String> {
    let mut bytes = vec![0; usize::try_from(offset.min(WITNESS)).ok()?];
    file.read_exact_at(&mut bytes, offset.saturating_sub(WITNESS)).ok()?;
    Some(digest::short(16, [bytes]))
}

/// Returns how many lines it took.
fn take_batch(journal: &Journal, key: &str, mut file: &File) -> Result<usize> {
    let mut at = resume(journal, key, file)?;
    file.seek(SeekFrom::Start(at.offset))?;
    let mut reader = BufReader::new(file);
    let (mut taken, mut refused, mut first_refusal) = (0, 0, None);
    while taken < BATCH {
        let Line { start, length, is_whole } = read_line(&mut reader)?;
        let event = if length > start.len() {
            Err(anyhow::anyhow!("the line is over 1 MiB"))
        } else {
            intake::from_line(&start)
        };
        match event {
            Ok(Some(event)) => journal.append(&event)?,
            // Its writer has not finished it.
            _ if !is_whole => break,
            Ok(None) => {}
            Err(error) => {
                refused += 1;
                first_refusal.get_or_insert_with(|| format!("line {}: {error}", at.lines + 1));
            }
        }
        taken += 1;
        at.offset += length as u64;
        at.lines += u64::from(is_whole);
    }
    if let Some(first) = first_refusal {
        journal.record(
            EventType::LinesRefused,
            Status::Warn,
            &json!({ "lines": refused, "first": first }),
        )?;
    }
    at.witness = witness(file, at.offset).unwrap_or_default();
    journal.set_fact(Fact::FollowPosition(key), &at)?;
    Ok(taken)
}

#[derive(Default)]
struct Line {
    /// Its first [`LONGEST_LINE`] bytes.
    start: Vec<u8>,
    length: usize,
    /// Whether it has its line end.
    is_whole: bool,
}

/// A line ends in LF, CRLF or CR.
fn read_line(reader: &mut impl BufRead) -> std::io::Result<Line> {
    let mut line = Line::default();
    while !line.is_whole {
        let ahead = reader.fill_buf()?;
        let end = memchr::memchr2(b'\n', b'\r', ahead);
        let used =
            end.map_or(ahead.len(), |at| at + 1 + usize::from(ahead[at..].starts_with(b"\r\n")));
        if used == 0 {
            break;
        }
        line.start.extend(&ahead[..used.min(LONGEST_LINE - line.start.len())]);
        (line.length, line.is_whole) = (line.length + used, end.is_some());
        reader.consume(used);
    }
    Ok(line)
}
