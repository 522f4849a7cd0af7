//! A component as one script: its own scripts, and the code in its markup on the same lines.

use super::components;
use crate::lang::prelude::*;

/// The pieces of a component's program, each with the byte at which it stands in the file.
pub struct Program<'a> {
    text: &'a str,
    pieces: Vec<(usize, String)>,
}

impl<'a> Program<'a> {
    pub fn of(text: &'a str) -> Self {
        let scripts = components::scripts(text).into_iter();
        Self { text, pieces: scripts.map(|it| (it.start, text[it].to_owned())).collect() }
    }

    pub fn expression(&mut self, at: usize, code: &str) {
        self.pieces.extend((!code.trim().is_empty()).then(|| (at, format!("({code})"))));
    }

    pub fn statements(&mut self, at: usize, code: &str) {
        self.pieces.push((at, code.to_owned()));
    }

    /// Every word of a pattern counts as bound, and for the whole file.
    pub fn binding(&mut self, at: usize, pattern: &str) {
        const RESERVED: &str = "default class null true false typeof in new function import void \
            this extends const enum for if do case delete switch with return export";
        let is_name = |it: &&str| !it.starts_with(char::is_numeric) && !listed(RESERVED, it);
        self.pieces.extend(words(pattern).filter(is_name).map(|it| (at, format!("var {it}"))));
    }

    /// The pieces, each on its own line of the file.
    pub fn code(mut self) -> String {
        self.pieces.sort_by_key(|it| it.0);
        let (mut code, mut seen, mut owed) = (String::new(), 0, 0_usize);
        for (at, piece) in &self.pieces {
            let passed = self.text[seen..*at].matches('\n').count();
            code.extend(std::iter::repeat_n('\n', passed.saturating_sub(owed)));
            owed = owed.saturating_sub(passed) + piece.matches('\n').count();
            seen = *at;
            code.push_str(piece);
            code.push(';');
        }
        code
    }

    /// A component that holds nothing but this program.
    pub fn component(self) -> String {
        let language = components::extension(self.text);
        let generics =
            components::generics(self.text).flat_map(words).collect::<Vec<_>>().join(",");
        format!("<script lang=\"{language}\" generics=\"{generics}\">{}</script>", self.code())
    }
}
