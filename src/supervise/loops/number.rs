//! The number that a measure prints, in whichever locale. One with two readings is never guessed.

use std::sync::LazyLock;

use regex::Regex;

/// Marks that group digits and are never a decimal point.
const GROUPING: [char; 6] = ['\'', '’', '_', '\u{a0}', '\u{202f}', '\u{2009}'];

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let digits = format!(r"[0-9]+(?:[.,{}][0-9]+)*|\B\.[0-9]+", String::from_iter(GROUPING));
    Regex::new(&format!(r"(\B[-−])?({digits})([eE][-+]?[0-9]+)?")).expect("it is valid")
});
/// A plain space parts thousands in some locales, and columns everywhere.
static SPACED: LazyLock<Regex> = LazyLock::new(|| {
    let spaced = r"(?:^|[^\w.,])([1-9][0-9]{0,2}(?: [0-9]{3})+(?:[.,][0-9]+)?)$";
    Regex::new(spaced).expect("it is valid")
});

/// The last number in `output`, or in the last match of `pattern`, or why it is in doubt.
pub fn number_in(output: &str, pattern: Option<&Regex>) -> Option<Result<f64, String>> {
    let output = anstream::adapter::strip_str(output).to_string();
    let text = match pattern {
        Some(pattern) => {
            let found = pattern.captures_iter(&output).last()?;
            found.get(1).or(found.get(0))?.as_str()
        }
        None => &output,
    };
    let found = NUMBER.captures_iter(text).last()?;
    let digits = found.get(2)?;
    let reading = match SPACED.captures(&text[..digits.end()]) {
        Some(spaced) => {
            Err(format!("printed {}, which is ambiguous: one number or several", &spaced[1]))
        }
        None => plain(digits.as_str()),
    };
    let sign = found.get(1).map_or("", |_| "-");
    let exponent = found.get(3).map_or("", |it| it.as_str());
    let value =
        |plain| format!("{sign}{plain}{exponent}").parse().ok().filter(|it: &f64| it.is_finite());
    reading.map(value).transpose()
}

/// The digits without grouping, and with a point for the decimal mark.
fn plain(written: &str) -> Result<String, String> {
    let as_decimal = written.rsplit_once(['.', ',']).and_then(|(whole, fraction)| {
        let mark = &written[whole.len()..=whole.len()];
        let fits = !whole.contains(mark) && fraction.bytes().all(|it| it.is_ascii_digit());
        Some(format!("{}.{fraction}", ungrouped(whole).filter(|_| fits)?))
    });
    match (as_decimal, ungrouped(written)) {
        (Some(decimal), Some(whole)) if written.contains(',') => {
            Err(format!("printed {written}, which is ambiguous: {whole} or {decimal}"))
        }
        // A lone point is a decimal point, as nearly every tool means it.
        (Some(only), _) | (None, Some(only)) => Ok(only),
        (None, None) => {
            let written = crate::text::shorten(written, 60);
            Err(format!("printed {written}, which is ambiguous: a list, or a number grouped oddly"))
        }
    }
}

/// A whole number's digits, if one mark groups them in threes, or in twos and a three as in India.
fn ungrouped(whole: &str) -> Option<String> {
    let Some(mark) = whole.chars().find(|it| !it.is_ascii_digit()) else {
        return Some(whole.to_owned());
    };
    let groups: Vec<&str> = whole.split(mark).collect();
    let [first, middle @ .., last] = &groups[..] else { return None };
    let in_groups_of =
        |size| (1..=size).contains(&first.len()) && middle.iter().all(|it| it.len() == size);
    let is_regular = last.len() == 3 && (in_groups_of(3) || in_groups_of(2));
    Some(groups.concat()).filter(|digits| {
        is_regular && !digits.starts_with('0') && digits.bytes().all(|it| it.is_ascii_digit())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_tools_print_them() {
        for (output, number) in [
            ("3 files\nTOTAL 81.5%\n", 81.5),
            ("\x1b[32m92\x1b[0m", 92.0),
            ("delta: -4", -4.0),
            ("−4,25", -4.25),
            ("lines 10-20", 20.0),
            ("1,234,567 bytes.", 1_234_567.0),
            ("1.234.567", 1_234_567.0),
            ("12,34,567", 1_234_567.0),
            ("ratio .5", 0.5),
            ("took 2e-3", 0.002),
            ("79,5 %", 79.5),
            ("0,125", 0.125),
            ("1234,567", 1234.567),
            ("1.234", 1.234),
            ("1.234,5", 1234.5),
            ("1,234.5", 1234.5),
            ("1'234.5", 1234.5),
            ("1\u{202f}234,5", 1234.5),
            ("3, 4, 5", 5.0),
            ("0.5 100", 100.0),
        ] {
            assert_eq!(number_in(output, None), Some(Ok(number)), "{output}");
        }
        assert_eq!(number_in("nothing", None), None);
        let pattern = Regex::new(r"cover: (\S+)").unwrap();
        assert_eq!(number_in("cover: 1\ncover: 70% in 3s", Some(&pattern)), Some(Ok(70.0)));
        assert_eq!(number_in("in 3s", Some(&pattern)), None);
    }

    #[test]
    fn a_number_with_two_readings_or_none_is_refused() {
        for (output, doubt) in [
            ("1,234", "1234 or 1.234"),
            ("size 1 234,5", "1 234,5, which is ambiguous: one number or several"),
            ("1,2,3", "a list"),
            ("10,20.5", "a list"),
            ("v1.2.3", "a list"),
        ] {
            assert!(number_in(output, None).unwrap().unwrap_err().contains(doubt), "{output}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn the_last_number_printed_is_read_back(before in "\\PC*", number in -1e9..1e9f64) {
            assert_eq!(number_in(&format!("{before}: {number}\n"), None), Some(Ok(number)));
        }
    }
}
