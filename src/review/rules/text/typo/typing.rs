//! Slips of the hand in a document, which no dictionary has.

use std::collections::HashMap;

use super::reading;
use crate::paths;
use crate::review::change::ChangedFile;
use crate::review::rules::Hit;
use crate::review::rules::text::references::markdown;
use crate::words::listed;

/// Words that English never has twice in a row.
const SINGLE: &str = "the a an to of and for with be will from are or by this if";

pub fn slips(file: &ChangedFile) -> Vec<Hit> {
    if !paths::is_markdown(&file.path) || paths::is_test(&file.path) || file.hunks.is_empty() {
        return Vec::new();
    }
    let is_english = reading::is_english_file(&file.path);
    let fault = |text: &str| {
        let repeated = repeated(text).filter(|_| is_english && reading::is_english_line(text));
        repeated.map(|word| format!("\"{word}\" stands here twice."))
    };
    let is_suspect = |line: &str| fault(line).is_some() || line.matches('`').count() % 2 == 1;
    let suspects = file.fresh_lines().filter(|(_, line)| is_suspect(line) && !line.contains("```"));
    let has_odd_backtick = |line: &str| !line.contains("\\`") && line.matches('`').count() % 2 == 1;
    let suspects: HashMap<usize, bool> =
        suspects.map(|(number, line)| (number, has_odd_backtick(line))).collect();
    if suspects.is_empty() {
        return Vec::new();
    }
    let judge = |(number, text): (usize, &str)| {
        let is_open = *suspects.get(&number)? && text.contains('`');
        let message =
            fault(text).or_else(|| is_open.then(|| "A backtick here has no partner.".into()));
        Some(Hit::at(&file.path, number, message?))
    };
    let mut hits: Vec<Hit> =
        markdown::plain_texts(file.new_text()).into_iter().filter_map(judge).collect();
    hits.dedup_by_key(|it| it.line);
    hits
}

fn repeated(text: &str) -> Option<&str> {
    let words: Vec<&str> = text.split(' ').collect();
    words.windows(2).find(|it| it[0] == it[1] && listed(SINGLE, it[0])).map(|it| it[0])
}
