//! Comparing texts by the words that they share.

use std::collections::HashSet;

const COMMON: [&str; 24] = [
    "the", "and", "for", "not", "this", "that", "with", "when", "are", "its", "but", "from",
    "will", "can", "has", "which", "should", "use", "all", "any", "data", "end", "diff", "new",
];

/// The distinct telling words of prose or code, in lower case.
pub fn words(text: &str) -> HashSet<String> {
    let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| word.chars().count() > 2);
    words.map(str::to_lowercase).filter(|word| !COMMON.contains(&word.as_str())).collect()
}

/// Whether two messages share at least half of the shorter one's words.
pub fn are_alike(one: &str, other: &str) -> bool {
    let (one, other) = (words(one), words(other));
    let shared = one.intersection(&other).count();
    shared > 0 && shared * 2 >= one.len().min(other.len())
}
