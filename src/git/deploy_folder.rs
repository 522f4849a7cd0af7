//! A checkout that shares its folder with files that are not ours, such as uploads and `.env`.
//!
//! Git overwrites an untracked file that is in its way, and a build may do anything to the index.
//! So a list of our own says which paths we wrote, and nothing else is replaced or removed.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::checkout::{LASTING, escaped};
use super::command::fields;
use super::tracked::{differing, shown};
use super::{Checkout, Content, Oid, Repo};
use crate::{clock, digest, files};

/// Every path that may hold a file of ours. A submodule's repository is listed as `PATH/.git`.
const WRITTEN: &str = "written";

type Paths = BTreeSet<PathBuf>;

/// The caller keeps other processes out of it, by a lock.
pub struct DeployFolder {
    source: Repo,
    root: PathBuf,
}

/// One commit's files, with those of its submodules.
pub struct Release {
    /// Each repository's place in the folder, its checkout and its commit, outermost first.
    parts: Vec<(PathBuf, Checkout, Oid)>,
    paths: Paths,
}

impl DeployFolder {
    pub fn new(source: &Repo, root: &Path) -> Self {
        Self { source: source.clone(), root: root.to_owned() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A place for records, which nothing removes.
    pub fn private_file(&self, name: &str) -> PathBuf {
        self.root.join(".git").join(LASTING).join(name)
    }

    /// Whether it is missing or holds nothing, but for the start of a first record.
    pub fn is_empty(&self) -> Result<bool> {
        for (folder, allowed) in [(self.root.clone(), ".git"), (self.root.join(".git"), LASTING)] {
            let listing = match fs::read_dir(&folder) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(true),
                Err(error) if error.kind() == ErrorKind::NotADirectory => return Ok(false),
                listing => listing.with_context(|| format!("cannot read {}", folder.display()))?,
            };
            for entry in listing {
                if entry?.file_name() != allowed {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Keeps a folder inside the work tree out of `git add -A`.
    pub fn exclude_from(&self, work_tree: &Path) -> Result<()> {
        let root = self.root.canonicalize()?;
        let Ok(inner) = root.strip_prefix(work_tree) else { return Ok(()) };
        let file = self.source.common_dir().join("info/exclude");
        let mut patterns = match fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        let line = format!("\n/{}/\n", escaped(&shown(inner), "\\*?[ "));
        if memchr::memmem::find(&patterns, line.as_bytes()).is_some() {
            return Ok(());
        }
        patterns.extend(line.bytes());
        files::write_atomically(&file, &patterns)
    }

    pub fn release(&self, commit: &Oid) -> Result<Release> {
        let mut release = Release { parts: Vec::new(), paths: Paths::new() };
        self.add(&mut release, Path::new(""), &self.source, commit)?;
        Ok(release)
    }

    fn add(&self, release: &mut Release, place: &Path, source: &Repo, commit: &Oid) -> Result<()> {
        let checkout = Checkout::new(source, &self.root.join(place));
        release.parts.push((place.to_owned(), checkout, commit.clone()));
        let listing = source.git(["ls-tree", "-r", "-z", "--full-tree"]).arg(commit).bytes()?;
        let mut submodules = Vec::new();
        for record in fields(&listing) {
            let tab = memchr::memchr(b'\t', record).context("git listed a file with no name")?;
            let path = Path::new(OsStr::from_bytes(&record[tab + 1..]));
            if let Some(id) = record[..tab].strip_prefix(b"160000 commit ") {
                submodules.push((path, std::str::from_utf8(id)?.parse::<Oid>()?));
                release.paths.insert(place.join(path).join(".git"));
            } else {
                release.paths.insert(place.join(path));
            }
        }
        if !release.paths.contains(&place.join(".gitmodules")) {
            return Ok(());
        }
        for (path, id) in submodules {
            let having_it = |top: &Path| {
                let folder = Some(top.join(path)).filter(|it| it.join(".git").exists())?;
                let repo = Repo::open(&folder).ok()?;
                repo.resolve(id.as_str()).ok()?.map(|_| repo)
            };
            let submodule = if let Some(local) = having_it(source.root()) {
                local
            } else {
                // An ordinary checkout fetches it, in a place where it may overwrite anything.
                let name = format!("fetched-{}", digest::short(8, [place.as_os_str().as_bytes()]));
                let aside = Checkout::new(source, &self.private_file(&name));
                aside.reset(&Content::Commit(commit.clone()), &[])?;
                having_it(aside.folder())
                    .with_context(|| format!("cannot fetch the submodule {}", shown(path)))?
            };
            self.add(release, &place.join(path), &submodule, &id)?;
        }
        Ok(())
    }

    /// The untracked files and folders that writing a release would destroy.
    pub fn obstacles(&self, release: &Release) -> Result<Vec<PathBuf>> {
        let written = self.written()?;
        let mut found = Paths::new();
        for path in &release.paths {
            let blocking = self.first_non_folder(path).unwrap_or(path);
            if self.holds_other_files(blocking, &written)? {
                found.insert(blocking.to_owned());
            }
        }
        Ok(found.into_iter().collect())
    }

    /// The outermost of the folders above `path` that is missing, a file or a link.
    fn first_non_folder<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let above = path.ancestors().skip(1).filter(|it| *it != Path::new(""));
        let is_folder =
            |it: &Path| self.root.join(it).symlink_metadata().is_ok_and(|it| it.is_dir());
        above.collect::<Vec<_>>().into_iter().rev().find(|it| !is_folder(it))
    }

    fn holds_other_files(&self, path: &Path, written: &Paths) -> Result<bool> {
        let found = match self.root.join(path).symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
            found => found.with_context(|| format!("cannot look at {}", shown(path)))?,
        };
        if !found.is_dir() || path.ends_with(".git") {
            // Where names ignore case, ours may be there under another spelling.
            let is_same = |ours: &PathBuf| {
                ours.as_os_str().eq_ignore_ascii_case(path)
                    && self
                        .root
                        .join(ours)
                        .symlink_metadata()
                        .is_ok_and(|it| it.ino() == found.ino())
            };
            return Ok(!written.contains(path) && !written.iter().any(is_same));
        }
        for entry in fs::read_dir(self.root.join(path))? {
            if self.holds_other_files(&path.join(entry?.file_name()), written)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Gives an obstacle a name that is free, and returns it.
    pub fn move_aside(&self, path: &Path) -> Result<PathBuf> {
        let named = |number| path.with_added_extension(format!("kept-{number}"));
        let mut number = clock::now().0;
        while self.root.join(named(number)).symlink_metadata().is_ok() {
            number += 1;
        }
        fs::rename(self.root.join(path), self.root.join(named(number)))
            .with_context(|| format!("cannot move {} aside", shown(path)))?;
        Ok(named(number))
    }

    /// Makes the tracked files those of a release that has no [`DeployFolder::obstacles`].
    ///
    /// It can be killed at any line: the next call, for any release, puts the folder right.
    pub fn write(&self, release: &Release) -> Result<()> {
        let before = self.written()?;
        self.note_written(before.union(&release.paths))?;
        for path in before.difference(&release.paths) {
            self.remove(path).with_context(|| format!("cannot remove {}", shown(path)))?;
        }
        for (_, checkout, commit) in &release.parts {
            let (index, content) = (own_index(checkout), Content::Commit(commit.clone()));
            files::create_folders(&checkout.private_file(LASTING))?;
            files::remove(&index.with_extension("lock"))?;
            checkout.check_out(&content, &[], &index).or_else(|_| {
                files::remove(&index)?;
                checkout.check_out(&content, &[], &index)
            })?;
            files::write_atomically(&checkout.private_file("index"), &fs::read(index)?)?;
        }
        self.note_written(release.paths.iter())
    }

    fn remove(&self, path: &Path) -> Result<()> {
        let full = self.root.join(path);
        let is_folder = full.symlink_metadata().is_ok_and(|it| it.is_dir());
        if self.first_non_folder(path).is_some() || (is_folder && !path.ends_with(".git")) {
            return Ok(());
        }
        files::remove_all(&full)?;
        let above = path.ancestors().skip(1).filter(|it| *it != Path::new(""));
        // Only an empty folder can be removed this way.
        let _ = above.map(|it| self.root.join(it)).try_for_each(fs::remove_dir);
        Ok(())
    }

    fn written(&self) -> Result<Paths> {
        let listed = match fs::read(self.private_file(WRITTEN)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.context("cannot read the list of deployed files")?,
        };
        Ok(fields(&listed).map(|path| OsStr::from_bytes(path).into()).collect())
    }

    fn note_written<'a>(&self, paths: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
        let listed: Vec<&[u8]> = paths.flat_map(|it| [it.as_os_str().as_bytes(), b"\0"]).collect();
        files::write_atomically(&self.private_file(WRITTEN), &listed.concat())
    }
}

impl Release {
    /// The tracked files that have changed since it was written.
    pub fn edited(&self) -> Result<Vec<String>> {
        let mut edited = Vec::new();
        for (place, checkout, _) in &self.parts {
            let paths = differing(|| checkout.source_git(&own_index(checkout)))?;
            edited.extend(paths.iter().map(|path| shown(&place.join(path))));
        }
        Ok(edited)
    }
}

/// The steps' own git gets a copy, so what they add or hide there changes nothing for us.
fn own_index(checkout: &Checkout) -> PathBuf {
    checkout.private_file(LASTING).join("index")
}
