//! Strings and comments in PHP, and the page around its code.

use crate::lang::prelude::*;
use crate::words::is_word_char;

pub const QUOTING: Quoting = Quoting { comments_nest: false, has_directives: false, piece };

fn piece(before: &str, rest: &str) -> Option<Piece> {
    if before.is_empty() || rest.starts_with("?>") {
        return Some(Piece::Opaque(page_length(rest)));
    }
    let long = |quote| Quoted { spans_lines: true, ..Quoted::plain(quote) };
    Some(match rest.as_bytes().first()? {
        b'\'' => Piece::Quoted(long("'")),
        b'"' => Piece::Quoted(Quoted { value: Some("{$"), ..long("\"") }),
        b'`' => Piece::Quoted(long("`")),
        b'#' | b'/'
            if rest.starts_with("//") || rest.starts_with('#') && !rest.starts_with("#[") =>
        {
            let line = &rest[..brackets::line_length(rest)];
            Piece::Opaque(line.find("?>").unwrap_or(line.len()))
        }
        b'<' if rest.starts_with("<<<") => Piece::Opaque(heredoc_length(rest)?),
        b'_' if rest.get(..15).is_some_and(|it| it.eq_ignore_ascii_case("__halt_compiler")) => {
            Piece::Opaque(rest.len())
        }
        _ => return None,
    })
}

/// Up to the code after the next opening tag.
fn page_length(text: &str) -> usize {
    let mut tags = text.match_indices("<?").map(|(at, _)| at + 2);
    tags.find(|end| !text[*end..].starts_with("xml")).unwrap_or(text.len())
}

fn heredoc_length(text: &str) -> Option<usize> {
    let mut lines = text.split_inclusive('\n');
    let first = lines.next()?;
    let (mark, mut length) = (words(first).next()?, first.len());
    for line in lines {
        let after = line.trim_start().strip_prefix(mark).filter(|it| !it.starts_with(is_word_char));
        if let Some(after) = after {
            return Some(length + line.len() - after.len());
        }
        length += line.len();
    }
    None
}
