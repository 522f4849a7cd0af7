//! The names that one file uses without binding them, through this change.

use std::collections::BTreeMap;

use super::super::edit::Edit;
use super::super::references::sources_any;
use super::outliers::{components, misspelt};
use crate::review::languages::known::{SHELL_COMMANDS, is_builtin};
use crate::review::languages::names::Names;
use crate::review::languages::words::{has_word, listed, near_miss, places, words};
use crate::review::languages::{Clue, Language, Node, Source, Unbound, definitions, imports};

pub fn unbound(edit: &Edit) -> Vec<Unbound> {
    let tolerant = matches!(edit.language, Language::C | Language::Shell);
    if edit.source.has_errors && !tolerant || edit.file.hunks.is_empty() {
        return Vec::new();
    }
    let names = Names::of(&edit.source);
    let old = std::cell::OnceCell::new();
    let old = || old.get_or_init(|| edit.old().map(Names::of)).as_ref();
    let found = find(edit, &edit.source, &names, &old);
    let is_lost = |name: &str| {
        edit.removed_words().contains(name)
            && !names.binds_anywhere(name)
            && has_word(edit.source.text, name)
    };
    // What the file knew throughout may be used in the functions that were not parsed.
    let lost_global = !edit.removed_words().is_empty()
        && edit.reshapes()
        && old().is_some_and(|it| it.global().any(is_lost));
    let needs_proof =
        !found.is_empty() && matches!(edit.language, Language::Python | Language::Shell);
    if !edit.source.complete && (lost_global || needs_proof) {
        return find(edit, edit.whole(), &Names::of(edit.whole()), &old);
    }
    found
}

fn find<'a>(
    edit: &Edit,
    source: &Source,
    names: &Names,
    old: &dyn Fn() -> Option<&'a Names<'a>>,
) -> Vec<Unbound> {
    let mut by_name: BTreeMap<&str, Vec<Node>> = BTreeMap::new();
    for name in names.uses.iter().filter(|it| !names.is_bound(**it) && !is_utility(**it)) {
        by_name.entry(name.text()).or_default().push(*name);
    }
    let open = has_unlisted_names(source);
    let judge = |(name, uses): (&str, Vec<Node>)| {
        let was_removed = edit.removed_words().contains(name);
        let all_new = uses.iter().all(|it| edit.file.adds(it.line()));
        if !(all_new || was_removed)
            || is_builtin(edit.language, name)
            || is_excused(source, names, uses[0])
        {
            return None;
        }
        let before = was_removed.then(old).flatten();
        if before
            .is_some_and(|old| old.uses.iter().any(|it| it.text() == name && !old.is_bound(*it)))
        {
            return None;
        }
        let clue = if before.is_some_and(|old| old.binds_anywhere(name)) {
            is_reported_here(edit, name).then_some(())?;
            Some(Clue::Lost)
        } else {
            all_new.then_some(())?;
            near(edit, names, uses[0]).map(|it| Clue::Near(it.to_owned()))
        };
        let needs_clue = match edit.language {
            Language::Ruby | Language::C => true,
            Language::Shell => uses[0].kind() == "word" || !name.contains(char::is_lowercase),
            Language::JavaScript => {
                open || name.starts_with(char::is_uppercase) && has_word(edit.file.old_text(), name)
            }
            _ if open => return None,
            _ => false,
        };
        let qualifies = source.text[uses[0].bytes().end..].starts_with('.');
        let mut lines: Vec<usize> = uses.iter().map(|it| it.line()).collect();
        lines.dedup();
        (clue.is_some() || !needs_clue).then(|| Unbound {
            name: name.to_owned(),
            lines,
            clue,
            qualifies,
        })
    };
    let mut found: Vec<Unbound> = by_name.into_iter().filter_map(judge).collect();
    for slip in misspelt(edit, source).into_iter().chain(components(edit, names)) {
        if found.iter().all(|it| it.name != slip.name) {
            found.push(slip);
        }
    }
    found
}

/// A shell command that the system has, whatever the script once called by that name.
fn is_utility(name: Node) -> bool {
    const UTILITIES: &str = "awk cat cd cmp cp curl cut date df diff du echo env eval exec exit expr \
        false file find git grep gzip head hostname id kill less ln ls make mount mv nice nohup ping ps \
        pwd read rm rmdir sed seq set sort ssh stat sudo sync tail tar tee test time timeout tr trap \
        true type uniq wait wc wget which";
    name.kind() == "word" && listed(UTILITIES, name.text())
}

/// Where any file may define a name, `stale-reference` follows a removed definition.
fn is_reported_here(edit: &Edit, name: &str) -> bool {
    !matches!(edit.language, Language::Ruby | Language::C)
        || edit.old().is_some_and(|old| {
            definitions::of(old).iter().all(|it| it.name != name)
                && !Names::of(old).global().any(|it| it == name)
        })
}

fn near<'a>(edit: &Edit, names: &Names<'a>, name: Node) -> Option<&'a str> {
    let commands = SHELL_COMMANDS.split_whitespace().filter(|_| name.kind() == "word");
    near_miss(name.text(), names.all().chain(commands))
        .filter(|_| !has_word(edit.file.old_text(), name.text()))
        // C libraries are full of short names, and of constants that differ in one letter.
        .filter(|it| {
            edit.language != Language::C
                || it.len() > 7
                    && it.contains(char::is_lowercase)
                    && it.matches('_').count() == name.text().matches('_').count()
        })
}

/// Whether names can reach the file without being listed in it.
fn has_unlisted_names(source: &Source) -> bool {
    let text = source.text;
    let all = imports::of(source);
    match source.language {
        Language::JavaScript => {
            // A script that is imported for its effects may define globals.
            let for_effects = |it: &imports::Import| {
                it.names.is_empty()
                    && it.node.kind() == "import_statement"
                    && !it.module.contains("css")
            };
            all.is_empty() && !has_word(text, "export") || all.iter().any(for_effects)
        }
        Language::Python
            if ["globals()", "exec(", "builtins", "# noqa: F821"]
                .iter()
                .any(|it| text.contains(it)) =>
        {
            true
        }
        Language::Rust if text.contains("include!") => true,
        // `use super::*` in a test module reaches only this same file.
        _ => all
            .iter()
            .any(|it| it.wildcard && !(it.module == "super" && it.node.inside(&["mod_item"]))),
    }
}

fn is_excused(source: &Source, names: &Names, name: Node) -> bool {
    let (text, word) = (source.text, name.text());
    match source.language {
        Language::Python => name
            .ancestors()
            .any(|it| it.kind() == "try_statement" && it.text().contains("NameError")),
        Language::JavaScript => {
            let declared = |line: &str| line.contains("global") && has_word(line, word);
            name.inside(&["ambient_declaration", "with_statement"])
                || source.path.ends_with(".d.ts")
                || text.lines().any(declared)
                || source.is_component()
                    && text.contains("generic")
                    && name.kind() == "type_identifier"
                || places(text, word)
                    .any(|(before, _)| before.ends_with("window.") || before.ends_with("#snippet "))
        }
        // Derives make names such as `CartBuilder`, and a macro may bind what it is given.
        Language::Rust => {
            let derived = word.starts_with(char::is_uppercase)
                && text.contains("#[")
                && names
                    .all()
                    .any(|it| it.len() > 3 && word.len() > it.len() + 2 && word.starts_with(it));
            let is_primitive = listed(
                "bool char str u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64",
                word,
            );
            let given = |it: Node| {
                it.text() == word
                    && it.parent().kind() == "token_tree"
                    && it.line() < name.line()
                    && !it.ancestors().any(|it| {
                        it.field_text("macro").contains("assert")
                            || it.field_text("macro").contains("print")
                    })
            };
            // `Iterator<Item: Clone>` names an associated type.
            let is_bounded = name.parent().kind() == "type_arguments"
                && name.following().next().is_some_and(|it| it.kind() == "trait_bounds");
            derived || is_primitive || is_bounded || source.nodes().any(given)
        }
        Language::Java => {
            word.contains('_') && word.contains(char::is_lowercase)
                || text.contains("lombok") && word == "log"
                || name.parent().kind() == "scoped_type_identifier"
                    && !word.starts_with(char::is_uppercase)
                || listed("java javax jakarta org com net io android", word)
        }
        Language::Shell if name.kind() == "variable_name" => {
            let plain = |(before, _): (&str, &str)| {
                !before.ends_with('$') && !before.ends_with("${") && !before.ends_with("${#")
            };
            let assigned = |(before, after): (&str, &str)| {
                let line = before.rsplit('\n').next().unwrap_or_default();
                plain((before, after))
                    && (after.starts_with(['=', '['])
                        || after.starts_with("+=")
                        || words(line).any(|it| {
                            listed(
                                "read local declare for getopts eval let mapfile readarray export",
                                it,
                            )
                        }) && !line.contains(['#', '"']))
            };
            word.len() < 3
                || !word.starts_with(char::is_alphabetic)
                || word.ends_with("_proxy")
                || places(text, word).any(assigned)
                || has_word(text, "eval") && !sources_any(text) && word.contains('_')
        }
        _ => false,
    }
}
