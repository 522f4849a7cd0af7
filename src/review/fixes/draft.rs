//! The files of a fix in memory, each as it is on disk and as it is staged.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::Result;

use super::record::{FileSteps, OnDisk, Step};
use super::wanted::{Found, Wanted};
use super::{EDITED, Fixed, Outcome, is_damaged};
use crate::fix::{self, Action};
use crate::git::{self, IndexEntry, Repo, Staged};
use crate::review::change::Change;
use crate::review::linters::Contents;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Work,
    Index,
}

pub(super) struct Drafts(BTreeMap<String, Draft>);

struct Draft {
    /// `None` if the file is staged and then deleted.
    work: Option<Step<OnDisk>>,
    index: Index,
    by: BTreeSet<String>,
}

enum Index {
    /// Nothing of the file is staged, so neither is its fix.
    Untouched,
    /// It is staged as it is on disk, and stays so.
    Follows(Staged),
    /// It is partly staged. Each version is fixed by itself, which keeps the parts where they are.
    Apart(Staged, Step<OnDisk>),
    /// It is to be added.
    Added,
}

impl Drafts {
    pub fn read(
        repo: &Repo,
        staged: &Change,
        wanted: &Wanted<'_>,
        outcome: &mut Outcome,
    ) -> Result<Self> {
        let entries = repo.index_entries()?;
        let mut drafts = BTreeMap::new();
        let mut paths: BTreeSet<&String> = wanted.linters.iter().flat_map(|it| &it.2).collect();
        for finding in wanted.work.findings.iter().chain(&wanted.index.findings) {
            let Some(Action::Add { path }) = finding.fix.as_ref().map(|it| &it.action) else {
                paths.insert(&finding.path);
                continue;
            };
            // `git add -N` lists a file in the index, without its content.
            let announced = entries.contains_key(path).then(|| path.clone());
            for path in repo.untracked_under(path)?.into_iter().chain(announced) {
                let Some(file) = OnDisk::read(repo, &path)? else {
                    outcome.leave(&path, "it is not a regular file; add it with `git add`");
                    continue;
                };
                let by = BTreeSet::from([finding.rule.clone()]);
                drafts.insert(path, Draft { work: Some(Step::at(file)), index: Index::Added, by });
            }
        }
        for path in paths {
            let on_disk = OnDisk::read(repo, path)?;
            // A staged rename breaks links in files that are not staged, and their fix belongs to it.
            let is_staged = staged.file(path).is_some()
                || wanted.index.findings.iter().any(|it| it.path == *path);
            let index = match (entries.get(path), &on_disk) {
                (Some(IndexEntry::Conflicted), _) => {
                    outcome.leave(path, "it has a merge conflict");
                    continue;
                }
                (Some(IndexEntry::File(entry)), Some(file))
                    if is_staged && repo.would_stage(path, &file.bytes, &entry.id)? =>
                {
                    Index::Follows(entry.clone())
                }
                (Some(IndexEntry::File(entry)), _) if is_staged => {
                    let bytes = repo.checked_out(path, &entry.id)?;
                    let file = OnDisk { bytes, executable: entry.executable };
                    Index::Apart(entry.clone(), Step::at(file))
                }
                _ => Index::Untouched,
            };
            let draft = Draft { work: on_disk.map(Step::at), index, by: BTreeSet::new() };
            drafts.entry(path.clone()).or_insert(draft);
        }
        Ok(Self(drafts))
    }

    pub fn apply_rules(&mut self, wanted: &Wanted<'_>, outcome: &mut Outcome) {
        self.0.retain(|path, draft| {
            let (work, index) = (&wanted.work, &wanted.index);
            let applied = match draft.index {
                Index::Follows(_) => draft.apply(Side::Work, path, &[work, index]),
                _ => draft
                    .apply(Side::Work, path, &[work])
                    .and_then(|()| draft.apply(Side::Index, path, &[index])),
            };
            applied.inspect_err(|reason| outcome.leave(path, *reason)).is_ok()
        });
    }

    /// The present state of those of `paths` that have a version of their own on this side.
    pub fn contents(&mut self, side: Side, paths: &BTreeSet<String>) -> Contents {
        let drafts = self.0.iter_mut().filter(|(path, _)| paths.contains(*path));
        drafts.filter_map(|(path, it)| Some((path.clone(), it.file(side)?.bytes.clone()))).collect()
    }

    pub fn replace(&mut self, side: Side, contents: Contents, by: &str) {
        for (path, bytes) in contents {
            let Some(draft) = self.0.get_mut(&path) else { continue };
            if let Some(file) = draft.file(side) {
                file.bytes = bytes;
                draft.by.insert(by.to_owned());
            }
        }
    }

    pub fn summary(&self) -> Vec<Fixed> {
        let fixed = self.0.iter().map(|(path, draft)| Fixed {
            path: path.clone(),
            by: draft.by.clone(),
            work_tree: draft.work.as_ref().is_some_and(Step::changes),
            index: draft.to_stage().is_some(),
        });
        fixed.filter(|it| it.work_tree || it.index).collect()
    }

    pub fn diff(&self) -> Result<String> {
        let mut diff = String::new();
        for (path, draft) in &self.0 {
            let staged = match &draft.index {
                Index::Apart(_, step) => Some(step),
                _ => None,
            };
            for (step, is_staged) in [(draft.work.as_ref(), false), (staged, true)] {
                let Some(Step { before, after }) = step.filter(|it| it.changes()) else { continue };
                if is_staged {
                    writeln!(diff, "# In the staged version of {path}:")?;
                }
                if before.executable != after.executable {
                    writeln!(diff, "# chmod +x {path}")?;
                }
                diff += &git::unified_diff(path, &before.bytes, &after.bytes)?;
            }
            if matches!(draft.index, Index::Added) {
                writeln!(diff, "# git add {path}")?;
            }
        }
        Ok(diff)
    }

    pub fn into_rewritten(self) -> BTreeMap<String, [Vec<u8>; 2]> {
        let on_disk = self.0.into_iter().filter_map(|(path, draft)| Some((path, draft.work?)));
        let changed = on_disk.filter(|(_, step)| step.before.bytes != step.after.bytes);
        changed.map(|(path, step)| (path, [step.before.bytes, step.after.bytes])).collect()
    }

    /// What has to be written. It stores the new blobs, which nothing refers to yet.
    pub fn into_steps(self, repo: &Repo) -> Result<Vec<FileSteps>> {
        let (mut steps, entries) = (Vec::new(), repo.index_entries()?);
        for (path, draft) in self.0 {
            let mut index = None;
            if let Some((before, bytes, executable)) = draft.to_stage() {
                let announced = match entries.get(&path) {
                    Some(IndexEntry::File(entry)) => Some(entry),
                    _ => None,
                };
                let id = repo.store(&path, bytes, before.map(|it| &it.id))?;
                let after = Some(Staged { id, executable });
                index = Some(Step { before: before.or(announced).cloned(), after });
            }
            let (work, index) = (draft.work.filter(Step::changes), index.filter(Step::changes));
            if work.is_some() || index.is_some() {
                steps.push(FileSteps { path, by: draft.by, work, index });
            }
        }
        Ok(steps)
    }
}

impl Draft {
    fn file(&mut self, side: Side) -> Option<&mut OnDisk> {
        match (side, &mut self.index) {
            (Side::Work, _) => self.work.as_mut().map(|it| &mut it.after),
            (Side::Index, Index::Apart(_, step)) => Some(&mut step.after),
            (Side::Index, _) => None,
        }
    }

    /// The entry to replace, the bytes for it and whether they are executable.
    fn to_stage(&self) -> Option<(Option<&Staged>, &[u8], bool)> {
        match (&self.index, &self.work) {
            (Index::Apart(entry, step), _) if step.changes() => {
                Some((Some(entry), &step.after.bytes, step.after.executable))
            }
            // Where git ignores the bit on disk, only the index knows it.
            (Index::Follows(entry), Some(work)) => {
                let executable = entry.executable || self.by.contains(EXECUTABLE_BIT);
                (work.changes() || executable != entry.executable).then_some((
                    Some(entry),
                    &work.after.bytes,
                    executable,
                ))
            }
            (Index::Added, Some(work)) => Some((None, &work.after.bytes, work.after.executable)),
            _ => None,
        }
    }

    /// Applies what some reviews found to one version, or says why it cannot.
    fn apply(&mut self, side: Side, path: &str, reviews: &[&Found]) -> Result<(), &'static str> {
        let Some(file) = self.file(side) else { return Ok(()) };
        let (mut edits, mut by) = (Vec::new(), Vec::new());
        for found in reviews {
            for finding in found.findings.iter().filter(|it| it.path == path) {
                match finding.fix.as_ref().map(|it| &it.action) {
                    Some(Action::Edit { edits: own }) => edits.push((own, found.texts.get(path))),
                    Some(Action::MakeExecutable) => file.executable = true,
                    _ => continue,
                }
                by.push(finding.rule.clone());
            }
        }
        if !edits.is_empty() {
            let now = crate::text::decode(&file.bytes);
            if edits.iter().any(|(_, reviewed)| *reviewed != now.as_ref()) {
                return Err(EDITED);
            }
            let text = str::from_utf8(&file.bytes).ok().filter(|it| !it.contains('\0'));
            let edits = edits.into_iter().flat_map(|(edits, _)| edits);
            let new = fix::apply(text.ok_or("it is not UTF-8")?, edits);
            let new = new.ok_or("two fixes overlap; name one by its id")?.into_bytes();
            if !new.is_empty() && is_damaged(path, &file.bytes, &new) {
                return Err("it would not parse after the fix");
            }
            file.bytes = new;
        }
        self.by.extend(by);
        Ok(())
    }
}

const EXECUTABLE_BIT: &str = "executable-bit";
