//! Opening the journal: its format version, its migrations, and what to do with a damaged one.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode};

use super::Fact;
use super::Journal;
use super::alerts::{NewAlert, Priority};
use crate::clock;
use crate::files::Lock;
use crate::outcome::problem;

const FILE: &str = "journal.db";
/// In the store: every write changes one of these.
pub const FILES: [&str; 2] = [FILE, "journal.db-wal"];
const BUSY_WAIT: Duration = Duration::from_secs(20);
/// The size of the write-ahead log, which every process reads whole, from which it is worth emptying.
const TIDY_FROM: u64 = 64 << 10;

/// Entry N takes a journal from format N to N + 1. A released entry never changes.
const MIGRATIONS: [&[&str]; 1] = [&[
    include_str!("schema/core.sql"),
    include_str!("schema/events.sql"),
    include_str!("schema/alerts.sql"),
    include_str!("schema/findings.sql"),
    include_str!("schema/gates.sql"),
    include_str!("schema/model.sql"),
    include_str!("schema/notes.sql"),
    include_str!("schema/loops.sql"),
    include_str!("schema/proactive.sql"),
]];

impl Journal {
    pub fn exists(store: &Path) -> bool {
        store.join(FILE).exists()
    }

    /// The files of which one is written whenever the journal is.
    pub fn files(store: &Path) -> [std::path::PathBuf; 2] {
        FILES.map(|name| store.join(name))
    }

    pub fn open(store: &Path) -> Result<Self> {
        let opened = match Self::connect(store) {
            Err(error) if is_damage(&error) => set_aside(store).and_then(|()| Self::connect(store)),
            other => other,
        };
        opened.with_context(|| format!("cannot open the journal in {}", store.display()))
    }

    fn connect(store: &Path) -> Result<Self> {
        crate::files::create_folders(store)?;
        let sql = Connection::open(store.join(FILE))?;
        sql.busy_timeout(BUSY_WAIT)?;
        // A checkpoint syncs the disk, which a hook should not wait for on every commit.
        sql.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        sql.execute_batch(
            "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 200;
             PRAGMA journal_size_limit = 0",
        )?;
        let journal = Self { sql, store: store.to_owned() };
        if journal.format()? != MIGRATIONS.len() {
            journal.migrate()?;
            journal.tidy();
        }
        Ok(journal)
    }

    fn format(&self) -> Result<usize> {
        let version: u32 = self.sql.pragma_query_value(None, "user_version", |row| row.get(0))?;
        Ok(version as usize)
    }

    fn migrate(&self) -> Result<()> {
        // Changing the journal mode does not wait for other connections, so they wait here.
        let _alone = Lock::take(&self.store.join("locks/migration"))?;
        let Some(pending) = MIGRATIONS.get(self.format()?..) else {
            return Err(problem("it was written by a newer jarvis", "upgrade jarvis"));
        };
        self.sql.pragma_update(None, "journal_mode", "WAL")?;
        self.atomically(|| {
            for script in pending.iter().copied().flatten() {
                self.sql.execute_batch(script)?;
            }
            Ok(self.sql.pragma_update(None, "user_version", u32::try_from(MIGRATIONS.len())?)?)
        })
    }

    /// Moves the write-ahead log into the journal's file, unless another process is using it.
    ///
    /// This waits for the disk, so ticks and workers do it and hooks do not.
    pub fn tidy(&self) {
        let log = fs::metadata(self.store.join(format!("{FILE}-wal")));
        if log.is_ok_and(|log| log.len() > TIDY_FROM)
            && self.sql.busy_timeout(Duration::ZERO).is_ok()
        {
            let _ = self.sql.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
            // The first write to an empty log waits for the disk as well.
            let _ = self.set_fact(Fact::Tidied, &(clock::now(), std::process::id()));
            let _ = self.sql.busy_timeout(BUSY_WAIT);
        }
    }

    fn is_intact(&self) -> Result<bool> {
        let answer = self.row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))?;
        Ok(answer.as_deref() == Some("ok"))
    }
}

/// Whether an error says that the journal's file is damaged.
pub fn is_damage(error: &anyhow::Error) -> bool {
    let mut codes = error
        .chain()
        .filter_map(|link| link.downcast_ref::<rusqlite::Error>()?.sqlite_error_code());
    codes.any(|code| matches!(code, ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

/// Renames a damaged journal, starts a new one and raises an alert in it.
pub fn set_aside(store: &Path) -> Result<()> {
    let _alone = Lock::take(&store.join("locks/set-aside"))?;
    match Journal::connect(store).and_then(|journal| journal.is_intact()) {
        Ok(true) => return Ok(()),
        Err(error) if !is_damage(&error) => return Err(error),
        _ => {}
    }
    let name = format!("{FILE}.damaged-{}-{}", clock::now().0, std::process::id());
    for suffix in ["-wal", "-shm", ""] {
        let file = store.join(format!("{FILE}{suffix}"));
        if file.exists() {
            fs::rename(file, store.join(format!("{name}{suffix}")))?;
        }
    }
    super::wake(store);
    Journal::connect(store)?.raise(&NewAlert::new(
        "journal-damaged",
        Priority::P1,
        format!(
            "the journal was damaged and has been set aside as jarvis/{name} in the git directory"
        ),
        "dismissals and history are in that file; `jarvis alerts resolve ID` clears this",
    ))?;
    Ok(())
}
