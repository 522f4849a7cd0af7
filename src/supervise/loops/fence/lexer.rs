//! Guesses where the comments and strings are, in text that no grammar reads: other languages,
//! markup, and code that does not parse.

use std::ops::Range;

use super::tokens::{self, Class, Piece};
use crate::lang::{Language, TokenSpec};

pub struct Lexer {
    /// `None` for data, which has neither comments nor strings.
    line_comment: Option<&'static str>,
    spec: &'static TokenSpec,
    pub indentation_matters: bool,
}

impl Lexer {
    pub fn of(path: &str, language: Option<Language>) -> Self {
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        let by_extension = match extension {
            "yml" | "yaml" | "toml" | "ini" | "cfg" | "ex" | "exs" | "pl" => Some("#"),
            "kt" | "cs" | "php" | "swift" | "cpp" | "cc" | "scala" | "dart" => Some("//"),
            "sql" | "lua" | "hs" => Some("--"),
            _ => None,
        };
        Self {
            line_comment: language.map(|it| it.syntax.line_comment).or(by_extension),
            spec: language.map_or(&TokenSpec::BASE, |it| &it.tokens),
            indentation_matters: matches!(extension, "yml" | "yaml"),
        }
    }

    /// What starts at a byte of the text.
    pub fn piece<'a>(&self, text: &'a str, at: usize) -> Piece<'a> {
        let rest = &text[at..];
        let Some(mark) = self.line_comment else { return tokens::plain(rest) };
        let after_space = at == 0 || text.as_bytes()[at - 1].is_ascii_whitespace();
        if rest.starts_with(mark) && (mark != "#" || after_space) {
            (rest.find('\n').unwrap_or(rest.len()), None)
        } else if mark == "//" && rest.starts_with("/*") {
            (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), None)
        } else if let Some(inside) = self.string(rest) {
            (inside.end + inside.start, Some((&rest[inside], Class::Literal)))
        } else {
            tokens::plain(rest)
        }
    }

    /// Where the content lies of the string that `rest` starts with.
    fn string(&self, rest: &str) -> Option<Range<usize>> {
        let quote =
            ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|it| rest.starts_with(it))?;
        let mut inside = rest.char_indices().skip(quote.len());
        // Where an apostrophe can stand alone, it quotes one character at most.
        let most = if self.spec.has_lone_apostrophes && quote == "'" { 2 } else { usize::MAX };
        for _ in 0..most {
            match inside.next()? {
                (at, _) if rest[at..].starts_with(quote) => return Some(quote.len()..at),
                (_, '\\') => drop(inside.next()),
                (_, '\n') if !tokens::may_span_lines(self.spec, quote) => return None,
                _ => {}
            }
        }
        None
    }
}
