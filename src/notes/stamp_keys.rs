//! The frontmatter keys that a review's stamp owns, and where they are.

use std::ops::Range;

pub const HISTORY: &str = "review_history";
pub const KEYS: [&str; 5] =
    ["review_status", "review_notes", "reviewed_by", "reviewed_at", HISTORY];

/// The lines of a top-level key, with those that continue its value.
pub fn block(yaml: &str, key: &str) -> Option<Range<usize>> {
    let (mut found, mut end): (Option<Range<usize>>, usize) = (None, 0);
    for line in yaml.split_inclusive('\n') {
        end += line.len();
        let opens = || {
            line.split_once(':')
                .is_some_and(|(name, _)| name.trim_end().trim_matches(['"', '\'']) == key)
        };
        match &mut found {
            None if opens() => found = Some(end - line.len()..end),
            Some(_) if line.trim().is_empty() || line.trim_start().starts_with('#') => {}
            Some(range) if line.starts_with([' ', '\t', '-']) => range.end = end,
            Some(_) => break,
            None => {}
        }
    }
    found
}

/// Frontmatter with the stamp taken out.
pub fn without(yaml: &str) -> String {
    let mut yaml = yaml.to_owned();
    for key in KEYS {
        if let Some(lines) = block(&yaml, key) {
            yaml.replace_range(lines, "");
        }
    }
    yaml
}
