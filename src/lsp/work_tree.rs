//! What the server keeps of one work tree: its last findings, and which jobs it is waiting for.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::job::Job;
use super::listing::{Cause, LastReview, Listed, Listing};
use super::reviews::{Notes, Stage};
use super::text::Text;
use crate::context::store_in;
use crate::git::Layout;
use crate::review::source_lines::Relocator;

/// In the work tree's git directory: what a commit, a switch, a stash or a merge writes.
const GIT_FILES: &[&str] =
    &["HEAD", "index", "logs/HEAD", "MERGE_HEAD", "rebase-merge", "rebase-apply"];
/// In the store.
const SETTINGS: &[&str] = &["approvals", "config.toml"];

pub struct WorkTree {
    layout: Layout,
    /// The root as the editor names it, which may be by way of a link.
    pub spelling: PathBuf,
    /// By path, each at its line in `saved`.
    pub findings: BTreeMap<String, Vec<Listed>>,
    /// The files that the findings name, as they were on disk when those were listed.
    pub saved: HashMap<String, Text>,
    last: LastReview,
    /// However many saves come while a stage runs, it runs once more.
    cause: Option<Cause>,
    to_run: BTreeSet<Stage>,
    running: BTreeSet<Stage>,
    /// The files that were opened or saved, which are published even if nothing about them changes:
    /// those that the running review has read, and those that wait for the next.
    answered: BTreeSet<PathBuf>,
    waiting: BTreeSet<PathBuf>,
    told: BTreeMap<Stage, Notes>,
    stamps: BTreeMap<Cause, String>,
}

impl WorkTree {
    pub fn new(layout: Layout, spelling: PathBuf) -> Self {
        Self {
            layout,
            spelling,
            findings: BTreeMap::new(),
            saved: HashMap::new(),
            last: LastReview::default(),
            cause: Some(Cause::Save),
            to_run: BTreeSet::new(),
            running: BTreeSet::new(),
            answered: BTreeSet::new(),
            waiting: BTreeSet::new(),
            told: BTreeMap::new(),
            stamps: BTreeMap::new(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.layout.root
    }

    pub fn ask(&mut self, cause: Cause, file: Option<&Path>) {
        self.cause = self.cause.max(Some(cause));
        self.waiting.extend(file.map(Path::to_owned));
    }

    /// The jobs to start now.
    pub fn take_jobs(&mut self) -> Vec<Job> {
        let mut jobs = Vec::new();
        if let Some(cause) = self.cause.take_if(|_| self.running.insert(Stage::Rules)) {
            self.answered.append(&mut self.waiting);
            jobs.push(Job::List(cause, self.last.clone()));
        }
        jobs.extend(self.to_run.extract_if(.., |it| self.running.insert(*it)).map(Job::Review));
        jobs
    }

    /// Notes that a stage has ended, and returns those of its notes that it did not have last time.
    pub fn finish(&mut self, stage: Stage, notes: Notes) -> Notes {
        self.running.remove(&stage);
        if stage != Stage::Rules {
            self.ask(Cause::Journal, None);
        }
        let told = self.told.entry(stage).or_default();
        let news =
            Notes { warnings: &notes.warnings - &told.warnings, log: &notes.log - &told.log };
        *told = notes;
        news
    }

    /// Takes a new list of findings, and returns the files that were waiting for it.
    pub fn accept(&mut self, listing: Listing) -> BTreeSet<PathBuf> {
        let Listing { findings, last, to_run, needs_recheck } = listing;
        if needs_recheck {
            self.ask(Cause::Recheck, None);
        }
        self.last = last;
        self.to_run.extend(to_run);
        let related = findings.iter().flat_map(|it| &it.finding.related).map(|it| &it.path);
        let paths: BTreeSet<&String> =
            findings.iter().map(|it| &it.finding.path).chain(related).collect();
        let read = |path: &String| Some((path.clone(), Text::read(&self.root().join(path))?));
        self.saved = paths.into_iter().filter_map(read).collect();
        self.findings.clear();
        for listed in findings {
            self.findings.entry(listed.finding.path.clone()).or_default().push(listed);
        }
        for (path, listed) in &mut self.findings {
            let Some(text) = self.saved.get(path) else { continue };
            listed.sort_by(|a, b| a.finding.id.cmp(&b.finding.id));
            // The journal has the line of the last look, which may be some saves ago.
            let lines = Relocator::of(&text.body);
            listed.retain_mut(|Listed { finding, .. }| {
                let found = lines.find(finding);
                finding.line = found.or(finding.line).map(|it| it.clamp(1, text.last_line()));
                // Its line is gone, and it only waits for a linter or a commit to close it.
                found.is_some() || finding.excerpt.is_none() || self.last.has(&finding.id)
            });
        }
        std::mem::take(&mut self.answered)
    }

    /// The files that have findings.
    pub fn files(&self) -> Vec<PathBuf> {
        self.findings.keys().map(|path| self.root().join(path)).collect()
    }

    /// The folders in which a change can call for [`WorkTree::compare_stamps`].
    pub fn folders(&self) -> [PathBuf; 3] {
        let Layout { git_dir, common_dir, .. } = &self.layout;
        [git_dir.clone(), common_dir.clone(), store_in(common_dir)]
    }

    /// Asks for the findings again if the journal, the settings or git's own files were written.
    pub fn compare_stamps(&mut self) {
        let [git_dir, _, store] = self.folders();
        let all = [
            (Cause::Journal, stamp(&store, &crate::journal::FILES)),
            (Cause::Visit, stamp(&git_dir, GIT_FILES)),
            (Cause::Save, stamp(&store, SETTINGS)),
        ];
        for (cause, stamp) in all {
            if self.stamps.insert(cause, stamp.clone()) != Some(stamp) {
                self.ask(cause, None);
            }
        }
    }
}

/// Not `files::stamp`: under root, SQLite sets the owner of its files whenever it opens them,
/// which would make each read of the journal look like a write.
fn stamp(folder: &Path, names: &[&str]) -> String {
    let stamp = |name: &&str| {
        let file = folder.join(name).metadata().ok()?;
        Some((file.ino(), file.len(), file.mtime(), file.mtime_nsec()))
    };
    format!("{:?}", names.iter().map(stamp).collect::<Vec<_>>())
}
