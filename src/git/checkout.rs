//! A kept checkout: a repository of its own, with hooks off, that borrows the user's objects.

use std::fmt::Write;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::command::{Git, fields, path_text};
use super::{Mode, Oid, Repo, Side, Tree};
use crate::files;

/// The config as `git init` wrote it. Its presence shows that the repository is whole.
const PRISTINE_CONFIG: &str = "jarvis-config";
/// The user's settings that the checkout's own git needs, to see the files as theirs does.
const CARRIED: &str = r"^(filter\..*|core\.(autocrlf|eol)|user\.(name|email)|submodule\..*\.url)$";
/// Keeps the user's settings for their own work tree and index away from ours.
pub(super) const WHOLE_TREE: [&str; 7] = [
    "core.sparseCheckout=false",
    "index.sparse=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.untrackedCache=false",
    "core.ignoreStat=false",
    "core.hooksPath=/dev/null",
];

/// What a checkout is to hold.
#[derive(Clone, Debug)]
pub enum Content {
    Commit(Oid),
    /// A tree that has no commit yet. The checkout makes one for its own HEAD.
    Tree {
        tree: Oid,
        parents: Vec<Oid>,
    },
}

/// The caller keeps other processes out of it, by a lock.
#[derive(Clone, Debug)]
pub struct Checkout {
    source: Repo,
    folder: PathBuf,
}

impl Checkout {
    /// Touches nothing until [`Checkout::reset`].
    pub fn new(source: &Repo, folder: &Path) -> Self {
        Self { source: source.clone(), folder: folder.to_owned() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A place for the caller's own records, which are lost if the checkout has to be made anew.
    pub fn private_file(&self, name: &str) -> PathBuf {
        self.folder.join(".git").join(name)
    }

    /// Makes the files those of `content`, which the source must have, on a detached HEAD.
    ///
    /// Unchanged files keep their times. Untracked files go, unless ignored or named in `kept`.
    pub fn reset(&self, content: &Content, kept: &[String]) -> Result<()> {
        // A gate, or a process killed halfway, can leave the repository in any state.
        let mended = self.try_reset(content, kept).or_else(|_| {
            remove_all(&self.folder.join(".git"))?;
            self.try_reset(content, kept)
        });
        mended.with_context(|| format!("cannot prepare the checkout {}", self.folder.display()))
    }

    /// The untracked files and folders, ignored or not. A folder stands for all that is in it.
    pub fn untracked(&self) -> Result<Vec<String>> {
        let listed = self.git(["ls-files", "--others", "--directory", "-z"]).bytes()?;
        Ok(fields(&listed).map(|it| path_text(it).trim_end_matches('/').to_owned()).collect())
    }

    fn try_reset(&self, content: &Content, kept: &[String]) -> Result<()> {
        self.create()?;
        self.mirror_source(kept)?;
        let (Content::Commit(id) | Content::Tree { tree: id, .. }) = content;
        // The source writes the files, so its filters, LFS store and promisor remote all apply.
        Git::at(&self.folder, WHOLE_TREE.iter().flat_map(|setting| ["-c", setting]))
            .args(["read-tree", "--reset", "-u", "--no-recurse-submodules", id.as_str()])
            .env("GIT_DIR", self.source.git_dir())
            .env("GIT_WORK_TREE", &self.folder)
            .env("GIT_INDEX_FILE", self.private_file("index"))
            .env("GIT_LFS_SKIP_SMUDGE", "0")
            .bytes()?;
        fs::write(self.private_file("HEAD"), format!("{}\n", self.commit_of(content)?))?;
        self.git(["clean", "-ffdq"]).bytes()?;
        self.reset_submodules(id)
    }

    fn create(&self) -> Result<()> {
        if self.private_file(PRISTINE_CONFIG).exists() {
            return Ok(());
        }
        remove_all(&self.folder.join(".git"))?;
        fs::create_dir_all(&self.folder)?;
        let format = if self.source.sha256 { "sha256" } else { "sha1" };
        Git::at(&self.folder, ["init", "-q", "--template=", "--object-format", format])
            .env("GIT_DEFAULT_REF_FORMAT", "files")
            .bytes()?;
        let config = fs::read(self.private_file("config"))?;
        files::write_atomically(&self.private_file(PRISTINE_CONFIG), &config)
    }

    /// Brings over what gates expect of a clone: history, refs for `git describe`, and ignore rules.
    fn mirror_source(&self, kept: &[String]) -> Result<()> {
        let common = self.source.common_dir();
        let write = |name, bytes: &[u8]| files::write_atomically(&self.private_file(name), bytes);
        for leftover in ["index.lock", "HEAD.lock", "MERGE_HEAD", "CHERRY_PICK_HEAD"] {
            files::remove(&self.private_file(leftover))?;
        }
        for folder in ["refs", "rebase-merge", "rebase-apply"] {
            remove_all(&self.private_file(folder))?;
        }
        fs::create_dir_all(self.private_file("refs"))?;
        write("objects/info/alternates", common.join("objects").as_os_str().as_bytes())?;
        write("config", self.config()?.as_bytes())?;
        let refs = self.source.git(["for-each-ref", "--format=%(objectname) %(refname)"]);
        write("packed-refs", &refs.args(["refs/heads", "refs/remotes", "refs/tags"]).bytes()?)?;
        for name in ["shallow", "info/attributes"] {
            match fs::read(common.join(name)) {
                Ok(bytes) => write(name, &bytes)?,
                Err(_) => drop(files::remove(&self.private_file(name))?),
            }
        }
        let mut excluded = fs::read(common.join("info/exclude")).unwrap_or_default();
        for path in kept.iter().filter(|path| !path.contains('\n')) {
            excluded.extend(format!("\n/{}", escaped(path, "\\*?[ ")).bytes());
        }
        write("info/exclude", &excluded)
    }

    /// Written afresh each time, since tools such as husky turn hooks on when they are installed.
    fn config(&self) -> Result<String> {
        let carried = self.source.git(["config", "-z", "--get-regexp", CARRIED]).answer()?;
        let carried: Vec<String> = fields(&carried.unwrap_or_default()).map(path_text).collect();
        let store = self.source.common_dir().join("lfs");
        let own = [
            ("core.hooksPath", "/dev/null"),
            ("core.fsmonitor", "false"),
            ("core.splitIndex", "false"),
            ("gc.auto", "0"),
            ("maintenance.auto", "false"),
            ("commit.gpgSign", "false"),
            ("lfs.storage", &store.to_string_lossy()),
        ];
        let quoted = |text| format!("\"{}\"", escaped(text, "\\\"").replace('\n', "\\n"));
        let mut config = fs::read_to_string(self.private_file(PRISTINE_CONFIG))?;
        let carried = carried.iter().map(|it| it.split_once('\n').unwrap_or((it, "true")));
        for (key, value) in carried.chain(own) {
            let (section, name) =
                key.rsplit_once('.').context("git listed a key with no section")?;
            let header = section.split_once('.').map(|(it, sub)| format!("{it} {}", quoted(sub)));
            writeln!(
                config,
                "[{}]\n{name} = {}",
                header.as_deref().unwrap_or(section),
                quoted(value)
            )?;
        }
        Ok(config)
    }

    fn commit_of(&self, content: &Content) -> Result<Oid> {
        match content {
            Content::Commit(id) => Ok(id.clone()),
            Content::Tree { tree, parents } => self
                .git(["-c", "user.name=jarvis", "-c", "user.email=jarvis@localhost"])
                .args(["commit-tree", "-m", "Merge under test", tree.as_str()])
                .args(parents.iter().flat_map(|parent| ["-p", parent.as_str()]))
                .oid(),
        }
    }

    fn reset_submodules(&self, id: &Oid) -> Result<()> {
        if !self.folder.join(".gitmodules").exists() {
            return Ok(());
        }
        let tree = Tree::new(&self.source, Side::Tree(id.clone()));
        for entry in tree.entries()?.iter().filter(|entry| entry.mode == Mode::Submodule) {
            let (theirs, ours) =
                (self.source.root().join(&entry.path), self.folder.join(&entry.path));
            let local = theirs.join(".git").exists().then(|| Repo::open(&theirs).ok()).flatten();
            match local.filter(|it| it.resolve(entry.id.as_str()).is_ok_and(|id| id.is_some())) {
                Some(local) => {
                    Self::new(&local, &ours).reset(&Content::Commit(entry.id.clone()), &[])?;
                }
                None => self.fetch_submodule(&entry.path)?,
            }
        }
        Ok(())
    }

    /// For a submodule that the user has not checked out, or a commit that they have not fetched.
    fn fetch_submodule(&self, path: &str) -> Result<()> {
        let folder = self.folder.join(path);
        if folder.join(".git").is_dir() {
            remove_all(&folder)?;
        }
        // A relative URL starts from the superproject's own.
        let origin = self.source.git(["config", "remote.origin.url"]).text();
        let origin = origin.unwrap_or_else(|_| self.source.root().display().to_string());
        Git::at(&self.folder, ["-c", &format!("remote.origin.url={origin}")])
            .args(["submodule", "update", "--init", "--recursive", "--force", "--"])
            .arg(format!(":(literal){path}"))
            .bytes()
            .with_context(|| format!("cannot fetch the submodule {path}"))?;
        Ok(())
    }

    /// The directory is named, so that git never settles on a repository further up.
    fn git(&self, arguments: impl IntoIterator<Item: AsRef<std::ffi::OsStr>>) -> Git {
        Git::at(&self.folder, arguments)
            .env("GIT_DIR", self.folder.join(".git"))
            .env("GIT_WORK_TREE", &self.folder)
    }
}

fn escaped(text: &str, special: &str) -> String {
    text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}

fn remove_all(path: &Path) -> std::io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}
