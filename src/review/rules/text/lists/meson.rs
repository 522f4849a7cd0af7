//! `meson.build`.

use std::collections::HashSet;

use super::Kind;
use super::blocks::Blocks;
use super::item::{COMPILED, Item, is_source};
use crate::data::{Cursor, Failure};
use crate::paths;
use crate::words::{is_word_char, listed};

pub const KIND: Kind = Kind {
    language: Some("Meson"),
    sources: COMPILED,
    takes_all: |_, _| false,
    ignores_case: false,
    read,
};

const KEYWORDS: &str = "if elif else endif foreach endforeach and or not in break continue";
/// The functions whose plain arguments are all files.
const READERS: &str = "files install_data install_headers install_man";
const TARGETS: &str =
    "executable library shared_library static_library both_libraries shared_module";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token<'a> {
    Text(&'a str),
    Word(&'a str),
    Sign(char),
}

/// An open bracket, with the function and the keyword argument that it lies in.
#[derive(Clone, Copy, Default)]
struct Bracket<'a> {
    closer: char,
    line: usize,
    function: &'a str,
    keyword: &'a str,
}

fn read(path: &str, text: &str) -> Result<Vec<Item>, Failure> {
    // A string that runs over a line end is allowed, but is the likeliest cause of a later fault.
    let mut runaway = None;
    let items = tokens(text, &mut runaway).and_then(|tokens| items(path, &tokens));
    items.map_err(|failure| {
        runaway.map_or(failure, |line| Failure::at(line, "a string is not closed"))
    })
}

fn tokens<'a>(
    text: &'a str,
    runaway: &mut Option<usize>,
) -> Result<Vec<(Token<'a>, usize)>, Failure> {
    let (mut at, mut tokens) = (Cursor::new(text), Vec::new());
    loop {
        at.take_while(char::is_whitespace);
        if at.rest.starts_with("f'") {
            at.advance(1);
        }
        let (Some(first), line) = (at.rest.chars().next(), at.line) else { return Ok(tokens) };
        let token = match first {
            '#' => {
                at.take_while(|c| c != '\n');
                continue;
            }
            '"' => return Err(at.invalid("a string takes single quotes")),
            '\'' if at.take("'''") => Token::Text(at.through("'''", "a string")?),
            '\'' => {
                let text = at.quoted()?;
                *runaway = runaway.or(text.contains('\n').then_some(line));
                Token::Text(text)
            }
            _ if is_word_char(first) => Token::Word(at.take_while(is_word_char)),
            _ => {
                at.advance(first.len_utf8());
                Token::Sign(first)
            }
        };
        tokens.push((token, line));
    }
}

fn items(path: &str, tokens: &[(Token<'_>, usize)]) -> Result<Vec<Item>, Failure> {
    let (mut open, mut blocks) = (Vec::<Bracket<'_>>::new(), Blocks::default());
    let (mut items, mut made, mut previous) = (Vec::new(), HashSet::new(), (Token::Sign(';'), 0));
    let is_value = |token| match token {
        Token::Text(_) => true,
        Token::Word(word) => !listed(KEYWORDS, word),
        Token::Sign(_) => false,
    };
    for (at, &(token, line)) in tokens.iter().enumerate() {
        let (before, line_before) = std::mem::replace(&mut previous, (token, line));
        let inside = open.last().copied().unwrap_or_default();
        let follows_value = is_value(before) || matches!(before, Token::Sign(')' | ']' | '}'));
        if is_value(token) && follows_value && (!open.is_empty() || line == line_before) {
            return Err(Failure::at(line_before, "a comma or a closing bracket is missing"));
        }
        match (token, before, open.last_mut()) {
            (Token::Sign('('), Token::Word(function), _) => {
                open.push(Bracket { closer: ')', line, function, keyword: "" });
            }
            (Token::Sign('('), ..) => open.push(Bracket { closer: ')', line, ..inside }),
            (Token::Sign('['), ..) => open.push(Bracket { closer: ']', line, ..inside }),
            (Token::Sign('{'), ..) => {
                open.push(Bracket { closer: '}', line, function: "{", keyword: "" });
            }
            (Token::Sign(closer @ (')' | ']' | '}')), ..) => {
                let innermost = open.pop();
                if innermost.is_none_or(|it| it.closer != closer) {
                    return Err(Failure::at(
                        line,
                        format!("{closer} closes no bracket of its kind"),
                    ));
                }
            }
            (Token::Sign(':'), Token::Word(word), Some(bracket)) => bracket.keyword = word,
            (Token::Word(word), _, None) => blocks.note(&["if", "foreach"], word, line)?,
            (Token::Text(text), ..) if inside.keyword == "output" => _ = made.insert(text),
            (Token::Text(text), ..) => {
                let after = tokens.get(at + 1).map(|(token, _)| *token);
                let is_piece = matches!(after, Some(Token::Sign('/' | '+' | '.')))
                    || matches!(before, Token::Sign('/' | '+'));
                items.extend(inside.item(paths::folder(path), text, line).filter(|_| !is_piece));
            }
            _ => {}
        }
    }
    if let Some(bracket) = open.last() {
        return Err(Failure::at(bracket.line, "a bracket is not closed"));
    }
    items.retain(|it| it.is_exact || !made.contains(paths::name(&it.path)));
    blocks.end().map(|()| items)
}

impl Bracket<'_> {
    fn item(&self, folder: &str, text: &str, line: usize) -> Option<Item> {
        let is_plain = matches!(self.keyword, "" | "sources");
        let is_input =
            self.keyword == "input" && listed("configure_file custom_target", self.function);
        match self.function {
            "subdir" if is_plain => Item::exact(folder, &format!("{text}/meson.build"), line),
            "" if is_source(text) => Item::loose(text, line),
            function => {
                let is_file =
                    listed(READERS, function) || (listed(TARGETS, function) && is_source(text));
                Item::exact(folder, text, line).filter(|_| is_input || (is_plain && is_file))
            }
        }
    }
}
