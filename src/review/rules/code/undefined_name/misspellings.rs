//! Names that scopes cannot judge, and that stand out from the text around them.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::super::edit::Edit;
use crate::lang::{Clue, Edited, Model, Node, Unbound, is_slip};
use crate::vocabulary::Vocabulary;
use crate::words::{is_near_miss, is_word_char};

/// How many new members and arguments of one file are checked for their spelling.
const MOST_MEMBERS: usize = 300;

/// `self.recieve` or `--verbsoe`, where the file spells the right word and nothing else spells this.
pub fn misspelt(edit: &Edit, model: &Model) -> Vec<Unbound> {
    let extra = edit.language.names.extra_characters;
    let in_token = |c: char| is_word_char(c) || extra.chars().any(|it| it == c);
    let tokens = LazyCell::new(|| {
        let all: HashSet<&str> =
            model.text.split(|c| !in_token(c)).filter(|it| it.len() > 4).collect();
        Vocabulary::new(all, 1)
    });
    let judge = |(node, name): (Node, &str)| {
        let own = node.is_own_member();
        (name.len() >= if own { 5 } else { 9 } && model.indexed.places(name).take(2).count() == 1)
            .then_some(())?;
        let is_likely = |other: &&str| own || !name.starts_with('_') && is_slip(name, other);
        let near = tokens.candidates(name).into_iter().filter(|it| is_near_miss(name, it));
        let clue = Some(Clue::Misspelt(near.filter(is_likely).min()?.to_owned()));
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
