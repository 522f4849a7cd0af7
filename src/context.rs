//! What every command works with: the repository, and its config, journal and state, opened on use.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::config::trust::{Approvals, Entry};
use crate::config::watch::{self, Settings};
use crate::config::{Config, Globs, Layer, PROJECT_FILE, Scope};
use crate::git::Repo;
use crate::journal::Journal;
use crate::state::State;
use crate::{digest, files, process};

/// The folder in git's common directory that holds the journal, approvals, locks and logs.
pub fn store_in(common_dir: &Path) -> PathBuf {
    common_dir.join("jarvis")
}

/// See [`Context::cache`].
pub fn cache_for(common_dir: &Path) -> Result<PathBuf> {
    let id = digest::short(16, [common_dir.as_os_str().as_encoded_bytes()]);
    Ok(files::cache_home()?.join("jarvis").join(id))
}

/// The config files of a work tree, weakest first.
pub fn config_files(root: &Path, common_dir: &Path) -> Vec<(Scope, PathBuf)> {
    let personal = files::config_home().ok().map(|home| home.join("jarvis/config.toml"));
    let own = [
        (Scope::Project, root.join(PROJECT_FILE)),
        (Scope::Local, store_in(common_dir).join("config.toml")),
    ];
    personal.map(|path| (Scope::Personal, path)).into_iter().chain(own).collect()
}

/// The rules and gates that `SKIP=id,id` names.
pub fn skipped_by_user() -> Vec<String> {
    let list = std::env::var("SKIP").unwrap_or_default();
    list.split(',').map(str::trim).filter(|id| !id.is_empty()).map(str::to_owned).collect()
}

pub struct Context {
    pub repo: Repo,
    /// `--trust`: every entry counts as approved for this run.
    pub trusts_everything: bool,
    /// Whether a gate that `init` guessed counts before it has passed here, as it does in CI.
    pub counts_guesses: bool,
    approvals: OnceCell<RefCell<Approvals>>,
    config: OnceCell<Config>,
    journal: OnceCell<Journal>,
    state: OnceCell<State>,
}

impl Context {
    pub fn new(repo: Repo, trusts_everything: bool) -> Self {
        [repo.root(), repo.git_dir(), repo.common_dir()].into_iter().for_each(files::never_create);
        process::record_groups_in(store_in(repo.common_dir()).join("groups"));
        Self {
            repo,
            trusts_everything,
            // CI starts with an empty journal each time, so there a guess would never come to count.
            counts_guesses: trusts_everything,
            approvals: OnceCell::new(),
            config: OnceCell::new(),
            journal: OnceCell::new(),
            state: OnceCell::new(),
        }
    }

    /// A context for a work tree of the same repository, with its config read again.
    pub fn at(&self, root: &Path) -> Result<Self> {
        let repo = if root == self.repo.root() { self.repo.clone() } else { Repo::open(root)? };
        Ok(Self::new(repo, self.trusts_everything))
    }

    /// A context for the first work tree, which stands for the repository as a whole.
    pub fn first_work_tree(&self) -> Result<Self> {
        if self.repo.git_dir() == self.repo.common_dir() && !self.repo.is_bare() {
            return self.at(self.repo.root());
        }
        self.at(self.repo.worktrees()?.first().map_or(self.repo.root(), |first| &first.root))
    }

    /// A context for this work tree in which `config` is in force, such as a merge target's.
    pub fn under(&self, config: Config) -> Self {
        let cx = Self::new(self.repo.clone(), self.trusts_everything);
        cx.config.get_or_init(|| config);
        cx
    }

    /// See [`store_in`].
    pub fn store(&self) -> PathBuf {
        store_in(self.repo.common_dir())
    }

    pub fn logs(&self) -> PathBuf {
        self.store().join("logs")
    }

    /// Where the lock of this name lives. All work trees share it.
    pub fn lock_file(&self, name: &str) -> PathBuf {
        self.store().join("locks").join(name)
    }

    /// This repository's folder in the user's cache, for checkouts.
    pub fn cache(&self) -> Result<PathBuf> {
        cache_for(self.repo.common_dir())
    }

    /// The settings in force, without whatever awaits approval. It fails if a file has an error.
    pub fn config(&self) -> Result<&Config> {
        let config = self.config_or_default();
        config.check().map(|()| config)
    }

    /// Like [`Context::config`], for work that must go on: a key that has an error is at its default.
    pub fn config_or_default(&self) -> &Config {
        self.config.get_or_init(|| self.config_with(Layer::in_work_tree(&self.repo)))
    }

    /// The settings of the repository's first work tree. What all work trees share goes by these, or
    /// a work tree on an old branch would undo what the others have set.
    pub fn shared_config(&self) -> Result<Cow<'_, Config>> {
        let is_linked = self.repo.git_dir() != self.repo.common_dir();
        let first = if is_linked { self.repo.worktrees()?.into_iter().next() } else { None };
        Ok(match first {
            Some(first) => Cow::Owned(self.at(&first.root)?.config()?.clone()),
            None => Cow::Borrowed(self.config()?),
        })
    }

    /// The settings as they would be with another `jarvis.toml`, or with none.
    pub fn config_with(&self, project: Option<Layer>) -> Config {
        Config::from_layers(&self.layers_around(project), |entry| self.is_approved(entry))
    }

    /// The config files that exist, weakest first.
    pub fn layers(&self) -> Result<Vec<Layer>> {
        self.layers_around(Layer::in_work_tree(&self.repo)).into_iter().map(Layer::whole).collect()
    }

    fn layers_around(&self, mut project: Option<Layer>) -> Vec<Layer> {
        let read = |(scope, path): (Scope, PathBuf)| match scope {
            Scope::Project => project.take(),
            _ => Layer::read(scope, &path, &path.display().to_string()),
        };
        config_files(self.repo.root(), self.repo.common_dir())
            .into_iter()
            .filter_map(read)
            .collect()
    }

    fn approvals(&self) -> &RefCell<Approvals> {
        self.approvals.get_or_init(|| {
            let mut approvals =
                Approvals::load(&self.store().join("approvals"), self.trusts_everything);
            // Until it succeeds, each old approval still covers exactly what it did.
            let _ = approvals.migrate(|| Layer::every_version(&self.repo));
            approvals.into()
        })
    }

    pub fn is_approved(&self, entry: &Entry) -> bool {
        self.approvals().borrow().cover(entry)
    }

    /// Records an approval. A config that this context has already read stays as it was.
    pub fn approve(&self, entry: &Entry) -> Result<()> {
        self.approvals().borrow_mut().add(entry)?;
        crate::journal::wake(&self.store());
        Ok(())
    }

    /// The watch's settings: the config, under the arguments saved in `.jarvis/args`.
    pub fn watch_settings(&self) -> Result<Settings> {
        let (saved, unreadable) = match self.state()?.read("args") {
            Ok(saved) => (saved.unwrap_or_default(), None),
            Err(error) => (String::new(), Some(format!("{error:#}"))),
        };
        let mut settings = self.config_or_default().watch.settings(&watch::parse_arguments(&saved));
        settings.warnings.extend(unreadable);
        Ok(settings)
    }

    /// The risk paths. Git is asked about `.jarvis/` only if there are saved arguments to believe.
    pub fn risk(&self) -> Globs {
        let has_arguments = self.repo.root().join(".jarvis/args").exists();
        let saved = has_arguments.then(|| self.watch_settings().ok()).flatten();
        saved.map_or_else(|| self.config_or_default().watch.risk.clone(), |settings| settings.risk)
    }

    pub fn journal(&self) -> Result<&Journal> {
        once(&self.journal, || Journal::open(&self.store()))
    }

    /// The journal, unless opening it would create it.
    pub fn existing_journal(&self) -> Option<&Journal> {
        Journal::exists(&self.store()).then(|| self.journal().ok())?
    }

    /// This work tree's `.jarvis/`, created or restored if need be.
    pub fn state(&self) -> Result<&State> {
        once(&self.state, || Ok(State::open(&self.repo, self.journal().ok())))
    }
}

impl Drop for Context {
    // `git clean` may come at any time, so what people wrote is copied whenever it was in use.
    fn drop(&mut self) {
        if let (Some(state), Some(journal)) = (self.state.get(), self.journal.get()) {
            let _ = state.preserve(journal);
        }
    }
}

fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}
