//! Svelte components.

use super::javascript::program::Program;
use super::javascript::{self, components};
use crate::lang::prelude::*;

pub const SPEC: Spec = Spec {
    extensions: "svelte",
    interpreters: "",
    grammar: components::grammar,
    markup: Some(Markup {
        as_script,
        breakpoint: Some(("{@debug}", "{@debug")),
        ..components::MARKUP
    }),
    ..javascript::SPEC
};

/// The code of the markup is in its braces, and in the tags that name a component.
fn as_script(text: &str) -> String {
    let (mut program, markup) = (Program::of(text), components::visible(text));
    let (mut at, mut is_in_tag, mut is_quoted) = (0, false, false);
    while let Some(start) = markup[at..].find(['{', '<', '>', ':', '"']).map(|it| at + it) {
        let (before, rest) = (&markup[..start], &markup[start + 1..]);
        let word =
            rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        at = start + 1;
        match markup.as_bytes()[start] {
            b'{' => {
                let Some(code) = until_closed(rest) else { break };
                let attribute = before.rsplit(char::is_whitespace).next().unwrap_or_default();
                if attribute.starts_with("let:") {
                    program.binding(at, code);
                } else {
                    block(&mut program, at, code);
                }
                at += code.len() + 1;
            }
            b'"' => is_quoted ^= is_in_tag,
            _ if is_quoted => {}
            b'>' => is_in_tag = false,
            b'<' => {
                is_in_tag = !word.is_empty();
                if word.starts_with(char::is_uppercase) {
                    program.expression(at, word);
                }
            }
            _ => match before.rsplit(char::is_whitespace).next() {
                Some("let") if is_in_tag => program.binding(at, word),
                Some("use" | "transition" | "in" | "out" | "animate") if is_in_tag => {
                    program.expression(at, word);
                }
                _ => {}
            },
        }
    }
    program.component()
}

/// The text up to the brace that closes one which is already open.
fn until_closed(text: &str) -> Option<&str> {
    let mut depth = 1;
    let closes = |c: char| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    };
    text.find(closes).map(|end| &text[..end])
}

fn block(program: &mut Program, at: usize, whole: &str) {
    let code = whole.trim_start();
    let place = |tail: &str| at + whole.len() - tail.len();
    let (keyword, rest) = match code.strip_prefix(":else if") {
        Some(rest) => ("#if", rest),
        None => code.split_once(char::is_whitespace).unwrap_or((code, "")),
    };
    // `{#each list as item}` and `{#await promise then value}` bind what follows the word.
    let split = |words: &[&'static str]| {
        let all = words.iter().flat_map(|it| places(rest, it));
        all.filter(|it| it.0.ends_with(char::is_whitespace)).max_by_key(|it| it.0.len())
    };
    match keyword {
        "#each" | "#await" => {
            let parts = split(if keyword == "#each" { &["as"] } else { &["then", "catch"] });
            let (value, pattern) = parts.unwrap_or(("", rest));
            program.expression(place(rest), value);
            program.binding(place(pattern), pattern);
        }
        ":then" | ":catch" | "#snippet" => program.binding(place(rest), rest),
        "@const" | "const" | "let" => program.statements(place(rest), &format!("var {rest}")),
        "#if" | "#key" | "@html" | "@render" | "@attach" => program.expression(place(rest), rest),
        _ if code.starts_with(['/', ':', '#', '@']) => {}
        _ => {
            let code = code.trim_start_matches("...");
            program.expression(place(code), code);
        }
    }
}
