//! What jarvis has installed for this repository, and whether it is still in place.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Fact;
use super::Journal;
use crate::git::{GitSetting, HookFile, LAUNCHERS, Occupant, Repo, is_executable};

/// The cause of the alert for installed hooks that would not fire.
pub const HOOKS_ALERT: &str = "hooks-removed";

/// Something that was installed and no longer works.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fault {
    pub cause: String,
    /// The command that fixes it.
    pub fix: &'static str,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct InstalledHooks {
    pub names: Vec<String>,
    /// The program that the launchers start.
    pub binary: PathBuf,
    /// The hooks folders in use then and before. Relative ones are in a work tree.
    pub folders: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scheduler {
    Systemd,
    Launchd,
    Cron,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InstalledTimer {
    pub scheduler: Scheduler,
    /// The unit's name, the agent's label or the comment on the crontab line.
    pub name: String,
    pub files: Vec<PathBuf>,
    pub binary: PathBuf,
    /// Where the tick starts.
    pub folder: PathBuf,
    /// Git's common directory at the time, which tells a moved or copied repository.
    pub repository: PathBuf,
}

impl Journal {
    pub fn installed_hooks(&self) -> Result<Option<InstalledHooks>> {
        self.fact(Fact::InstalledHooks)
    }

    pub fn set_installed_hooks(&self, hooks: Option<&InstalledHooks>) -> Result<()> {
        hooks.map_or_else(
            || self.clear_fact(Fact::InstalledHooks),
            |it| self.set_fact(Fact::InstalledHooks, it),
        )
    }

    pub fn installed_timer(&self) -> Result<Option<InstalledTimer>> {
        self.fact(Fact::InstalledTimer)
    }

    pub fn set_installed_timer(&self, timer: Option<&InstalledTimer>) -> Result<()> {
        timer.map_or_else(
            || self.clear_fact(Fact::InstalledTimer),
            |it| self.set_fact(Fact::InstalledTimer, it),
        )
    }
}

impl InstalledHooks {
    /// A hook that is not installed, though a setting needs it. `asked` pairs hooks with settings.
    pub fn lacking(&self, asked: &[(&str, &str)]) -> Option<Fault> {
        let lacking = asked.iter().filter(|(hook, _)| self.names.iter().all(|it| it != hook));
        let causes = lacking
            .map(|(hook, key)| format!("{key} needs the {hook} hook, which is not installed"));
        let cause = causes.collect::<Vec<_>>().join("; ");
        (!cause.is_empty()).then_some(Fault { cause, fix: "jarvis install-hooks" })
    }

    /// Why hooks would not reach jarvis in this work tree, if any would not. It runs no hook.
    pub fn fault(&self, repo: &Repo) -> Result<Option<Fault>> {
        let fault = |cause| Ok(Some(Fault { cause, fix: "jarvis install-hooks" }));
        if !is_executable(&self.binary) {
            return fault(format!("the hooks start {}, which is gone", self.binary.display()));
        }
        let folder = repo.hooks_folder()?;
        let settings = repo.git_settings(r"^hook\.")?;
        let by_config = !settings.is_empty() && repo.git_version()?.has_config_hooks();
        let settings = if by_config { &settings[..] } else { &[] };
        let mut silent = Vec::new();
        for hook in &self.names {
            let file = HookFile { folder: &folder, hook };
            silent.extend(why_silent(repo, file, settings)?.map(|why| (hook.as_str(), why)));
        }
        let Some((_, why)) = silent.first() else { return Ok(None) };
        let names: Vec<&str> = silent.iter().map(|(hook, _)| *hook).collect();
        fault(format!("jarvis would not run at {}: {why}", names.join(", ")))
    }
}

fn why_silent(repo: &Repo, file: HookFile<'_>, settings: &[GitSetting]) -> Result<Option<String>> {
    let hook = file.hook;
    let launcher = repo.common_dir().join(LAUNCHERS).join(hook);
    if !launcher.is_file() {
        return Ok(Some(format!("{} is gone", launcher.display())));
    }
    let value = |key: &str| settings.iter().rev().find(|it| it.key == key).map(|it| &it.value);
    let is_off = |key: &String| {
        value(key).is_some_and(|it| ["false", "no", "off", "0"].contains(&&*it.to_lowercase()))
    };
    let switches = [format!("hook.jarvis-{hook}.enabled"), format!("hook.{hook}.enabled")];
    if let Some(key) = switches.into_iter().find(is_off) {
        return Ok(Some(format!("git's {key} is false; unset it")));
    }
    if value(&format!("hook.jarvis-{hook}.event")).is_some_and(|event| event == hook) {
        return Ok(None);
    }
    if !file.reaches_jarvis(repo.root()) {
        return Ok(Some(what_git_finds(&file.path())));
    }
    // The launcher stands back for a git that it has seen run the config hook.
    let noted = std::fs::read_to_string(launcher.with_extension("config-git")).ok();
    let stands_back = noted.is_some() && noted == Some(repo.git_programs()? + "\n");
    Ok(stands_back.then(|| "this git no longer runs the config hook".to_owned()))
}

fn what_git_finds(path: &Path) -> String {
    let state = match Occupant::of(path) {
        Occupant::Nobody => "does not exist",
        _ if !is_executable(path) => "is not executable",
        Occupant::PreCommit => "now belongs to pre-commit or prek",
        Occupant::Lefthook => "now belongs to lefthook",
        Occupant::Husky => "now belongs to husky",
        Occupant::Jarvis | Occupant::Other => "does not call jarvis",
    };
    format!("git looks for {}, which {state}", path.display())
}

impl InstalledTimer {
    /// What the file system shows to be wrong with the timer. It does not ask the scheduler.
    pub fn fault(&self, repo: &Repo) -> Option<Fault> {
        let cause = if self.repository != repo.common_dir() || !self.folder.is_dir() {
            format!("the timer ticks in {}, and the repository has moved", self.folder.display())
        } else if !is_executable(&self.binary) {
            format!("the timer starts {}, which is gone", self.binary.display())
        } else {
            let missing = self.files.iter().find(|file| !file.is_file())?;
            format!("the timer's file {} is gone", missing.display())
        };
        Some(Fault { cause, fix: "jarvis install-timer" })
    }
}

impl fmt::Display for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Systemd => "systemd",
            Self::Launchd => "launchd",
            Self::Cron => "cron",
        })
    }
}
