//! Searching files for many words in one pass. `git grep` makes a pass for each word.

use std::io::{BufRead, Read, Write};

use anyhow::{Context, Result, bail, ensure};
use regex::bytes::{Regex, RegexBuilder};

use super::command::Conversation;
use super::{Entry, Repo};

/// How much of its start git reads to tell whether a file is binary.
const HEAD: usize = 8000;

/// A line that a search found.
#[derive(Clone, Debug)]
pub struct Match {
    pub path: String,
    pub line: usize,
    pub text: String,
}

/// Finds the lines that `git grep -F -I` would.
pub(super) struct Search<'a> {
    repo: &'a Repo,
    words: Regex,
    most: usize,
    attributes: Option<Conversation>,
    /// The diff drivers that say whether their files are binary.
    drivers: Option<Vec<(String, bool)>>,
    pub found: Vec<Match>,
}

impl<'a> Search<'a> {
    pub fn new(repo: &'a Repo, words: &[&str], most: usize) -> Result<Self> {
        let words: Vec<String> = words.iter().map(|it| regex::escape(it)).collect();
        let words = RegexBuilder::new(&words.join("|")).size_limit(usize::MAX).build()?;
        Ok(Self { repo, words, most, attributes: None, drivers: None, found: Vec::new() })
    }

    pub fn is_full(&self) -> bool {
        self.found.len() >= self.most
    }

    /// Goes through stored files, in their order.
    pub fn blobs(&mut self, entries: &[Entry]) -> Result<()> {
        let git = self.repo.git(["cat-file", "--batch", "--buffer"]).env("GIT_NO_LAZY_FETCH", "1");
        let mut reader = git.converse()?;
        let mut input = reader.child.stdin.take().context("git cat-file has no input")?;
        let ids: String = entries.iter().flat_map(|it| [it.id.as_str(), "\n"]).collect();
        std::thread::scope(|scope| {
            scope.spawn(move || input.write_all(ids.as_bytes()));
            // The reader ends with this, and so does a write that waits for it.
            self.read_replies(reader, entries)
        })
    }

    fn read_replies(&mut self, mut reader: Conversation, entries: &[Entry]) -> Result<()> {
        let (mut header, mut bytes) = (String::new(), Vec::new());
        for entry in entries {
            header.clear();
            if self.is_full() {
                break;
            } else if reader.replies.read_line(&mut header)? == 0 {
                // Git 2.39 stops at the first blob that a partial clone lacks; later ones skip it.
                ensure!(self.repo.is_partial(), "git could not read {} to search it", entry.path);
                break;
            }
            let size: u64 = match header.split_whitespace().last() {
                Some("missing") => continue,
                Some(size) => size.parse()?,
                None => bail!("git cat-file gave an empty reply"),
            };
            bytes.clear();
            (&mut reader.replies).take(size + 1).read_to_end(&mut bytes)?;
            ensure!(bytes.len() as u64 > size, "git could not read {} to search it", entry.path);
            bytes.pop();
            self.content(&entry.path, &bytes)?;
        }
        Ok(())
    }

    /// Goes through one file.
    pub fn content(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        if !self.words.is_match(bytes) || self.is_binary(path, bytes)? {
            return Ok(());
        }
        let (mut from, mut line) = (0, 1);
        while let Some(word) = self.words.find(&bytes[from..]).filter(|_| !self.is_full()) {
            let (before, rest) = bytes[from..].split_at(word.start());
            let start = from + memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
            let end =
                memchr::memchr(b'\n', rest).map_or(bytes.len(), |at| from + word.start() + at);
            line += memchr::memchr_iter(b'\n', before).count();
            let text = String::from_utf8_lossy(&bytes[start..end]).trim_end().to_owned();
            self.found.push(Match { path: path.to_owned(), line, text });
            from = end;
        }
        Ok(())
    }

    /// The `diff` attribute decides, and the content where that is silent.
    fn is_binary(&mut self, path: &str, bytes: &[u8]) -> Result<bool> {
        let declared = match self.diff_attribute(path)?.as_str() {
            "set" => Some(false),
            "unset" => Some(true),
            "unspecified" => None,
            driver => self.driver_is_binary(driver)?,
        };
        Ok(declared.unwrap_or_else(|| memchr::memchr(0, &bytes[..bytes.len().min(HEAD)]).is_some()))
    }

    fn diff_attribute(&mut self, path: &str) -> Result<String> {
        let git = if let Some(git) = &mut self.attributes {
            git
        } else {
            let git = self.repo.git(["check-attr", "-z", "--stdin", "diff"]).env("GIT_FLUSH", "1");
            self.attributes.insert(git.converse()?)
        };
        let input = git.child.stdin.as_mut().context("git check-attr has no input")?;
        input.write_all(format!("{path}\0").as_bytes())?;
        let mut value = Vec::new();
        // The path, the attribute and its value.
        for _ in 0..3 {
            value.clear();
            git.replies.read_until(0, &mut value)?;
            ensure!(value.pop() == Some(0), "git could not read the attributes of {path}");
        }
        Ok(String::from_utf8_lossy(&value).into_owned())
    }

    fn driver_is_binary(&mut self, driver: &str) -> Result<Option<bool>> {
        if self.drivers.is_none() {
            let settings = self.repo.git_settings(r"^diff\..*\.binary$")?.into_iter();
            let decided = settings.filter(|it| !it.value.eq_ignore_ascii_case("auto"));
            self.drivers = Some(decided.map(|it| (it.key.clone(), !it.means_no())).collect());
        }
        let key = format!("diff.{driver}.binary");
        Ok(self.drivers.iter().flatten().rfind(|(it, _)| *it == key).map(|(_, binary)| *binary))
    }
}
