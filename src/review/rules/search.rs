//! The one search of the whole tree that a review makes, shared by every rule that needs one.

use anyhow::{Result, anyhow};

use super::Step;
use super::selection::Selection;
use crate::git::Match;
use crate::indexed::Indexed;
use crate::paths;
use crate::review::change::{Change, Search};
use crate::words::has_word;

const MOST_NEEDLES: usize = 200;
/// Whose words are kept first when there are too many. Those of any other rule follow.
const PRIORITY: [&str; 8] = [
    "stale-path",
    "stale-key",
    "twin",
    "broken-link",
    "undefined-name",
    "undeclared-dependency",
    "missing-module",
    "changed-signature",
];
const MOST_MATCHES: usize = 20_000;
/// A longer line is data or minified code, and no use of anything.
const LONGEST_LINE: usize = 2000;

/// The lines afterwards that hold `word` whole, outside vendored and generated files and changelogs.
///
/// There are none unless `word` is among those that a running rule gives in a [`Step::Search`].
pub fn mentions<'a>(change: &'a Change, word: &str) -> Result<Vec<&'a Match>> {
    let searched = change.searched.get_or_init(|| search(change).map_err(|it| format!("{it:#}")));
    let Search { needles, found, .. } = searched.as_ref().map_err(|error| anyhow!("{error}"))?;
    if needles.iter().all(|it| it != word) {
        return Ok(Vec::new());
    }
    let texts = change.once("", || Ok(Indexed::of_lines(found.iter().map(|it| &it.text))))?;
    let holding = texts.lines_with(word).map(|(number, _)| &found[number - 1]);
    Ok(holding.filter(|it| has_word(&it.text, word)).collect())
}

fn needles(change: &Change) -> Vec<String> {
    let selection = Selection::of(change);
    let mut steps: Vec<_> = selection.steps().collect();
    steps.sort_by_key(|(rule, _)| PRIORITY.iter().take_while(|id| **id != rule.id).count());
    let words = steps.into_iter().filter_map(|(rule, step)| match step {
        Step::Search(words) => selection.guard(&[rule], || words(change)),
        _ => None,
    });
    words.flatten().collect()
}

fn search(change: &Change) -> Result<Search> {
    let mut needles = needles(change);
    let mut seen = std::collections::HashSet::new();
    needles.retain(|needle| seen.insert(needle.clone()));
    if needles.len() > MOST_NEEDLES {
        change.cut_short(".", format!("only {MOST_NEEDLES} removed names were searched for"));
    }
    needles.truncate(MOST_NEEDLES);
    let words: Vec<&str> = needles.iter().map(String::as_str).collect();
    let known = change.known_mentions.get();
    let mut found = match known.filter(|known| needles.iter().all(|it| known.words.contains(it))) {
        Some(known) => change.after.grep_among(&words, &known.files, MOST_MATCHES)?,
        None => change.after.grep(&words, &[], MOST_MATCHES)?,
    };
    let is_whole = found.len() < MOST_MATCHES;
    if !is_whole {
        // Part of the answer could show a use and miss the definition that makes it right.
        change.cut_short(".", format!("removed names not traced: over {MOST_MATCHES} mentions"));
        found.clear();
    }
    found.retain(|it| {
        let path = &it.path;
        it.text.len() <= LONGEST_LINE
            && words.iter().any(|word| it.text.contains(word) && has_word(&it.text, word))
            && !(paths::is_vendored(path) || paths::is_generated(path) || paths::is_history(path))
    });
    Ok(Search { needles, found, is_whole })
}
