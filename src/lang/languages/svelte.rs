//! Svelte components.

use super::javascript::{self, components};
use crate::lang::prelude::*;

pub const SPEC: Spec = Spec {
    extensions: "svelte",
    interpreters: "",
    grammar: components::grammar,
    markup: Some(Markup {
        uses,
        component_tags,
        breakpoint: Some(("{@debug}", "{@debug")),
        ..components::MARKUP
    }),
    ..javascript::SPEC
};

/// As a tag, or at the start of an expression.
fn uses(line: &str, name: &str) -> bool {
    components::uses_after(line, name, |before| {
        let lead = before.trim_end_matches([' ', '!']);
        before.ends_with('<') && name.starts_with(char::is_uppercase)
            || ["{", "{#if", "{#each", "{@html", "=>"].iter().any(|it| lead.ends_with(it))
    })
}

/// The tags with a capital that start a line, and whose name the markup holds only as a tag.
fn component_tags(text: &str) -> Vec<(usize, &str)> {
    let Some(start) = text.rfind("</script>").filter(|_| !text.contains("<!--")) else {
        return Vec::new();
    };
    let lines = (1..).zip(text.lines()).skip(text[..start].lines().count());
    let tags = lines.filter_map(|(number, line)| {
        let tag = line.trim_start().strip_prefix('<')?;
        Some((number, words(tag).next().filter(|_| tag.starts_with(char::is_uppercase))?))
    });
    let is_only_a_tag =
        |name| places(&text[start..], name).all(|(before, _)| before.ends_with(['<', '/', '.']));
    tags.filter(|(_, name)| is_only_a_tag(name)).collect()
}
