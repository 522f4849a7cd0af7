//! Hooks named in git's configuration, which git 2.54 and later run beside any hook file.

use anyhow::Result;

use super::scripts::{HOOKS, Hook};
use crate::git::Repo;
use crate::setup::Changes;

pub fn register(repo: &Repo, hooks: &[Hook], changes: &mut Changes) -> Result<()> {
    let settings = repo.git_settings(r"^hook\.jarvis-")?;
    for hook in hooks {
        let section = section(*hook);
        let found = settings.iter().filter(|it| !it.is_global);
        let found = found.filter_map(|it| Some((it.key.strip_prefix(&section)?, &*it.value)));
        let found: Vec<(&str, &str)> = found.filter(|(key, _)| key.starts_with('.')).collect();
        // The event goes last: git refuses to commit while it has one without a command.
        let wanted = [(".command", &*hook.config_command()), (".event", hook.name)];
        if found == wanted {
            continue;
        }
        if !found.is_empty() {
            repo.remove_git_section(&section)?;
        }
        for (key, value) in wanted {
            repo.set_git_setting(&format!("{section}{key}"), value)?;
        }
        changes.wrote(&repo.common_dir().join("config"));
    }
    Ok(())
}

pub fn unregister(repo: &Repo, changes: &mut Changes) -> Result<()> {
    let settings = repo.git_settings(r"^hook\.jarvis-")?;
    for section in HOOKS.map(section) {
        let prefix = format!("{section}.");
        if settings.iter().any(|it| !it.is_global && it.key.starts_with(&prefix)) {
            repo.remove_git_section(&section)?;
            changes.wrote(&repo.common_dir().join("config"));
        }
    }
    Ok(())
}

fn section(hook: Hook) -> String {
    format!("hook.jarvis-{}", hook.name)
}
