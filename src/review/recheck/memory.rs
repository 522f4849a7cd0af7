//! What the last recheck saw, so that the next one judges only the findings whose files changed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::ControlFlow;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::reach::{self, Reach};
use crate::context::Context;
use crate::digest;
use crate::git::{Oid, Repo, Side, WorkStatus};
use crate::journal::Fact;
use crate::journal::findings::{FindingState, Stored};
use crate::paths;
use crate::review::change::{Content, Mentions, Reads};
use crate::review::linters;
use crate::words::has_word;

/// Past this many changed files, it is quicker to recheck than to ask what each one means.
const MOST_EXAMINED: usize = 500;

/// The state of the code by which a group of findings is judged.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct View {
    pub tip: Option<Oid>,
    /// Whether the uncommitted work lies on top of `tip`.
    pub with_work: bool,
    /// Whether `tip` holds the findings' commit.
    pub holds_commit: bool,
}

/// The last look at the findings of one change.
#[derive(Serialize, Deserialize)]
pub struct Look {
    pub view: View,
    /// The findings that were judged, each with the state in which that left it.
    pub judged: BTreeMap<String, FindingState>,
    pub reads: Reads,
}

/// A file that differs from HEAD.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
struct Dirty {
    stamp: String,
    exists: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    settings: String,
    /// Of the bulk, only the files that have a finding.
    dirty: BTreeMap<String, Dirty>,
    /// Changes with any file of the bulk.
    #[serde(default)]
    bulk: u64,
    /// By the change in which the findings were seen.
    pub looks: BTreeMap<String, Look>,
}

impl Memory {
    /// The present state, with nothing looked at yet.
    pub fn new(settings: String, status: &WorkStatus, watched: &[Stored]) -> Self {
        let own: HashSet<&str> = watched.iter().map(|it| it.finding.path.as_str()).collect();
        let listed = status.files.iter().filter(|it| !it.is_bulk || own.contains(&*it.path));
        let dirty = listed.map(|file| {
            let stamp = format!("{:x}", file.stamp());
            (file.path.clone(), Dirty { stamp, exists: file.exists() })
        });
        let bulk = status.files.iter().filter(|it| it.is_bulk).fold(0, |all, it| all ^ it.stamp());
        Self { settings, dirty: dirty.collect(), bulk, looks: BTreeMap::new() }
    }

    /// What was saved under the same settings. Without it, everything is judged again.
    pub fn recall(&self, cx: &Context) -> Result<Self> {
        let saved =
            cx.journal()?.fact::<Self>(Fact::FindingsMemory(&cx.repo.worktree_id())).ok().flatten();
        Ok(saved.filter(|it| it.settings == self.settings).unwrap_or_default())
    }

    pub fn save(&self, cx: &Context) -> Result<()> {
        cx.journal()?.set_fact(Fact::FindingsMemory(&cx.repo.worktree_id()), self)
    }

    fn dirty(&self, view: &View, path: &str) -> Option<&Dirty> {
        self.dirty.get(path).filter(|_| view.with_work)
    }

    fn has(&self, repo: &Repo, view: &View, path: &str) -> Result<bool> {
        match self.dirty(view, path) {
            Some(dirty) => Ok(dirty.exists),
            None => Ok(committed(repo, view, path)?.is_some()),
        }
    }
}

fn committed(repo: &Repo, view: &View, path: &str) -> Result<Option<Oid>> {
    view.tip.as_ref().map_or(Ok(None), |tip| repo.resolve(&format!("{tip}:{path}")))
}

/// A digest of the settings that decide what a rule reports.
pub fn settings(cx: &Context) -> Result<String> {
    let config = cx.config_or_default();
    let all = (env!("CARGO_PKG_VERSION"), &config.review, &config.rules, &config.linters);
    let (all, tools) = ((all, &config.dismissed), linters::tools_stamp(cx)?);
    Ok(digest::short(16, [serde_json::to_string(&(all, tools, cx.risk(), cx.config().is_ok()))?]))
}

/// How two views differ.
struct Difference {
    paths: BTreeSet<String>,
    /// The paths that came or went.
    names: Vec<String>,
    /// Whether a `.gitattributes` changed, which can set any file aside.
    attributes: bool,
    /// Whether some of the bulk changed, which `paths` does not list.
    bulk: bool,
}

/// Compares the last look with the present, once for all the groups that share both views.
pub struct Comparison<'a> {
    repo: &'a Repo,
    then: &'a Memory,
    now: &'a Memory,
    /// `None` where git can no longer tell.
    known: HashMap<(View, View), Option<Difference>>,
    /// Whether a changed file holds any of some words.
    mentioned: HashMap<(View, View, BTreeSet<String>), bool>,
}

impl<'a> Comparison<'a> {
    pub fn new(repo: &'a Repo, then: &'a Memory, now: &'a Memory) -> Self {
        Self { repo, then, now, known: HashMap::new(), mentioned: HashMap::new() }
    }

    /// The findings of a group that have to be judged in `view`.
    pub fn due<'s>(
        &mut self,
        last: Option<&Look>,
        view: &View,
        group: &'s [Stored],
    ) -> Vec<&'s Stored> {
        let Some(last) = last.filter(|it| it.view.holds_commit == view.holds_commit) else {
            return group.iter().collect();
        };
        let views = (last.view.clone(), view.clone());
        if !self.known.contains_key(&views) {
            self.known.insert(views.clone(), self.difference(&last.view, view).ok());
        }
        let is_mentioned = !last.reads.words.is_empty() && self.mentions(&views, &last.reads.words);
        let Some(changed) = self.known[&views].as_ref().filter(|it| !it.attributes) else {
            return group.iter().collect();
        };
        let is_stale = |it: &Stored| {
            last.judged.get(&it.finding.id) != Some(&it.state)
                || changed.paths.contains(&it.finding.path)
        };
        // The findings that look around share one record of what was read, so they go together.
        let looks_around = |it: &&Stored| reach::of(&it.finding) == Reach::Lookups;
        let reads_changed = is_mentioned
            || changed.bulk
            || changed.touches(&last.reads)
            || group.iter().filter(looks_around).any(is_stale);
        let is_due = |it: &&Stored| match reach::of(&it.finding) {
            Reach::OwnFile => is_stale(it),
            Reach::Lookups => reads_changed,
            Reach::Anything => is_stale(it) || changed.bulk || !changed.paths.is_empty(),
        };
        group.iter().filter(is_due).collect()
    }

    /// The files that can hold the words of the last look's search. Ask after [`Comparison::due`].
    pub fn mentions_since(&self, last: &Look, view: &View) -> Option<Mentions> {
        let changed = self.known.get(&(last.view.clone(), view.clone()))?.as_ref();
        let changed = changed.filter(|it| !it.attributes && !it.bulk)?;
        // A dirty file has up to three versions, and the last look may not have searched each.
        let dirty = self.then.dirty.keys().chain(self.now.dirty.keys());
        let files = last.reads.mentioning.as_ref()?.iter().chain(&changed.paths).chain(dirty);
        Some(Mentions { words: last.reads.words.clone(), files: files.cloned().collect() })
    }

    fn difference(&self, old: &View, new: &View) -> Result<Difference> {
        let Self { repo, then, now, .. } = *self;
        let dirty = then.dirty.keys().chain(now.dirty.keys());
        let mut paths: BTreeSet<String> =
            dirty.filter(|it| then.dirty(old, it) != now.dirty(new, it)).cloned().collect();
        if old.tip != new.tip {
            let tree = |view: &View| view.tip.clone().unwrap_or_else(|| repo.empty_tree());
            let deltas = repo.deltas(&tree(old), &Side::Tree(tree(new)))?;
            let entries = deltas.into_iter().flat_map(|it| it.old.into_iter().chain(it.new));
            paths.extend(entries.map(|entry| entry.path));
        }
        let is_kept = |path: &str| -> Result<bool> {
            Ok(paths.len() <= MOST_EXAMINED
                && then.has(repo, old, path)? == now.has(repo, new, path)?)
        };
        let names = paths.iter().filter(|it| !is_kept(it).unwrap_or(false)).cloned().collect();
        let attributes = paths.iter().any(|it| paths::name(it) == ".gitattributes");
        let bulk_in = |memory: &Memory, view: &View| if view.with_work { memory.bulk } else { 0 };
        Ok(Difference { paths, names, attributes, bulk: bulk_in(then, old) != bulk_in(now, new) })
    }

    fn mentions(&mut self, views: &(View, View), words: &BTreeSet<String>) -> bool {
        let Some(changed) = &self.known[views] else { return true };
        let (repo, now, view) = (self.repo, self.now, &views.1);
        let holds = |path: &String| -> Result<bool> {
            let content = match now.dirty(view, path) {
                Some(_) => {
                    Some(repo.root().join(path)).filter(|it| it.is_file()).map(Content::Disk)
                }
                None => committed(repo, view, path)?.map(Content::Blob),
            };
            let (Some(content), mut found) = (content, false) else { return Ok(false) };
            content.each_line(repo, &mut |_, line| {
                found = words.iter().any(|word| line.contains(word) && has_word(line, word));
                if found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            Ok(found)
        };
        *self.mentioned.entry((views.0.clone(), view.clone(), words.clone())).or_insert_with(|| {
            let paths = &changed.paths;
            paths.len() > MOST_EXAMINED || paths.iter().any(|it| holds(it).unwrap_or(true))
        })
    }
}

impl Difference {
    fn touches(&self, reads: &Reads) -> bool {
        let is_named = |path: &String| {
            reads.names.contains(path)
                || paths::ancestors(path)
                    .any(|it| reads.names.contains(it) || reads.folders.contains(it))
        };
        !self.paths.is_disjoint(&reads.files) || self.names.iter().any(is_named)
    }
}
