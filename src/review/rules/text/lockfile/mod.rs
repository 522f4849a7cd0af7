//! Lockfiles whose contents disagree with their manifests.

mod bundler;
mod cargo;
mod go;
mod node;
mod python;
mod yarn;

use std::collections::BTreeSet;

use anyhow::Result;

use crate::config::Globs;
use crate::finding::Severity;
use crate::paths;
use crate::review::change::{Change, Hides};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "lockfile",
    summary: "A lockfile that disagrees with its manifest",
    explanation: "Compares the dependencies of a manifest, and the project's own version where the \
        lockfile records it, with what is locked: Cargo, npm, pnpm, Yarn, uv, Poetry, Go and Bundler, \
        workspaces included. An edit that needs no new lockfile is left alone, as is a disagreement \
        that was there before. Run the package manager and stage the lockfile.",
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
    compare: fn(&Manifest, &str, &str) -> Option<Vec<Gap>>,
}

const TOOLS: [Tool; 8] = [
    cargo::TOOL,
    node::NPM,
    node::PNPM,
    yarn::TOOL,
    python::UV,
    python::POETRY,
    go::TOOL,
    bundler::TOOL,
];

#[derive(Debug, Default)]
struct Manifest {
    name: String,
    /// The project's own version, with its line.
    version: Option<(String, usize)>,
    dependencies: Vec<Dependency>,
    /// The patterns of its workspace's folders.
    members: Vec<String>,
    /// Whether it has dependencies that only running it would show.
    open_ended: bool,
}

#[derive(Debug)]
struct Dependency {
    name: String,
    /// Empty where any version will do.
    wanted: String,
    line: usize,
    /// Whether the lockfile may rightly lack it.
    optional: bool,
}

/// One disagreement, worded to follow the lockfile's name.
struct Gap {
    line: Option<usize>,
    text: String,
}

impl Dependency {
    fn new(name: &str, wanted: &str, line: usize) -> Self {
        Self { name: name.to_owned(), wanted: wanted.to_owned(), line, optional: false }
    }

    /// Whether it is locked as wanted, given all that is locked under its name.
    fn gap(&self, locked: &[&str], fits: impl Fn(&str) -> bool) -> Option<Gap> {
        let Self { name, wanted, line, optional } = self;
        let or_any = |version| if str::is_empty(version) { "any version" } else { version };
        let text = match locked.first() {
            None if *optional => return None,
            None => format!("lacks {name} {wanted}").trim_end().to_owned(),
            Some(_) if locked.iter().any(|it| fits(it)) => return None,
            Some(found) => format!("has {name} at {}, not {}", or_any(found), or_any(wanted)),
        };
        Some(Gap { line: Some(*line), text })
    }
}

impl Manifest {
    fn version_gap(&self, locked: Option<&str>) -> Option<Gap> {
        let ((version, line), locked) = self.version.as_ref().zip(locked)?;
        let text = format!("has this project at {locked}, not {version}");
        (version != locked).then_some(Gap { line: Some(*line), text })
    }

    /// What the lockfile has as direct dependencies and the manifest does not.
    fn leftovers<'a>(&self, locked: impl IntoIterator<Item = &'a str>) -> Vec<Gap> {
        let declared = |name: &str| self.dependencies.iter().any(|it| it.name == name);
        let left = locked.into_iter().filter(|name| !self.open_ended && !declared(name));
        left.map(|name| Gap { line: None, text: format!("still has {name}") }).collect()
    }

    /// All that a lockfile depends on.
    fn essence(&self) -> (&str, Option<&str>, BTreeSet<(&str, &str)>) {
        let dependencies = self.dependencies.iter().map(|it| (&*it.name, &*it.wanted));
        (&self.name, self.version.as_ref().map(|(version, _)| &**version), dependencies.collect())
    }
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for tool in &TOOLS {
        let touched = change.files.iter().filter(|file| {
            [tool.manifest, tool.lockfile].contains(&paths::name(&file.path))
                && !paths::is_fixture(&file.path)
                && !paths::is_vendored(&file.path)
        });
        let folders: BTreeSet<&str> = touched.map(|file| paths::folder(&file.path)).collect();
        for folder in folders {
            hits.extend(tool.judge(change, folder)?);
        }
    }
    Ok(hits)
}

impl Tool {
    fn judge(&self, change: &Change, folder: &str) -> Result<Option<Hit>> {
        let path = paths::child(folder, self.manifest);
        let Some(lock_path) = self.lockfile_for(change, &path)? else { return Ok(None) };
        let Some(manifest) = change.text(&path)?.and_then(|it| (self.read)(&it)) else {
            return Ok(None);
        };
        let old = change.old_text(&path)?.and_then(|it| (self.read)(&it));
        let relocked = change.file(&lock_path).is_some();
        if !relocked && old.as_ref().is_some_and(|old| old.essence() == manifest.essence()) {
            return Ok(None);
        }
        let member = folder[paths::folder(&lock_path).len()..].trim_start_matches('/');
        let gaps_of = |manifest: &Manifest, lock: Option<String>| {
            lock.map_or(Some(Vec::new()), |lock| (self.compare)(manifest, &lock, member))
        };
        let mut gaps = gaps_of(&manifest, change.text(&lock_path)?).unwrap_or_else(|| {
            let reason = format!("not compared with {lock_path}, which jarvis cannot interpret");
            change.cut_short_for(Hides::Rules(&["lockfile"]), &path, reason);
            Vec::new()
        });
        if let Some(old) = old.filter(|_| !gaps.is_empty() || self.hashes_manifest()) {
            let known = gaps_of(&old, change.old_text(&lock_path)?).unwrap_or_default();
            gaps.retain(|gap| known.iter().all(|it| it.text != gap.text));
            if self.hashes_manifest() && !relocked && old.essence().2 != manifest.essence().2 {
                let text = "was made from other dependencies".to_owned();
                gaps.extend(gaps.is_empty().then_some(Gap { line: None, text }));
            }
        }
        Ok(self.hit(&path, &lock_path, &gaps))
    }

    /// Poetry refuses a lockfile after any edit to the dependencies, even one that it satisfies.
    fn hashes_manifest(&self) -> bool {
        self.lockfile == python::POETRY.lockfile
    }

    /// The lockfile beside a manifest, or that of the workspace which counts it as a member.
    fn lockfile_for(&self, change: &Change, manifest: &str) -> Result<Option<String>> {
        let own = paths::folder(manifest);
        for folder in paths::ancestors(manifest) {
            let lockfile = paths::child(folder, self.lockfile);
            if !change.has(&lockfile)? {
                continue;
            }
            // pnpm's lockfile lists the members itself.
            if folder == own || self.lockfile == node::PNPM.lockfile {
                return Ok(Some(lockfile));
            }
            let root = change.text(&paths::child(folder, self.manifest))?;
            let members = root.and_then(|it| (self.read)(&it)).unwrap_or_default().members;
            let members = members
                .iter()
                .map(|it| format!("/{}/{}", it.trim_matches(['.', '/']), self.manifest));
            let inside = manifest[folder.len()..].trim_start_matches('/');
            return Ok(Globs::new(members).is_ok_and(|it| it.matches(inside)).then_some(lockfile));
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

/// Whether a version meets a range in Cargo's notation. What cannot be read is taken to.
fn satisfies(version: &str, range: &str) -> bool {
    match (semver::Version::parse(version), semver::VersionReq::parse(range)) {
        (Ok(version), Ok(range)) => range.matches(&version),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_text_crashes_a_reader(
            text in "(gem |require |replace |DEPENDENCIES|  |\n|[\"'@(),:=#!]|é|a|v1.0|=>){0,30}",
        ) {
            for tool in &TOOLS {
                (tool.compare)(&(tool.read)(&text).unwrap_or_default(), &text, "");
            }
        }
    }
}
