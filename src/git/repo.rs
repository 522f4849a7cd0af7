//! Finding the repository, and aiming git at it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;

use super::Layout;
use super::command::Git;
use super::objects::Reader;
use crate::outcome::problem;

/// One work tree of a repository, or a bare repository. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Repo {
    root: Option<PathBuf>,
    git_dir: PathBuf,
    common_dir: PathBuf,
    pub(super) sha256: bool,
    /// The index of the commit being made, which for `commit -a` is not the usual file.
    pub(super) index: PathBuf,
    /// Variables that point git at a private object store.
    pub(super) object_store: Vec<(&'static str, OsString)>,
    pub(super) reader: Arc<Mutex<Option<Reader>>>,
}

const WHERE: [&str; 8] = [
    "rev-parse",
    "--path-format=absolute",
    "--git-dir",
    "--git-common-dir",
    "--git-path",
    "index",
    "--show-object-format",
    "--show-toplevel",
];

impl Repo {
    /// The repository that git would use in `folder`, honouring the variables set for a hook.
    pub fn discover(folder: &Path) -> Result<Self> {
        Self::from_answer(folder, Git::inheriting(folder, WHERE))
    }

    /// Like [`Repo::discover`] for a commit's hook, which git starts at the top of the work tree with
    /// the index named. In the usual kind of repository that leaves nothing to ask git.
    pub fn discover_in_hook() -> Result<Self> {
        let known =
            std::env::var_os("GIT_INDEX_FILE").and_then(|it| Self::usual(Some(it.as_ref())));
        known.map_or_else(|| Self::discover(Path::new(".")), Ok)
    }

    /// The same for a worker, which jarvis starts at the top of a work tree with none of git's variables.
    pub fn discover_in_worker() -> Result<Self> {
        let user = rustix::process::geteuid().as_raw();
        // Whether another user's repository is safe is for git to say.
        let is_own = |path: &Path| path.metadata().is_ok_and(|it| it.uid() == user);
        let known = crate::process::repository_variables().is_empty().then(|| Self::usual(None));
        let known = known.flatten().filter(|it| is_own(it.root()) && is_own(&it.git_dir));
        known.map_or_else(|| Self::discover(Path::new(".")), Ok)
    }

    /// The repository whose top is the current folder. Only git's naming an index proves that it is
    /// the work tree, whatever the config says.
    fn usual(index: Option<&Path>) -> Option<Self> {
        let here = std::env::current_dir().ok()?;
        let Layout { root, git_dir, common_dir } =
            Layout::guess(&here).filter(|it| it.root == here)?;
        let config = std::fs::read_to_string(common_dir.join("config")).ok()?.to_lowercase();
        let is_usual = !config.contains("objectformat")
            && std::env::var_os("GIT_COMMON_DIR").is_none()
            && (index.is_some() || config.contains("bare = false") && !config.contains("worktree"));
        let index = index.map_or(git_dir.join("index"), |it| root.join(it));
        let (object_store, reader) = Default::default();
        let (root, sha256) = (Some(root), false);
        is_usual.then_some(Self { root, git_dir, common_dir, sha256, index, object_store, reader })
    }

    /// The repository at `folder`, whichever one a running hook belongs to.
    pub fn open(folder: &Path) -> Result<Self> {
        Self::from_answer(folder, Git::at(folder, WHERE))
    }

    fn from_answer(folder: &Path, mut git: Git) -> Result<Self> {
        let output = git.output()?;
        let lines = output.stdout.split(|byte| *byte == b'\n').filter(|line| !line.is_empty());
        let mut paths = lines.map(|line| PathBuf::from(OsStr::from_bytes(line)));
        // A bare repository answers all but the last question.
        if let (Some(git_dir), Some(common_dir), Some(index), Some(format)) =
            (paths.next(), paths.next(), paths.next(), paths.next())
        {
            return Ok(Self {
                root: paths.next(),
                git_dir,
                common_dir,
                sha256: format == Path::new("sha256"),
                index,
                object_store: Vec::new(),
                reader: Arc::default(),
            });
        }
        if String::from_utf8_lossy(&output.stderr).contains("not a git repository") {
            let folder = std::path::absolute(folder)?;
            return Err(problem(
                format!("{} is not inside a git repository", folder.display()),
                "run jarvis in a repository, or name one with -C DIR",
            ));
        }
        Err(git.failure(&output))
    }

    /// The top of the work tree, or the git directory of a bare repository.
    pub fn root(&self) -> &Path {
        self.root.as_deref().unwrap_or(&self.git_dir)
    }

    pub fn is_bare(&self) -> bool {
        self.root.is_none()
    }

    /// The top of the work tree, for commands that make no sense without one.
    pub fn work_tree(&self) -> Result<&Path> {
        self.root.as_deref().ok_or_else(|| {
            problem(
                format!("{} has no work tree", self.git_dir.display()),
                "run this in a checkout, not in a bare repository or inside .git",
            )
        })
    }

    /// This work tree's own git directory, which holds HEAD and the state of a merge or rebase.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The directory that all linked work trees share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    pub fn layout(&self) -> Layout {
        let (git_dir, common_dir) = (self.git_dir.clone(), self.common_dir.clone());
        Layout { root: self.root().to_owned(), git_dir, common_dir }
    }

    pub(super) fn git(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Git {
        let mut git = Git::at(self.root(), arguments).env("GIT_DIR", &self.git_dir);
        if let Some(root) = &self.root {
            git = git.env("GIT_WORK_TREE", root).env("GIT_INDEX_FILE", &self.index);
        }
        self.object_store.iter().fold(git, |git, (name, value)| git.env(name, value))
    }
}
