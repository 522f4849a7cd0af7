//! The misspellings that `typos-dict` knows, which are never words.

/// Sorted lines of a misspelling and its corrections, in lower case and set apart by spaces.
/// `build.rs` writes it as plain text, since a table of pointers would be relocated at every start.
static TABLE: &str = include_str!(concat!(env!("OUT_DIR"), "/misspellings.txt"));

/// What a word in any case may have been meant as, set apart by spaces.
pub fn corrections(word: &str) -> Option<&'static str> {
    let (table, lower) = (TABLE.as_bytes(), word.bytes().map(|it| it.to_ascii_lowercase()));
    let (mut low, mut high) = (0, table.len());
    while low < high {
        let start = memchr::memrchr(b'\n', &table[..low.midpoint(high)]).map_or(0, |at| at + 1);
        let end = start + memchr::memchr(b'\n', &table[start..])?;
        let (wrong, right) = TABLE[start..end].split_once(' ')?;
        match wrong.bytes().cmp(lower.clone()) {
            std::cmp::Ordering::Equal => return Some(right),
            std::cmp::Ordering::Less => low = end + 1,
            std::cmp::Ordering::Greater => high = start,
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_found_and_words_are_not() {
        for line in TABLE.lines() {
            let (wrong, right) = line.split_once(' ').unwrap();
            assert_eq!(corrections(&wrong.to_uppercase()), Some(right));
        }
        assert_eq!(corrections("Recieved"), Some("received"));
        assert!(["", "a", "received", "zzzzzzzz", "é"].iter().all(|it| corrections(it).is_none()));
    }
}
