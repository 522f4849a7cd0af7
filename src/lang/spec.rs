//! The defaults of a `Spec`, and which language a file is in.

use super::calls::CallSpec;
use super::debugging::DebugSpec;
use super::definitions::DefinitionSpec;
use super::flow::FlowSpec;
use super::imports::ImportSpec;
use super::languages::ALL;
use super::lexemes::TokenSpec;
use super::mistakes::MistakeSpec;
use super::modules::ModuleSpec;
use super::names::NameSpec;
use super::syntax::SyntaxSpec;
use super::test_code::TestSpec;
use super::{Language, Spec, Words};
use crate::paths;
use crate::words::listed;

impl Spec {
    /// A language of which only the grammar is known.
    pub(super) const fn new(
        family: &'static str,
        grammar: fn(&str, &str) -> tree_sitter::Language,
    ) -> Self {
        Self {
            family,
            extensions: "",
            file_names: "",
            foreign_endings: &[],
            adopts: |_, _| false,
            interpreters: "",
            is_command_script: false,
            grammar,
            respell: |_| None,
            markup: None,
            syntax: SyntaxSpec::BASE,
            flow: FlowSpec::BASE,
            definitions: DefinitionSpec::BASE,
            calls: CallSpec::BASE,
            names: NameSpec::BASE,
            imports: ImportSpec::BASE,
            modules: ModuleSpec::BASE,
            packages: None,
            tests: TestSpec::BASE,
            debugging: DebugSpec::BASE,
            mistakes: MistakeSpec::BASE,
            tokens: TokenSpec::BASE,
        }
    }

    pub fn is_related_to(&self, other: &Self) -> bool {
        self.family == other.family
    }

    /// Whether a file's name puts it in this language's family.
    pub fn covers(&self, path: &str) -> bool {
        named(path).is_some_and(|it| it.is_related_to(self))
    }

    /// False for markup without a script.
    pub fn has_code(&self, text: &str) -> bool {
        self.markup.as_ref().is_none_or(|it| !(it.scripts)(text).is_empty())
    }
}

/// By the file's name, or failing that by its `#!` line.
pub fn of(path: &str, text: &str) -> Option<Language> {
    // Qt's translations are XML, in files that end in `.ts`.
    let is_xml = text.starts_with("<?xml") || text.starts_with("<!DOCTYPE TS");
    let by_name = named(path).filter(|_| !is_xml || paths::extension(path) != "ts");
    match text.strip_prefix("#!").and_then(interpreter) {
        // A `.sh` file may be written for zsh, whose grammar differs.
        Some(program) if by_name.is_none_or(|it| it.is_command_script) => {
            ALL.iter().copied().find(|it| holds(it.interpreters, program))
        }
        _ => by_name.map(|named| {
            let adopts = |it: &Language| it.is_related_to(named) && (it.adopts)(path, text);
            ALL.iter().copied().find(adopts).unwrap_or(named)
        }),
    }
}

/// By the file's name alone.
pub fn named(path: &str) -> Option<Language> {
    let name = paths::name(path);
    let extension = name.rsplit_once('.').map_or("", |(_, it)| it);
    let claims = |it: &Language| holds(it.extensions, extension) || holds(it.file_names, name);
    let language = ALL.iter().copied().find(claims)?;
    (!language.foreign_endings.iter().any(|it| name.ends_with(it))).then_some(language)
}

/// The language whose imports may lead to a file: its own, or one that imports it as an asset.
pub fn importing(path: &str) -> Option<Language> {
    let imports_asset = |it: &Language| listed(it.modules.assets, paths::extension(path));
    named(path).or_else(|| ALL.iter().copied().find(imports_asset))
}

/// Quicker than [`listed`] on a list of a few words, and this runs for every path.
fn holds(list: Words, word: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it == word)
}

/// The program of a `#!` line, without its folder or version.
fn interpreter(text: &str) -> Option<&str> {
    let words = text.lines().next()?.split_whitespace();
    let mut names = words.filter_map(|word| word.rsplit('/').next());
    let name = names.find(|it| *it != "env" && !it.starts_with('-') && !it.contains('='))?;
    Some(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_known_by_its_first_line() {
        let family = |path, text| of(path, text).map(|it| it.family);
        assert_eq!(family("bin/x", "#!/usr/bin/env -S python3.12 -u"), Some("Python"));
        assert_eq!(family("x.sh", "#!/bin/zsh\n"), None);
        assert_eq!(family("x.sh", "echo\n"), Some("Shell"));
        assert_eq!(family("x.ts", "#!/usr/bin/env deno\n"), Some("JavaScript"));
    }

    #[test]
    fn no_two_languages_claim_one_file() {
        let lists = ALL.iter().flat_map(|it| [it.extensions, it.file_names]);
        let mut claimed = std::collections::HashSet::new();
        for word in lists.flat_map(str::split_whitespace) {
            assert!(claimed.insert(word), "{word}");
        }
    }
}
