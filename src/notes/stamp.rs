//! Writing the result of a review into a document's frontmatter, and changing no other byte.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::document::Document;
use super::stamp_keys::{HISTORY, KEYS, block};
use crate::frontmatter;

pub struct Stamp<'a> {
    pub status: &'a str,
    pub notes: &'a str,
    pub by: &'a str,
    pub at: &'a str,
}

impl Stamp<'_> {
    /// The document's bytes with this stamp in place of any earlier one, in the same encoding.
    pub fn apply(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        let (encoding, text) = Encoding::read(bytes)?;
        let stamped = encoding.write(&self.put_in(&text)?);
        let before = Document::parse(bytes)?;
        let is_unharmed =
            |after: Document| after.keys == before.keys && after.shape == before.shape;
        ensure!(
            Document::parse(&stamped).is_ok_and(is_unharmed),
            "its frontmatter is laid out in a way that cannot take a stamp"
        );
        Ok(stamped)
    }

    fn put_in(&self, text: &str) -> Result<String> {
        let end = if text.lines().next().is_some_and(|first| text[first.len()..].starts_with('\r'))
        {
            "\r\n"
        } else {
            "\n"
        };
        let Some(split) = frontmatter::split(text)? else {
            let start = text.len() - text.trim_start_matches('\u{feff}').len();
            return self.put_in(&format!("{}---{end}---{end}{}", &text[..start], &text[start..]));
        };
        let mut yaml = text[split.yaml.clone()].to_owned();
        let values =
            [self.status.to_owned(), quoted(self.notes), plain_or_quoted(self.by), quoted(self.at)];
        let lines =
            KEYS.into_iter().zip(values).map(|(key, value)| (key, format!("{key}: {value}{end}")));
        for (key, lines) in
            lines.chain([(HISTORY, self.history(text, &yaml, end)?)]).collect::<Vec<_>>()
        {
            yaml.replace_range(block(&yaml, key).unwrap_or(yaml.len()..yaml.len()), &lines);
        }
        Ok(format!("{}{yaml}{}", &text[..split.yaml.start], &text[split.yaml.end..]))
    }

    /// The earlier entries as they were written, if they are a list of lines, and this one after them.
    fn history(&self, text: &str, yaml: &str, end: &str) -> Result<String> {
        let entry = format!(
            "- {{ at: {}, status: {}, by: {} }}{end}",
            quoted(self.at),
            self.status,
            plain_or_quoted(self.by)
        );
        let written = block(yaml, HISTORY).map_or("", |lines| &yaml[lines]);
        if let Some(first) = written.lines().skip(1).find(|line| line.trim_start().starts_with('-'))
        {
            return Ok(format!(
                "{written}{}{entry}",
                &first[..first.len() - first.trim_start().len()]
            ));
        }
        let earlier = match frontmatter::parse(text)?.0.and_then(|mut keys| keys.remove(HISTORY)) {
            Some(Value::Array(entries)) => entries,
            Some(Value::Null) | None => Vec::new(),
            Some(one) => vec![one],
        };
        let entries = earlier.iter().map(|it| format!("- {it}{end}")).chain([entry]);
        Ok(entries.fold(format!("{HISTORY}:{end}"), |lines, entry| lines + "  " + &entry))
    }
}

/// JSON's strings are YAML's too.
fn quoted(text: &str) -> String {
    Value::from(text.replace(char::is_control, " ")).to_string()
}

fn plain_or_quoted(word: &str) -> String {
    let is_plain = word.starts_with(char::is_alphabetic)
        && word.chars().all(|c| c.is_alphanumeric() || c == '-');
    if is_plain { word.to_owned() } else { quoted(word) }
}

/// A reading of bytes as text from which the same bytes can be written again.
#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Latin1,
    Utf16 { big_endian: bool },
}

impl Encoding {
    fn read(bytes: &[u8]) -> Result<(Self, String)> {
        if let Some((_, big_endian)) = crate::text::utf16(bytes) {
            let pair = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
            let (pairs, odd) = bytes.as_chunks();
            let text =
                String::from_utf16(&pairs.iter().copied().map(pair).collect::<Vec<_>>()).ok();
            return Ok((
                Self::Utf16 { big_endian },
                text.filter(|_| odd.is_empty()).context("its UTF-16 is damaged")?,
            ));
        }
        Ok(match std::str::from_utf8(bytes) {
            Ok(text) => (Self::Utf8, text.to_owned()),
            Err(_) => (Self::Latin1, bytes.iter().copied().map(char::from).collect()),
        })
    }

    fn write(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Latin1 => text.chars().map(|c| u8::try_from(c).unwrap_or(b'?')).collect(),
            Self::Utf16 { big_endian: true } => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            Self::Utf16 { big_endian: false } => {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const STAMP: Stamp = Stamp { status: "reviewed", notes: "a: \"b\"\n#c", by: "owner", at: "T" };
    const LINES: &str = "review_status: reviewed\nreview_notes: \"a: \\\"b\\\" #c\"\nreviewed_by: owner\nreviewed_at: \"T\"\n\
        review_history:\n  - { at: \"T\", status: reviewed, by: owner }\n";

    fn stamped(text: &str) -> String {
        String::from_utf8(STAMP.apply(text.as_bytes()).unwrap()).unwrap()
    }

    #[test]
    fn every_other_byte_stays_in_each_encoding() {
        let (top, rest) = ("---\r\nz: 1  # é\r\n\r\na: 'x'\r\n", "---\r\nText \r\nmixed\n");
        let (before, after) =
            (format!("{top}{rest}"), format!("{top}{}{rest}", LINES.replace('\n', "\r\n")));
        for (encoding, bom) in [
            (Encoding::Utf8, "\u{feff}"),
            (Encoding::Latin1, ""),
            (Encoding::Utf16 { big_endian: false }, "\u{feff}"),
        ] {
            let bytes = |text: &str| encoding.write(&format!("{bom}{text}"));
            assert_eq!(STAMP.apply(&bytes(&before)).unwrap(), bytes(&after));
        }
    }

    #[test]
    fn a_document_with_no_frontmatter_gets_some_after_its_bom() {
        assert_eq!(stamped("\u{feff}Text"), format!("\u{feff}---\n{LINES}---\nText"));
    }

    #[test]
    fn an_earlier_stamp_is_replaced_where_it_stands_and_its_history_grows() {
        let text =
            stamped("---\nreview_status: old\n# Kept.\nreview_history:\n- first\na: 1\n---\n");
        assert!(
            text.starts_with(
                "---\nreview_status: reviewed\n# Kept.\nreview_history:\n- first\n- { at"
            ),
            "{text}"
        );
        assert!(stamped("---\nreview_history: [first]\n---\n").contains("  - \"first\"\n  - { at"));
    }

    #[test]
    fn frontmatter_that_a_stamp_would_break_is_refused() {
        assert!(
            STAMP
                .apply(b"---\n{a: 1}\n---\n")
                .unwrap_err()
                .to_string()
                .contains("cannot take a stamp")
        );
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_stamp_never_counts_as_a_change(
            yaml in "((a|b|c|review_notes|review_history):( x| \\[1\\]| \\|\n  é|\n- y)?\n|# c\n|\n){0,4}",
            body in "\\PC{0,20}",
        ) {
            let text = format!("---\n{yaml}---\n{body}");
            if let Ok(before) = Document::parse(text.as_bytes()) {
                let twice = STAMP.apply(&STAMP.apply(text.as_bytes()).unwrap()).unwrap();
                prop_assert_eq!(Document::parse(&twice).unwrap().shape, before.shape);
            }
        }
    }
}
