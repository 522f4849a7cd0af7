//! `.jarvis/menu.md`: the owner's list of work that the pass may choose from.

use std::sync::LazyLock;

use clap::ValueEnum;
use regex::Regex;

use crate::journal::proactive::{Blocker, ItemKind};
use crate::task_list::{self, Role};

pub const FILE: &str = "menu.md";

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\s*[\[(]\s*(id|blocked)\s*:\s*([^\])]*?)\s*[\])]")
        .expect("the pattern is valid")
});

#[derive(Debug, PartialEq, Eq)]
pub struct BacklogItem {
    pub kind: ItemKind,
    /// Without its tags.
    pub text: String,
    pub id: Option<String>,
    pub blocker: Option<Blocker>,
}

/// The list items that are not ticked off. What is indented under an item belongs to it.
pub fn parse(menu: &str) -> Vec<BacklogItem> {
    let mut items: Vec<(ItemKind, bool, String)> = Vec::new();
    let (mut kind, mut item_indent) = (ItemKind::Menu, None);
    for line in task_list::lines(menu).into_iter().filter(|line| !line.text.is_empty()) {
        item_indent = item_indent.filter(|indent| line.indent > indent + 1);
        match (line.role, items.last_mut().filter(|_| item_indent.is_some())) {
            (_, Some((_, _, text))) => text.extend(["\n", &line.text]),
            (Role::Heading(heading), _) => kind = kind_under(&heading),
            (Role::Item { ticked, text }, _) => {
                items.push((kind, ticked == Some(true), text));
                item_indent = Some(line.indent);
            }
            _ => {}
        }
    }
    let open = items.iter().filter(|(_, is_ticked, _)| !is_ticked);
    open.map(|(kind, _, text)| entry(*kind, text)).filter(|entry| !entry.text.is_empty()).collect()
}

/// Whether a menu has text besides its headings, and yet no list.
pub fn is_only_prose(menu: &str) -> bool {
    let lines = task_list::lines(menu);
    lines.iter().any(|line| line.role == Role::Prose)
        && !lines.iter().any(|line| matches!(line.role, Role::Item { .. }))
}

fn kind_under(heading: &str) -> ItemKind {
    match heading {
        it if it.contains("blocker") => ItemKind::Blocker,
        it if it.contains("review") => ItemKind::Review,
        _ => ItemKind::Menu,
    }
}

fn entry(kind: ItemKind, written: &str) -> BacklogItem {
    let tag = |name: &str| {
        let found = TAG.captures_iter(written).find(|tag| tag[1].eq_ignore_ascii_case(name))?;
        Some(found[2].to_lowercase().replace(char::is_whitespace, "-"))
    };
    BacklogItem {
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
        let entries = parse(
            "Prose.\n* [ ] Add a cart [id: Cart]\n  - with tests\n* [x] Old\n  detail\n\
             ```\n- quoted\n```\n## Blockers\n1) Fix login (blocked: peer review)\n",
        );
        let cart = "Add a cart\n- with tests".to_owned();
        let (login, blocker) = ("Fix login".to_owned(), Some(Blocker::PeerReview));
        assert_eq!(
            entries,
            [
                BacklogItem {
                    kind: ItemKind::Menu,
                    text: cart,
                    id: Some("cart".into()),
                    blocker: None
                },
                BacklogItem { kind: ItemKind::Blocker, text: login, id: None, blocker },
            ]
        );
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_menu_gives_an_empty_item(menu in r"(- |\[x\]|\[id:|\]|```|#|\n|\t|\u{a0}|\PC){0,40}") {
            assert!(parse(&menu).iter().all(|entry| !entry.text.trim().is_empty()));
        }
    }
}
