//! Text as words and signs, without what a formatter may change. It needs no grammar, so it reads
//! broken code and every language.

use std::ops::Range;

use crate::review::languages::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Word,
    /// A number, or a string without its quotes.
    Literal,
    Sign,
    /// The depth of a statement, where that has a meaning.
    Indent(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub class: Class,
    pub line: usize,
}

impl PartialEq for Token<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.text, self.class) == (other.text, other.class)
    }
}

impl Token<'_> {
    /// Whether it is one of these words or signs, and no string that holds one.
    pub fn is(&self, any: &[&str]) -> bool {
        self.class != Class::Literal && any.contains(&self.text)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
    Slashes,
    Hash,
    Dashes,
    Data,
}

pub fn of<'a>(path: &str, language: Option<Language>, text: &'a str) -> Vec<Token<'a>> {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    let syntax = match (language.map(Language::line_comment), extension) {
        (Some("#"), _) | (None, "yml" | "yaml" | "toml" | "ini" | "cfg" | "ex" | "exs" | "pl") => {
            Syntax::Hash
        }
        (Some(_), _) | (None, "kt" | "cs" | "php" | "swift" | "cpp" | "cc" | "scala" | "dart") => {
            Syntax::Slashes
        }
        (None, "sql" | "lua" | "hs") => Syntax::Dashes,
        _ => Syntax::Data,
    };
    let indents = language == Some(Language::Python) || matches!(extension, "yml" | "yaml");
    let (mut tokens, mut levels) = (Vec::<Token>::new(), vec![0]);
    let (mut at, mut line, mut line_start, mut depth) = (0, 1, Some(0), 0usize);
    while at < text.len() {
        let after_space = at == 0 || text.as_bytes()[at - 1].is_ascii_whitespace();
        let (length, found) = piece(&text[at..], syntax, language, after_space);
        if let Some((text, class)) = found {
            if let Some(start) = line_start.take().filter(|_| indents && depth == 0) {
                levels.retain(|level| *level < at - start);
                levels.push(at - start);
                tokens.push(Token { text: "", class: Class::Indent(levels.len()), line });
            }
            let token = Token { text, class, line };
            if token.is(&[")", "]", "}"]) {
                tokens.pop_if(|last| last.is(&[","]));
                depth = depth.saturating_sub(1);
            }
            depth += usize::from(token.is(&["(", "[", "{"]));
            let optional = language == Some(Language::JavaScript) && token.is(&[";"]);
            tokens.extend((!optional).then_some(token));
        }
        line += text[at..at + length].matches('\n').count();
        line_start = if &text[at..at + length] == "\n" { Some(at + 1) } else { line_start };
        at += length;
    }
    tokens
}

/// The length of what `rest` starts with, and its token unless it is a space or a comment.
fn piece(
    rest: &str,
    syntax: Syntax,
    language: Option<Language>,
    after_space: bool,
) -> (usize, Option<(&str, Class)>) {
    let first = rest.chars().next().unwrap_or(' ');
    let is_comment = match syntax {
        Syntax::Slashes => rest.starts_with("//"),
        Syntax::Hash => first == '#' && after_space,
        Syntax::Dashes => rest.starts_with("--"),
        Syntax::Data => false,
    };
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    if first.is_whitespace() {
        (first.len_utf8(), None)
    } else if is_comment {
        (rest.find('\n').unwrap_or(rest.len()), None)
    } else if syntax == Syntax::Slashes && rest.starts_with("/*") {
        (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), None)
    } else if in_word(first) {
        let length = rest.find(|c| !in_word(c)).unwrap_or(rest.len());
        let class = if first.is_ascii_digit() { Class::Literal } else { Class::Word };
        (length, Some((&rest[..length], class)))
    } else if let Some(inside) = string(rest, language).filter(|_| syntax != Syntax::Data) {
        (inside.end + inside.start, Some((&rest[inside], Class::Literal)))
    } else {
        (first.len_utf8(), Some((&rest[..first.len_utf8()], Class::Sign)))
    }
}

/// Where the content lies of the string that `rest` starts with.
fn string(rest: &str, language: Option<Language>) -> Option<Range<usize>> {
    let quote = ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|it| rest.starts_with(it))?;
    let is_rust = language == Some(Language::Rust);
    let may_span = quote.len() == 3 || quote == "`" || is_rust;
    let mut inside = rest.char_indices().skip(quote.len());
    // In Rust an apostrophe more often starts a lifetime.
    let most = if is_rust && quote == "'" { 2 } else { usize::MAX };
    for _ in 0..most {
        match inside.next()? {
            (at, _) if rest[at..].starts_with(quote) => return Some(quote.len()..at),
            (_, '\\') => drop(inside.next()),
            (_, '\n') if !may_span => return None,
            _ => {}
        }
    }
    None
}

/// Tokens as one line, with a space only between words.
pub fn joined(tokens: &[Token]) -> String {
    let (mut text, mut after_word) = (String::new(), false);
    for token in tokens.iter().filter(|it| !matches!(it.class, Class::Indent(_))) {
        let is_word = token.class != Class::Sign;
        if is_word && after_word {
            text.push(' ');
        }
        text.push_str(token.text);
        after_word = is_word;
    }
    text
}

/// Splits at line ends, except inside round or square brackets and before a `.method`.
pub fn statements<'t, 'a>(tokens: &'t [Token<'a>], by_line: bool) -> Vec<&'t [Token<'a>]> {
    let (mut all, mut open, mut start) = (Vec::new(), Vec::new(), 0);
    for (at, token) in tokens.iter().enumerate() {
        if token.is(&["(", "[", "{"]) {
            open.push(token.text);
        } else if token.is(&[")", "]", "}"]) {
            open.pop();
        }
        let ends = tokens.get(at + 1).is_none_or(|next| {
            let goes_on = matches!(open.last(), Some(&("(" | "["))) || next.is(&["."]);
            next.line > token.line && (by_line || !goes_on)
        });
        if ends {
            let indent = usize::from(matches!(tokens[start].class, Class::Indent(_)));
            all.push(&tokens[start + indent..=at]);
            start = at + 1;
        }
    }
    all.retain(|statement| !statement.is_empty());
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_text_is_read_in_order(text in "[a1é \n#/*'\"`\\\\(){},;-]{0,80}") {
            for path in ["a.py", "a.rs", "a.js", "a.sql", "a.txt"] {
                let tokens = of(path, Language::named(path), &text);
                assert!(tokens.is_sorted_by_key(|it| it.line));
                assert!(statements(&tokens, false).concat().len() <= tokens.len());
            }
        }
    }
}
