//! Blocks that open with a word such as `if`, and close with `end` before that word.

use std::collections::HashMap;

use crate::data::Failure;

/// The open ones, each with its line.
#[derive(Default)]
pub struct Blocks {
    open: Vec<(&'static str, usize)>,
    /// How many of each kind are open.
    counts: HashMap<&'static str, usize>,
}

impl Blocks {
    /// Takes the first word of a statement. `openers` are all that open a block.
    pub fn note(
        &mut self,
        openers: &[&'static str],
        word: &str,
        line: usize,
    ) -> Result<(), Failure> {
        if let Some(opener) = openers.iter().find(|it| **it == word) {
            self.open.push((opener, line));
            *self.counts.entry(opener).or_default() += 1;
        } else if let Some(closed) = word.strip_prefix("end").filter(|it| openers.contains(it)) {
            if !self.is_inside(closed) {
                return Err(Failure::at(line, format!("{word} has no {closed}")));
            }
            let Some((opener, _)) = self.open.pop_if(|(open, _)| *open == closed) else {
                return self.end();
            };
            self.counts.entry(opener).and_modify(|count| *count -= 1);
        } else if matches!(word, "else" | "elseif" | "elif") && !self.is_inside("if") {
            return Err(Failure::at(line, format!("{word} has no if")));
        }
        Ok(())
    }

    pub fn is_inside(&self, opener: &str) -> bool {
        self.counts.get(opener).is_some_and(|count| *count > 0)
    }

    pub fn end(&self) -> Result<(), Failure> {
        self.open.last().map_or(Ok(()), |(open, line)| {
            Err(Failure::at(*line, format!("{open} has no end{open}")))
        })
    }
}
