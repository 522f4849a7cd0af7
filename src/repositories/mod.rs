//! The list of the repositories that jarvis looks after for this user.
//!
//! Each has a file of its own in the user's state folder. So recording one takes no lock, and a
//! damaged file spoils no other.

pub mod asking;

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use crate::clock::{self, Span, Timestamp};
use crate::context::store_in;
use crate::git::{Checkout, Layout};
use crate::outcome::problem;
use crate::watch_status::Fields;
use crate::{digest, files};

/// Long enough for a disk that is not mounted, or a repository that is moved back.
pub const GRACE: Span = Span::hours(30 * 24);

#[derive(Clone, Debug)]
pub struct Entry {
    file: PathBuf,
    /// `None` if the file is damaged.
    record: Option<Record>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Record {
    /// The first work tree.
    root: PathBuf,
    common_dir: PathBuf,
    /// Tells a repository that was deleted from one whose disk is not mounted.
    device: u64,
    missing_since: Option<Timestamp>,
}

fn folder() -> Result<PathBuf> {
    Ok(files::user_state()?.join("repositories"))
}

fn file_for(common_dir: &Path) -> Result<PathBuf> {
    Ok(folder()?.join(digest::short(16, [common_dir.as_os_str().as_bytes()])))
}

/// Puts a repository on the list. For one that is there already, this only reads one small file.
pub fn record(layout: &Layout) -> Result<()> {
    let Layout { root, git_dir, common_dir } = layout;
    let file = file_for(common_dir)?;
    let known = Record::read(&file);
    let root = if git_dir == common_dir {
        root.clone()
    } else {
        let first = common_dir.parent().and_then(Layout::guess);
        let first = first.filter(|it| it.git_dir == *common_dir).map(|it| it.root);
        // A bare repository has no first work tree, so the one that came first stands for it.
        let earlier = || known.clone().map(|it| it.root).filter(|it| it.exists());
        first.or_else(earlier).unwrap_or_else(|| root.clone())
    };
    let device = fs::metadata(common_dir)?.dev();
    let record = Record { root, common_dir: common_dir.clone(), device, missing_since: None };
    if known.as_ref() == Some(&record) || Checkout::is_one(common_dir) {
        return Ok(());
    }
    record.write(&file)
}

pub fn forget(common_dir: &Path) -> Result<()> {
    files::remove(&file_for(common_dir)?).map(drop)
}

/// By path. No repository is looked at, so none can make this hang.
pub fn list() -> Result<Vec<Entry>> {
    let folder = folder()?;
    if files::is_absent(&folder) {
        return Ok(Vec::new());
    }
    let read = || fs::read_dir(&folder)?.map(|it| Ok(it?.path())).collect();
    let files: std::io::Result<Vec<PathBuf>> = read();
    let mut files = files.with_context(|| format!("cannot read {}", folder.display()))?;
    files.retain(|it| it.file_name().is_some_and(|name| !name.as_bytes().starts_with(b".")));
    let entry = |file: PathBuf| Entry { record: Record::read(&file), file };
    let mut entries: Vec<Entry> = files.into_iter().map(entry).collect();
    entries.sort_by(|a, b| a.path().cmp(b.path()));
    Ok(entries)
}

impl Entry {
    /// The repository's first work tree, or the entry's own file if that is damaged.
    pub fn path(&self) -> &Path {
        self.record.as_ref().map_or(&self.file, |it| &it.root)
    }

    /// Whether the repository is there. One that has gone is dropped, and one that may come back
    /// is an error.
    fn is_there(&self) -> Result<bool> {
        let delete = format!("delete {}", self.file.display());
        // Read again, since a screen keeps its entries for days.
        let Some(record) = Record::read(&self.file) else {
            let remedy = format!("its repository's next tick writes it again; or {delete}");
            let damaged = problem("this entry in the list of repositories is damaged", remedy);
            return if files::is_absent(&self.file) { Ok(false) } else { Err(damaged) };
        };
        if record.root != self.path() {
            return Ok(false);
        }
        let (store, now) = (store_in(&record.common_dir), clock::now());
        let Some(missing) = [&store, &record.root].into_iter().find(|it| files::is_absent(it))
        else {
            // A link left behind by a move would list the repository twice.
            if fs::canonicalize(&record.common_dir).is_ok_and(|it| it != record.common_dir) {
                return files::remove(&self.file).map(|_| false);
            } else if record.missing_since.is_some() {
                Record { missing_since: None, ..record }.write(&self.file)?;
            }
            return Ok(true);
        };
        let left = missing.ancestors().find_map(|it| fs::metadata(it).ok());
        let since = record.missing_since.filter(|since| *since <= now).unwrap_or(now);
        if left.is_some_and(|it| it.dev() == record.device) || since + GRACE <= now {
            return files::remove(&self.file).map(|_| false);
        } else if record.missing_since != Some(since) {
            Record { missing_since: Some(since), ..record }.write(&self.file)?;
        }
        Err(problem("its disk is not mounted", format!("mount it, or {delete}")))
    }
}

impl Record {
    /// The fields and the two paths, which may hold any byte but the NUL between them.
    fn read(file: &Path) -> Option<Self> {
        let bytes = file.is_file().then(|| fs::read(file).ok())??;
        let parts: Vec<&[u8]> = bytes.split(|byte| *byte == 0).collect();
        let [fields, root, common_dir, ..] = parts[..] else { return None };
        let fields = Fields(std::str::from_utf8(fields).ok()?);
        let [root, common_dir] = [root, common_dir].map(|it| PathBuf::from(OsStr::from_bytes(it)));
        let missing_since = Some(Timestamp(fields.get("missing_since"))).filter(|it| it.0 > 0);
        let is_sound = root.is_absolute() && file_for(&common_dir).is_ok_and(|it| it == file);
        is_sound.then(|| Self { root, common_dir, device: fields.get("device"), missing_since })
    }

    fn write(&self, file: &Path) -> Result<()> {
        let since = self.missing_since.unwrap_or_default().0;
        let fields = format!("device={} missing_since={since}", self.device);
        let [root, common_dir] = [&self.root, &self.common_dir].map(|it| it.as_os_str().as_bytes());
        files::write_with_mode(file, &[fields.as_bytes(), root, common_dir].join(&0), 0o600)
    }
}

/// A path as people write it, with `~` for the home folder.
pub fn shown(path: &Path) -> String {
    let below_home = files::home().ok().and_then(|home| path.strip_prefix(home).ok());
    match below_home {
        Some(rest) if rest == Path::new("") => "~".to_owned(),
        Some(rest) => format!("~/{}", rest.display()),
        None => path.display().to_string(),
    }
}
