//! Build files that list their inputs one by one, and what the tree has of those.

mod blocks;
mod cmake;
pub mod gradle;
mod item;
mod make;
mod meson;
mod msbuild;
mod xcode;

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use self::item::Item;
use super::references::{SameNamed, ends_with, is_built, names_in_any_case};
use crate::data::Failure;
use crate::indexed::Indexed;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::words::listed;

/// One kind of build file.
pub struct Kind {
    /// The language of the file, if only its reader here can check the syntax.
    pub language: Option<&'static str>,
    /// The extensions of the sources that it has to list.
    pub sources: &'static str,
    /// Whether the file with this path and text builds the sources below it unasked.
    pub takes_all: fn(&str, &str) -> bool,
    /// Whether it is used where file names have no case.
    ignores_case: bool,
    /// Takes the file's path and text.
    pub read: fn(&str, &str) -> Result<Vec<Item>, Failure>,
}

impl Kind {
    pub fn of(path: &str) -> Option<&'static Self> {
        Some(match (paths::name(path), paths::extension(path)) {
            ("CMakeLists.txt", _) | (_, "cmake") => &cmake::KIND,
            // A wrap's files are laid over a download.
            ("meson.build", _) if !paths::is_under(path, &["packagefiles"]) => &meson::KIND,
            ("Makefile" | "Makefile.am" | "GNUmakefile", _) => &make::KIND,
            ("settings.gradle" | "settings.gradle.kts", _) => &gradle::KIND,
            (_, "csproj" | "vbproj" | "fsproj" | "vcxproj" | "projitems" | "slnx") => {
                &msbuild::PROJECT
            }
            (_, "sln") => &msbuild::SOLUTION,
            (_, "qrc") => &cmake::QT_RESOURCES,
            (_, "pbxproj") => &xcode::KIND,
            _ => return None,
        })
    }
}

/// Whether any kind of list has to name a file like this one.
pub fn is_source(file: &ChangedFile) -> bool {
    let extension = paths::extension(&file.path);
    let kinds = [cmake::KIND, cmake::QT_RESOURCES, msbuild::PROJECT, xcode::KIND];
    // Qt's translations share their extension with TypeScript.
    (extension != "ts" || file.new_text().starts_with("<?xml"))
        && kinds.iter().any(|kind| listed(kind.sources, extension))
}

pub struct List {
    pub path: String,
    pub text: Indexed<'static>,
    pub kind: &'static Kind,
    pub items: Vec<Item>,
}

impl List {
    /// `None` for what is no list, or does not parse.
    pub fn read(change: &Change, path: &str) -> Result<Option<Self>> {
        let kind = Kind::of(path).filter(|_| !paths::is_fixture(path) && !paths::is_vendored(path));
        let Some(kind) = kind else { return Ok(None) };
        let Some(text) = change.text(path)? else { return Ok(None) };
        let items = (kind.read)(path, &text).ok();
        Ok(items.map(|items| Self { path: path.to_owned(), text: Indexed::new(text), kind, items }))
    }

    /// Whether an item stands for this file or folder.
    pub fn means(&self, item: &Item, path: &str) -> bool {
        match (item.is_exact, self.kind.ignores_case) {
            (true, true) => item.path.eq_ignore_ascii_case(path),
            (true, false) => item.path == path,
            (false, _) => ends_with(path, &item.path),
        }
    }

    /// The first item that stands for this file or folder.
    pub fn item_for(&self, path: &str) -> Option<&Item> {
        let by_path = self.text.once(|| {
            let mut all: HashMap<String, Vec<usize>> = HashMap::new();
            for (at, item) in self.items.iter().enumerate() {
                all.entry(item.path.to_ascii_lowercase()).or_default().push(at);
            }
            all
        });
        let lower = path.to_ascii_lowercase();
        let endings = lower.match_indices('/').map(|(at, _)| &lower[at + 1..]).chain([&*lower]);
        let alike = endings.filter_map(|it| by_path.get(it)).flatten();
        alike.filter(|at| self.means(&self.items[**at], path)).min().map(|at| &self.items[*at])
    }

    /// Whether nothing in the tree is this item, or is turned into it by a build.
    pub fn lacks(&self, change: &Change, item: &Item, namesakes: &SameNamed<'_>) -> Result<bool> {
        if self.has(change, item, namesakes)? || is_built(change, &self.likeliest(item))? {
            return Ok(false);
        }
        // A template is named after what it gives, as in `config.h.in`, and so is a grammar.
        let name = format!("{}.", paths::name(&item.path));
        let stem = name.split('.').next().unwrap_or_default();
        let beside = change.listing.folder(paths::folder(&self.likeliest(item)))?;
        let is_template = |it: &String| {
            it.strip_prefix(&name).is_some_and(|it| {
                matches!(it, "in" | "cmake" | "template" | "tpl" | "example" | "sample")
            }) || it.strip_prefix(stem).is_some_and(|it| listed(".y .l .rl .re", it))
        };
        let alike =
            beside.range(stem.to_owned()..).map(|it| it.0).take_while(|it| it.starts_with(stem));
        Ok(!alike.into_iter().any(is_template))
    }

    fn has(&self, change: &Change, item: &Item, namesakes: &SameNamed<'_>) -> Result<bool> {
        if change.has(&self.likeliest(item))? {
            Ok(true)
        } else if !item.is_exact {
            Ok(namesakes.of(&item.path)?.iter().any(|it| ends_with(it, &item.path)))
        } else {
            Ok(self.kind.ignores_case && has_in_any_case(change, &item.path)?)
        }
    }

    /// The path that an item most likely has.
    pub fn likeliest(&self, item: &Item) -> String {
        paths::child(if item.is_exact { "" } else { paths::folder(&self.path) }, &item.path)
    }

    /// The items that `file`, the edit to this list, adds and the tree lacks.
    pub fn missing(
        &self,
        change: &Change,
        file: &ChangedFile,
        namesakes: &SameNamed<'_>,
    ) -> Result<Vec<&Item>> {
        let mut missing = Vec::new();
        // A group that moves takes its files along, on lines that did not change.
        let old = std::cell::LazyCell::new(|| {
            let path = file.old.as_ref().map_or(&self.path, |it| &it.entry.path);
            let items = (self.kind.read)(path, file.old_text()).ok()?;
            Some(items.into_iter().map(|it| it.path).collect::<HashSet<_>>())
        });
        for item in &self.items {
            let is_new = || match &*old {
                Some(old) => !old.contains(&item.path),
                None => file.adds(item.line),
            };
            if !change.has(&self.likeliest(item))?
                && is_new()
                && self.lacks(change, item, namesakes)?
                && self.is_ours(change, item, namesakes)?
            {
                missing.push(item);
            }
        }
        Ok(missing)
    }

    /// A name with no known folder may be that of a download. Its neighbours in the list tell.
    fn is_ours(&self, change: &Change, item: &Item, namesakes: &SameNamed<'_>) -> Result<bool> {
        if item.is_exact {
            return Ok(true);
        }
        let is_alike = |other: &&Item| {
            paths::folder(&other.path) == paths::folder(&item.path)
                && paths::extension(&other.path) == paths::extension(&item.path)
        };
        let by_line = self
            .text
            .once(|| self.items.iter().map(|it| it.line).zip(0..).collect::<BTreeSet<_>>());
        let near = by_line.range((item.line.saturating_sub(3), 0)..(item.line + 4, 0_usize));
        for other in near.map(|(_, at)| &self.items[*at]).filter(is_alike) {
            if self.has(change, other, namesakes)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn has_in_any_case(change: &Change, path: &str) -> Result<bool> {
    let mut folders = vec![String::new()];
    for name in path.split('/') {
        let mut below = Vec::new();
        for folder in &folders {
            let modes = change.listing.folder(folder)?;
            for found in names_in_any_case(change, folder, name)? {
                // What lies behind a submodule or a symlink counts as there.
                if modes[&found].is_some() {
                    return Ok(true);
                }
                below.push(paths::child(folder, &found));
            }
        }
        folders = below;
    }
    Ok(!folders.is_empty())
}

/// The paths of the lists in the folders that hold these files.
pub fn above<'a>(
    change: &Change,
    files: impl IntoIterator<Item = &'a str>,
) -> Result<BTreeSet<String>> {
    let mut lists = BTreeSet::new();
    for folder in files.into_iter().flat_map(paths::ancestors).collect::<BTreeSet<_>>() {
        lists.extend(change.once(folder, || in_folder(change, folder))?.iter().cloned());
    }
    Ok(lists)
}

fn in_folder(change: &Change, folder: &str) -> Result<Vec<String>> {
    let list = |name: &String| match paths::extension(name) {
        "xcodeproj" => Some(paths::child(folder, &format!("{name}/project.pbxproj"))),
        _ => Kind::of(name).map(|_| paths::child(folder, name)),
    };
    Ok(change.listing.folder(folder)?.keys().filter_map(list).collect())
}

/// The changed lists that people edit. Xcode writes its project, but on their word.
pub fn edited(change: &Change) -> impl Iterator<Item = &ChangedFile> {
    change.files.iter().filter(|file| {
        let is_open = file.skipped.is_none()
            || (paths::extension(&file.path) == "pbxproj" && file.skipped == Some("generated"));
        is_open && file.new.is_some() && Kind::of(&file.path).is_some()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_text_crashes_a_reader(
            text in "(set|if|endif|include|files|Project\\(|a\\.c|'{3}|[\"'()\\[\\]{}=:#$,\\\\ \n]|é){0,30}",
        ) {
            for path in ["CMakeLists.txt", "meson.build", "Makefile", "settings.gradle", "a.sln", "a.pbxproj"] {
                drop((Kind::of(path).unwrap().read)(path, &text));
            }
        }
    }
}
