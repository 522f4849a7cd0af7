//! Guesses where the comments and strings are, in text that no grammar reads: other languages,
//! markup, and code that does not parse.

use std::ops::Range;

use crate::lang::{self, Language, TokenSpec};
use crate::words::is_word_char;

pub struct Lexer {
    /// `None` for data, which has neither comments nor strings.
    line_comment: Option<&'static str>,
    spec: &'static TokenSpec,
    pub indentation_matters: bool,
}

impl Lexer {
    pub fn of(path: &str, language: Option<Language>) -> Self {
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        Self {
            line_comment: lang::line_comment(language, extension),
            spec: language.map_or(&TokenSpec::BASE, |it| &it.tokens),
            indentation_matters: matches!(extension, "yml" | "yaml"),
        }
    }

    /// What starts at a byte of the text.
    pub fn piece<'a>(&self, text: &'a str, at: usize) -> Piece<'a> {
        let rest = &text[at..];
        let Some(mark) = self.line_comment else { return plain(rest) };
        let after_space = at == 0 || text.as_bytes()[at - 1].is_ascii_whitespace();
        if rest.starts_with(mark) && (mark != "#" || after_space) {
            (rest.find('\n').unwrap_or(rest.len()), None)
        } else if mark == "//" && rest.starts_with("/*") {
            (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), None)
        } else if let Some(inside) = self.string(rest) {
            (inside.end + inside.start, Some((&rest[inside], Class::Literal)))
        } else {
            plain(rest)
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
                (_, '\n') if !may_span_lines(self.spec, quote) => return None,
                _ => {}
            }
        }
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Word,
    /// A number, or a string without its quotes.
    Literal,
    Sign,
    /// The depth of a statement, where that has a meaning.
    Indent(usize),
}

/// The length of what some text starts with, and its token unless it is a space or a comment.
pub type Piece<'a> = (usize, Option<(&'a str, Class)>);

pub fn may_span_lines(spec: &TokenSpec, quote: &str) -> bool {
    quote.len() == 3 || quote == "`" || spec.has_long_strings
}

/// The space, word, number or sign that `rest` starts with.
pub fn plain(rest: &str) -> Piece<'_> {
    let first = rest.chars().next().unwrap_or(' ');
    if first.is_whitespace() {
        (first.len_utf8(), None)
    } else if is_word_char(first) {
        let length = rest.find(|c| !is_word_char(c)).unwrap_or(rest.len());
        let class = if first.is_ascii_digit() { Class::Literal } else { Class::Word };
        (length, Some((&rest[..length], class)))
    } else {
        (first.len_utf8(), Some((&rest[..first.len_utf8()], Class::Sign)))
    }
}
