//! JSON, with the comments and trailing commas that many tools accept, and repeated keys kept.

use super::{DEEPEST, Failure, Node, Value};
use crate::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Read by a tool that takes nothing but the standard.
    Strict,
    /// Comments pass, and trailing commas too where there are comments.
    Unknown,
    /// Read by a tool that takes comments and trailing commas.
    Relaxed,
}

impl Dialect {
    pub fn of(path: &str) -> Self {
        const RELAXED: &[&str] = &[
            "tsconfig",
            "jsconfig",
            "devcontainer",
            "eslintrc",
            "babelrc",
            "deno",
            "biome",
            "turbo",
            "appsettings",
            "launchSettings",
            "wrangler",
            "typedoc",
            "cspell",
            "renovate",
        ];
        let name = paths::name(path);
        if matches!(name, "package.json" | "package-lock.json" | "composer.json") {
            Self::Strict
        } else if paths::extension(path) == "jsonc"
            || RELAXED.iter().any(|it| name.contains(it))
            || paths::is_under(path, &[".vscode", ".zed", ".devcontainer"])
        {
            Self::Relaxed
        } else {
            Self::Unknown
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    line: usize,
    dialect: Dialect,
    has_comments: bool,
    trailing_comma: Option<usize>,
}

pub fn parse(text: &str, dialect: Dialect) -> Result<Node, Failure> {
    let mut parser =
        Parser { rest: text, line: 1, dialect, has_comments: false, trailing_comma: None };
    let mut documents = Vec::new();
    while parser.peek()?.is_some() {
        // Only JSON Lines has several values, each on a line of its own.
        let is_record = dialect != Dialect::Strict && parser.line == documents.len() + 1;
        if !documents.is_empty() && !is_record {
            return Err(parser.invalid("there is more after the end of the document"));
        }
        documents.push(parser.value(0)?);
    }
    match parser.trailing_comma {
        Some(line) if dialect != Dialect::Relaxed && !parser.has_comments => {
            Err(Failure::Invalid { line, cause: "a comma follows the last item".to_owned() })
        }
        _ => Ok(Node::of_documents(documents)),
    }
}

impl Parser<'_> {
    fn invalid(&self, cause: &str) -> Failure {
        Failure::Invalid { line: self.line, cause: cause.to_owned() }
    }

    fn advance(&mut self, length: usize) {
        let (passed, rest) = self.rest.split_at(length);
        self.line += passed.matches('\n').count();
        self.rest = rest;
    }

    /// The next byte that is neither space nor comment.
    fn peek(&mut self) -> Result<Option<u8>, Failure> {
        loop {
            self.advance(self.rest.len() - self.rest.trim_ascii_start().len());
            let length = match self.rest.as_bytes() {
                [b'/', b'/', ..] => self.rest.find('\n').or(Some(self.rest.len())),
                [b'/', b'*', ..] => self.rest[2..].find("*/").map(|at| at + 4),
                bytes => return Ok(bytes.first().copied()),
            };
            if self.dialect == Dialect::Strict {
                return Err(self.invalid("the tool that reads this file takes no comments"));
            }
            self.has_comments = true;
            self.advance(length.ok_or_else(|| self.invalid("a comment is not closed"))?);
        }
    }

    fn take(&mut self, byte: u8) -> Result<bool, Failure> {
        let found = self.peek()? == Some(byte);
        self.advance(usize::from(found));
        Ok(found)
    }

    fn value(&mut self, depth: usize) -> Result<Node, Failure> {
        if depth > DEEPEST {
            return Err(Failure::TooDeep);
        }
        let (first, line) = (self.peek()?, self.line);
        let value = match first {
            Some(b'{') => Value::Map(self.sequence(b'}', |parser| parser.entry(depth + 1))?.into()),
            Some(b'[') => Value::List(self.sequence(b']', |parser| parser.value(depth + 1))?),
            Some(b'"') => Value::Scalar(self.string()?),
            _ => Value::Scalar(self.word()?),
        };
        Ok(Node { line, value })
    }

    fn sequence<T>(
        &mut self,
        close: u8,
        item: impl Fn(&mut Self) -> Result<T, Failure>,
    ) -> Result<Vec<T>, Failure> {
        self.advance(1);
        let mut items = Vec::new();
        while !self.take(close)? {
            items.push(item(self)?);
            let line = self.line;
            let comma = self.take(b',')?;
            match (comma, self.peek()? == Some(close)) {
                (true, true) => self.trailing_comma = self.trailing_comma.or(Some(line)),
                (false, false) => {
                    let cause = format!("a comma or {} is missing", char::from(close));
                    return Err(Failure::Invalid { line, cause });
                }
                _ => {}
            }
        }
        Ok(items)
    }

    fn entry(&mut self, depth: usize) -> Result<(String, Node), Failure> {
        if self.peek()? != Some(b'"') {
            return Err(self.invalid("a key in double quotes is expected"));
        }
        let (line, key) = (self.line, self.string()?);
        if !self.take(b':')? {
            return Err(self.invalid("a colon is missing after the key"));
        }
        Ok((key, Node { line, ..self.value(depth)? }))
    }

    fn string(&mut self) -> Result<String, Failure> {
        let mut escaped = false;
        let end = self.rest.bytes().skip(1).position(|byte| {
            let ends = byte < b' ' || (byte == b'"' && !escaped);
            escaped = byte == b'\\' && !escaped;
            ends
        });
        let literal = end.map(|end| &self.rest[..end + 2]).filter(|it| it.ends_with('"'));
        let literal =
            literal.ok_or_else(|| self.invalid("a string is not closed, or holds a raw tab"))?;
        let inside = &literal[1..literal.len() - 1];
        let text = match inside.contains('\\').then(|| serde_json::from_str(literal)) {
            Some(Ok(text)) => text,
            // Half of a surrogate pair is valid JSON, though no Rust string can hold it.
            Some(Err(_)) if !inside.to_ascii_lowercase().contains("\\ud") => {
                return Err(self.invalid("a string has an unknown escape"));
            }
            _ => inside.to_owned(),
        };
        self.rest = &self.rest[literal.len()..];
        Ok(text)
    }

    fn word(&mut self) -> Result<String, Failure> {
        let end = self.rest.find(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c));
        let word = &self.rest[..end.unwrap_or(self.rest.len())];
        let is_known = matches!(word, "true" | "false" | "null")
            || serde_json::from_str::<serde::de::IgnoredAny>(word).is_ok();
        if !is_known {
            return Err(self.invalid("a value is expected"));
        }
        self.advance(word.len());
        Ok(word.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { cases: 4000, ..crate::testing::seeded() })]

        #[test]
        fn strict_json_is_what_serde_takes(text in r#"([\[\]{}:, ]|"a"|"\\n"|"\\x"|"|-?[01]|\.5|null){1,7}"#) {
            let expected = serde_json::from_str::<serde_json::Value>(&text).is_ok();
            proptest::prop_assume!(!text.trim().is_empty());
            assert_eq!(parse(&text, Dialect::Strict).is_ok(), expected, "{text}");
        }
    }
}
