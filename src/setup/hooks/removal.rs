//! Taking the hooks away, from wherever they were put or have been moved since.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::location::{HookLocation, Users};
use super::scripts::HOOKS;
use super::{block, config, launcher, shim};
use crate::context::Context;
use crate::files;
use crate::git::{LAUNCHERS, Occupant, Repo, lefthook_local_file};
use crate::journal::installation::HOOKS_ALERT;
use crate::setup::{Changes, one_at_a_time};
use crate::ui::Ui;

/// Returns notes on what had to stay.
pub fn uninstall(cx: &Context, ui: Ui, changes: &mut Changes) -> Result<Vec<String>> {
    let _lock = one_at_a_time(cx)?;
    let repo = &cx.repo;
    config::unregister(repo, changes)?;
    let locations = HookLocation::all(repo)?;
    // A damaged journal must not keep anyone from removing the hooks.
    let recorded = cx.existing_journal().and_then(|it| it.installed_hooks().ok().flatten());
    let recorded = recorded.unwrap_or_default().folders;
    let mut folders = BTreeSet::from([repo.common_dir().join("hooks")]);
    for location in &locations {
        folders.insert(location.folder.clone());
        folders.extend(recorded.iter().map(|folder| location.repo.root().join(folder)));
    }
    let folders: BTreeSet<PathBuf> =
        folders.into_iter().map(|it| it.canonicalize().unwrap_or(it)).collect();

    let mut notes = Vec::new();
    for folder in &folders {
        if Users::of(folder, repo)?.leave()? {
            notes.push(format!("other repositories still use the hooks in {}", folder.display()));
        } else if let Some(kept) = shim::withdraw_all(folder, changes)? {
            notes.push(format!("{} still holds earlier hooks", kept.display()));
        }
    }
    for HookLocation { repo: tree, .. } in &locations {
        let husky = tree.root().join(".husky");
        let homes =
            folders.iter().flat_map(|it| [Some(&**it), it.parent().filter(|_| it.ends_with("_"))]);
        let scripts =
            homes.flatten().chain([&*husky]).flat_map(|it| HOOKS.map(|hook| it.join(hook.name)));
        let edited: BTreeSet<PathBuf> = scripts.chain([lefthook_local_file(tree.root())]).collect();
        for file in edited {
            notes.extend(strip_project_file(tree, &file, ui, changes)?);
        }
    }
    block::strip(&repo.common_dir().join("info/exclude"), changes)?;
    forget(cx, changes)?;
    Ok(notes)
}

/// Lines that were committed are the team's now. They do nothing without the launchers.
fn strip_project_file(
    tree: &Repo,
    file: &Path,
    ui: Ui,
    changes: &mut Changes,
) -> Result<Option<String>> {
    let has_block = |text: &String| block::around(text).is_some();
    let real = file.canonicalize().unwrap_or_default();
    let Ok(name) = real.strip_prefix(tree.root()).map(Path::to_string_lossy) else {
        return Ok(None);
    };
    if !block::read(file).is_ok_and(|it| has_block(&it)) || Occupant::of(file) == Occupant::Jarvis {
        return Ok(None);
    }
    let committed = tree.file_text("HEAD", &name).ok().flatten();
    if committed.as_ref().is_some_and(has_block)
        && !ui.confirm(&format!("Take jarvis out of {name}?"))
    {
        return Ok(Some(format!("{name} keeps its committed jarvis lines; --yes removes them")));
    }
    if committed.is_some_and(|it| it.is_empty()) {
        changes.write(file, &block::without_blocks(&block::read(file)?))?;
    } else {
        block::strip(file, changes)?;
    }
    Ok(None)
}

/// Removes the launchers, and the record that there are hooks.
pub(super) fn forget(cx: &Context, changes: &mut Changes) -> Result<()> {
    for hook in HOOKS {
        let path = launcher(&cx.repo, hook);
        files::remove(&path.with_extension("config-git"))?;
        files::remove(&path.with_extension("last-git"))?;
        changes.remove(&path)?;
    }
    let _ = fs::remove_dir(cx.repo.common_dir().join(LAUNCHERS));
    let Some(journal) = cx.existing_journal() else { return Ok(()) };
    journal.resolve(HOOKS_ALERT)?;
    journal.set_installed_hooks(None)
}
