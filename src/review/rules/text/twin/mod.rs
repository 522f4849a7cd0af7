//! A value changed in one place while its old self stands in a twin.

mod settings;

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use crate::finding::Severity;
use crate::indexed::Indexed;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step, mentions};

pub const RULE: Rule = Rule {
    id: "twin",
    summary: "An old version or value that another file still has",
    explanation: "Finds the project's old version still declared in another file after a bump, a \
        toolchain pin or a constant whose old value the deployment files or the code still set, and a \
        line changed in one file while a near copy of that file beside it keeps the old line. Packages \
        with versions of their own, lockfiles and translations are left alone, and so are the near \
        copies among templates, themes and workflows.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Search(needles), Step::Check(check)],
};

/// More look-alikes than this are a family, whose members differ on purpose.
const MOST_TWINS: usize = 2;
/// A change that replaces more lines of a file is a rewrite.
const MOST_EDITS: usize = 10;
const MOST_FILES: usize = 20;

/// One line replaced by one line.
struct Edit<'a> {
    line: usize,
    old: &'a str,
    new: &'a str,
}

fn edits(file: &ChangedFile) -> Vec<Edit<'_>> {
    let even = || file.hunks.iter().filter(|hunk| hunk.added.len() == hunk.removed.len());
    let old = file.removed_lines().filter(|(line, _)| even().any(|it| it.removed.contains(line)));
    let new = file.added_lines().filter(|(line, _)| even().any(|it| it.added.contains(line)));
    let pairs =
        old.zip(new).map(|((_, old), (line, new))| Edit { line, old: old.trim(), new: new.trim() });
    pairs.filter(|edit| edit.old != edit.new).collect()
}

fn candidates(change: &Change) -> impl Iterator<Item = &ChangedFile> {
    let is_open = |path: &str| {
        !paths::is_test(path) && !paths::is_translation(path) && !paths::is_history(path)
    };
    change
        .reviewable()
        .filter(move |it| it.old.is_some() && it.hunks.len() <= MOST_EDITS && is_open(&it.path))
}

/// The three-part version that a line declares, as in `__version__ = "1.2.3"`.
fn declared_version(line: &str) -> Option<&str> {
    const NAMES: [&str; 8] = [
        "version",
        "appversion",
        "versionname",
        "release",
        "packageversion",
        "currentversion",
        "projectversion",
        "pkgver",
    ];
    let start = line.find(|c: char| c.is_ascii_digit())?;
    let (before, rest) = line.split_at(start);
    let version = rest.split(|c: char| !c.is_ascii_alphanumeric() && !".-+".contains(c)).next()?;
    let mut words = before.split(|c: char| !c.is_ascii_alphabetic() && !"_-".contains(c)).rev();
    let name = words.find(|it| !["", "v", "str", "string"].contains(it))?.replace(['_', '-'], "");
    // An assembly's full name has the version of a dependency.
    // So has a Maven property such as `<junit.version>`.
    let is_bare = !before.contains(['{', '(', '^', '~'])
        && !before.ends_with(".version>")
        && !rest.contains("Culture=")
        && before.split_whitespace().count() <= 6;
    (is_bare
        && version.matches('.').count() >= 2
        && NAMES.contains(&name.to_ascii_lowercase().as_str()))
    .then_some(version)
}

/// Each bump, with the line and the old version.
fn bumps(change: &Change) -> Vec<(&ChangedFile, usize, &str)> {
    let mut bumps = Vec::new();
    for file in candidates(change).filter(|it| !paths::is_prose(&it.path)) {
        let text = Indexed::new(file.new_text());
        let bump = edits(file).into_iter().find_map(|edit| {
            let (old, new) = (declared_version(edit.old)?, declared_version(edit.new)?);
            (old != new && is_own_version(&text, edit.line)).then_some((file, edit.line, old))
        });
        bumps.extend(bump);
    }
    bumps
}

/// A dependency's version sits deeper in its file than the project's own.
fn is_own_version(text: &Indexed, line: usize) -> bool {
    let headings = (1..).zip(text.lines()).filter(|it| it.1.starts_with('[')).map(|it| it.0);
    let headings = text.once(|| headings.collect::<BTreeSet<usize>>());
    let (own, section) =
        (text.line(line), headings.range(..line).next_back().map_or("", |it| text.line(*it)));
    own.len() - own.trim_start().len() <= 4 && !section.contains("dependencies")
}

fn needles(change: &Change) -> Vec<String> {
    bumps(change)
        .into_iter()
        .map(|(.., old)| old.to_owned())
        .chain(settings::needles(change))
        .collect()
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let (mut hits, mut told) = (settings::check(change)?, HashSet::new());
    for (file, line, old) in bumps(change).into_iter().filter(|(.., old)| told.insert(*old)) {
        for found in mentions(change, old)? {
            let is_twin = declared_version(&found.text) == Some(old)
                && !paths::is_test(&found.path)
                && !paths::is_prose(&found.path)
                && paths::extension(&found.path) != "log"
                && !is_other_package(change, &file.path, &found.path)?
                && is_own_version(
                    &change.shared_text(&found.path)?.unwrap_or_default(),
                    found.line,
                );
            if is_twin {
                let message =
                    format!("This is still {old}, while {} has moved on from it.", file.path);
                hits.push(Hit::at(&found.path, found.line, message).see(&file.path, Some(line)));
            }
        }
    }
    let mut files = candidates(change).filter(|it| may_have_variants(&it.path));
    for file in files.by_ref().take(MOST_FILES) {
        hits.extend(in_near_copies(change, file)?);
    }
    if files.next().is_some() {
        change.cut_short(
            ".",
            format!("only {MOST_FILES} files were compared with their near copies"),
        );
    }
    let mut places = HashSet::new();
    hits.retain(|hit| places.insert((hit.path.clone(), hit.line)));
    Ok(hits)
}

/// Whether two files belong to different packages, which may share a version by chance.
fn is_other_package(change: &Change, one: &str, other: &str) -> Result<bool> {
    let package_of = |path| -> Result<&str> {
        for folder in paths::ancestors(path) {
            let names = change.listing.folder(folder)?;
            if ["package.json", "Cargo.toml", "pyproject.toml", "pom.xml", "Chart.yaml"]
                .iter()
                .any(|it| names.contains_key(*it))
            {
                return Ok(folder);
            }
        }
        Ok("")
    };
    Ok(package_of(one)? != package_of(other)?)
}

fn in_near_copies(change: &Change, file: &ChangedFile) -> Result<Vec<Hit>> {
    let (mut edits, text) = (edits(file), Indexed::new(file.new_text()));
    edits.retain(|it| {
        it.old.len() >= 8
            && !text.contains(it.old)
            && strsim::jaro(short(it.old), short(it.new)) > 0.7
    });
    if edits.is_empty() || edits.len() > MOST_EDITS {
        return Ok(Vec::new());
    }
    let (folder, name) = (paths::folder(&file.path), paths::name(&file.path));
    let names = change.listing.folder(folder)?;
    let twins: Vec<&String> = names.keys().filter(|other| are_variants(name, other)).collect();
    let mut hits = Vec::new();
    for twin in twins.iter().filter(|_| twins.len() <= MOST_TWINS) {
        let path = paths::child(folder, twin);
        let text = change.text(&path)?.unwrap_or_default();
        if change.file(&path).is_some() || !is_near_copy(file.old_text(), &text) {
            continue;
        }
        let kept = edits
            .iter()
            .find_map(|edit| Some((edit, text.lines().position(|it| it.trim() == edit.old)?)));
        hits.extend(kept.map(|(edit, at)| {
            let message = format!(
                "This line was changed in {}, of which this file is a near copy.",
                file.path
            );
            Hit::at(&path, at + 1, message).see(&file.path, Some(edit.line))
        }));
    }
    Ok(hits)
}

fn short(line: &str) -> &str {
    &line[..line.floor_char_boundary(200)]
}

/// Pages, themes and workflows start as copies of each other, and then each does its own job.
pub(super) fn may_have_variants(path: &str) -> bool {
    !paths::is_code(path)
        && !paths::is_under(path, &["layout", "man", "templates", "themes", "views", "workflows"])
}

/// Names that differ in one part, or by one more part, as `app.dev.conf` and `app.prod.conf` do.
pub(super) fn are_variants(one: &str, other: &str) -> bool {
    let parts = |name| str::split(name, ['.', '-', '_']).collect::<Vec<_>>();
    let (one, other) = (parts(one), parts(other));
    let shared = one.iter().filter(|part| other.contains(part)).count();
    let longest = one.len().max(other.len());
    shared + 1 == longest && (shared >= 2 || (shared == 1 && one[0] == other[0]))
}

fn is_near_copy(one: &str, other: &str) -> bool {
    let lines =
        |text| str::lines(text).map(str::trim).filter(|it| it.len() > 3).collect::<HashSet<_>>();
    let (one, other) = (lines(one), lines(other));
    let shared = one.intersection(&other).count();
    shared >= 4 && shared * 2 >= one.len().max(other.len())
}
