//! What the system says about running processes. Only Linux lists them here.

use std::fs;

use rustix::process::Pid;

pub(super) struct Process {
    pub id: Pid,
    pub group: Option<Pid>,
    session: Option<Pid>,
    /// In clock ticks since the boot.
    started: String,
}

impl Process {
    /// `None` once it has exited, even if nothing has reaped it.
    fn read(number: &str) -> Option<Self> {
        let pid = |number: &str| Pid::from_raw(number.parse().ok().filter(|it| *it > 0)?);
        let (id, stat) = (pid(number)?, fs::read_to_string(format!("/proc/{number}/stat")).ok()?);
        // The command's name comes before these fields, and may itself hold spaces.
        let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
        let [state, _, group, session, ..] = fields[..] else { return None };
        let started = (*fields.get(19)?).to_owned();
        (state != "Z").then(|| Self { id, group: pid(group), session: pid(session), started })
    }

    /// `entry` is `NAME=value`.
    pub fn has_variable(&self, entry: &str) -> bool {
        let variables = fs::read(format!("/proc/{}/environ", self.id.as_raw_nonzero()));
        variables.is_ok_and(|all| all.split(|byte| *byte == 0).any(|it| it == entry.as_bytes()))
    }

    /// True of the commands that jarvis starts, and not of a daemon, which leads a session too.
    pub fn leads_group_only(&self) -> bool {
        self.group == Some(self.id) && self.session != Some(self.id)
    }
}

pub(super) fn living() -> impl Iterator<Item = Process> {
    let listing = fs::read_dir("/proc").into_iter().flatten().flatten();
    listing.filter_map(|entry| Process::read(entry.file_name().to_str()?))
}

/// Tells a process from a later one with the same id. `None` once it has exited.
pub(super) fn start_time(id: Pid) -> Option<String> {
    let number = id.as_raw_nonzero().to_string();
    if cfg!(target_os = "linux") {
        let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
        return Some(format!("{} {}", boot.trim(), Process::read(&number)?.started));
    }
    let ps = duct::cmd("ps", ["-o", "lstart=", "-p", &number]).env("TZ", "UTC").env("LC_ALL", "C");
    ps.stderr_null().read().ok().filter(|started| !started.trim().is_empty())
}
