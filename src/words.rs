//! Names in plain text: a quick answer that saves a parse.

pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c)).filter(|word| !word.is_empty())
}

/// Each place where `word` stands whole, as the text before it and the text after it. An end of
/// `word` that is a sign, as in `--force`, may touch anything.
pub fn places<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    whole_among(text, word, memchr::memmem::find_iter(text.as_bytes(), word.as_bytes()))
}

/// The [`places`] among the bytes at which `word` starts.
pub fn whole_among<'a>(
    text: &'a str,
    word: &'a str,
    starts: impl Iterator<Item = usize>,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    starts
        .filter_map(|at| Some((text.get(..at)?, text.get(at + word.len()..)?)))
        .filter(|(before, _)| !(word.starts_with(is_word_char) && before.ends_with(is_word_char)))
        .filter(|(_, after)| !(word.ends_with(is_word_char) && after.starts_with(is_word_char)))
}

pub fn has_word(text: &str, word: &str) -> bool {
    !word.is_empty() && places(text, word).next().is_some()
}

/// Whether a list of words, set apart by spaces or line ends, holds `word`.
pub fn listed(list: &str, word: &str) -> bool {
    let (list, word) = (list.as_bytes(), word.as_bytes());
    let Some(first) = word.first() else { return false };
    let apart = |at: usize| list.get(at).is_none_or(u8::is_ascii_whitespace);
    let is_whole = |at: usize| apart(at.wrapping_sub(1)) && apart(at + word.len());
    // Most lists are so short that a search for the whole word takes longer to set up than to run.
    if list.len() < 512 {
        memchr::memchr_iter(*first, list).any(|at| is_whole(at) && list[at..].starts_with(word))
    } else {
        memchr::memmem::find_iter(list, word).any(is_whole)
    }
}

/// The lower-case parts of a name: `parseHttp_url` has three.
pub fn split_identifier(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut last = ' ';
    for c in name.chars() {
        if c.is_uppercase() && last.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        last = c;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The known name that `name` is one typing mistake away from. A longer or numbered form of a
/// name, or its capitalised form, is a name of its own.
pub fn near_miss<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    known.into_iter().filter(|it| is_near_miss(name, it)).min()
}

/// As in [`near_miss`].
pub fn is_near_miss(name: &str, other: &str) -> bool {
    let letters = |it| str::chars(it).filter(|c| !c.is_ascii_digit());
    let recased = || {
        other.eq_ignore_ascii_case(name)
            && [name, other].iter().all(|it| it.contains(char::is_lowercase))
    };
    name.len().abs_diff(other.len()) <= 1
        && name.len().max(other.len()) >= 6
        && name.chars().next() == other.chars().next()
        && !(name.starts_with(other) || other.starts_with(name))
        && !other.ends_with(['?', '!', '='])
        && (is_one_edit(name, other) || recased())
        && letters(name).ne(letters(other))
}

/// Whether two names differ by one letter too many, too few or wrong, or by two that changed places.
fn is_one_edit(one: &str, other: &str) -> bool {
    let shared: usize =
        one.chars().zip(other.chars()).take_while(|(a, b)| a == b).map(|it| it.0.len_utf8()).sum();
    let (one, other) = (&one[shared..], &other[shared..]);
    let (mut after_one, mut after_other) = (one.chars(), other.chars());
    let (first, second) = (after_one.next(), after_other.next());
    let (rest, other_rest) = (after_one.as_str(), after_other.as_str());
    first != second
        && (rest == other_rest
            || rest == other
            || one == other_rest
            || (after_one.next(), after_other.next()) == (second, first)
                && after_one.eq(after_other))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_is_not_a_variant() {
        assert_eq!(near_miss("recieve", ["receive"]), Some("receive"));
        assert_eq!(near_miss("outdir", ["outDir"]), Some("outDir"));
        assert_eq!(near_miss("records", ["record", "Records"]), None);
        assert_eq!(near_miss("server2", ["server1"]), None);
        assert_eq!(near_miss("strdup", ["xstrdup"]), None);
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn one_edit_is_a_distance_of_one(one in "[abé]{0,4}", other in "[abé]{0,4}") {
            assert_eq!(is_one_edit(&one, &other), strsim::osa_distance(&one, &other) == 1);
        }
    }

    #[test]
    fn words_stand_whole() {
        assert!(has_word("a.total(é)", "total") && !has_word("subtotal étotal", "total"));
        assert!(has_word("prod.env", ".env") && !has_word("prod.envrc", ".env"));
        assert!(listed("a net-http\nb", "b") && !listed("a net-http", "net"));
        assert_eq!(split_identifier("parseHttp_url"), ["parse", "http", "url"]);
    }
}
