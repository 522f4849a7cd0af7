//! From lines that merely hold a name to the code that really uses one definition of it.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;

use crate::git::Match;
use crate::review::change::{Change, paths};
use crate::review::languages::definitions::{self, Definition};
use crate::review::languages::words::{has_word, humps, listed};
use crate::review::languages::{Language, Node, Source, imports};
use crate::review::rules::mentions;

/// A name that more files hold is too common to be traced.
const MOST_FILES: usize = 60;

/// The lines that hold a word, by file. `None` if too many files do.
pub fn by_file<'a>(
    change: &'a Change,
    word: &str,
) -> Result<Option<BTreeMap<&'a str, Vec<&'a Match>>>> {
    let mut files: BTreeMap<&str, Vec<&Match>> = BTreeMap::new();
    for found in mentions(change, word)?.into_iter().filter(|it| !paths::is_fixture(&it.path)) {
        files.entry(&found.path).or_default().push(found);
    }
    Ok((files.len() <= MOST_FILES).then_some(files))
}

/// Parses as much of a file as it takes to see every use of a name.
pub fn parse<'a>(path: &'a str, text: &'a str, name: &str) -> Option<Source<'a>> {
    let holding = (1..).zip(text.lines()).filter(|(_, line)| line.contains(name));
    let lines: Vec<Range<usize>> = holding.map(|(number, _)| number..number + 1).collect();
    Source::around(path, text, &lines)
}

/// Whether a name is unlikely to be anything else's, such as a library's.
pub fn is_distinctive(name: &str) -> bool {
    humps(name).len() > 1 && name.len() >= 7 && !name.starts_with("__")
}

/// The nodes that spell a name as code, and not in a string or a comment.
pub fn spelling<'a>(source: &'a Source, name: &'a str) -> impl Iterator<Item = Node<'a>> {
    source.nodes().filter(move |it| {
        it.text() == name
            && (it.kind().ends_with("identifier")
                || it.is(&["constant", "shorthand_property_identifier_pattern"])
                || it.kind() == "word" && it.parent().kind() == "command_name")
    })
}

/// What stands before the dot or the `::` of a name.
pub fn qualifier<'a>(source: &Source<'a>, name: Node) -> Option<&'a str> {
    let before = source.text[..name.bytes().start].trim_end();
    let before = [".", "::", "->"]
        .iter()
        .find_map(|it| before.strip_suffix(it))
        .filter(|it| !it.ends_with('.'))?;
    let before = before.trim_end().trim_end_matches(['&', '?', '!']);
    before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next()
}

/// The word by which other files name the module at `path`.
pub fn module_word(language: Language, path: &str) -> &str {
    let stem = paths::name(path).split('.').next().unwrap_or_default();
    if language == Language::Go || listed("index __init__ mod", stem) {
        paths::name(paths::folder(path))
    } else {
        stem
    }
}

/// One definition, and the file that holds or held it.
pub struct Home<'a> {
    pub language: Language,
    pub path: &'a str,
    pub definition: &'a Definition,
}

impl Home<'_> {
    /// Whether a name in `source` stands for this definition, as far as syntax can tell.
    pub fn is_meant_by(&self, source: &Source, name: Node) -> bool {
        let qualifier = qualifier(source, name);
        let is_home = source.path == self.path;
        let beside = paths::folder(source.path) == paths::folder(self.path);
        let module = module_word(self.language, self.path);
        if matches!(name.role(), "key" | "label")
            || name.parent().is(&["keyword_argument", "jsx_attribute"])
                && name.preceding().next().is_none()
        {
            return false;
        }
        let owner = self.definition.owner.as_deref().filter(|it| *it != self.definition.name);
        match (self.language, owner, qualifier) {
            (Language::C, ..) => qualifier.is_none(),
            (Language::Shell, ..) => is_home || sources(source, paths::name(self.path)),
            (_, Some(owner), Some(qualifier)) if !owner.is_empty() && qualifier == owner => true,
            (_, Some(_), Some("self" | "this" | "Self" | "cls")) if is_home => {
                definitions::owner(name) == owner
            }
            (Language::Java | Language::Ruby, Some(_), None) if is_home => true,
            (Language::Ruby, ..) => {
                is_distinctive(&self.definition.name)
                    && qualifier.is_none_or(|it| {
                        !it.starts_with(char::is_uppercase)
                            || has_word(self.path, &humps(it).join("_"))
                    })
            }
            (_, Some(owner), _) => {
                let is_member = qualifier.is_some_and(|it| !it.starts_with(char::is_uppercase))
                    || qualifier.is_none() && self.language == Language::Java;
                is_member && is_distinctive(&self.definition.name) && has_word(source.text, owner)
            }
            (_, None, Some(qualifier)) => {
                qualifier == module || self.imported_as(source, qualifier)
            }
            (Language::Go, None, None) => beside,
            (Language::Java, None, None) if beside => !imports::of(source)
                .iter()
                .flat_map(|it| &it.names)
                .any(|it| it.local == name.text()),
            (_, None, None) => is_home || self.imported_as(source, name.text()),
        }
    }

    /// Whether `source` takes `name` from this module, or from a package that holds it.
    fn imported_as(&self, source: &Source, name: &str) -> bool {
        let module = module_word(self.language, self.path);
        let folder = paths::name(paths::folder(self.path));
        imports::of(source).iter().any(|import| {
            let mut parts = import
                .module
                .rsplit(['/', '.', ':'])
                .filter(|it| !listed("js ts mjs jsx index", it));
            let last = parts.next().unwrap_or_default();
            let takes_name = import
                .names
                .iter()
                .any(|it| it.member.unwrap_or(it.local) == name || it.local == name);
            let is_own = name == self.definition.name;
            let whole = import.names.iter().any(|it| it.local == name && it.member.is_none());
            takes_name
                && (is_own != whole)
                && (last == module
                    || is_own && last == folder && self.language != Language::JavaScript)
                || is_own && import.wildcard && last == module
        })
    }
}

/// Whether a shell script may read in a file of this name.
pub fn sources(source: &Source, name: &str) -> bool {
    source.text.contains(name) && sources_any(source.text)
}

pub fn sources_any(script: &str) -> bool {
    has_word(script, "source")
        || script.lines().any(|it| it.trim_start().starts_with(". ") || it.contains("&& . "))
}
