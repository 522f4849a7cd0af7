//! `.jarvis/menu.md`: the owner's list of work that the pass may choose from.

use std::sync::LazyLock;

use clap::ValueEnum;
use regex::Regex;

use crate::journal::proactive::{Blocker, Kind};

pub const FILE: &str = "menu.md";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static ITEM: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\s*)(?:[-*+•–—◦▪‣]|\d+[.)])\s+(?:\[(\s*[xX✓]?\s*)\]\s*)?(.*)"));
static TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\s*[\[(]\s*(id|blocked)\s*:\s*([^\])]*?)\s*[\])]"));

#[derive(Debug, PartialEq, Eq)]
pub struct Dish {
    pub kind: Kind,
    /// Without its tags.
    pub text: String,
    pub id: Option<String>,
    pub blocker: Option<Blocker>,
}

/// The list items that are not ticked off. What is indented under an item belongs to it.
pub fn parse(menu: &str) -> Vec<Dish> {
    let (mut kind, mut is_fenced) = (Kind::Menu, false);
    let mut items: Vec<(Kind, bool, String)> = Vec::new();
    let mut item_indent = None;
    for line in menu.lines().filter(|line| !line.trim().is_empty()) {
        let words = line.trim_start();
        let indent = line[..line.len() - words.len()].replace('\t', "    ").chars().count();
        if let Some((_, _, text)) =
            items.last_mut().filter(|_| item_indent.is_some_and(|it| indent > it + 1))
        {
            *text = format!("{text}\n{}", words.trim_end());
            continue;
        }
        item_indent = None;
        if words.starts_with("```") || words.starts_with("~~~") {
            is_fenced = !is_fenced;
        } else if let Some(heading) = words.strip_prefix('#').filter(|_| !is_fenced) {
            kind = kind_under(heading);
        } else if let Some(item) = ITEM.captures(line).filter(|_| !is_fenced) {
            let is_ticked = item.get(2).is_some_and(|mark| !mark.as_str().trim().is_empty());
            items.push((kind, is_ticked, item[3].trim_end().to_owned()));
            item_indent = Some(indent);
        }
    }
    let open = items.iter().filter(|(_, is_ticked, _)| !is_ticked);
    open.map(|(kind, _, text)| dish(*kind, text)).filter(|dish| !dish.text.is_empty()).collect()
}

/// Whether a menu has text besides its headings, and yet no list.
pub fn is_only_prose(menu: &str) -> bool {
    let is_text = |line: &str| line.trim_start().starts_with(|c| c != '#');
    menu.lines().any(is_text) && !menu.lines().any(|line| ITEM.is_match(line))
}

fn kind_under(heading: &str) -> Kind {
    match heading.to_lowercase() {
        it if it.contains("blocker") => Kind::Blocker,
        it if it.contains("review") => Kind::Review,
        _ => Kind::Menu,
    }
}

fn dish(kind: Kind, written: &str) -> Dish {
    let tag = |name: &str| {
        let found = TAG.captures_iter(written).find(|tag| tag[1].eq_ignore_ascii_case(name))?;
        Some(found[2].to_lowercase().replace(char::is_whitespace, "-"))
    };
    Dish {
        kind,
        text: TAG.replace_all(written, "").trim().to_owned(),
        id: tag("id").filter(|id| !id.is_empty()),
        blocker: tag("blocked")
            .map(|token| Blocker::from_str(&token, true).unwrap_or(Blocker::Owner)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_ticks_tags_and_indented_lines_are_read() {
        let dishes = parse(
            "Prose.\n* [ ] Add a cart [id: Cart]\n  - with tests\n* [x] Old\n  detail\n\
             ```\n- quoted\n```\n## Blockers\n1) Mend login (blocked: peer review)\n",
        );
        let cart = "Add a cart\n- with tests".to_owned();
        let (login, blocker) = ("Mend login".to_owned(), Some(Blocker::PeerReview));
        assert_eq!(
            dishes,
            [
                Dish { kind: Kind::Menu, text: cart, id: Some("cart".into()), blocker: None },
                Dish { kind: Kind::Blocker, text: login, id: None, blocker },
            ]
        );
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_menu_gives_an_empty_item(menu in r"(- |\[x\]|\[id:|\]|```|#|\n|\t|\u{a0}|\PC){0,40}") {
            assert!(parse(&menu).iter().all(|dish| !dish.text.trim().is_empty()));
        }
    }
}
