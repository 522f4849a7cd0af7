//! Child processes: gates, jobs, agents and workers. Git's own calls are in `git/`.

mod ancestry;
mod detach;
mod groups;
mod interrupt;
mod log_copy;
mod run;
mod scratch;
mod table;

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::LazyLock;

pub use ancestry::ancestor_commands;
pub use detach::{lower_priority, spawn_detached};
pub use groups::{Reach, Record, end_orphans, is_child_of_jarvis, record_groups_in};
pub use interrupt::{Interruptible, heed_keyboard_signals, interrupted, leaving_ctrl_c};
pub use run::{End, Finished, Run, take_logged};
pub use scratch::Scratch;

/// How many threads can run at once. Finding out reads several files, so it is done once.
pub fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// What git sets for a hook. A child that inherited these would act on the user's repository.
const REPOSITORY_VARIABLES: [&str; 26] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_AUTHOR_DATE",
    "GIT_AUTHOR_EMAIL",
    "GIT_AUTHOR_NAME",
    "GIT_CHERRY_PICK_HELP",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_EDITOR",
    "GIT_EXEC_PATH",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REFLOG_ACTION",
    "GIT_REPLACE_REF_BASE",
    "GIT_SEQUENCE_EDITOR",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// The variables of this process that tie a child to the repository or to the running git command.
pub fn repository_variables() -> Vec<OsString> {
    let tied = |name: &str| REPOSITORY_VARIABLES.contains(&name) || name.starts_with("GITHEAD_");
    std::env::vars_os().map(|(name, _)| name).filter(|name| tied(&name.to_string_lossy())).collect()
}

/// This program. One that runs for long outlives an upgrade, after which its own file is gone.
pub fn own_binary() -> PathBuf {
    std::env::current_exe().ok().filter(|it| it.exists()).unwrap_or_else(|| "jarvis".into())
}

/// Where `program` is on PATH.
pub fn find_on_path(program: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(program)).find(
        |path| path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0),
    )
}
