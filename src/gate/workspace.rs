//! A checkout made ready for commands: the right files, the links, the dependencies, the variables.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::environment::{self, Variables};
use super::runner::{Outcome, Ran, Runner, Task};
use crate::config::Globs;
use crate::config::gates::{self, DEFAULT_TIMEOUT};
use crate::git::{Checkout, Content, Repo, Side, Tree};
use crate::{digest, files};

const RECORD: &str = "jarvis-prepared";
const LOCKFILES: [&str; 21] = [
    "*.lock",
    "*.lockb",
    "*-lock.json",
    "*-lock.yaml",
    "*.lockfile",
    "npm-shrinkwrap.json",
    "package.json",
    "pnpm-workspace.yaml",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "*requirements*.txt",
    "**/requirements/*.txt",
    ".python-version",
    "Cargo.toml",
    "go.mod",
    "go.sum",
    "pom.xml",
    "*.gradle",
    "*.gradle.kts",
    "Gemfile",
];

/// What earlier preparations left in the checkout.
#[derive(Default, Serialize, Deserialize)]
struct Prepared {
    /// Of the setup commands and lockfiles, once they have all succeeded.
    stamp: Option<String>,
    installed: BTreeSet<String>,
    links: Vec<String>,
}

pub struct Workspace<'a> {
    source: &'a Repo,
    settings: &'a gates::Checkout,
    checkout: Checkout,
}

impl<'a> Workspace<'a> {
    /// `folder` lies in [`crate::context::Context::cache`], and the caller holds a lock for it.
    pub fn new(source: &'a Repo, folder: &Path, settings: &'a gates::Checkout) -> Self {
        Self { source, settings, checkout: Checkout::new(source, folder) }
    }

    /// The variables that keep a command's tools on this checkout, and off the user's work tree.
    pub fn variables(&self) -> Variables {
        self.with_own(environment::for_gates(self.source.root(), self.checkout.folder()))
    }

    fn with_own(&self, mut variables: Variables) -> Variables {
        let own = self.settings.env.iter();
        variables.extend(own.map(|(name, value)| (name.into(), Some(value.into()))));
        variables
    }

    /// Checks `content` out and runs `setup` if it is due. Returns the setup command that failed.
    pub fn prepare(&self, content: &Content, runner: &Runner<'_>) -> Result<Option<Ran>> {
        let record = fs::read(self.checkout.private_file(RECORD)).unwrap_or_default();
        let mut prepared: Prepared = serde_json::from_slice(&record).unwrap_or_default();
        self.await_new_second();
        // What setup installed is large, and is neither cleaned nor checked out.
        let untouched = prepared.installed.iter().map(String::as_str).chain([".git"]);
        let untouched: Vec<_> = untouched.map(|name| self.checkout.folder().join(name)).collect();
        files::make_folders_writable(self.checkout.folder(), &untouched);
        self.checkout.distrust_marked_index()?;
        for name in std::mem::take(&mut prepared.links) {
            let link = self.checkout.folder().join(&name);
            if link.is_symlink() && self.is_inside(&name) {
                files::remove(&link)?;
            }
        }
        self.reset(content, &prepared)?;
        prepared.links = self.link()?;
        let stamp = self.stamp(content)?;
        let present = |name: &String| self.checkout.folder().join(name).exists();
        let mut failure = None;
        if stamp.is_some() && (prepared.stamp != stamp || !prepared.installed.iter().all(present)) {
            prepared.stamp = None;
            self.save(&prepared)?;
            let before = self.checkout.untracked()?;
            failure = self.set_up(runner);
            prepared.installed.retain(present);
            let after = self.checkout.untracked()?;
            prepared.installed.extend(after.into_iter().filter(|name| !before.contains(name)));
            prepared.stamp = stamp.filter(|_| failure.is_none());
            // An installer may rewrite its lockfile, and gates must see the committed one.
            self.reset(content, &prepared)?;
        }
        self.save(&prepared)?;
        Ok(failure)
    }

    fn save(&self, prepared: &Prepared) -> Result<()> {
        files::write_atomically(&self.checkout.private_file(RECORD), &serde_json::to_vec(prepared)?)
    }

    fn reset(&self, content: &Content, prepared: &Prepared) -> Result<()> {
        let links = self.settings.link.iter().map(|name| name.as_str().to_owned());
        let kept: Vec<String> = links.chain(prepared.installed.iter().cloned()).collect();
        self.checkout.reset(content, &kept)
    }

    /// Python's bytecode cache tells two versions of a file apart only by size and whole seconds.
    fn await_new_second(&self) {
        let written =
            fs::metadata(self.checkout.private_file("index")).and_then(|it| it.modified());
        let Some(written) = written.ok().and_then(|it| it.duration_since(UNIX_EPOCH).ok()) else {
            return;
        };
        // File times come from a coarser clock, which runs a little behind.
        let next =
            UNIX_EPOCH + Duration::from_secs(written.as_secs() + 1) + Duration::from_millis(20);
        if let Ok(wait) = next.duration_since(SystemTime::now()) {
            std::thread::sleep(wait.min(Duration::from_secs(1)));
        }
    }

    /// A tracked file wins over a link, and one that the work tree lacks is left out.
    fn link(&self) -> Result<Vec<String>> {
        let mut made = Vec::new();
        for name in self.settings.link.iter().map(gates::InnerPath::as_str) {
            let (target, link) = (self.source.root().join(name), self.checkout.folder().join(name));
            if !target.exists() || !self.is_inside(name) {
                continue;
            }
            if link.symlink_metadata().is_err() {
                files::create_folders(link.parent().unwrap_or(&link))?;
                symlink(&target, &link).with_context(|| format!("cannot link {name}"))?;
            }
            if link.read_link().is_ok_and(|it| it == target) {
                made.push(name.to_owned());
            }
        }
        Ok(made)
    }

    /// A folder on the way may be a symlink in the tree under test.
    fn is_inside(&self, name: &str) -> bool {
        let mut folders = Path::new(name).ancestors().skip(1).filter(|it| *it != Path::new(""));
        !folders.any(|folder| self.checkout.folder().join(folder).is_symlink())
    }

    fn stamp(&self, content: &Content) -> Result<Option<String>> {
        if self.settings.setup.is_empty() {
            return Ok(None);
        }
        let usual = Globs::new(LOCKFILES).map_err(anyhow::Error::msg)?;
        let lockfiles = self.settings.lockfiles.as_ref().unwrap_or(&usual);
        let (Content::Commit(id) | Content::Tree { tree: id, .. }) = content;
        let tree = Tree::new(self.source, Side::Tree(id.clone()));
        let locked = tree.entries()?.iter().filter(|entry| lockfiles.matches(&entry.path));
        let parts = locked.flat_map(|entry| [entry.path.as_str(), entry.id.as_str()]);
        Ok(Some(digest::of(parts.chain([serde_json::to_string(self.settings)?.as_str()]))))
    }

    fn set_up(&self, runner: &Runner<'_>) -> Option<Ran> {
        let timeout = self.settings.timeout.unwrap_or(DEFAULT_TIMEOUT);
        self.settings.setup.iter().find_map(|command| {
            let variables =
                self.with_own(environment::for_setup(self.source.root(), self.checkout.folder()));
            let task = Task {
                variables,
                ..Task::new("setup", command.as_str(), self.checkout.folder(), timeout)
            };
            runner.run(&[task]).pop().filter(|ran| ran.outcome != Outcome::Passed)
        })
    }
}
