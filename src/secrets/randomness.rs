//! Telling what a machine drew at random from what a person made up.

const MADE_UP: &[&str] = &[
    "example",
    "sample",
    "placeholder",
    "changeme",
    "change_me",
    "change-me",
    "dummy",
    "redacted",
    "your_",
    "your-",
    "xxxxx",
    "000000",
    "deadbeef",
];

/// Whether a value of the right form was plainly typed to stand in for a real one.
pub(super) fn is_made_up(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let mut seen = [false; 256];
    for byte in value.bytes() {
        seen[usize::from(byte)] = true;
    }
    let distinct = seen.iter().filter(|it| **it).count();
    distinct < (value.len() / 3).min(9) || MADE_UP.iter().any(|word| lower.contains(word))
}

/// Whether a value runs through the alphabet, as one typed to try a scanner does.
pub(super) fn is_recited(value: &str) -> bool {
    value.to_ascii_lowercase().contains("abcdefg") || value.contains("1234-1234-")
}

/// Random text keeps changing between digits, capitals and small letters. Words and names do not.
pub(super) fn is_random(value: &str) -> bool {
    let changes = value.as_bytes().windows(2).filter(|pair| {
        let (a, b) = (pair[0], pair[1]);
        a.is_ascii_alphanumeric()
            && b.is_ascii_alphanumeric()
            && (a.is_ascii_digit() != b.is_ascii_digit()
                || (a.is_ascii_lowercase() && b.is_ascii_uppercase()))
    });
    let needed = if value.contains(|c: char| c.is_ascii_digit()) { 24 } else { 30 };
    changes.count() * 100 >= value.len() * needed && !is_made_up(value) && !is_recited(value)
}
