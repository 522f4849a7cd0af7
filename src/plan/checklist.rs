//! Which items of a Markdown document make a plan's checklist.

use serde::{Deserialize, Serialize};

use crate::task_list::{self, Role};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    pub text: String,
    pub ticked: bool,
}

/// Lists under such a heading are not things to do.
const ASIDES: [&str; 6] =
    ["question", "out of scope", "non-goal", "non goal", "references", "comments"];

/// The items that have a box, or every list item where none has.
pub fn items(markdown: &str) -> Vec<Item> {
    let mut listed: Vec<(Option<bool>, String)> = Vec::new();
    let (mut aside, mut continues) = (false, false);
    for line in task_list::lines(markdown) {
        let follows_item = std::mem::take(&mut continues);
        match (line.role, listed.last_mut()) {
            (Role::Heading(heading), _) => {
                aside = ASIDES.iter().any(|it| heading.trim_start_matches("open ").starts_with(it));
            }
            (Role::Item { ticked, text }, _) => {
                continues = ticked.is_some() || !aside;
                listed.extend(continues.then_some((ticked, text)));
            }
            (Role::Prose, Some((_, text))) if follows_item && line.indent > 0 => {
                text.extend([" ", &line.text]);
                continues = true;
            }
            _ => {}
        }
    }
    let has_boxes = listed.iter().any(|(ticked, _)| ticked.is_some());
    let item = |(ticked, text): (Option<bool>, String)| Item {
        text: text.split_whitespace().collect::<Vec<_>>().join(" "),
        ticked: ticked == Some(true),
    };
    let wanted = listed.into_iter().filter(|(ticked, _)| ticked.is_some() == has_boxes);
    wanted.map(item).filter(|item| !item.text.is_empty()).collect()
}

pub fn render(items: &[Item]) -> String {
    let line = |item: &Item| format!("- [{}] {}\n", if item.ticked { 'x' } else { ' ' }, item.text);
    ["# Checklist\n\n".to_owned()].into_iter().chain(items.iter().map(line)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(markdown: &str) -> Vec<(bool, String)> {
        items(markdown).into_iter().map(|item| (item.ticked, item.text)).collect()
    }

    #[test]
    fn every_way_to_type_a_box_reads_the_same() {
        for typed in [
            "- [x] Add a cart\n- [ ] Pay",
            "* [X]  Add a\n  cart\n\n+ [] Pay\n- a note\n---",
            "1. [ x ] Add a cart\n2) [\u{a0}] Pay",
            "\t-[x]Add a cart\n[ ] Pay\n```\n- [ ] an example\n```",
        ] {
            assert_eq!(
                read(typed),
                [(true, "Add a cart".into()), (false, "Pay".into())],
                "{typed}"
            );
        }
    }

    #[test]
    fn without_boxes_the_list_items_count_except_questions() {
        let typed = "# Cart\n**Bold** start\n-1 is no item\n- [x](link) it\n## Open questions\n- Why?\n## Work\n1. Pay";
        assert_eq!(read(typed), [(false, "[x](link) it".into()), (false, "Pay".into())]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_written_checklist_reads_back(all in prop::collection::vec(("[!-~é]{1,9}( [!-~]{1,9}){0,3}", any::<bool>()), 0..6)) {
            let all: Vec<Item> = all.into_iter().map(|(text, ticked)| Item { text, ticked }).collect();
            prop_assert_eq!(items(&render(&all)), all);
        }
    }
}
