//! Names that scopes cannot judge, and that stand out from the text around them.

use std::collections::HashMap;

use super::super::edit::Edit;
use super::super::references::qualifier;
use crate::review::languages::names::Names;
use crate::review::languages::words::{has_word, is_word_char, near_miss, places, words};
use crate::review::languages::{Clue, Language, Node, Source, Unbound};

/// How many new members and arguments of one file are checked for their spelling.
const MOST_MEMBERS: usize = 300;

/// The tags of a Svelte file that name no component. Vue can register components for all files.
pub fn components(edit: &Edit, names: &Names) -> Vec<Unbound> {
    let text = edit.source.text;
    let markup = text.rfind("</script>").filter(|_| edit.file.path.ends_with(".svelte"));
    let Some(start) = markup else { return Vec::new() };
    let lines = (1..).zip(text.lines()).skip(text[..start].lines().count());
    let mut found: Vec<Unbound> = Vec::new();
    for (number, line) in lines {
        let Some(name) = line
            .trim_start()
            .strip_prefix('<')
            .filter(|it| it.starts_with(char::is_uppercase))
            .and_then(|it| words(it).next())
        else {
            continue;
        };
        let only_a_tag =
            places(&text[start..], name).all(|(before, _)| before.ends_with(['<', '/', '.']));
        let lost =
            edit.file.removed_lines().any(|(_, it)| it.contains("import") && has_word(it, name));
        let is_new = lost || !has_word(edit.file.old_text(), name);
        if is_new
            && only_a_tag
            && !names.binds_anywhere(name)
            && !text.contains("<!--")
            && found.iter().all(|it| it.name != name)
        {
            found.push(Unbound {
                name: name.to_owned(),
                lines: vec![number],
                clue: lost.then_some(Clue::Lost),
                qualifies: false,
            });
        }
    }
    found
}

/// `self.recieve` or `--verbsoe`, where the file spells the right word and nothing else spells this.
pub fn misspelt(edit: &Edit, source: &Source) -> Vec<Unbound> {
    let is_member = |it: &Node| {
        let member = matches!(it.role(), "attribute" | "property" | "field" | "method")
            && it.first().is_none();
        let is_read = it.role() != "left" && it.parent().role() != "left";
        is_read
            && (member
                || it.kind() == "instance_variable"
                || it.kind() == "word" && it.role() == "argument")
    };
    let in_token = |c: char| is_word_char(c) || c == '-' && edit.language == Language::Shell;
    let counts = std::cell::LazyCell::new(|| {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for token in source.text.split(|c| !in_token(c)).filter(|it| it.len() > 4) {
            *counts.entry(token).or_default() += 1;
        }
        counts
    });
    let judge = |(node, name): (Node, &str)| {
        let own = node.kind() == "instance_variable"
            || matches!(qualifier(source, node), Some("self" | "this"));
        (name.len() >= if own { 5 } else { 9 } && places(source.text, name).count() == 1)
            .then_some(())?;
        // Libraries are full of names that differ in one capital, or in the last letter.
        let lower = |it: &str| it.replace(char::is_lowercase, "");
        let is_likely = |other: &&str| {
            own || lower(other) == lower(name)
                && other.replace("get", "set") != name.replace("get", "set")
                && !name.starts_with('_')
                && other.chars().last() == name.chars().last()
        };
        let clue = Some(Clue::Misspelt(
            near_miss(
                name,
                counts
                    .keys()
                    .copied()
                    .filter(|it| it.len().abs_diff(name.len()) < 2)
                    .filter(is_likely),
            )?
            .to_owned(),
        ));
        Some(Unbound { name: name.to_owned(), lines: vec![node.line()], clue, qualifies: false })
    };
    let members = source.nodes().filter(|it| is_member(it) && edit.introduces(it.line()));
    let tokens = members
        .flat_map(|node| node.text().split(move |c| !in_token(c)).map(move |name| (node, name)));
    tokens.take(MOST_MEMBERS).filter_map(judge).collect()
}
