//! Adding jarvis to the settings of interactive coding agents and removing it, with everything else
//! left as it is.

mod agent;
mod draft;
mod entries;
mod json_text;
mod skill;
mod toml_server;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use serde::Serialize;

pub use self::agent::Agent;
use self::agent::{CLAUDE_LOCAL, CLAUDE_SHARED};
use self::draft::Draft;
use super::{Changes, hooks, one_at_a_time, program};
use crate::context::Context;
use crate::git::Repo;
use crate::journal::Fact;
use crate::{files, paths, text};

#[derive(Clone, Copy)]
pub struct Options {
    pub gates: bool,
    pub shared: bool,
}

#[derive(Serialize)]
pub struct Installed {
    /// Where the first agent's hooks are.
    pub file: &'static str,
    pub changed: bool,
    /// Only Claude Code has one.
    pub status_line: Option<StatusLine>,
    pub agents: Vec<Agent>,
    pub gates: bool,
    #[serde(flatten)]
    pub changes: Changes,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StatusLine {
    Set,
    /// The person has one of their own.
    Kept,
}

#[derive(Default, Serialize)]
pub struct Removed {
    pub removed_from: Vec<&'static str>,
    pub notes: Vec<String>,
}

/// Files, each with the JSON pointer of a place that was there and empty. It stays at uninstall.
type EmptyPlaces = BTreeSet<(String, String)>;

pub fn install(cx: &Context, agents: &[Agent], options: Options) -> Result<Installed> {
    let (repo, root, _alone) = (&cx.repo, cx.repo.work_tree()?, one_at_a_time(cx)?);
    let (worktree, own) = (repo.worktree_id(), program::command()?);
    let key = Fact::InstalledAgents(&worktree);
    let mut empty: EmptyPlaces = cx.journal()?.fact(key)?.unwrap_or_default();
    let (mut draft, mut notes, mut names) = (Draft::new(repo), Vec::new(), BTreeSet::new());
    // A path on this machine has no place in a file that the team shares.
    let program = |name| if options.shared || is_tracked(repo, name) { "jarvis" } else { &own };
    let status_line = agents.contains(&Agent::Claude).then(|| status_line(repo));
    for agent in agents {
        let (hooks, server, skill) =
            (agent.hooks_file(options.shared), agent.server_file(), agent.skill_file());
        for name in [hooks, server, skill].into_iter().filter(|it| names.insert(*it)) {
            let found = json_at(&root.join(name))
                .iter()
                .flat_map(entries::empty_places)
                .collect::<Vec<_>>();
            let is_blank =
                root.join(name).is_file() && draft.read(name).is_ok_and(|it| it.trim().is_empty());
            let found = found.into_iter().chain(is_blank.then(String::new));
            empty.extend(found.map(|place| (name.to_owned(), place)));
        }
        draft.edit_json(hooks, |settings| {
            entries::add_hooks(settings, *agent, program(hooks), options.gates);
            if *agent == Agent::Claude && status_line == Some(StatusLine::Set) {
                entries::add_status_line(settings, program(hooks));
            }
        })?;
        if !add_server(&mut draft, server, program(server))? {
            notes.push(format!("kept the other server that {server} calls jarvis"));
        }
        if !draft.read(skill).is_ok_and(|it| it.is_empty() || skill::is_untouched(&it)) {
            notes.push(format!("kept your own {skill}"));
        } else if let Err(error) = draft.edit(skill, |_| Ok(skill::text())) {
            // A folder of skills is often a link to the person's own, and the rest works without one.
            notes.push(format!("added no skill: {error}"));
        }
        notes.extend(agent.next_step().map(str::to_owned));
    }
    let is_new = |name: &&str| !options.shared && !root.join(name).exists();
    let new: Vec<&str> = draft.files.keys().copied().filter(is_new).collect();
    if !new.is_empty() {
        notes.push(
            "the new files are hidden from git; to commit them, install with --shared".to_owned(),
        );
    }
    let shown: Vec<&str> = names.into_iter().filter(|_| options.shared).collect();
    let mut changes = Changes::default();
    cx.journal()?.set_fact(key, &empty)?;
    draft.hide(&new, &shown, &mut changes)?;
    draft.apply(&|_| true, &mut changes)?;
    changes.shorten(root);
    Ok(Installed {
        file: agents.first().unwrap_or(&Agent::Claude).hooks_file(options.shared),
        changed: !changes.is_empty(),
        status_line,
        agents: agents.to_vec(),
        gates: options.gates,
        changes,
        notes,
    })
}

/// False if another server has the name.
fn add_server(draft: &mut Draft, name: &'static str, program: &str) -> Result<bool> {
    let mut is_added = false;
    if paths::extension(name) == "toml" {
        draft.edit(name, |text| {
            let new = toml_server::add(text, program)?;
            is_added = new.is_some();
            Ok(new.unwrap_or_else(|| text.to_owned()))
        })?;
    } else {
        draft.edit_json(name, |settings| is_added = entries::add_server(settings, program))?;
    }
    Ok(is_added)
}

pub fn uninstall(cx: &Context) -> Result<Removed> {
    cx.repo.work_tree()?;
    remove(cx, &cx.repo, true, &mut Changes::default())
}

/// From every work tree, but not from the files that are committed. Returns notes on what stays.
pub(super) fn uninstall_own(cx: &Context, changes: &mut Changes) -> Result<Vec<String>> {
    let mut notes = BTreeSet::new();
    for repo in hooks::work_trees(&cx.repo)?.iter().filter(|it| !it.is_bare()) {
        notes.extend(remove(cx, repo, false, changes)?.notes);
    }
    Ok(Vec::from_iter(notes))
}

fn remove(cx: &Context, repo: &Repo, with_tracked: bool, changes: &mut Changes) -> Result<Removed> {
    let (mut draft, mut notes, worktree) = (Draft::new(repo), Vec::new(), repo.worktree_id());
    let (key, journal) = (Fact::InstalledAgents(&worktree), cx.existing_journal());
    let empty: EmptyPlaces =
        journal.map(|it| it.fact(key)).transpose()?.flatten().unwrap_or_default();
    let of =
        |it: &Agent| [it.hooks_file(false), it.hooks_file(true), it.server_file(), it.skill_file()];
    let names =
        Vec::from_iter(Agent::value_variants().iter().flat_map(of).collect::<BTreeSet<_>>());
    for name in names.iter().copied() {
        // A file that jarvis was never in may be anything, and is no reason to fail.
        let Some(text) = draft.read(name).ok().filter(|it| it.contains("jarvis")) else { continue };
        match paths::extension(name) {
            "toml" => draft.edit(name, toml_server::remove)?,
            "json" => draft.edit_json(name, |settings| {
                entries::remove(settings, &|place| {
                    empty.contains(&(name.to_owned(), place.to_owned()))
                });
            })?,
            _ if skill::is_untouched(&text) => draft.edit(name, |_| Ok(String::new()))?,
            _ => notes.push(format!("kept {name}, which is not as jarvis wrote it")),
        }
        if !with_tracked && is_tracked(repo, name) && draft.files.remove(name).is_some() {
            notes.push(format!(
                "jarvis stays in the committed {name}; `jarvis agent-hook uninstall` takes it out"
            ));
        }
    }
    draft.apply(&|name| empty.contains(&(name.to_owned(), String::new())), changes)?;
    draft.hide(&[], &names, changes)?;
    journal.filter(|_| with_tracked).map(|it| it.clear_fact(key)).transpose()?;
    Ok(Removed { removed_from: draft.files.into_keys().collect(), notes })
}

fn is_tracked(repo: &Repo, name: &str) -> bool {
    repo.tracked_under(name).is_ok_and(|it| !it.is_empty())
}

fn json_at(path: &std::path::Path) -> Option<serde_json::Value> {
    Some(json_text::JsonText::parse(&text::read_typed(path).ok()??, true).ok()?.value)
}

/// Ours would hide one that is set in a weaker file.
fn status_line(repo: &Repo) -> StatusLine {
    let named = std::env::var_os("CLAUDE_CONFIG_DIR").map(PathBuf::from);
    let personal = named.or_else(|| Some(files::home().ok()?.join(".claude")));
    let files = [CLAUDE_SHARED, CLAUDE_LOCAL].map(|it| repo.root().join(it));
    let files = files.into_iter().chain(personal.map(|it| it.join("settings.json")));
    let has_own = files.filter_map(|it| json_at(&it)).any(|it| entries::has_other_status_line(&it));
    if has_own { StatusLine::Kept } else { StatusLine::Set }
}
