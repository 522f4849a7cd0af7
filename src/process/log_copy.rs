//! A log that follows the files in which a running command's output is captured.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result};

pub(super) struct LogCopy<'a> {
    log: File,
    /// Each with how much of it has been copied.
    streams: Vec<(&'a File, u64)>,
}

impl<'a> LogCopy<'a> {
    pub fn open(path: &Path, streams: impl Iterator<Item = &'a File>) -> Result<Self> {
        let log = File::options().create(true).append(true).open(path);
        let log = log.with_context(|| format!("cannot open {}", path.display()))?;
        Ok(Self { log, streams: streams.map(|file| (file, 0)).collect() })
    }

    /// A log that cannot be written is no reason to stop the command, whose output is kept anyway.
    pub fn catch_up(&mut self) {
        let mut buffer = vec![0; 64 << 10];
        for (file, copied) in &mut self.streams {
            // Only up to here, or a command that never stops writing would never time out.
            let end = file.metadata().map_or(0, |it| it.len());
            while *copied < end
                && let Ok(length @ 1..) = file.read_at(&mut buffer, *copied)
            {
                let _ = self.log.write_all(&buffer[..length]);
                *copied += length as u64;
            }
        }
    }
}
