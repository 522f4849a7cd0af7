//! Which files a model may be shown.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::exclusions;
use crate::config::Globs;
use crate::context::Context;
use crate::git::Hidden;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::diff_range::DiffRange;

/// Files that exist to hold credentials. Redaction cannot know every form of one, so none is sent.
const CREDENTIAL_FILES: [&str; 13] = [
    ".envrc",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".htpasswd",
    ".git-credentials",
    ".dev.vars",
    "*.{pem,key,p12,pfx,jks}",
    "*.{tfvars,tfvars.json}",
    "*.{tfstate,tfstate.backup}",
    "id_{rsa,dsa,ecdsa,ed25519}",
    "{credentials,secrets}.{json,yml,yaml,toml}",
];
/// A shorter line, such as a lone brace, does not show where it came from.
const DISTINCTIVE_LENGTH: usize = 8;

/// The filter between the repository and every model. `content.rs` has what it lets through.
pub struct Privacy {
    pub(super) root: PathBuf,
    pub hidden: Hidden,
    excluded: Vec<Globs>,
    credentials: Globs,
    /// The paths that a change has moved a private file's text to.
    moved: HashSet<String>,
}

impl Privacy {
    /// An error while the config has one, since a misspelt key may be `exclude`.
    pub fn of(cx: &Context) -> Result<Self> {
        Ok(Self {
            excluded: exclusions::of_clone(cx)?,
            root: cx.repo.root().to_owned(),
            hidden: cx.repo.hidden()?,
            credentials: Globs::new(CREDENTIAL_FILES).expect("the built-in patterns are valid"),
            moved: HashSet::new(),
        })
    }

    /// Also keeps back what was private before a change, under whatever name it has afterwards.
    pub fn of_change(cx: &Context, change: &Change) -> Result<Self> {
        let mut privacy = Self::of(cx)?;
        privacy.excluded.extend(exclusions::of_change(cx, &change.diff_range)?);
        privacy.moved = privacy.moved_by(change);
        Ok(privacy)
    }

    /// For files that are read from the work tree, where one may just have been renamed.
    pub fn of_work(cx: &Context) -> Result<Self> {
        let work = DiffRange::work_with(&cx.repo, &cx.repo.status()?, |_| false)?;
        Self::of_change(cx, &Change::of(&work)?)
    }

    /// Why neither the name nor the text of a path is sent.
    pub fn withholds(&self, path: &str) -> Option<&'static str> {
        if self.excludes(path) {
            Some("excluded")
        } else if self.holds_credentials(path) {
            Some("may hold credentials")
        } else {
            self.moved.contains(path).then_some("moved from a private file")
        }
    }

    pub fn allows(&self, path: &str) -> bool {
        self.withholds(path).is_none()
    }

    pub fn excludes(&self, path: &str) -> bool {
        self.excluded.iter().any(|list| list.matches(path))
    }

    /// Like [`Privacy::withholds`] for a file anywhere, by its own name and by where its links lead.
    pub fn withholds_on_disk(&self, file: &Path) -> Option<&'static str> {
        let by_name = |file: &Path| match self.inside(file) {
            Some(path) => self.withholds(&path),
            None => (self.holds_credentials(&file.file_name()?.to_string_lossy()))
                .then_some("may hold credentials"),
        };
        by_name(file).or_else(|| by_name(&fs::canonicalize(file).ok()?))
    }

    /// A file's path from the top of the work tree, if that is where its name puts it.
    pub(super) fn inside(&self, file: &Path) -> Option<String> {
        paths::join("", &file.strip_prefix(&self.root).ok()?.to_string_lossy())
    }

    /// A file that is renamed out of an excluded folder brings that folder's text with it.
    pub(super) fn withholds_file(&self, file: &ChangedFile) -> Option<&'static str> {
        let before = file.old.as_ref().and_then(|old| self.withholds(&old.entry.path));
        before.or_else(|| self.withholds(&file.path))
    }

    fn holds_credentials(&self, path: &str) -> bool {
        let path = path.to_lowercase();
        let original = without_backup_ending(&path);
        may_be_env_file(original) || [&path, original].iter().any(|it| self.credentials.matches(it))
    }

    /// Git sees no rename where a file also grew or replaced another, so the lines are compared too.
    fn moved_by(&self, change: &Change) -> HashSet<String> {
        let was_private = |file: &ChangedFile| file.lost_path().is_some_and(|it| !self.allows(it));
        let deleted = change.files.iter().filter(|file| file.new.is_none() && was_private(file));
        let deleted: Vec<HashSet<&str>> =
            deleted.map(|it| distinctive(it.removed_lines())).collect();
        let takes_one_in = |file: &ChangedFile| {
            let added = distinctive(file.added_lines());
            deleted.iter().any(|lines| lines.intersection(&added).count() * 2 > lines.len())
        };
        let open = change.files.iter().filter(|file| self.allows(&file.path));
        let moved = open.filter(|it| was_private(it) || !deleted.is_empty() && takes_one_in(it));
        // What was not read may have taken it in as well.
        let snapshot = change.diff_range.snapshot.iter().filter(|_| !deleted.is_empty());
        let unread = snapshot.flat_map(|it| it.on_disk("")).map(|it| it.path.clone());
        moved.map(|file| file.path.clone()).chain(unread).collect()
    }
}

fn distinctive<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> HashSet<&'a str> {
    lines.map(|(_, line)| line.trim()).filter(|line| line.len() >= DISTINCTIVE_LENGTH).collect()
}

fn without_backup_ending(mut path: &str) -> &str {
    const ENDINGS: [&str; 10] =
        ["~", ".bak", ".backup", ".old", ".orig", ".save", ".swp", ".tmp", ".copy", ".local"];
    while let Some(shorter) = ENDINGS.iter().find_map(|it| path.strip_suffix(it)) {
        path = shorter;
    }
    path
}

/// Wider than [`paths::is_env_file`], which raises findings: here a doubt costs only a file unread.
fn may_be_env_file(path: &str) -> bool {
    let name = paths::name(path);
    let rest = name.strip_prefix(".env").filter(|it| !it.starts_with(char::is_alphabetic));
    let is_template = |word: &str| paths::ENV_TEMPLATES.contains(&word.trim_end_matches('s'));
    (rest.is_some() || paths::extension(name) == "env")
        && !name.split(['.', '-', '_']).any(is_template)
}
