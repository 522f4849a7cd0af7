//! Blocks that open with a word such as `if`, and close with `end` before that word.

use crate::data::Failure;

/// The open ones, each with its line.
#[derive(Default)]
pub struct Blocks(Vec<(&'static str, usize)>);

impl Blocks {
    /// Takes the first word of a statement. `openers` are all that open a block.
    pub fn note(
        &mut self,
        openers: &[&'static str],
        word: &str,
        line: usize,
    ) -> Result<(), Failure> {
        if let Some(opener) = openers.iter().find(|it| **it == word) {
            self.0.push((opener, line));
        } else if let Some(closed) = word.strip_prefix("end").filter(|it| openers.contains(it)) {
            if !self.is_inside(closed) {
                return Err(Failure::at(line, format!("{word} has no {closed}")));
            }
            if self.0.pop_if(|(open, _)| *open == closed).is_none() {
                return self.end();
            }
        } else if matches!(word, "else" | "elseif" | "elif") && !self.is_inside("if") {
            return Err(Failure::at(line, format!("{word} has no if")));
        }
        Ok(())
    }

    pub fn is_inside(&self, opener: &str) -> bool {
        self.0.iter().any(|(open, _)| *open == opener)
    }

    pub fn end(&self) -> Result<(), Failure> {
        self.0.last().map_or(Ok(()), |(open, line)| {
            Err(Failure::at(*line, format!("{open} has no end{open}")))
        })
    }
}
