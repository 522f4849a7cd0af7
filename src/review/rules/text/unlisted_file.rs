//! New sources that the build file which lists their neighbours leaves out.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::lists::{self, Kind, List};
use crate::finding::Severity;
use crate::indexed::Indexed;
use crate::paths;
use crate::review::change::Change;
use crate::review::rules::{Hit, Rule, Step};
use crate::words::listed;

pub const RULE: Rule = Rule {
    id: "unlisted-file",
    summary: "A new source file that the build's list of its neighbours lacks",
    explanation: "Finds a new source where CMake, Meson, a .NET project or an Xcode project names \
        the files beside it one by one, and nothing names this one. It will not be compiled. Headers, \
        folders that are built by a pattern, and sources that another includes are left alone. Add it \
        to the list, and stage that too.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Check(check)],
};

/// The lists that were read, by path.
type Lists = BTreeMap<String, Option<List>>;

fn check(change: &Change) -> Result<Vec<Hit>> {
    let (mut lists, mut suspects) = (Lists::new(), Vec::new());
    let added = change.reviewable().filter(|it| it.old.is_none() && !paths::is_fixture(&it.path));
    for path in added.filter(|it| lists::is_source(it)).map(|it| it.path.as_str()) {
        let mut near = lists::above(change, [path])?;
        near.retain(|it| Kind::of(it).is_some_and(|it| listed(it.sources, paths::extension(path))));
        for list in &near {
            if !lists.contains_key(list) {
                lists.insert(list.clone(), List::read(change, list)?);
            }
        }
        let near: Vec<&List> = near.iter().filter_map(|it| lists[it].as_ref()).collect();
        let mut is_named = false;
        for list in &near {
            is_named = is_named
                || *list.text.once(|| (list.kind.takes_all)(&list.path, &list.text))
                || names(change, list, path)?;
        }
        if !is_named {
            suspects.extend(place_for(change, path, &near)?.map(|place| (path, place)));
        }
    }
    // A list in another folder may name it, or a source may include it.
    let names: Vec<&str> = suspects.iter().map(|(path, _)| paths::name(path)).collect();
    let mut elsewhere = change.after.grep(&names, &[], usize::MAX)?;
    elsewhere.retain(|it| Kind::of(&it.path).is_some() || it.text.trim_start().starts_with("#inc"));
    let lines = Indexed::of_lines(elsewhere.iter().map(|it| &it.text));
    let mut unlisted = Vec::new();
    for (path, place) in suspects {
        let mut is_named = false;
        for (number, line) in lines.lines_with(paths::name(path)) {
            is_named = is_named
                || may_mean(change, &elsewhere[number - 1].path, &Indexed::new(line), path)?;
        }
        unlisted.extend((!is_named).then_some((path, place)));
    }
    let hit = |(path, (list, line)): (&str, (String, usize))| {
        let message =
            format!("This lists the files near {path} but not that one, so it is not built.");
        Hit::at(&list, line, message).about(path).see(path, None)
    };
    Ok(unlisted.into_iter().map(hit).collect())
}

/// Whether a list names the file, or has its stem alone, as a loop over names does.
fn names(change: &Change, list: &List, path: &str) -> Result<bool> {
    let (name, text) = (paths::name(path), &list.text);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let has_loop = ["foreach", "function(", "macro("].iter().any(|it| text.contains(it));
    let words = text.split([' ', '\t', '\n', '(', ')', '\'', '"']).map(str::to_owned);
    Ok(list.item_for(path).is_some()
        || may_mean(change, &list.path, text, path)?
        || (has_loop && text.once(|| words.collect::<HashSet<_>>()).contains(stem)))
}

/// Whether some text of the file `from` has the name of `path`, other than for a namesake.
fn may_mean(change: &Change, from: &str, text: &Indexed, path: &str) -> Result<bool> {
    let name = paths::name(path);
    for (before, _) in text.places(name) {
        let folders = before.rsplit(|c: char| c.is_whitespace() || "\"'(<>;".contains(c)).next();
        let written = format!("{}{name}", folders.unwrap_or_default().replace('\\', "/"));
        match paths::join(paths::folder(from), &written) {
            Some(other) if other != path && change.has(&other)? => {}
            _ => return Ok(true),
        }
    }
    Ok(false)
}

/// The list and line of the nearest neighbour, if nearly all neighbours are listed.
fn place_for(change: &Change, path: &str, lists: &[&List]) -> Result<Option<(String, usize)>> {
    let extension = paths::extension(path);
    for folder in paths::ancestors(path).filter(|_| !lists.is_empty()) {
        let key = [extension, folder]
            .into_iter()
            .chain(lists.iter().map(|it| &*it.path))
            .collect::<Vec<_>>()
            .join("\0");
        let all = change.once(&key, || Neighbours::of(change, folder, extension, lists))?;
        if all.count > 0 {
            let is_custom = all.listed.len() * 10 >= all.count * 9;
            let nearest = all.listed.partition_point(|it| it.0.as_str() < path).saturating_sub(1);
            return Ok(all.listed.get(nearest).filter(|_| is_custom).map(|it| it.1.clone()));
        }
        // A new folder belongs to the project around it, unless it has a build of its own.
        if all.has_own_build || change.had(folder)? {
            break;
        }
    }
    Ok(None)
}

/// The files of one extension in a folder, without the new ones that no list has: those may have
/// been forgotten together.
struct Neighbours {
    count: usize,
    /// Sorted, each with its list and its line there.
    listed: Vec<(String, (String, usize))>,
    has_own_build: bool,
}

impl Neighbours {
    fn of(change: &Change, folder: &str, extension: &str, lists: &[&List]) -> Result<Self> {
        let beside = change.listing.folder(folder)?;
        let has_own_build =
            beside.keys().any(|name| Kind::of(name).is_some() || name == "Package.swift");
        let (mut count, mut listed) = (0, Vec::new());
        for name in beside.keys().filter(|it| paths::extension(it) == extension) {
            let path = paths::child(folder, name);
            let place =
                lists.iter().find_map(|list| Some((list.path.clone(), list.item_for(&path)?.line)));
            count += usize::from(
                place.is_some() || change.file(&path).is_none_or(|it| it.old.is_some()),
            );
            listed.extend(place.map(|it| (path, it)));
        }
        Ok(Self { count, listed, has_own_build })
    }
}
