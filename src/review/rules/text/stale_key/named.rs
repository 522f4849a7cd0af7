//! Uses of resources that the tree does not define: ones that a change removed, or never added.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;

use super::super::references::is_comment;
use super::super::resources::{FAMILIES, Family, Owner, gradle};
use crate::git::{Match, Tree};
use crate::indexed::Indexed;
use crate::paths;
use crate::review::change::{Change, ChangedFile, Hides};
use crate::review::rules::{Hit, mentions};
use crate::vocabulary::Vocabulary;
use crate::words::{listed, near_miss};

/// A change that removes more names of one family than this is a clean-up by a tool.
const MOST_REMOVED: usize = 80;

pub fn needles(change: &Change) -> Vec<String> {
    let of = |family: &Family| -> Vec<String> {
        removed(change, family).keys().flat_map(|it| (family.needles)(it)).collect()
    };
    FAMILIES.iter().flat_map(of).collect()
}

pub fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits: Vec<Hit> = change.reviewable().flat_map(in_catalog).collect();
    for family in &FAMILIES {
        let removed = removed(change, family);
        let mut uses = BTreeMap::<String, Vec<Use>>::new();
        for name in removed.keys() {
            for needle in (family.needles)(name) {
                for found in mentions(change, &needle)? {
                    if uses_in(family, &found.path, &found.text).contains(name) {
                        let it = Use { path: &found.path, line: found.line, owner: Owner::Project };
                        uses.entry(name.clone()).or_default().push(it);
                    }
                }
            }
        }
        for (name, it) in change.reviewable().flat_map(|file| new_uses(family, file)) {
            if !removed.contains_key(&name) {
                uses.entry(name).or_default().push(it);
            }
        }
        let known = drop_defined(change, family, &mut uses)?;
        let vocabulary = Vocabulary::new(&known.names, 1);
        let earlier = LazyCell::new(|| {
            from_elsewhere(change, family, uses.keys().filter(|it| !removed.contains_key(*it)))
        });
        for (name, uses) in &uses {
            let suspect = Suspect { family, name, uses };
            let is_foreign = || {
                earlier
                    .as_ref()
                    .map(|it| it.contains(name))
                    .map_err(|error| anyhow::anyhow!("{error:#}"))
            };
            hits.extend(suspect.judge(
                change,
                removed.get(name).copied(),
                (&known, &vocabulary),
                is_foreign,
            )?);
        }
    }
    Ok(hits)
}

struct Use<'a> {
    path: &'a str,
    line: usize,
    owner: Owner,
}

/// The names that the changed files no longer define, each with a file that did.
fn removed<'a>(change: &'a Change, family: &Family) -> BTreeMap<String, &'a str> {
    let (mut lost, mut kept) = (BTreeMap::new(), HashSet::new());
    for file in change.files.iter().filter(|it| is_own(&it.path) && !it.streamed) {
        let old_path = file.old.as_ref().map(|it| it.entry.path.as_str());
        lost.extend(file.lost_path().and_then(|it| Some(((family.of_path)(it)?, it))));
        kept.extend((family.of_path)(&file.path).filter(|_| file.new.is_some()));
        let may_lose = file.lost_path().is_some() || file.removed_lines().next().is_some();
        let Some(old_path) = old_path.filter(|it| may_lose && (family.may_define)(it, "")) else {
            continue;
        };
        let new = match &file.new {
            Some(_) if (family.may_define)(&file.path, "") => {
                (family.keys)(&file.path, file.new_text())
            }
            _ => Some(Vec::new()),
        };
        if let Some((old, new)) = (family.keys)(old_path, file.old_text()).zip(new) {
            lost.extend(old.into_iter().map(|name| (name, old_path)));
            kept.extend(new);
        }
    }
    lost.retain(|name, _| !kept.contains(name));
    if let Some(path) = lost.values().next().filter(|_| lost.len() > MOST_REMOVED) {
        let reason = format!("over {MOST_REMOVED} resources were removed, so none was traced");
        change.cut_short_for(Hides::Rules(&["stale-key"]), path, reason);
        lost.clear();
    }
    lost
}

fn is_own(path: &str) -> bool {
    !paths::is_fixture(path) && !paths::is_vendored(path)
}

fn uses_in(family: &Family, path: &str, line: &str) -> Vec<String> {
    let counts = listed(family.users, paths::extension(path)) && is_own(path) && !is_comment(line);
    if counts { (family.uses)(line) } else { Vec::new() }
}

/// The uses of names that a file did not use before.
fn new_uses<'a>(family: &Family, file: &'a ChangedFile) -> Vec<(String, Use<'a>)> {
    let mut found = Vec::new();
    if !listed(family.users, paths::extension(&file.path)) || paths::is_test(&file.path) {
        return found;
    }
    let used = |line| {
        uses_in(family, &file.path, line).into_iter().chain((family.translates)(&file.path, line))
    };
    for (line, text) in file.fresh_lines() {
        for name in used(text) {
            let owner = (family.owner)(&name, text);
            found.extend(
                (owner != Owner::Other).then_some((name, Use { path: &file.path, line, owner })),
            );
        }
    }
    if !found.is_empty() {
        let old: HashSet<String> = file.old_text().lines().flat_map(used).collect();
        found.retain(|(name, _)| !old.contains(name));
    }
    found
}

/// What was learnt of the tree while looking for definitions.
#[derive(Default)]
struct Known {
    names: BTreeSet<String>,
    /// The files that were read.
    read: BTreeSet<String>,
    /// Whether any file defines a name by being there.
    has_files: bool,
}

/// Takes out the names that are or may be defined. It reads no more than it has to.
fn drop_defined(
    change: &Change,
    family: &Family,
    uses: &mut BTreeMap<String, Vec<Use>>,
) -> Result<Known> {
    let mut known = Known::default();
    let folders: BTreeSet<&str> =
        uses.values().flatten().flat_map(|it| paths::ancestors(it.path)).collect();
    let mut likely: Vec<String> = change
        .files
        .iter()
        .filter(|it| it.new.is_some() && !uses.is_empty())
        .map(|it| it.path.clone())
        .collect();
    for path in
        folders.iter().rev().flat_map(|it| family.usual.iter().map(|usual| paths::child(it, usual)))
    {
        likely.extend(change.has(&path)?.then_some(path));
    }
    let mut visit = |path: &str, uses: &mut BTreeMap<String, Vec<Use>>| -> Result<()> {
        if let Some(name) = (family.of_path)(path) {
            uses.remove(&name);
            known.has_files = true;
            known.names.insert(name);
        }
        let may_define = |name: &String| (family.may_define)(path, name);
        if uses.keys().any(may_define) && known.read.insert(path.to_owned()) {
            match change.text(path)?.and_then(|text| (family.keys)(path, &text)) {
                Some(keys) => known.names.extend(keys),
                None => uses.retain(|name, _| !may_define(name)),
            }
            uses.retain(|name, _| !known.names.contains(name));
        }
        Ok(())
    };
    likely.iter().try_for_each(|path| visit(path, uses))?;
    if !uses.is_empty() {
        change.after.entries()?.iter().try_for_each(|it| visit(&it.path, uses))?;
    }
    Ok(known)
}

/// A name that is used, and that nothing in the tree defines.
struct Suspect<'a> {
    family: &'a Family,
    name: &'a str,
    uses: &'a [Use<'a>],
}

impl Suspect<'_> {
    fn judge(
        &self,
        change: &Change,
        removed_from: Option<&str>,
        (known, vocabulary): (&Known, &Vocabulary<&String>),
        comes_from_elsewhere: impl Fn() -> Result<bool>,
    ) -> Result<Option<Hit>> {
        let Self { family, name, .. } = *self;
        let mut live = Vec::new();
        for it in self.uses {
            let read = || Ok(commented_out(&change.text(it.path)?.unwrap_or_default()));
            live.extend((!change.once(it.path, read)?.contains(&it.line)).then_some(it));
        }
        let Some((first, others)) = live.split_first() else { return Ok(None) };
        let what = family.what;
        let message = if let Some(path) = removed_from {
            format!("This still uses the {what} \"{name}\", which this change took out of {path}.")
        } else {
            let near = near_miss(name, vocabulary.candidates(name));
            let is_home =
                |path: &String| (family.may_define)(path, "") && (family.may_define)(path, name);
            let is_ours = (known.has_files || known.read.iter().any(is_home))
                && (near.is_some() || live.iter().any(|it| it.owner == Owner::Project));
            if !is_ours || comes_from_elsewhere()? {
                return Ok(None);
            }
            let hint = near.map(|it| format!(" Did you mean \"{it}\"?")).unwrap_or_default();
            format!("This uses the {what} \"{name}\", which nothing in the tree defines.{hint}")
        };
        let hit = Hit::at(first.path, first.line, message).about(name);
        let hit = others.iter().fold(hit, |hit, it| hit.see(it.path, Some(it.line)));
        Ok(Some(removed_from.into_iter().fold(hit, |hit, path| hit.see(path, None))))
    }
}

/// The names for which the project did without a definition before, or of which its code makes one.
fn from_elsewhere<'a>(
    change: &Change,
    family: &Family,
    names: impl Iterator<Item = &'a String>,
) -> Result<HashSet<String>> {
    let names = names.collect::<Vec<_>>();
    let search = |tree: &Tree, needles: BTreeSet<String>| {
        tree.grep(&needles.iter().map(String::as_str).collect::<Vec<_>>(), &[], usize::MAX)
    };
    let before =
        search(&change.before, names.iter().flat_map(|it| (family.needles)(it)).collect())?;
    let used = |it: &Match| {
        uses_in(family, &it.path, &it.text)
            .into_iter()
            .chain((family.translates)(&it.path, &it.text))
    };
    let mut found: HashSet<String> = before.iter().flat_map(used).collect();
    let forms = |name: &str| [format!("[\"{name}\"] ="), format!("Add(\"{name}\"")];
    let assigned = search(&change.after, names.iter().flat_map(|it| forms(it)).collect())?;
    let assigned = Indexed::of_lines(assigned.iter().map(|it| &it.text));
    found.extend(
        names
            .iter()
            .filter(|name| forms(name).iter().any(|it| assigned.contains(it)))
            .map(|it| (*it).clone()),
    );
    Ok(found)
}

/// The lines that open a comment, or lie in one that an earlier line opens.
fn commented_out(text: &str) -> HashSet<usize> {
    let marks = [("/*", "*/"), ("<!--", "-->"), ("{{--", "--}}")];
    let (mut closer, mut lines) = (None, HashSet::new());
    for (number, line) in (1..).zip(text.lines()) {
        let opened = marks.iter().find(|(opening, _)| line.trim_start().starts_with(opening));
        closer = closer.or(opened.map(|(_, closing)| *closing));
        lines.extend(closer.map(|_| number));
        closer = closer.filter(|it| !line.contains(it));
    }
    lines
}

/// References within a version catalog that this change left with nothing to refer to.
fn in_catalog(file: &ChangedFile) -> Vec<Hit> {
    if !file.path.ends_with(".versions.toml") || !is_own(&file.path) {
        return Vec::new();
    }
    let (old, mut new) = (gradle::dangling(file.old_text()), gradle::dangling(file.new_text()));
    let old: HashSet<String> = old.into_iter().map(|(_, alias, _)| alias).collect();
    new.retain(|(_, alias, _)| !old.contains(alias));
    let hit = |(table, alias, line)| {
        Hit::at(
            &file.path,
            line,
            format!("This refers to \"{alias}\", which [{table}] does not have."),
        )
        .about(alias)
    };
    new.into_iter().map(hit).collect()
}
