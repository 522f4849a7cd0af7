//! Where a linter's tools come from: the work tree, or what `[checkout] setup` installed.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;

use super::comparison::is_in_path;
use super::copy::start_of;
use crate::config::review::Linter;
use crate::context::Context;
use crate::digest;
use crate::files::{self, Lock};
use crate::git::{Checkout, Content, Entry};
use crate::journal::findings::{FindingState, Stored};
use crate::paths;
use crate::process::Run;
use crate::review::diff_range::DiffRange;

/// Where projects install their own tools.
const TOOL_FOLDERS: [&str; 3] = ["node_modules/.bin", ".venv/bin", "venv/bin"];
/// Lists what setup installed, once it has succeeded.
const INSTALLED: &str = "jarvis-installed";

/// Checks content out in a folder, and runs `[checkout] setup` there if it is due.
pub type Setup = fn(&Context, &Path, &Content) -> Result<()>;

static SETUP: OnceLock<Setup> = OnceLock::new();

/// Lets this process install the tools that linters lack. A hook never calls it.
pub fn allow_setup(setup: Setup) {
    SETUP.get_or_init(|| setup);
}

/// A hook manager may run `jarvis review` in its own hook, where git sets this variable.
pub(super) fn in_hook() -> bool {
    SETUP.get().is_none() || std::env::var_os("GIT_INDEX_FILE").is_some()
}

/// Setup has a checkout of its own: in the copy it would write through links into the work tree.
fn setup_checkout(cx: &Context) -> Result<Checkout> {
    Ok(Checkout::new(&cx.repo, &cx.cache()?.join("lint-tools")))
}

/// Brings what setup installed up to date, except in a hook.
pub(super) fn set_up(cx: &Context, diff_range: &DiffRange) -> Result<()> {
    let Some(setup) = SETUP.get().filter(|_| !in_hook()) else { return Ok(()) };
    let _lock = Lock::take(&cx.lock_file("lint-tools"))?;
    let checkout = setup_checkout(cx)?;
    let (_, content) = start_of(cx, diff_range, &diff_range.after)?;
    if let Err(error) = setup(cx, checkout.folder(), &content) {
        files::remove(&checkout.private_file(INSTALLED))?;
        return Err(error);
    }
    let mut installed = checkout.untracked()?;
    installed.retain(|name| name != "target");
    files::write_atomically(&checkout.private_file(INSTALLED), &serde_json::to_vec(&installed)?)
}

pub(super) struct Tools {
    root: PathBuf,
    /// `None` for the work tree.
    installed: Option<Vec<String>>,
}

impl Tools {
    pub fn of_work_tree(cx: &Context) -> Self {
        Self { root: cx.repo.root().to_owned(), installed: None }
    }

    /// Those that setup installed or else, in a linked work tree, those of the first one.
    pub fn spare(cx: &Context) -> Result<Option<Self>> {
        let installed = Self::installed(cx)?;
        if installed.is_some() || cx.repo.git_dir() == cx.repo.common_dir() {
            return Ok(installed);
        }
        Ok(Some(Self::of_work_tree(&cx.first_work_tree()?)))
    }

    fn installed(cx: &Context) -> Result<Option<Self>> {
        let checkout = setup_checkout(cx)?;
        let listed = std::fs::read(checkout.private_file(INSTALLED)).ok();
        let names = listed.and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Ok(names.map(|names| Self { root: checkout.folder().to_owned(), installed: Some(names) }))
    }

    pub fn is_from_setup(&self) -> bool {
        self.installed.is_some()
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What the copy needs from here, since tools and plugins are looked for beside the code.
    pub fn links(&self, cx: &Context, linter: &Linter, entries: &[Entry]) -> Vec<String> {
        if let Some(installed) = &self.installed {
            return installed.clone();
        }
        let beside = |manifest: &str, name: &str| -> BTreeSet<String> {
            let found = entries.iter().filter(|entry| paths::name(&entry.path) == manifest);
            let folders =
                found.map(|entry| paths::folder(&entry.path)).chain(folders(linter.dir.as_str()));
            folders.map(|folder| paths::child(folder, name)).collect()
        };
        let mut links = beside("package.json", "node_modules");
        // Only where it is named: `uv run` would point the user's environment at the copy.
        if linter.run.contains(".venv/") {
            links.extend(beside("pyproject.toml", ".venv"));
        }
        let configured =
            cx.config_or_default().checkout.link.iter().map(|it| it.as_str().to_owned());
        links.into_iter().chain(configured).filter(|it| self.root.join(it).exists()).collect()
    }

    /// Has a command find these tools first.
    pub fn lend_to<'a>(&self, mut run: Run<'a>, cx: &Context, linter: &Linter) -> Run<'a> {
        let checkout = &cx.config_or_default().checkout;
        let mut path = std::env::var_os("PATH").unwrap_or_default();
        if self.installed.is_some() {
            run = checkout.env.iter().fold(run, |run, (name, value)| run.env(name, value));
            path = checkout.env.get("PATH").map_or(path, OsString::from);
        } else if !checkout.setup.is_empty() {
            // npx would download the newest version, where setup installs the project's own.
            run = run.env("npm_config_yes", "false");
        }
        let folders =
            self.folders(linter.dir.as_str()).into_iter().chain(std::env::split_paths(&path));
        let joined = std::env::join_paths(folders.collect::<Vec<_>>());
        run.env("PATH", joined.unwrap_or(path))
    }

    fn folders(&self, dir: &str) -> Vec<PathBuf> {
        let own = folders(dir).flat_map(|dir| TOOL_FOLDERS.map(|it| self.root.join(dir).join(it)));
        own.filter(|folder| folder.is_dir()).collect()
    }
}

/// A linter's own folder, and those above it.
fn folders(dir: &str) -> impl Iterator<Item = &str> {
    Some(dir).filter(|dir| !dir.is_empty()).into_iter().chain(paths::ancestors(dir))
}

/// Whether a linter that runs in `dir` of the work tree at `root` would find this program.
pub fn is_installed(root: &Path, dir: &str, program: &str) -> bool {
    let own = Tools { root: root.to_owned(), installed: None }.folders(dir);
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    own.into_iter().chain(std::env::split_paths(&inherited)).any(|it| is_program(&it.join(program)))
}

fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
}

/// Changes when a tool of any linter is installed or replaced.
///
/// It also differs in a hook that cannot ask an open finding's linter, so that a worker still does.
pub fn tools_stamp(cx: &Context) -> Result<Vec<String>> {
    let linters = &cx.config_or_default().linters;
    let mut stamps: Vec<String> =
        linters.values().map(|it| stamp(cx, it)).collect::<Result<_>>()?;
    if in_hook() && linters.values().any(Linter::is_background) {
        let open = cx.journal()?.findings(FindingState::Open)?;
        let waits = |it: &Stored| linters.get(&it.finding.rule).is_some_and(Linter::is_background);
        stamps.extend(open.iter().any(waits).then(|| "in a hook".to_owned()));
    }
    Ok(stamps)
}

/// Changes when a program that the command names, or a folder of the project's tools, is replaced.
pub(super) fn stamp(cx: &Context, linter: &Linter) -> Result<String> {
    let sources = [Some(Tools::of_work_tree(cx)), Tools::spare(cx)?];
    let own: Vec<PathBuf> =
        sources.iter().flatten().flat_map(|it| it.folders(linter.dir.as_str())).collect();
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let places: Vec<PathBuf> =
        own.iter().cloned().chain(std::env::split_paths(&inherited)).collect();
    let words = linter.run.split(|c| !is_in_path(c)).filter(|word| !word.is_empty());
    let programs =
        words.filter_map(|word| places.iter().map(|it| it.join(word)).find(|it| is_program(it)));
    // Installing a package touches the folder that holds `.bin`.
    let packages = own.iter().filter_map(|folder| Some(folder.parent()?.to_owned()));
    Ok(digest::of(programs.chain(packages).chain(own.clone()).map(|path| files::stamp(&path))))
}
