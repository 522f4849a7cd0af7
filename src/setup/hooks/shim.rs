//! Taking a hook file's place, and giving it back.
//!
//! The hook that was there moves to a folder beside the hooks folder, among links to its old
//! neighbours. It keeps its name and depth, so `basename "$0"`, `dirname "$0"` and relative links
//! mean what they did.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::block;
use super::scripts::{HOOKS, Hook};
use crate::files;
use crate::git::Occupant;
use crate::setup::{Changes, program};

const SHEBANG: &str = "#!/bin/sh\n";
const IGNORE: &str = ".gitignore";

/// Where the earlier hooks of a hooks folder are kept.
pub fn kept_folder(folder: &Path) -> PathBuf {
    folder.with_added_extension("before-jarvis")
}

/// Where a shim may be: its own place, and those that pre-commit and lefthook move it to.
pub fn places(folder: &Path, hook: Hook) -> [PathBuf; 3] {
    ["", "legacy", "old"].map(|extension| folder.join(hook.name).with_extension(extension))
}

/// Makes the file at `place` a shim that first runs whatever was there.
pub fn put(folder: &Path, place: &Path, hook: Hook, changes: &mut Changes) -> Result<()> {
    for stale in places(folder, hook).iter().filter(|it| *it != place) {
        withdraw(folder, stale, hook, changes)?;
    }
    let kept = kept_folder(folder).join(hook.name);
    // From before jarvis had this hook. Taken for a kept one, it would make the shim call itself.
    if leads_back(folder, &kept) {
        files::remove(&kept)?;
    }
    let existing = match Occupant::of(place) {
        Occupant::Jarvis => block::read(place)?,
        Occupant::Nobody => String::new(),
        _ => {
            keep(place, &kept).with_context(|| format!("cannot set {} aside", place.display()))?;
            changes.wrote(&kept);
            String::new()
        }
    };
    if exists(&kept) {
        link_neighbours(folder)?;
    }
    // Other tools, such as roborev, add their lines to whichever file they find.
    let (before, after) = block::around(&existing).unwrap_or((SHEBANG, ""));
    changes.write_script(place, &[before, &hook.shim(&from_above(&kept)?), after].concat())
}

/// The last two parts of a path.
fn from_above(kept: &Path) -> Result<String> {
    let above = kept.ancestors().nth(2).unwrap_or(kept);
    Ok(program::writable(kept.strip_prefix(above)?)?.to_owned())
}

/// Links first and lets the shim replace the original, so that the hook is never missing.
fn keep(place: &Path, kept: &Path) -> Result<()> {
    anyhow::ensure!(!place.is_dir(), "it is a folder");
    files::write_atomically(&kept.with_file_name(IGNORE), b"*\n")?;
    retire(kept, place)?;
    match fs::read_link(place) {
        Ok(target) => symlink(target, kept)?,
        Err(_) => fs::hard_link(place, kept).or_else(|_| fs::copy(place, kept).map(drop))?,
    }
    Ok(())
}

/// Clears away a kept hook whose successor overwrote the shim. One that differs is saved.
fn retire(kept: &Path, successor: &Path) -> Result<()> {
    let Ok(found) = kept.symlink_metadata() else { return Ok(()) };
    if fs::read(kept).is_ok_and(|it| fs::read(successor).is_ok_and(|other| it == other)) {
        return files::remove(kept).map(drop);
    }
    Ok(fs::rename(kept, kept.with_extension(format!("replaced-{}", found.ino())))?)
}

fn link_neighbours(folder: &Path) -> Result<()> {
    let kept = kept_folder(folder);
    let back = Path::new("..").join(folder.file_name().unwrap_or_default());
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        let is_hook = HOOKS.iter().any(|hook| name == hook.name);
        if !is_hook && !name.as_encoded_bytes().ends_with(b".sample") && !exists(&kept.join(&name))
        {
            symlink(back.join(&name), kept.join(&name))?;
        }
    }
    Ok(())
}

/// Removes the shim at `place`, if that is one, and puts the kept hook there.
pub fn withdraw(folder: &Path, place: &Path, hook: Hook, changes: &mut Changes) -> Result<()> {
    if Occupant::of(place) != Occupant::Jarvis {
        return Ok(());
    }
    let kept = kept_folder(folder).join(hook.name);
    let text = block::read(place)?;
    let (before, after) = block::around(&text).unwrap_or((SHEBANG, ""));
    let has_guests = [before, after].concat().trim() != SHEBANG.trim();
    match (has_guests, exists(&kept)) {
        (false, false) => changes.remove(place),
        (false, true) => restore(&kept, place, changes),
        (true, false) => changes.write_script(place, &[before, after].concat()),
        // Two owners now share this hook, and both must go on running.
        (true, true) => {
            let kept = crate::text::shell_quote(&from_above(&kept)?).into_owned();
            let call = format!("\"${{0%/*}}\"/../{kept} \"$@\" || exit\n");
            changes.write_script(place, &[before, &call, after].concat())
        }
    }
}

fn restore(kept: &Path, place: &Path, changes: &mut Changes) -> Result<()> {
    fs::rename(kept, place).with_context(|| format!("cannot restore {}", place.display()))?;
    changes.wrote(place);
    Ok(())
}

/// Withdraws every shim of a folder. Returns the kept folder if hooks have to stay in it.
pub fn withdraw_all(folder: &Path, changes: &mut Changes) -> Result<Option<PathBuf>> {
    let kept_folder = kept_folder(folder);
    for hook in HOOKS {
        let (kept, own) = (kept_folder.join(hook.name), folder.join(hook.name));
        let places = places(folder, hook);
        if leads_back(folder, &kept) {
            files::remove(&kept)?;
        }
        if places.iter().any(|place| Occupant::of(place) == Occupant::Jarvis) {
            places.iter().try_for_each(|place| withdraw(folder, place, hook, changes))?;
        } else if exists(&own) && fs::read(&own).ok() == fs::read(&kept).ok() {
            files::remove(&kept)?;
        } else if !exists(&own) && exists(&kept) && folder.is_dir() {
            restore(&kept, &own, changes)?;
        }
    }
    let entries = fs::read_dir(&kept_folder).into_iter().flatten().flatten();
    let entries: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    let is_ours = |path: &PathBuf| path.ends_with(IGNORE) || leads_back(folder, path);
    if !entries.iter().all(is_ours) {
        return Ok(Some(kept_folder));
    }
    entries.iter().try_for_each(|path| files::remove(path).map(drop))?;
    let _ = fs::remove_dir(&kept_folder);
    Ok(None)
}

/// Whether a file in the kept folder is only a link to its namesake in `folder`.
fn leads_back(folder: &Path, kept: &Path) -> bool {
    fs::read_link(kept).is_ok_and(|target| {
        target.parent().and_then(Path::file_name) == folder.file_name()
            && target.file_name() == kept.file_name()
    })
}

/// Whether someone appended commands to a shim, where they cannot run.
pub fn has_dead_lines(place: &Path) -> bool {
    let text = block::read(place).unwrap_or_default();
    let is_command = |line: &str| !line.trim().is_empty() && !line.trim().starts_with('#');
    Occupant::of(place) == Occupant::Jarvis
        && block::around(&text).is_some_and(|(_, after)| after.lines().any(is_command))
}

/// True for a broken link too.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
