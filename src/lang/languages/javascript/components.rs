//! What Vue and Svelte files have in common: script blocks among markup.

use std::ops::Range;

use crate::lang::prelude::*;

/// Markup binds names of its own with these.
const BINDERS: &[&str] = &[
    " as ",
    "{@const",
    "{#snippet",
    "{:then",
    "{:catch",
    " then ",
    "let:",
    "v-for",
    "v-slot",
    "slot-scope",
    " #",
];

pub const MARKUP: Markup = Markup {
    scripts,
    binds: |line, name| {
        places(line, name).any(|(before, after)| {
            after.starts_with(" =>")
                || after.starts_with(") =>")
                || BINDERS.iter().any(|it| before.contains(it))
        })
    },
    uses: |_, _| false,
    component_tags: |_| Vec::new(),
    mixins: None,
    breakpoint: None,
};

/// By the `lang` of the script.
pub fn grammar(_path: &str, text: &str) -> tree_sitter::Language {
    let is_declared = |name: &&str| {
        text.contains(&format!("lang=\"{name}")) || text.contains(&format!("lang='{name}"))
    };
    super::grammar(["tsx", "ts"].into_iter().find(is_declared).unwrap_or_default())
}

fn scripts(text: &str) -> Vec<Range<usize>> {
    let mut blocks: Vec<Range<usize>> = Vec::new();
    for (tag, _) in text.match_indices("<script") {
        if (tag > 0 && !text[..tag].ends_with('\n')) || blocks.last().is_some_and(|it| it.end > tag)
        {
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

/// Whether a line that is no comment holds a name after text that `opens` code.
pub fn uses_after(line: &str, name: &str, opens: impl Fn(&str) -> bool) -> bool {
    let line = line.trim_start();
    !["<!--", "//", "*", "/*"].iter().any(|it| line.starts_with(it))
        && places(line, name).any(|(before, after)| opens(before) && !after.starts_with([':', '-']))
}

/// Whether markup may use an imported name in another spelling, or from another file.
pub fn may_use(text: &str, name: &str) -> bool {
    let hyphenated = split_identifier(name).join("-");
    text.contains(&format!("<{hyphenated}"))
        || text.contains("src=") && !text.contains("<template")
        || name.starts_with('v') && text.contains(&hyphenated)
}
