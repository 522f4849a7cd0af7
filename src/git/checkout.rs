//! A kept checkout: a repository of its own, with hooks off, that borrows the user's objects.

use std::fmt::Write;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::command::{Git, fields, path_text};
use super::{Mode, Oid, Repo, Side, Tree};
use crate::files::{self, remove_all};
use crate::process;

/// The config as `git init` wrote it. Its presence shows that the repository is whole.
const PRISTINE_CONFIG: &str = "jarvis-config";
/// The one folder of the repository that stays when the rest is made anew.
pub(super) const LASTING: &str = "jarvis-deploy";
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

    /// The common directory of the repository whose objects the checkout in `folder` borrows.
    pub fn source_of(folder: &Path) -> Option<PathBuf> {
        let objects = fs::read(folder.join(".git/objects/info/alternates")).ok()?;
        Path::new(std::ffi::OsStr::from_bytes(&objects)).parent().map(Path::to_owned)
    }

    /// Whether the repository with this git directory is such a checkout, and not a person's.
    pub fn is_one(git_dir: &Path) -> bool {
        git_dir.join(PRISTINE_CONFIG).exists()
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
        // The git of a process that was killed may still be writing here.
        process::end_orphans();
        // A gate, or a process killed halfway, can leave the repository in any state.
        let done = self.try_reset(content, kept).or_else(|_| {
            files::make_folders_writable(&self.folder, &[]);
            self.discard_repository()?;
            self.try_reset(content, kept)
        });
        done.with_context(|| format!("cannot prepare the checkout {}", self.folder.display()))
    }

    /// Makes the next reset write every file, if a command has told git to overlook some.
    pub fn distrust_marked_index(&self) -> Result<()> {
        let index = self.private_file("index");
        let listed = index.exists().then(|| self.git(["ls-files", "-v", "-z"]).bytes());
        let is_plain = |listed: Vec<u8>| fields(&listed).all(|entry| entry.starts_with(b"H "));
        if listed.is_some_and(|listed| !listed.is_ok_and(is_plain)) {
            files::remove(&index)?;
        }
        Ok(())
    }

    /// The untracked files and folders, ignored or not. A folder stands for all that is in it.
    pub fn untracked(&self) -> Result<Vec<String>> {
        let listed = self.git(["ls-files", "--others", "--directory", "-z"]).bytes()?;
        Ok(fields(&listed).map(|it| path_text(it).trim_end_matches('/').to_owned()).collect())
    }

    fn try_reset(&self, content: &Content, kept: &[String]) -> Result<()> {
        self.check_out(content, kept, &self.private_file("index"))?;
        self.git(["clean", "-ffdq"]).writing().bytes()?;
        let (Content::Commit(id) | Content::Tree { tree: id, .. }) = content;
        self.reset_submodules(id)
    }

    /// Writes the tracked files and HEAD. It removes only the files that `index` lists.
    pub(super) fn check_out(&self, content: &Content, kept: &[String], index: &Path) -> Result<()> {
        self.create()?;
        self.mirror_source(kept)?;
        let (Content::Commit(id) | Content::Tree { tree: id, .. }) = content;
        let git = self.source_git(index).env("GIT_LFS_SKIP_SMUDGE", "0");
        git.args(["read-tree", "--reset", "-u", "--no-recurse-submodules", id.as_str()]).bytes()?;
        let head = format!("{}\n", self.commit_of(content)?);
        files::write_atomically(&self.private_file("HEAD"), head.as_bytes())
    }

    /// The source's git on these files, so that its filters, LFS store and promisor remote apply.
    pub(super) fn source_git(&self, index: &Path) -> Git {
        Git::at(&self.folder, WHOLE_TREE.iter().flat_map(|setting| ["-c", setting]))
            .env("GIT_DIR", self.source.git_dir())
            .env("GIT_WORK_TREE", &self.folder)
            .env("GIT_INDEX_FILE", index)
            .writing()
    }

    fn discard_repository(&self) -> Result<()> {
        let repository = self.folder.join(".git");
        if !repository.symlink_metadata().is_ok_and(|it| it.is_dir()) {
            return Ok(remove_all(&repository)?);
        }
        remove_all(&self.private_file(PRISTINE_CONFIG))?;
        for entry in fs::read_dir(repository)? {
            let entry = entry?;
            if entry.file_name() != LASTING {
                remove_all(&entry.path())?;
            }
        }
        Ok(())
    }

    fn create(&self) -> Result<()> {
        if self.private_file(PRISTINE_CONFIG).exists() {
            return Ok(());
        }
        self.discard_repository()?;
        files::create_folders(&self.folder)?;
        let format = if self.source.sha256 { "sha256" } else { "sha1" };
        Git::at(&self.folder, ["init", "-q", "--template=", "--object-format", format])
            .env("GIT_DEFAULT_REF_FORMAT", "files")
            .writing()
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
        files::create_folders(&self.private_file("refs"))?;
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

    /// Written again each time, since tools such as husky turn hooks on when they are installed.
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
            .writing()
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

pub(super) fn escaped(text: &str, special: &str) -> String {
    text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}
