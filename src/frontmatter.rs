//! The YAML block between two `---` lines at the top of a Markdown file.

use std::ops::Range;

use anyhow::{Result, anyhow, bail};
use serde_json::{Map, Value};

/// Where a text's frontmatter lies, in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// Between the two fences.
    pub yaml: Range<usize>,
    /// The start of what follows the closing fence.
    pub body: usize,
}

/// Finds the frontmatter, with LF or CRLF and after a BOM. One that never closes is an error.
pub fn split(text: &str) -> Result<Option<Split>> {
    if text
        .trim_start_matches('\u{feff}')
        .strip_prefix("---\r")
        .is_some_and(|it| !it.starts_with('\n'))
    {
        bail!("its lines end in a bare carriage return; save it with LF or CRLF line ends");
    }
    let mut end = 0;
    let mut lines = text.split_inclusive('\n').map(|line| {
        end += line.len();
        (end - line.len()..end, line.trim_start_matches('\u{feff}').trim_end())
    });
    let first = lines.by_ref().find(|(_, line)| !line.is_empty());
    let Some((opening, "---")) = first else { return Ok(None) };
    match lines.find(|(_, line)| matches!(*line, "---" | "...")) {
        Some((closing, _)) => {
            Ok(Some(Split { yaml: opening.end..closing.start, body: closing.end }))
        }
        None => bail!("the frontmatter has no closing `---` line"),
    }
}

/// The keys of the frontmatter, if there is any, and the text after it.
pub fn parse(text: &str) -> Result<(Option<Map<String, Value>>, &str)> {
    let Some(Split { yaml, body }) = split(text)? else { return Ok((None, text)) };
    // Blank lines in place of the fence make the parser's line numbers the file's.
    let padded = "\n".repeat(text[..yaml.start].matches('\n').count()) + &text[yaml];
    if padded.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#')) {
        return Ok((Some(Map::new()), &text[body..]));
    }
    let parsed = crate::yaml::to_json(&padded)
        .map_err(|error| anyhow!("the frontmatter is not valid YAML: {error}"))?;
    match parsed {
        Value::Object(keys) => Ok((Some(keys), &text[body..])),
        _ => bail!("the frontmatter is not a list of `key: value` lines"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn keys_and_body_are_read_with_a_bom_and_crlf() {
        let (keys, body) = parse("\u{feff}--- \r\nbranch: a/b\r\n---\r\nText").unwrap();
        assert_eq!((&keys.unwrap()["branch"], body), (&"a/b".into(), "Text"));
        assert_eq!(parse("Text\n---\n").unwrap(), (None, "Text\n---\n"));
    }

    #[test]
    fn broken_frontmatter_is_an_error_that_names_the_cause() {
        let cause = |text| parse(text).unwrap_err().to_string();
        assert!(cause("---\ra: 1\r---\r").contains("carriage return"));
        assert!(cause("---\na: 1\n").contains("no closing"));
        assert!(cause("---\na: 1\nb: [\n---\n").contains("not valid YAML"));
        assert!(cause("---\njust words\n---\n").contains("key: value"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn the_body_is_always_the_end_of_the_text(text in "(---|\\.\\.\\.|\r?\n|a: é|\u{feff}| ){0,12}") {
            prop_assert!(parse(&text).ok().is_none_or(|(_, body)| text.ends_with(body)));
        }
    }
}
