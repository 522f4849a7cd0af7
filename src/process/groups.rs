//! A record of each running process group, so that one whose owner was killed can be ended later.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

use crate::files::Lock;

/// Set in every child, to recognise the members of a group whose leader has exited.
pub(super) const TOKEN_VARIABLE: &str = "JARVIS_GROUP";

/// How long a group gets to clean up between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(2);

static FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// Chooses where this process records the groups that it starts.
pub fn record_groups_in(folder: PathBuf) {
    let _ = FOLDER.set(folder);
}

/// The owner's claim on one group. Its name is never used again, so deleting it is safe.
pub(super) struct Record {
    path: PathBuf,
    _held: Lock,
}

impl Record {
    /// Recording is best effort: read-only state must not stop a gate from running.
    pub(super) fn open(token: &str, leader: Pid) -> Option<Self> {
        let path = FOLDER.get()?.join(token);
        let held = Lock::take(&path).ok()?;
        let number = leader.as_raw_nonzero();
        fs::write(&path, format!("{number}\n{}", start_time(leader).unwrap_or_default())).ok()?;
        Some(Self { path, _held: held })
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Ends the recorded groups whose owner has died, and returns how many there were.
pub fn end_orphans() -> usize {
    let Some(listing) = FOLDER.get().and_then(|folder| fs::read_dir(folder).ok()) else { return 0 };
    listing.flatten().filter(|entry| end_if_orphaned(&entry.path()).is_some()).count()
}

fn end_if_orphaned(path: &Path) -> Option<()> {
    let record = fs::read_to_string(path).ok().filter(|record| !record.is_empty())?;
    let _held = Lock::try_take(path).ok()??;
    let _ = fs::remove_file(path);
    let (number, started) = record.split_once('\n')?;
    let leader = Pid::from_raw(number.parse().ok().filter(|number| *number > 1)?)?;
    // Process ids are reused, so the number alone proves nothing.
    let ours = start_time(leader).is_some_and(|now| now == started)
        || has_member_with(leader, path.file_name()?.to_str()?);
    ours.then(|| end(leader, || ()))
}

/// Ends a whole group, politely first. `reap` collects the leader if it is our child.
pub(super) fn end(leader: Pid, mut reap: impl FnMut()) {
    if kill_process_group(leader, Signal::TERM).is_err() {
        return;
    }
    let deadline = Instant::now() + GRACE;
    while Instant::now() < deadline {
        reap();
        if !is_alive(leader) {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    let _ = kill_process_group(leader, Signal::KILL);
}

/// Where nothing reaps orphans, as in many containers, a group of zombies still answers signals.
fn is_alive(leader: Pid) -> bool {
    test_kill_process_group(leader).is_ok()
        && (!cfg!(target_os = "linux") || live_members(leader).next().is_some())
}

fn start_time(pid: Pid) -> Option<String> {
    let number = pid.as_raw_nonzero().to_string();
    if cfg!(target_os = "linux") {
        let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
        let ticks = stat_fields(&Path::new("/proc").join(number))?.into_iter().nth(19)?;
        return Some(format!("{} {ticks}", boot.trim()));
    }
    let ps = duct::cmd("ps", ["-o", "lstart=", "-p", &number]).env("TZ", "UTC").env("LC_ALL", "C");
    ps.stderr_null().read().ok().filter(|started| !started.trim().is_empty())
}

fn has_member_with(leader: Pid, token: &str) -> bool {
    let entry = format!("{TOKEN_VARIABLE}={token}");
    live_members(leader)
        .filter_map(|process| fs::read(process.join("environ")).ok())
        .any(|variables| variables.split(|byte| *byte == 0).any(|it| it == entry.as_bytes()))
}

fn live_members(leader: Pid) -> impl Iterator<Item = PathBuf> {
    let group = leader.as_raw_nonzero().to_string();
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten().map(|entry| entry.path());
    processes.filter(move |process| {
        matches!(stat_fields(process).as_deref(), Some([state, _, its_group, ..])
            if state != "Z" && *its_group == group)
    })
}

/// The fields of `/proc/PID/stat` after the command name, which may itself hold spaces.
fn stat_fields(process: &Path) -> Option<Vec<String>> {
    let stat = fs::read_to_string(process.join("stat")).ok()?;
    Some(stat.rsplit_once(") ")?.1.split(' ').map(str::to_owned).collect())
}
