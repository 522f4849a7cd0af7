//! Files and folders that a change deleted or renamed while other text still names them.

use std::collections::BTreeMap;

use anyhow::Result;

use super::lists::{self, List};
use super::references::{
    self, SameNamed, ends_with, is_ignored, readings, relink, resolves, tail, word_at,
};
use crate::finding::Severity;
use crate::fix::Fix;
use crate::git::Match;
use crate::paths;
use crate::review::change::Change;
use crate::review::rules::{Hit, Rule, Step, mentions};
use crate::words::{listed, places};

pub const RULE: Rule = Rule {
    id: "stale-path",
    summary: "A deleted or renamed file that is still named",
    explanation: "Finds documents, CI, configuration, build files, scripts and tests that still \
        name a file or folder that this change deleted or renamed. Changelogs, ignore files and names that \
        another file still has are left alone. Update the mention, or keep the file.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Search(needles), Step::Check(check)],
};

/// The most files of one change that are traced. Past it, their folders still are.
const MOST_FILES: usize = 100;

struct Lost<'a> {
    path: &'a str,
    renamed_to: Option<&'a str>,
    is_folder: bool,
}

impl Lost<'_> {
    fn message(&self) -> String {
        let fate =
            self.renamed_to.map_or_else(|| "removed".to_owned(), |it| format!("renamed to {it}"));
        format!("This still names {}, which this change {fate}.", self.path)
    }

    fn needle(&self) -> String {
        match (self.is_folder, self.path.contains('/')) {
            (true, true) => self.path.to_owned(),
            (true, false) => format!("{}/", self.path),
            // A name with no extension is often a common word.
            (false, _)
                if !paths::name(self.path).contains(['.', '-', '_']) && self.path.contains('/') =>
            {
                self.path.to_owned()
            }
            (false, _) => paths::name(self.path).to_owned(),
        }
    }
}

fn lost(change: &Change) -> Vec<Lost<'_>> {
    let (mut files, mut folders) = (Vec::new(), BTreeMap::new());
    let is_gone = |path: &str| change.has(path).is_ok_and(|there| !there);
    for file in &change.files {
        let Some(path) = file.lost_path().filter(|it| is_gone(it) && !paths::is_vendored(it))
        else {
            continue;
        };
        files.push(Lost {
            path,
            renamed_to: file.new.as_ref().map(|_| &*file.path),
            is_folder: false,
        });
        if let Some(path) = paths::ancestors(path).take_while(|it| is_gone(it)).last() {
            folders.insert(path, Lost { path, renamed_to: None, is_folder: true });
        }
    }
    if files.len() > MOST_FILES {
        change.cut_short(".", format!("only {MOST_FILES} deleted or renamed files were traced"));
        files.truncate(MOST_FILES);
    }
    files.extend(folders.into_values().take(MOST_FILES));
    files
}

fn needles(change: &Change) -> Vec<String> {
    lost(change).iter().map(Lost::needle).collect()
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let namesakes = SameNamed::new(change);
    let mut hits = in_lists(change, &namesakes)?;
    let lists: Vec<String> = hits.iter().map(|it| it.path.clone()).collect();
    for lost in lost(change) {
        let (needle, mut stale) = (lost.needle(), Vec::new());
        for found in mentions(change, &needle)?.into_iter().filter(|it| counts(it, lost.path)) {
            let is_told = lists.contains(&found.path)
                || (lost.is_folder && hits.iter().any(|it| it.path == found.path));
            if !is_told && means(change, &lost, found, &needle, &namesakes)? {
                stale.push(found);
            }
        }
        // What is now ignored was taken out of git, and is still made or kept on disk.
        if stale.is_empty() || is_ignored(change, lost.path)? {
            continue;
        }
        let message = lost.message();
        for in_file in stale.chunk_by(|a, b| a.path == b.path) {
            let hit = Hit::at(&in_file[0].path, in_file[0].line, &message).about(lost.path);
            let edits =
                in_file.iter().flat_map(|it| relink::edits(change, &it.path, it.line, &it.text));
            let hit = hit.fixed_by(Fix::by_edits("update the link", edits));
            hits.push(in_file[1..].iter().fold(hit, |hit, it| hit.see(&it.path, Some(it.line))));
        }
    }
    Ok(hits)
}

/// Build files are read as their tools read them: by groups, with backslashes, in any case.
fn in_lists(change: &Change, namesakes: &SameNamed<'_>) -> Result<Vec<Hit>> {
    let gone = || change.files.iter().filter_map(|file| Some((file.lost_path()?, file)));
    let mut near = lists::above(change, gone().map(|(path, _)| path))?;
    for lost in lost(change) {
        near.extend(mentions(change, &lost.needle())?.iter().map(|it| it.path.clone()));
    }
    let mut hits = Vec::new();
    for path in near {
        let Some(list) = List::read(change, &path)? else { continue };
        for item in &list.items {
            if change.has(&list.likeliest(item))? {
                continue;
            }
            let meant = gone().find_map(|(path, file)| {
                let renamed_to = file.new.as_ref().map(|_| &*file.path);
                let folder = paths::ancestors(path).find(|it| list.means(item, it));
                let folder = folder.map(|path| Lost { path, renamed_to: None, is_folder: true });
                list.means(item, path)
                    .then_some(Lost { path, renamed_to, is_folder: false })
                    .or(folder)
            });
            if let Some(meant) = meant
                && list.lacks(change, item, namesakes)?
            {
                hits.push(Hit::at(&path, item.line, meant.message()).about(meant.path));
            }
        }
    }
    Ok(hits)
}

/// Whether a line is of a kind that breaks when a file goes.
fn counts(found: &Match, lost: &str) -> bool {
    let (path, line) = (&found.path, found.text.trim_start());
    let is_spelt_out = lost.contains('/') && line.contains(lost);
    let is_remark = !paths::is_prose(path)
        && !is_spelt_out
        && (references::is_comment(line) || line.starts_with('#'));
    let cleans_up = ["rm ", "del /", "unlink", "remove(", "Remove(", "\"w\")", "'w')"]
        .iter()
        .any(|it| line.contains(it));
    // Imports have a rule of their own.
    let is_import = paths::is_code(path) && references::is_import(line);
    let is_record = path.ends_with("ignore")
        || paths::is_fixture(path)
        || line.starts_with("<location ")
        || paths::name(path).contains("baseline")
        || paths::is_under(path, &[".idea", ".vs", "xcuserdata"])
        || listed("po pot xlf xliff patch diff svg log", paths::extension(path));
    !(is_remark || cleans_up || is_import || is_record)
}

/// Whether a line that holds the needle means what was lost, and not a namesake.
fn means(
    change: &Change,
    lost: &Lost<'_>,
    found: &Match,
    needle: &str,
    namesakes: &SameNamed<'_>,
) -> Result<bool> {
    for at in places(&found.text, needle).map(|(before, _)| before.len()) {
        let (start, word) = word_at(&found.text, at);
        let Some(after) = word.get(at - start + needle.len()..) else { continue };
        let is_whole = after.is_empty()
            || after.starts_with(':')
            || (lost.is_folder && (needle.ends_with('/') || after.starts_with('/')));
        let named = word[..word.len() - after.len()].trim_end_matches('/');
        if !is_whole || !ends_with(named, needle.trim_end_matches('/')) {
            continue;
        }
        let is_stale = if named.contains("://") {
            ["main", "master", "HEAD"]
                .iter()
                .any(|it| named.ends_with(&format!("/{it}/{}", lost.path)))
        } else {
            names(change, lost, &found.path, named, namesakes)?
        };
        if is_stale {
            return Ok(true);
        }
    }
    Ok(false)
}

fn names(
    change: &Change,
    lost: &Lost<'_>,
    from: &str,
    named: &str,
    namesakes: &SameNamed<'_>,
) -> Result<bool> {
    if resolves(change, from, named)? {
        return Ok(false);
    }
    let is_exact = readings(from, named).any(|it| it == lost.path);
    let is_bare = !named.contains('/');
    if lost.is_folder {
        let inside = format!("/{}/", tail(named));
        return Ok(is_exact
            && !named.starts_with('/')
            && !change.after.entries()?.iter().any(|it| it.path.contains(&inside)));
    }
    let is_word = !named.contains('.') && (named.len() < 8 || !named.contains(['-', '_']));
    if is_bare && is_word || namesakes.has_source(lost.path)? {
        return Ok(false);
    }
    let same_name = namesakes.of(lost.path)?;
    if same_name.is_empty() {
        // Under a folder that the lost file never had, only a script is likely to be the same file.
        let fits = is_exact || ends_with(lost.path, tail(named)) || ends_with(named, lost.path);
        return Ok(
            fits || ((named.starts_with('/') || named.contains('$')) && !is_common(lost.path))
        );
    }
    // A longer path may be that of an installed copy, unless it is just the old one.
    let may_be_longer = named != lost.path;
    let is_answered = same_name
        .iter()
        .any(|it| ends_with(it, tail(named)) || may_be_longer && ends_with(named, it));
    Ok(if named.starts_with('.') && is_exact {
        paths::is_prose(from) || !is_answered
    } else {
        !is_answered && (is_exact || (lost.path.contains('/') && ends_with(named, lost.path)))
    })
}

/// A name that many unrelated files have.
fn is_common(path: &str) -> bool {
    const STEMS: &[&str] = &[
        "index", "main", "config", "README", "LICENSE", "package", "setup", "install", "mod",
        "__init__", "",
    ];
    STEMS.contains(&paths::name(path).split('.').next().unwrap_or_default())
}
