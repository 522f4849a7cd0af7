//! Git hooks. Each has a launcher in git's directory, which a config hook, a shim, a few lines in
//! the project's script or a lefthook step leads to.

pub mod auto;
mod block;
mod config;
mod lefthook;
mod placing;
mod removal;
mod scripts;
mod shim;
mod location;

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

pub(super) use location::work_trees;
pub use removal::uninstall;

use self::location::HookLocation;
use self::placing::Placer;
use self::scripts::{COMMIT_MSG, HOOKS, Hook, PRE_PUSH};
use super::{Changes, one_at_a_time, program};
use crate::context::Context;
use crate::git::{LAUNCHERS, Repo};
use crate::journal::installation::{HOOKS_ALERT, InstalledHooks};
use crate::ui::{BAD, GOOD, PLAIN, Page, STRONG, Ui, WARN};
use crate::{files, outcome};

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Options {
    /// Also check what is pushed
    #[arg(long)]
    pub pre_push: bool,
    /// Join existing hook files even where git has config hooks, for the sake of an older git
    #[arg(long)]
    pub files: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Installed {
    /// The hooks that now reach jarvis in every work tree.
    pub hooks: Vec<&'static str>,
    pub config_hooks: bool,
    pub refused: Vec<Refusal>,
    pub notes: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Refusal {
    pub hooks: Vec<&'static str>,
    pub cause: String,
    pub fix: Option<String>,
}

/// Installs every hook that it can. Running it again fixes what has broken and changes no more.
pub fn install(cx: &Context, ui: Ui, options: Options, changes: &mut Changes) -> Result<Installed> {
    let _lock = one_at_a_time(cx)?;
    let repo = &cx.repo;
    let asked = cx.config_or_default().hooks_asked_for();
    let is_wanted = |hook: &Hook| {
        ![PRE_PUSH, COMMIT_MSG].contains(hook)
            || (*hook == PRE_PUSH && options.pre_push)
            || asked.iter().any(|(name, _)| *name == hook.name)
            || launcher(repo, *hook).is_file()
    };
    let hooks: Vec<Hook> = HOOKS.into_iter().filter(is_wanted).collect();
    let locations = HookLocation::all(repo)?;
    let binary = program::binary()?;
    program::warn_if_temporary(&binary);
    // Before any hook can fire, so that nothing is pending for the history that is already there.
    crate::triggers::reconcile::baseline(cx)?;
    remember(cx, &hooks, &locations, binary.clone())?;

    let config_hooks = repo.git_version()?.has_config_hooks();
    for hook in &hooks {
        let (path, binary) = (launcher(repo, *hook), program::writable(&binary)?);
        changes.write_script(&path, &hook.launcher(binary, &program::search_path()))?;
        if !config_hooks {
            files::remove(&path.with_extension("config-git"))?;
        }
    }
    if config_hooks {
        config::register(repo, &hooks, changes)?;
    }

    let mut installed = Installed { config_hooks, ..Installed::default() };
    let mut placer = Placer::new(ui, changes);
    for hook in hooks {
        let place =
            if config_hooks && !options.files { Placer::place_if_free } else { Placer::place };
        let errors =
            locations.iter().filter_map(|location| place(&mut placer, location, hook).err());
        match errors.reduce(|first, _| first) {
            Some(error) => installed.refuse(hook, &error),
            None => installed.hooks.push(hook.name),
        }
    }
    installed.notes = placer.finish(repo)?;
    if installed.hooks.is_empty() && !config_hooks {
        removal::forget(cx, changes)?;
    } else if installed.refused.is_empty() {
        cx.journal()?.resolve(HOOKS_ALERT)?;
    }
    Ok(installed)
}

/// Asks a person at a terminal whether to add pre-push, where there is a remote to push to.
pub fn offer_pre_push(cx: &Context, ui: Ui, options: Options) -> Result<Options> {
    const QUESTION: &str = "Also check each `git push`, so that a secret or a failing main branch \
        does not leave this machine?\n(`[push] check = true` in jarvis.toml also has each branch's gates run first.)";
    let is_settled = options.pre_push
        || cx.config_or_default().push.check
        || launcher(&cx.repo, PRE_PUSH).is_file();
    if is_settled || !ui.is_interactive() || cx.repo.remotes()?.is_empty() {
        return Ok(options);
    }
    Ok(Options { pre_push: ui.confirm(QUESTION), ..options })
}

fn launcher(repo: &Repo, hook: Hook) -> PathBuf {
    repo.common_dir().join(LAUNCHERS).join(hook.name)
}

fn remember(
    cx: &Context,
    hooks: &[Hook],
    locations: &[HookLocation],
    binary: PathBuf,
) -> Result<()> {
    let journal = cx.journal()?;
    let mut folders = journal.installed_hooks()?.unwrap_or_default().folders;
    folders.extend(locations.iter().filter_map(HookLocation::portable_folder).map(PathBuf::from));
    folders.sort();
    folders.dedup();
    let names = hooks.iter().map(|hook| hook.name.to_owned()).collect();
    journal.set_installed_hooks(Some(&InstalledHooks { names, binary, folders }))
}

/// This work tree's shims that someone has appended commands to, which never run.
pub(super) fn with_dead_lines(repo: &Repo) -> Result<Vec<PathBuf>> {
    let folder = repo.hooks_folder()?;
    let files = HOOKS.iter().map(|hook| folder.join(hook.name));
    Ok(files.filter(|file| shim::has_dead_lines(file)).collect())
}

impl Installed {
    fn refuse(&mut self, hook: Hook, error: &anyhow::Error) {
        let cause = format!("{error:#}");
        if let Some(same) = self.refused.iter_mut().find(|it| it.cause == cause) {
            same.hooks.push(hook.name);
        } else {
            let fix = outcome::remedy(error).map(str::to_owned);
            self.refused.push(Refusal { hooks: vec![hook.name], cause, fix });
        }
    }

    pub fn render(&self, page: &mut Page) {
        if !self.hooks.is_empty() {
            let how = if self.config_hooks { " (as config hooks)" } else { "" };
            page.parts(&[(GOOD, "hooks: "), (PLAIN, &self.hooks.join(", ")), (PLAIN, how)]);
        }
        for Refusal { hooks, cause, fix } in &self.refused {
            page.parts(&[
                (BAD, "not installed: "),
                (PLAIN, &format!("{}: {cause}", hooks.join(", "))),
            ]);
            if let Some(fix) = fix {
                page.parts(&[(STRONG, "hint: "), (PLAIN, fix)]);
            }
        }
        for note in &self.notes {
            page.parts(&[(WARN, "note: "), (PLAIN, note)]);
        }
    }
}
