//! What Vue and Svelte files have in common: script blocks among markup.

use std::ops::Range;

use crate::lang::prelude::*;

pub const MARKUP: Markup =
    Markup { scripts, as_script: str::to_owned, mixins: None, breakpoint: None };

pub fn grammar(_path: &str, text: &str) -> tree_sitter::Language {
    super::grammar(extension(text))
}

/// The language of the scripts, by their `lang`.
pub fn extension(text: &str) -> &'static str {
    let declared: Vec<&str> = attributes(text, "lang").collect();
    match () {
        () if declared.contains(&"tsx") => "tsx",
        () if declared.contains(&"ts") || declared.contains(&"typescript") => "ts",
        () => "js",
    }
}

/// The values of an attribute on the tags that open the scripts.
fn attributes<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    scripts(text).into_iter().filter_map(move |block| {
        let tag = &text[text[..block.start].rfind("<script")?..block.start];
        let value = places(tag, name).find_map(|(_, after)| after.strip_prefix('='))?;
        match value.chars().next()? {
            quote @ ('"' | '\'') => value[1..].split(quote).next(),
            _ => words(value).next(),
        }
    })
}

/// The type parameters that a component declares on its script.
pub fn generics(text: &str) -> impl Iterator<Item = &str> {
    attributes(text, "generic").chain(attributes(text, "generics"))
}

/// The text with blanks in place of its scripts, styles and comments.
pub fn visible(text: &str) -> String {
    const HIDDEN: [(&str, &str); 3] =
        [("<!--", "-->"), ("<script", "</script>"), ("<style", "</style>")];
    let (mut shown, mut rest) = (String::with_capacity(text.len()), text);
    let opening = |rest: &str| {
        let mut tags = rest.match_indices('<');
        tags.find_map(|(at, _)| {
            Some((at, HIDDEN.iter().find(|it| rest[at..].starts_with(it.0))?.1))
        })
    };
    while let Some((start, closer)) = opening(rest) {
        let end = rest[start..].find(closer).map_or(rest.len(), |at| start + at + closer.len());
        shown.push_str(&rest[..start]);
        shown.extend(rest[start..end].bytes().map(|it| if it == b'\n' { '\n' } else { ' ' }));
        rest = &rest[end..];
    }
    shown + rest
}

pub fn scripts(text: &str) -> Vec<Range<usize>> {
    let mut blocks: Vec<Range<usize>> = Vec::new();
    for (tag, _) in text.match_indices("<script") {
        let outside = text.get(blocks.last().map_or(0, |it| it.end)..tag);
        let is_live = outside.is_some_and(|it| it.rfind("<!--") <= it.rfind("-->"));
        if !is_live || !matches!(text[..tag].chars().next_back(), None | Some('\n' | '\u{feff}')) {
            continue;
        }
        // An attribute such as `generics="T extends List<U>"` may hold the closing bracket.
        let mut quoted = false;
        let closes = |c: char| {
            quoted ^= c == '"';
            c == '>' && !quoted
        };
        let Some(start) = text[tag..].find(closes).map(|at| tag + at + 1) else { break };
        let Some(length) = text[start..].find("</script") else { break };
        if !text[tag..start].contains("json") && !text[tag..start].contains("coffee") {
            blocks.push(start..start + length);
        }
    }
    blocks
}

/// Whether markup may use an imported name in another spelling, or from another file.
pub fn may_use(text: &Indexed, name: &str) -> bool {
    let hyphenated = split_identifier(name).join("-");
    text.contains(&format!("<{hyphenated}"))
        || text.contains("src=") && !text.contains("<template")
        || name.starts_with('v') && text.contains(&hyphenated)
}
