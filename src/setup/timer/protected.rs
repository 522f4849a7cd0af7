//! The folders that macOS keeps from a background job, though a terminal may use them.

use std::path::{Path, PathBuf};

use crate::files;
use crate::journal::installation::{InstalledTimer, Scheduler};

/// From the home folder. The last three are iCloud Drive, other synced folders and other disks.
const FOLDERS: [&str; 6] = [
    "Documents",
    "Desktop",
    "Downloads",
    "Library/Mobile Documents",
    "Library/CloudStorage",
    "/Volumes",
];

/// Why macOS may stop this timer's ticks, and the remedy.
pub fn obstacle(timer: &InstalledTimer) -> Option<(String, String)> {
    let program = match timer.scheduler {
        Scheduler::Launchd => timer.binary.as_path(),
        Scheduler::Cron if cfg!(target_os = "macos") => Path::new("/usr/sbin/cron"),
        Scheduler::Cron | Scheduler::Systemd => return None,
    };
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let home = real(&files::home().ok()?);
    let needed = [&timer.folder, &timer.repository, &timer.binary].map(|it| real(it));
    let holds = |folder: &PathBuf| needed.iter().find(|it| it.starts_with(folder)).cloned();
    let (inside, folder) =
        FOLDERS.iter().map(|it| home.join(it)).find_map(|it| Some((holds(&it)?, it)))?;
    let cause = format!("macOS can deny a background job access to {}", folder.display());
    let remedy = format!(
        "move {} out of it and run `jarvis install-timer`, or give {} Full Disk Access in \
         System Settings > Privacy & Security",
        inside.display(),
        real(program).display()
    );
    Some((cause, remedy))
}
