//! A record of each running child, so that one whose owner was killed can be ended later.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant, SystemTime};

use rustix::process::{Pid, Signal, kill_process, kill_process_group, test_kill_process_group};

use super::table::{self, Process};
use crate::files::Lock;

/// Set in every recorded child, to recognise it and what it has started.
pub(super) const TOKEN_VARIABLE: &str = "JARVIS_GROUP";

/// How long a child gets to clean up between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(2);

static FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// Chooses where this process records the children that it starts.
pub fn record_groups_in(folder: PathBuf) {
    let _ = FOLDER.set(folder);
}

/// Whether this process comes from a gate, a deploy, a job or an agent that jarvis started.
pub fn is_child_of_jarvis() -> bool {
    std::env::var_os(TOKEN_VARIABLE).is_some()
}

/// What is ended if the owner dies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The child's process group.
    Group,
    /// The child's process group, unless the child has exited: what it left then is a service.
    GroupUntilExit,
    /// A child that stays in our group, where it can use the terminal, and all that it started.
    Descendants,
}

impl Reach {
    fn suffix(self) -> &'static str {
        match self {
            Self::Group => "",
            Self::GroupUntilExit => ".service",
            Self::Descendants => ".descendants",
        }
    }

    fn of(token: &str) -> Self {
        let named = |reach: &Self| token.ends_with(reach.suffix());
        [Self::GroupUntilExit, Self::Descendants].into_iter().find(named).unwrap_or(Self::Group)
    }
}

/// The owner's claim on one child. Its name is never used again, so deleting it is safe.
pub struct Record {
    token: String,
    /// Recording is best effort: read-only state must not stop a gate from running.
    file: Option<(PathBuf, Lock)>,
}

impl Record {
    /// Comes before the child starts, so that there is no moment at which it is unknown.
    pub fn open(reach: Reach) -> Self {
        static STARTED: AtomicU64 = AtomicU64::new(0);
        let nanos = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let count = STARTED.fetch_add(1, Ordering::Relaxed);
        let token = format!("{}-{nanos}-{count}{}", std::process::id(), reach.suffix());
        let path = FOLDER.get().map(|folder| folder.join(&token));
        let file = path.and_then(|path| Lock::take(&path).ok().map(|held| (path, held)));
        let record = Self { token, file };
        // An empty record may not be locked yet, and is passed over.
        record.append("\n");
        record
    }

    /// The variable that the child must have, and its value.
    pub fn variable(&self) -> (&'static str, &str) {
        (TOKEN_VARIABLE, &self.token)
    }

    pub fn note_child(&self, id: u32) {
        let started = Pid::from_raw(id.cast_signed()).and_then(table::start_time);
        self.append(&format!("{id}\n{}", started.unwrap_or_default()));
    }

    fn append(&self, text: &str) {
        if let Some((path, _)) = &self.file {
            let file = File::options().append(true).open(path);
            let _ = file.and_then(|mut file| file.write_all(text.as_bytes()));
        }
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        if let Some((path, _)) = &self.file {
            let _ = fs::remove_file(path);
        }
    }
}

/// Ends the recorded children whose owner has died, and removes its scratch folders. They are gone
/// when it returns.
pub fn end_orphans() {
    end_recorded();
    super::scratch::sweep();
}

fn end_recorded() {
    let Some(folder) = FOLDER.get() else { return };
    let listing = fs::read_dir(folder).into_iter().flatten().flatten();
    let records: Vec<PathBuf> = listing.map(|entry| entry.path()).collect();
    if records.is_empty() {
        return;
    }
    // Otherwise a record that another process is dealing with would look like one that has an owner.
    let _alone = Lock::take(&folder.with_file_name("locks").join("orphans"));
    for path in records.iter().filter(|path| path.metadata().is_ok_and(|it| it.len() > 0)) {
        if let Ok(Some(_held)) = Lock::try_take(path) {
            end_orphan(path);
            let _ = fs::remove_file(path);
        }
    }
}

fn end_orphan(path: &Path) -> Option<()> {
    let (token, record) = (path.file_name()?.to_str()?, fs::read_to_string(path).ok()?);
    let entry = format!("{TOKEN_VARIABLE}={token}");
    let carriers = || table::living().filter(|process| process.has_variable(&entry));
    let noted = record.trim_start().split_once('\n').and_then(|(number, started)| {
        Some((Pid::from_raw(number.parse().ok().filter(|number| *number > 1)?)?, started))
    });
    // Process ids are reused, so the number alone proves nothing.
    let child =
        || noted.filter(|(id, then)| table::start_time(*id).is_some_and(|now| now == *then));
    let leader = match (Reach::of(token), noted) {
        (Reach::Descendants, _) => {
            let all = || carriers().map(|it| it.id).chain(child().map(|(id, _)| id));
            let send = |signal| all().filter(|id| kill_process(*id, signal).is_ok()).count() > 0;
            terminate(send, || all().next().is_some());
            return None;
        }
        // The owner died before it could note the number.
        (_, None) => carriers().find(Process::leads_group_only)?.id,
        (Reach::Group, Some((id, _))) if carriers().any(|it| it.group == Some(id)) => id,
        _ => child()?.0,
    };
    end(leader, || ());
    Some(())
}

/// Ends a whole group, politely first. `reap` collects the leader if it is our child.
pub(super) fn end(leader: Pid, mut reap: impl FnMut()) {
    let is_alive = || {
        reap();
        // Where nothing reaps orphans, as in many containers, a group of zombies still answers.
        test_kill_process_group(leader).is_ok()
            && (!cfg!(target_os = "linux") || table::living().any(|it| it.group == Some(leader)))
    };
    terminate(|signal| kill_process_group(leader, signal).is_ok(), is_alive);
}

/// `send` says whether a signal reached anyone.
fn terminate(send: impl Fn(Signal) -> bool, mut is_alive: impl FnMut() -> bool) {
    for signal in [Signal::TERM, Signal::KILL] {
        if !send(signal) {
            return;
        }
        let deadline = Instant::now() + GRACE;
        while Instant::now() < deadline {
            if !is_alive() {
                return;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
