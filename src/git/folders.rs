//! One folder of a tree at a time, what is ignored, and blobs too large to hold.

use std::io::Read;
use std::os::unix::process::ExitStatusExt;

use anyhow::{Context, Result, ensure};

use super::command::{fields, path_text};
use super::{Blob, Mode, Oid, Repo};

const FOLDER_LIMIT: u64 = 64 << 20;

/// A name in a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Child {
    pub name: String,
    /// `None` for a folder.
    pub mode: Option<Mode>,
}

impl Repo {
    /// What a folder of a commit or tree holds. The caller knows that `path` is a folder.
    pub fn folder(&self, root: &Oid, path: &str) -> Result<Vec<Child>> {
        if path.contains('\n') {
            return Ok(Vec::new());
        }
        let Blob::Bytes(raw) = self.blob(&format!("{root}:{path}"), FOLDER_LIMIT)? else {
            return Ok(Vec::new());
        };
        let (mut rest, mut children) = (&raw[..], Vec::new());
        while let Some(end) = memchr::memchr(0, rest) {
            let record = path_text(&rest[..end]);
            let (mode, name) =
                record.split_once(' ').context("a tree has an entry with no name")?;
            children.push(Child { name: name.to_owned(), mode: Mode::parse(mode) });
            rest = rest.get(end + 1 + root.as_str().len() / 2..).unwrap_or_default();
        }
        Ok(children)
    }

    /// Whether git ignores this untracked path of the work tree, or hides all such paths.
    pub fn ignores(&self, path: &str) -> Result<bool> {
        if self.hides_untracked()? {
            return Ok(true);
        }
        let git = self.git(["check-ignore", "--no-index", "-z", "--stdin"]);
        Ok(git.stdin(format!("./{path}\0")).answer()?.is_some_and(|it| fields(&it).count() > 0))
    }

    /// Hands `read` a blob of any size as a stream, which it may leave unfinished.
    pub fn stream_blob<T>(
        &self,
        id: &Oid,
        read: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<T> {
        let mut child = self.git(["cat-file", "blob"]).arg(id).spawn()?;
        let value = read(&mut child.stdout.take().context("git cat-file has no output")?);
        let status = child.wait()?;
        let cut_off = status.signal() == Some(rustix::process::Signal::PIPE.as_raw());
        ensure!(
            value.is_err() || status.success() || cut_off,
            "git could not read the blob {}",
            id.short()
        );
        value
    }
}
