//! Reading list items out of Markdown as people type it.

use serde::{Deserialize, Serialize};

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
    let (mut fenced, mut aside, mut continues) = (false, false, false);
    // A list that was saved from a terminal may hold colour codes.
    for raw in anstream::adapter::strip_str(markdown).to_string().lines() {
        let line = raw.trim();
        let follows_item = std::mem::take(&mut continues);
        if line.starts_with("```") || line.starts_with("~~~") {
            fenced = !fenced;
        } else if fenced || line.chars().all(|c| "-*_= ".contains(c)) {
        } else if line.starts_with('#') {
            let heading = line.trim_start_matches(['#', ' ']).to_lowercase();
            aside = ASIDES.iter().any(|it| heading.trim_start_matches("open ").starts_with(it));
        } else if let Some((ticked, text)) = entry(line) {
            continues = ticked.is_some() || !aside;
            listed.extend(continues.then(|| (ticked, text.to_owned())));
        } else if let Some((_, text)) =
            listed.last_mut().filter(|_| follows_item && raw.starts_with([' ', '\t']))
        {
            text.extend([" ", line]);
            continues = true;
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

/// A list item's text, after whether its box is ticked if it has one.
fn entry(line: &str) -> Option<(Option<bool>, &str)> {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_marker = if after_number.len() < line.len() {
        after_number.strip_prefix(['.', ')'])
    } else {
        line.strip_prefix(['-', '*', '+', '•', '–', '—'])
    };
    match boxed(after_marker.unwrap_or(line).trim_start()) {
        Some((ticked, text)) => Some((Some(ticked), text)),
        None => after_marker
            .filter(|text| text.starts_with(char::is_whitespace))
            .map(|text| (None, text)),
    }
}

fn boxed(text: &str) -> Option<(bool, &str)> {
    let (mark, rest) = text.strip_prefix('[')?.split_once(']')?;
    let is_link = rest.starts_with(['(', '[']);
    match mark.trim() {
        "" => Some((false, rest)),
        "x" | "X" | "✓" | "✔" if !is_link => Some((true, rest)),
        _ => None,
    }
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
