//! A loop's commits: made from a folder's files, combined, and published on the loop's own branch.

use std::path::Path;

use anyhow::Result;

use super::checkout::WHOLE_TREE;
use super::command::{Git, fields, path_text};
use super::{Oid, Repo};

/// Never part of anyone's work, whatever the project's ignore rules say.
const JUNK: &str = "\n/.jarvis/\n__pycache__/\n.pytest_cache/\n.mypy_cache/\n.ruff_cache/\n";
const NO_HOOKS: [&str; 2] = ["-c", "core.hooksPath=/dev/null"];

pub enum Combined {
    Tree(Oid),
    /// The paths that conflict.
    Conflict(Vec<String>),
}

impl Repo {
    /// The tree of the files in `folder`, which started as `start`. Ignored files are left out,
    /// and so is what the patterns in `excluded` match.
    ///
    /// The folder's own `.git` is never read, so its config, index, hooks and commits play no part.
    pub fn capture(&self, folder: &Path, start: &Oid, excluded: &str) -> Result<Oid> {
        let scratch = crate::process::Scratch::new()?;
        let patterns = scratch.path().join("excluded");
        std::fs::write(&patterns, format!("{excluded}{JUNK}"))?;
        let git = |arguments: &[&str]| {
            let settings = WHOLE_TREE.iter().chain(&["core.safecrlf=false"]);
            Git::at(folder, settings.flat_map(|setting| ["-c", setting]))
                .args(arguments)
                .env("GIT_DIR", self.git_dir())
                .env("GIT_WORK_TREE", folder)
                .env("GIT_INDEX_FILE", scratch.path().join("index"))
                .writing()
        };
        git(&["read-tree", start.as_str()]).bytes()?;
        git(&["add", "--update"]).bytes()?;
        let others = git(&["ls-files", "-z", "--others", "--exclude-standard", "--exclude-from"]);
        let others = others.arg(&patterns).bytes()?;
        // A name that ends in a slash is a repository of its own.
        let files = fields(&others).filter(|name| !name.ends_with(b"/"));
        let files: Vec<u8> = files.flat_map(|name| [name, b"\0"].concat()).collect();
        git(&["update-index", "--add", "--replace", "-z", "--stdin"]).stdin(files).bytes()?;
        git(&["write-tree"]).oid()
    }

    /// A commit that no ref holds yet, in the user's name if git knows it.
    pub fn commit_on(&self, parent: &Oid, tree: &Oid, message: &str) -> Result<Oid> {
        let known = ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"].map(|it| self.git(["var", it]));
        let unknown = known.into_iter().any(|ask| ask.bytes().is_err());
        let stand_in = ["-c", "user.name=jarvis", "-c", "user.email=jarvis@localhost"];
        let git = self.git(stand_in.iter().filter(|_| unknown));
        let git = git.args(["commit-tree", "--no-gpg-sign", "-p"]).args([parent, tree]);
        git.stdin(message.replace('\0', "")).oid()
    }

    /// Merges two commits in memory.
    pub fn combine(&self, ours: &Oid, theirs: &Oid) -> Result<Combined> {
        let git = self.git(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"]);
        let mut git = git.args([ours, theirs]);
        let output = git.output()?;
        let mut printed = fields(&output.stdout).map(path_text).filter(|it| !it.is_empty());
        match (output.status.code(), printed.next()) {
            (Some(0), Some(tree)) => Ok(Combined::Tree(tree.parse()?)),
            (Some(1), Some(_)) => Ok(Combined::Conflict(printed.collect())),
            _ => Err(git.failure(&output)),
        }
    }

    /// Moves a ref, unless someone has moved it from `from` meanwhile. `None` means no such ref.
    pub fn move_ref(&self, name: &str, from: Option<&Oid>, to: Option<&Oid>) -> Result<()> {
        let git = self.git(NO_HOOKS).args(["update-ref", "--no-deref", "-m", "jarvis loop"]);
        let git = match to {
            Some(to) => git.arg(name).arg(to),
            None => git.args(["-d", name]),
        };
        git.arg(from.map_or("", Oid::as_str)).bytes().map(drop)
    }
}

/// Puts back the tracked files of a checkout in the cache, and leaves its other files alone.
pub fn restore_tracked(checkout: &Path, commit: &Oid) -> Result<()> {
    let git = Git::at(checkout, NO_HOOKS).args(["reset", "-q", "--hard"]).arg(commit);
    git.env("GIT_DIR", checkout.join(".git"))
        .env("GIT_WORK_TREE", checkout)
        .writing()
        .bytes()
        .map(drop)
}
