//! Reading and writing the plain files that the pass shares with other programs.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::digest;

/// Adds to a file in one write, which other writers cannot split. Returns its length before.
pub fn append(path: &Path, text: &str) -> Result<u64> {
    let write = || -> io::Result<u64> {
        crate::files::create_folders(path.parent().unwrap_or(Path::new(".")))?;
        let mut file = File::options().create(true).append(true).open(path)?;
        let before = file.metadata()?.len();
        let ends_line = before == 0 || read_from(path, before - 1)?.starts_with('\n');
        file.write_all(format!("{}{text}", if ends_line { "" } else { "\n" }).as_bytes())?;
        Ok(before)
    };
    write().with_context(|| format!("cannot add to {}", path.display()))
}

pub fn read_from(path: &Path, start: u64) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(start))?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The last `most` bytes of a file.
pub fn read_end(path: &Path, most: u64) -> io::Result<String> {
    read_from(path, fs::metadata(path)?.len().saturating_sub(most))
}

/// A JSON number, even one in quotes.
pub fn number_in(value: &Value) -> Option<f64> {
    let quoted = || value.as_str()?.trim().trim_end_matches('%').parse().ok();
    value.as_f64().or_else(quoted).filter(|number: &f64| number.is_finite())
}

/// Hex digits that no other call, in any process, gives.
pub fn unique_mark() -> String {
    static MADE: AtomicU64 = AtomicU64::new(0);
    let nanos = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let count = MADE.fetch_add(1, Ordering::Relaxed);
    digest::short(10, [format!("{} {nanos} {count}", std::process::id())])
}

/// `text` on one line, for the build log and for notices.
pub fn one_line(text: &str) -> String {
    crate::secrets::redact(text).split_whitespace().collect::<Vec<_>>().join(" ")
}
