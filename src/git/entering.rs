//! Starting in another folder, as `-C` asks, from inside a git hook.

use std::env;
use std::io;
use std::path::Path;

use super::Repo;

/// What leads git to a repository other than the one of its folder.
const LOCATING: [&str; 9] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_WORK_TREE",
];

/// Makes `folder` the current one. If it has a repository, that wins over git's variables.
///
/// They stay where they mean the same work tree, since they may name the index of a commit. This
/// must be called before any thread is started.
#[expect(unsafe_code, reason = "every reader of these variables, and every child, must lose them")]
pub fn enter(folder: &Path) -> io::Result<()> {
    if LOCATING.iter().all(|name| env::var_os(name).is_none()) {
        return env::set_current_dir(folder);
    }
    let here = Path::new(".");
    let before = Repo::discover(here);
    env::set_current_dir(folder)?;
    let Ok(own) = Repo::open(here) else { return Ok(()) };
    let is_own = |it: Repo| it.git_dir() == own.git_dir() && it.root() == own.root();
    if !(before.is_ok_and(is_own) && Repo::discover(here).is_ok_and(is_own)) {
        for name in LOCATING {
            // SAFETY: the process has one thread, so nothing reads the environment meanwhile.
            unsafe { env::remove_var(name) };
        }
    }
    Ok(())
}
