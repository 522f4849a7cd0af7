//! Lockfiles whose contents disagree with their manifests.

mod bundler;
mod cargo;
mod composer;
mod go;
mod manifest;
mod node;
mod pnpm;
mod python;
mod swift;
mod yarn;

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use self::manifest::{Dependency, Gap, Locked, Manifest, in_range, satisfies};
use crate::finding::Severity;
use crate::indexed::Indexed;
use crate::paths;
use crate::review::change::{Change, Hides};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "lockfile",
    summary: "A lockfile that disagrees with its manifest",
    explanation: "Compares the dependencies of a manifest, and the project's own version where the \
        lockfile records it, with what is locked: Cargo, npm, pnpm, Yarn, uv, Poetry, Go, Bundler, \
        Composer and SwiftPM, with their workspaces and pnpm's catalogs. An edit that needs no new \
        lockfile is left alone, as is a disagreement that was there before. \
        Run the package manager and stage the lockfile.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Check(check)],
};

/// One package manager.
struct Tool {
    manifest: &'static str,
    lockfile: &'static str,
    /// The command that brings the lockfile up to date.
    remedy: &'static str,
    read: fn(&str) -> Option<Manifest>,
    /// Takes the lockfile's text and the manifest's folder from there. `None` if it cannot tell.
    compare: fn(&Manifest, &Indexed, &str) -> Option<Vec<Gap>>,
}

const TOOLS: [Tool; 12] = [
    cargo::TOOL,
    node::NPM,
    pnpm::TOOL,
    pnpm::WORKSPACE,
    yarn::TOOL,
    python::UV,
    python::POETRY,
    go::TOOL,
    bundler::TOOL,
    composer::TOOL,
    swift::PACKAGE,
    swift::XCODE,
];

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for tool in &TOOLS {
        let touched = change.files.iter().filter(|file| {
            [tool.manifest, paths::name(tool.lockfile)].contains(&paths::name(&file.path))
        });
        let folder_of = |path| {
            let own = str::strip_suffix(path, tool.lockfile);
            own.map_or(paths::folder(path), |it| it.trim_end_matches('/'))
        };
        let mut folders: BTreeSet<&str> = touched.map(|file| folder_of(&file.path)).collect();
        let joined = if tool.is(&pnpm::TOOL) { pnpm::joined(change)? } else { Vec::new() };
        let joined = BTreeSet::from_iter(joined);
        folders.extend(&joined);
        for folder in folders {
            let path = paths::child(folder, tool.manifest);
            if !paths::is_fixture(&path) && !paths::is_vendored(&path) {
                hits.extend(tool.judge(change, &path, joined.contains(folder))?);
            }
        }
    }
    Ok(hits)
}

impl Tool {
    fn is(&self, other: &Self) -> bool {
        (self.manifest, self.lockfile) == (other.manifest, other.lockfile)
    }

    /// `has_joined` is for a manifest that the change brought into a workspace.
    fn judge(&self, change: &Change, path: &str, has_joined: bool) -> Result<Option<Hit>> {
        let Some(root) = self.root_of(change, path)? else { return Ok(None) };
        let lock_path = paths::child(root, self.lockfile);
        let member = paths::folder(path)[root.len()..].trim_start_matches('/');
        let Some(manifest) = change.text(path)?.and_then(|it| (self.read)(&it)) else {
            return Ok(None);
        };
        // A lockfile knows a member by its folder, so one that moved is new to it.
        let has_moved = !member.is_empty()
            && change.file(path).is_some_and(|it| it.lost_path().is_some())
            && change.file(&lock_path).is_none_or(|it| it.lost_path().is_none());
        let old = change.old_text(path)?.filter(|_| !has_moved && !has_joined);
        let old = old.and_then(|it| (self.read)(&it));
        let is_same = old.as_ref().is_some_and(|old| old.essence() == manifest.essence());
        if is_same && change.file(&lock_path).is_none() {
            return Ok(None);
        }
        let gaps_of = |manifest: &Manifest, lock: Option<&Indexed>| {
            lock.map_or(Some(Vec::new()), |lock| (self.compare)(manifest, lock, member))
        };
        // The members of a workspace share the lockfile, and what is made of it.
        let lock = change.shared_text(&lock_path)?;
        let mut gaps = gaps_of(&manifest, lock.as_deref()).unwrap_or_else(|| {
            let reason = format!("not compared with {lock_path}, which jarvis cannot interpret");
            change.cut_short_for(Hides::Rules(&["lockfile"]), path, reason);
            Vec::new()
        });
        if self.is(&go::TOOL) && !gaps.is_empty() {
            let siblings: HashSet<String> = go::siblings(change, path)?.into_iter().collect();
            let own = manifest.dependencies.iter().filter(|it| siblings.contains(&it.name));
            let lines: HashSet<_> = own.map(|it| Some(it.line)).collect();
            gaps.retain(|gap| !lines.contains(&gap.line));
        }
        // These refuse a lockfile after any edit to the dependencies, even one that it satisfies.
        let is_hashed = self.is(&python::POETRY) || self.is(&composer::TOOL);
        if let Some(old) = old.filter(|_| !gaps.is_empty() || is_hashed) {
            let old_lock =
                change.once(&lock_path, || Ok(change.old_text(&lock_path)?.map(Indexed::new)))?;
            let old_lock = (*old_lock).as_ref();
            let known = gaps_of(&old, old_lock).unwrap_or_default();
            // An edit that ends a disagreement may be the one that the hash was made from.
            let mends = known.len() > gaps.len();
            let known: HashSet<&str> = known.iter().map(Gap::gist).collect();
            gaps.retain(|gap| !known.contains(gap.gist()));
            let has_old_hash = || old_lock.map(|it| hash(it)) == lock.as_deref().map(|it| hash(it));
            if is_hashed && !is_same && has_old_hash() && !mends && gaps.is_empty() {
                let text = "was made from other dependencies".to_owned();
                gaps.push(Gap { line: None, text });
            }
        }
        Ok(self.hit(path, &lock_path, &gaps))
    }

    /// The folder of a manifest's lockfile: its own, or that of a workspace that it is a member of.
    fn root_of<'a>(&self, change: &Change, manifest: &'a str) -> Result<Option<&'a str>> {
        if self.is(&swift::XCODE) && swift::is_in_workspace(change, manifest)? {
            return Ok(None);
        }
        for folder in paths::ancestors(manifest) {
            if !change.has(&paths::child(folder, self.lockfile))? {
                continue;
            }
            let inside = manifest[folder.len()..].trim_start_matches('/');
            let belongs = if inside == self.manifest {
                true
            } else if self.is(&pnpm::TOOL) {
                pnpm::has_member(change, folder, inside)?
            } else {
                let root = change.shared_text(&paths::child(folder, self.manifest))?;
                let root = root.map(|text| text.once_for(self.lockfile, || (self.read)(&text)));
                root.as_deref().and_then(Option::as_ref).is_some_and(|it| it.has_member(inside))
            };
            return Ok(belongs.then_some(folder));
        }
        Ok(None)
    }

    fn hit(&self, path: &str, lock_path: &str, gaps: &[Gap]) -> Option<Hit> {
        let (first, others) = gaps.split_first()?;
        let more = match others.len() {
            0 => String::new(),
            count => format!(", with {}", crate::text::count(count, "other difference")),
        };
        let message = format!("{lock_path} {}{more}. `{}` updates it.", first.text, self.remedy);
        let hit = Hit { line: first.line, ..Hit::file(path, message) };
        let hit = hit.about(format!("{lock_path} {}", first.text)).see(lock_path, None);
        Some(
            others.iter().filter_map(|it| it.line).fold(hit, |hit, line| hit.see(path, Some(line))),
        )
    }
}

/// The line with a lockfile's hash of its manifest, or else all of it.
fn hash(lock: &str) -> &str {
    lock.lines().find(|line| line.contains("content-hash")).unwrap_or(lock)
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_text_crashes_a_reader(
            text in "(gem |\\.package\\(|url:|from:|require |replace |DEPENDENCIES|  |\n|[\"'@(),:=#!]|é|a|v1.0|=>){0,30}",
        ) {
            for tool in &TOOLS {
                (tool.compare)(&(tool.read)(&text).unwrap_or_default(), &Indexed::new(&text), "");
            }
        }
    }
}
