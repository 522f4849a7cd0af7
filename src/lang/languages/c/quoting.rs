//! Strings and characters in C and C++.

use crate::lang::prelude::*;

const QUOTING: Quoting = Quoting { comments_nest: false, has_directives: true, piece };

pub fn fault(text: &str) -> Option<(usize, String)> {
    let fault = brackets::fault(text, &QUOTING)?;
    // A macro may hold one half of a pair.
    let joined = text.replace("\\\n", " ");
    let mut macros = joined.lines().filter_map(|it| it.trim_start().strip_prefix('#'));
    let is_half =
        |it: &str| it.trim_start().starts_with("define") && brackets::fault(it, &QUOTING).is_some();
    (!macros.any(is_half)).then_some(fault)
}

fn piece(before: &str, rest: &str) -> Option<Piece> {
    let quoted = match rest.as_bytes().first()? {
        b'"' if listed("R LR uR UR u8R", brackets::last_word(before)) => {
            let (mark, _) = rest[1..].split_once('(')?;
            Quoted::raw(mark.len() + 2, &format!("){mark}\""))
        }
        b'"' => Quoted::plain("\""),
        // Within a number, it sets digits apart.
        b'\''
            if listed("L u U u8 case return", brackets::last_word(before))
                || brackets::last_word(before).is_empty() =>
        {
            Quoted::plain("'")
        }
        _ => return None,
    };
    Some(Piece::Quoted(quoted))
}
