//! Misspelt English words.

mod accepted;
mod dictionary;
mod reading;
mod typing;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::Result;

use self::accepted::Accepted;
use self::reading::{Audience, Reader};
use crate::finding::Severity;
use crate::fix::{Fix, Replacement};
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step, mentions};

pub const RULE: Rule = Rule {
    id: "typo",
    summary: "A misspelt word",
    explanation: "Finds the misspellings in the dictionary of `typos` in new documents and in strings \
        that users see. In comments, names and tests they are low. Words that the tree already uses, \
        what the project's settings for typos, codespell or cspell accept, changelogs and translations \
        are left alone. Where there is one correction, `jarvis fix ID` makes it. In Markdown it also finds a \
        word typed twice, and a backtick with no partner.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Search(needles), Step::Check(check)],
};

/// A longer line is data.
const LONGEST_LINE: usize = 1000;
/// A file with more misspellings than this is in another language, or a list of them.
const MOST_IN_A_FILE: usize = 12;
/// How many words of one change are looked for in the tree.
const MOST_SEARCHED: usize = 20;
/// A word that starts with one of these has always had it in its id, and dismissals rely on that.
const ID_STEMS: &str = include_str!("id-stems.txt");

/// A word that is new to its file, with each place where it stands, as a line and its bytes.
struct Misspelling<'a> {
    file: &'a ChangedFile,
    word: &'a str,
    corrections: &'static str,
    audience: Audience,
    places: Vec<(usize, &'a str, Range<usize>)>,
}

fn needles(change: &Change) -> Vec<String> {
    let shown = misspellings(change).into_iter().filter(|it| it.audience == Audience::User);
    shown.take(MOST_SEARCHED).map(|it| it.needle()).collect()
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for found in misspellings(change) {
        let (path, (number, line, _)) = (&found.file.path, &found.places[0]);
        let is_old = |it: &&crate::git::Match| {
            change.file(&it.path).is_none_or(|file| !file.adds(it.line) || file.is_moved(it.line))
        };
        let needle = found.needle();
        if *change.once(&needle, || Ok(mentions(change, &needle)?.iter().any(is_old)))? {
            continue;
        }
        if !Accepted::is_accepted(change, path, line, found.word)? {
            hits.push(found.hit(*number));
        }
    }
    hits.extend(change.reviewable().flat_map(typing::slips));
    Ok(hits)
}

fn misspellings(change: &Change) -> Vec<Misspelling<'_>> {
    let mut known = HashMap::new();
    let files = change.reviewable().filter(|it| reading::is_english_file(&it.path));
    // The search and the check both ask.
    files
        .flat_map(|file| {
            let all =
                change.once(&file.path, || Ok(suspects(file, &mut known))).unwrap_or_default();
            in_file(file, &all)
        })
        .collect()
}

/// One place where a word of the dictionary stands.
struct Suspect {
    number: usize,
    /// The bytes of its line in the text, and its own in that line.
    line: Range<usize>,
    span: Range<usize>,
    corrections: &'static str,
    audience: Audience,
}

fn suspects<'a>(
    file: &'a ChangedFile,
    known: &mut HashMap<&'a str, Option<&'static str>>,
) -> Vec<Suspect> {
    let (reader, mut found) = (Reader::of(file), Vec::new());
    for (number, line) in file.fresh_lines().filter(|(_, line)| line.len() < LONGEST_LINE) {
        for span in reading::word_spans(line) {
            let word = &line[span.clone()];
            let corrections = known.entry(word).or_insert_with(|| corrections(word));
            let Some(corrections) = corrections.filter(|_| reading::is_english_line(line)) else {
                continue;
            };
            let Some(audience) = reader.audience(line, &span) else { continue };
            let start = line.as_ptr().addr() - file.new_text().as_ptr().addr();
            found.push(Suspect {
                number,
                line: start..start + line.len(),
                span,
                corrections,
                audience,
            });
        }
    }
    found
}

fn in_file<'a>(file: &'a ChangedFile, suspects: &[Suspect]) -> Vec<Misspelling<'a>> {
    let (mut found, mut positions) = (Vec::<Misspelling>::new(), HashMap::new());
    for &Suspect { number, ref line, ref span, corrections, audience } in suspects {
        let line = &file.new_text()[line.clone()];
        let (word, places) = (&line[span.clone()], vec![(number, line, span.clone())]);
        let new = Misspelling { file, word, corrections, audience, places };
        let at = *positions.entry(word.to_ascii_lowercase()).or_insert(found.len());
        match found.get_mut(at) {
            Some(same) if audience < same.audience => *same = new,
            Some(same) if audience == same.audience => same.places.extend(new.places),
            Some(_) => {}
            None => found.push(new),
        }
    }
    if !found.is_empty() {
        let old = file.old_text();
        let old: HashSet<&str> = reading::word_spans(old).map(|span| &old[span]).collect();
        let old: HashSet<String> = old.into_iter().map(str::to_ascii_lowercase).collect();
        found.retain(|it| !old.contains(&it.word.to_ascii_lowercase()));
    }
    if found.len() > MOST_IN_A_FILE { Vec::new() } else { found }
}

/// The dictionary prefers "writable" to "writeable", but both are English.
fn corrections(word: &str) -> Option<&'static str> {
    let is_variant = |right: &&str| {
        right
            .strip_suffix("able")
            .is_some_and(|it| word.eq_ignore_ascii_case(&format!("{it}eable")))
    };
    dictionary::corrections(word).filter(|it| !is_variant(it))
}

impl Misspelling<'_> {
    /// The search finds parts of words too, so what is part of common words gets spaces around it.
    fn needle(&self) -> String {
        let is_part = self.word.len() < 6 || self.corrections.contains(&self.word.to_lowercase());
        if is_part { format!(" {} ", self.word) } else { self.word.to_owned() }
    }

    fn hit(&self, line: usize) -> Hit {
        let (word, lower) = (self.word, self.word.to_lowercase());
        let corrections = self.corrections.replace(' ', "\" or \"");
        let message = format!("\"{word}\" is probably \"{corrections}\".");
        let stem = ID_STEMS.split_whitespace().find(|it| lower.starts_with(it));
        let hit = Hit::at(&self.file.path, line, message).about(stem.unwrap_or(&lower));
        let hit = hit.fixed_by(self.respelling());
        if self.audience == Audience::User { hit } else { hit.graded(Severity::Low) }
    }

    /// Corrects each place in the case that it was typed in. A name has uses that this cannot see.
    fn respelling(&self) -> Option<Fix> {
        let right = self.corrections;
        (!right.contains(' ') && self.audience != Audience::Program).then_some(())?;
        let cased = |typed: &str| match typed.bytes().take_while(u8::is_ascii_uppercase).count() {
            0 => right.to_owned(),
            1 => right
                .chars()
                .take(1)
                .flat_map(char::to_uppercase)
                .chain(right.chars().skip(1))
                .collect(),
            _ => right.to_uppercase(),
        };
        let edits = self.places.iter().map(|(number, line, span)| {
            Replacement::in_line(*number, line, span.clone(), cased(&line[span.clone()]))
        });
        Fix::by_edits(format!("write \"{}\"", cased(self.word)), edits).map(Fix::on_request)
    }
}
