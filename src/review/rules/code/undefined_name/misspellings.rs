//! Names that scopes cannot judge, and that stand out from the text around them.

use std::collections::HashMap;

use super::super::edit::Edit;
use crate::lang::{Clue, Edited, Model, Node, Unbound, is_slip};
use crate::words::{is_word_char, near_miss, places};

/// How many new members and arguments of one file are checked for their spelling.
const MOST_MEMBERS: usize = 300;

/// `self.recieve` or `--verbsoe`, where the file spells the right word and nothing else spells this.
pub fn misspelt(edit: &Edit, model: &Model) -> Vec<Unbound> {
    let in_token = |c: char| is_word_char(c) || edit.language.names.extra_characters.contains(c);
    let counts = std::cell::LazyCell::new(|| {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for token in model.text.split(|c| !in_token(c)).filter(|it| it.len() > 4) {
            *counts.entry(token).or_default() += 1;
        }
        counts
    });
    let judge = |(node, name): (Node, &str)| {
        let own = node.is_own_member();
        (name.len() >= if own { 5 } else { 9 } && places(model.text, name).count() == 1)
            .then_some(())?;
        let is_likely = |other: &&str| own || !name.starts_with('_') && is_slip(name, other);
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
        Some(Unbound {
            name: name.to_owned(),
            lines: vec![node.line()],
            clue,
            qualifies: false,
            source: None,
        })
    };
    let members = model.nodes_on(|line| edit.introduces(line)).filter(|it| it.reads_member());
    let tokens = members
        .flat_map(|node| node.text().split(move |c| !in_token(c)).map(move |name| (node, name)));
    tokens.take(MOST_MEMBERS).filter_map(judge).collect()
}
