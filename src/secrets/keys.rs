//! Private keys in the armoured forms of PEM, OpenSSH and PGP, written out or inside a string.

use memchr::memmem;

use super::{Certainty, Secret};

pub const PRIVATE_KEY: &str = "a private key";

/// How far past its heading a key's body may start, which leaves room for encryption headers.
const HEADER_ROOM: usize = 240;
/// The shortest run of base64 that is taken for a line of a key.
const SHORTEST_LINE: usize = 24;
const LONGEST_KEY: usize = 32 << 10;

/// The body of each private key, which may span lines.
pub fn private_keys(text: &str) -> Vec<Secret> {
    let bodies = memmem::find_iter(text.as_bytes(), "-----BEGIN ").filter_map(|at| {
        let window = &text[at + 5..text.floor_char_boundary(at + LONGEST_KEY)];
        let (label, rest) = window.split_once("-----")?;
        if !label.contains("PRIVATE KEY") || label.len() > 50 {
            return None;
        }
        let closed = rest.split_once("-----").map(|(inside, _)| inside);
        // Without its closing line, a key ends where prose or code begins.
        let inside = closed.unwrap_or_else(|| rest.split("\n\n\n").next().unwrap_or(rest));
        let start = body_start(inside)?;
        let body = &inside[start..];
        let body = if closed.is_some() { body } else { body.split([';', ',', '(']).next()? };
        let offset = at + 5 + label.len() + 5 + start;
        Some(offset..offset + body.trim_end().len())
    });
    bodies.map(|span| Secret { kind: PRIVATE_KEY, span, certainty: Certainty::Certain }).collect()
}

fn body_start(inside: &str) -> Option<usize> {
    let mut start = 0;
    for run in inside.as_bytes().split(|it| !it.is_ascii_alphanumeric() && !b"+/".contains(it)) {
        if start > HEADER_ROOM {
            break;
        }
        let has = |class: fn(&u8) -> bool| run.iter().any(class);
        // An escaped line break leaves its `n` at the front of the run.
        let skip = usize::from(start > 0 && inside.as_bytes()[start - 1] == b'\\');
        let mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
        if run.len() >= SHORTEST_LINE && mixed && (has(u8::is_ascii_digit) || run.len() >= 60) {
            return Some(start + skip);
        }
        start += run.len() + 1;
    }
    None
}
