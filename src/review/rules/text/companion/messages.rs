//! A message key that new code asks for, and the English translation does not have.

use std::cell::LazyCell;

use anyhow::Result;

use super::super::references::is_comment;
use crate::indexed::Indexed;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::Hit;
use crate::words::{is_word_char, listed};

const CALLS: [&str; 2] = ["t(", "translate("];

pub fn check(change: &Change) -> Result<Vec<Hit>> {
    let (mut hits, mut catalogs) = (Vec::new(), None);
    let is_user = |it: &&ChangedFile| {
        paths::is_code(&it.path) && !paths::is_test(&it.path) && !paths::is_translation(&it.path)
    };
    let changed = change.reviewable().filter(|it| is_catalog(&it.path));
    let changed = LazyCell::new(|| Indexed::of_lines(changed.map(ChangedFile::new_text)));
    for file in change.reviewable().filter(is_user) {
        let lines = file.fresh_lines().filter(|(_, line)| line.len() < 500 && !is_comment(line));
        let old_text = Indexed::new(file.old_text());
        let mut new = lines
            .flat_map(|(number, line)| keys(line).map(move |key| (number, key)))
            .filter(|(_, key)| !old_text.contains(key) && !holds(&changed, key))
            .peekable();
        if new.peek().is_none() || file.new_text().contains("<i18n") {
            continue;
        }
        let catalogs = match &catalogs {
            Some(read) => read,
            None => catalogs.insert(read_catalogs(change)?),
        };
        // The catalog that has most of the file's other keys is the one that it uses.
        let used = |text: &Indexed| keys(file.new_text()).filter(|key| holds(text, key)).count();
        let missing: Vec<_> =
            new.filter(|(_, key)| catalogs.iter().all(|it| !holds(&it.1, key))).collect();
        let best = catalogs.iter().filter(|_| !missing.is_empty()).max_by_key(|it| used(&it.1));
        if let (Some((path, text)), Some((line, key))) = (best, missing.first())
            && used(text) >= missing.len()
        {
            let message =
                format!("{path} has no message \"{key}\", so users will see the key itself.");
            hits.push(Hit::at(&file.path, *line, message).about(*key).see(path, None));
        }
    }
    Ok(hits)
}

fn is_catalog(path: &str) -> bool {
    (paths::is_translation(path) || paths::is_under(path, &["messages", "strings"]))
        && path.split(['/', '.', '-', '_']).any(|it| it == "en")
        && listed("json yml yaml js ts", paths::extension(path))
        && !paths::is_vendored(path)
}

fn read_catalogs(change: &Change) -> Result<Vec<(String, Indexed<'static>)>> {
    let entries = change.after.entries()?.iter().filter(|it| is_catalog(&it.path));
    entries
        .map(|it| Ok((it.path.clone(), Indexed::new(change.text(&it.path)?.unwrap_or_default()))))
        .collect()
}

/// Only a key's last part is looked for, which holds for any format, nesting or plural form.
fn holds(catalog: &Indexed, key: &str) -> bool {
    key.rsplit(['.', ':']).next().is_some_and(|last| catalog.contains(last))
}

/// The keys that are asked for with no default text. Plain words are their own default.
fn keys(text: &str) -> impl Iterator<Item = &str> {
    let calls = CALLS
        .into_iter()
        .filter(move |call| text.contains(call))
        .flat_map(move |call| text.match_indices(call));
    calls.filter(|(at, _)| !text[..*at].ends_with(is_word_char)).filter_map(|(at, call)| {
        let (key, rest) =
            text[at + call.len()..].strip_prefix(['"', '\''])?.split_once(['"', '\''])?;
        let is_key = key.chars().all(|c| c.is_ascii_alphanumeric() || "_.:-".contains(c))
            && key.ends_with(char::is_alphanumeric)
            && (key.contains(['.', '_'])
                || key.starts_with(char::is_lowercase) && key.contains(char::is_uppercase));
        (is_key && rest.starts_with(')')).then_some(key)
    })
}
