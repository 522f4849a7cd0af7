//! Object ids, and blobs and commits read through one long-lived `git cat-file`.

use std::fmt;
use std::io::{BufRead, Read, Write};
use std::str::FromStr;
use std::sync::PoisonError;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::Repo;
use super::command::Conversation;
use crate::clock::Timestamp;
use crate::outcome::problem;

/// The remedy for a commit that a shallow clone lacks.
pub const UNSHALLOW: &str = "this clone is shallow: run `git fetch --unshallow`, or in CI set \
    `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)";

/// A full SHA-1 or SHA-256 object id.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Oid(String);

impl Oid {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> &str {
        self.0.get(..8).unwrap_or(&self.0)
    }

    /// Git writes all zeros for "no object".
    pub fn is_null(&self) -> bool {
        self.0.bytes().all(|digit| digit == b'0')
    }
}

impl FromStr for Oid {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let valid = matches!(text.len(), 40 | 64) && text.bytes().all(|b| b.is_ascii_hexdigit());
        ensure!(valid, "\"{text}\" is not an object id");
        Ok(Self(text.to_ascii_lowercase()))
    }
}

impl fmt::Display for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl AsRef<std::ffi::OsStr> for Oid {
    fn as_ref(&self) -> &std::ffi::OsStr {
        self.0.as_ref()
    }
}

#[derive(Debug)]
pub enum Blob {
    Bytes(Vec<u8>),
    /// Over the caller's limit, with its size.
    TooLarge(u64),
    Missing,
}

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: Oid,
    pub tree: Oid,
    /// As recorded, even where a shallow clone lacks them.
    pub parents: Vec<Oid>,
    pub authored: Timestamp,
    pub message: String,
}

impl Commit {
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    fn parse(id: Oid, raw: &str) -> Result<Self> {
        let (headers, message) = raw.split_once("\n\n").unwrap_or((raw, ""));
        let values = |name| headers.lines().filter_map(move |line| line.strip_prefix(name));
        let authored = values("author ").find_map(|line| line.rsplit(' ').nth(1)?.parse().ok());
        Ok(Self {
            tree: values("tree ").next().context("a commit has no tree")?.parse()?,
            parents: values("parent ").map(str::parse).collect::<Result<_>>()?,
            authored: Timestamp(authored.unwrap_or(0)),
            message: message.to_owned(),
            id,
        })
    }
}

#[derive(Debug)]
pub(super) struct Reader(Conversation);

impl Reader {
    /// Sends one request, and returns the id and size in its reply.
    fn ask(&mut self, verb: &str, name: &str) -> Result<Option<(Oid, u64)>> {
        ensure!(!name.contains('\n'), "a revision cannot hold a line break");
        let requests = self.0.child.stdin.as_mut().context("git cat-file has no input")?;
        requests.write_all(format!("{verb} {name}\n").as_bytes())?;
        let mut header = String::new();
        if self.0.replies.read_line(&mut header)? == 0 {
            bail!("git could not read {name}");
        }
        let words: Vec<&str> = header.split_whitespace().collect();
        match words[..] {
            [.., "missing" | "ambiguous" | "submodule"] => Ok(None),
            [id, _, size] => Ok(Some((id.parse()?, size.parse()?))),
            _ => bail!("git cat-file gave an unexpected reply: {header}"),
        }
    }

    fn contents(&mut self, name: &str) -> Result<Option<(Oid, Vec<u8>)>> {
        let Some((id, size)) = self.ask("contents", name)? else { return Ok(None) };
        let mut bytes = vec![0; usize::try_from(size)? + 1];
        self.0.replies.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(Some((id, bytes)))
    }
}

impl Repo {
    fn with_reader<T>(&self, read: impl FnOnce(&mut Reader) -> Result<T>) -> Result<T> {
        let mut slot = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let mut reader = if let Some(reader) = slot.take() {
            reader
        } else {
            Reader(self.git(["cat-file", "--batch-command"]).converse()?)
        };
        // After an error the conversation is out of step, so the reader is not put back.
        let value = read(&mut reader)?;
        *slot = Some(reader);
        Ok(value)
    }

    /// For a process that is about to exit: its `git cat-file` ends with it, and need not be waited for.
    pub fn leave_reader_running(&self) {
        std::mem::forget(self.reader.clone());
    }

    /// The object that a name such as `HEAD`, `main^{tree}` or `ID:path` stands for right now.
    pub fn resolve(&self, name: &str) -> Result<Option<Oid>> {
        Ok(self.with_reader(|reader| reader.ask("info", name))?.map(|(id, _)| id))
    }

    /// The blob that an id or `REV:path` names, unless it is over `limit` bytes.
    pub fn blob(&self, name: &str, limit: u64) -> Result<Blob> {
        if let Some(blob) = name.parse().ok().and_then(|id| self.loose_blob(&id, limit)) {
            return Ok(blob);
        }
        self.with_reader(|reader| match reader.ask("info", name)? {
            None => Ok(Blob::Missing),
            Some((_, size)) if size > limit => Ok(Blob::TooLarge(size)),
            Some((id, _)) => {
                Ok(reader.contents(id.as_str())?.map_or(Blob::Missing, |(_, it)| Blob::Bytes(it)))
            }
        })
    }

    pub fn find_commit(&self, revision: &str) -> Result<Option<Commit>> {
        let Some(id) = self.resolve(revision)? else { return Ok(None) };
        let found = self.with_reader(|reader| reader.contents(&format!("{id}^{{commit}}")))?;
        found.map(|(id, raw)| Commit::parse(id, &String::from_utf8_lossy(&raw))).transpose()
    }

    /// Like [`Repo::find_commit`], for a revision that has to exist.
    pub fn commit(&self, revision: &str) -> Result<Commit> {
        self.find_commit(revision)?.ok_or_else(|| {
            let remedy = if self.is_shallow() {
                UNSHALLOW
            } else {
                "check the name with `git log --oneline --all`, or fetch it first"
            };
            problem(format!("there is no commit \"{revision}\" in this clone"), remedy)
        })
    }

    pub fn is_shallow(&self) -> bool {
        self.common_dir().join("shallow").exists()
    }

    /// Whether objects may be missing because a remote has promised them.
    pub(super) fn is_partial(&self) -> bool {
        let packs = std::fs::read_dir(self.common_dir().join("objects/pack"));
        packs
            .into_iter()
            .flatten()
            .flatten()
            .any(|it| it.path().extension().is_some_and(|it| it == "promisor"))
    }

    /// The id that stands for content which git has not stored.
    pub fn no_object(&self) -> Oid {
        Oid("0".repeat(if self.sha256 { 64 } else { 40 }))
    }

    /// The tree with nothing in it, which git knows without storing it.
    pub fn empty_tree(&self) -> Oid {
        Oid(if self.sha256 {
            "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321".into()
        } else {
            "4b825dc642cb6eb9a060e54bf8d69288fbee4904".into()
        })
    }
}
