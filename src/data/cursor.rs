//! A place in a text that knows its line, for the parsers that are written by hand.

use super::Failure;

pub struct Cursor<'a> {
    pub rest: &'a str,
    pub line: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    /// Passes `length` bytes, and gives them.
    pub fn advance(&mut self, length: usize) -> &'a str {
        let (passed, rest) = self.rest.split_at(length);
        self.line += passed.matches('\n').count();
        self.rest = rest;
        passed
    }

    pub fn take(&mut self, text: &str) -> bool {
        let found = self.rest.starts_with(text);
        self.advance(if found { text.len() } else { 0 });
        found
    }

    pub fn take_while(&mut self, passes: impl Fn(char) -> bool) -> &'a str {
        self.advance(self.rest.find(|c| !passes(c)).unwrap_or(self.rest.len()))
    }

    /// Passes `end`, and gives what stood before it. `what` names the thing that `end` closes.
    pub fn through(&mut self, end: &str, what: &str) -> Result<&'a str, Failure> {
        let length =
            self.rest.find(end).ok_or_else(|| self.invalid(format!("{what} is not closed")))?;
        Ok(&self.advance(length + end.len())[..length])
    }

    /// Passes a string that its first character opens and closes, and gives its inside as written.
    pub fn quoted(&mut self) -> Result<&'a str, Failure> {
        let (mut bytes, mut escaped) = (self.rest.bytes(), false);
        let quote = bytes.next();
        let length = bytes.position(|byte| {
            let ends = Some(byte) == quote && !escaped;
            escaped = byte == b'\\' && !escaped;
            ends
        });
        let length = length.ok_or_else(|| self.invalid("a string is not closed"))?;
        Ok(&self.advance(length + 2)[1..=length])
    }

    pub fn invalid(&self, cause: impl Into<String>) -> Failure {
        Failure::at(self.line, cause)
    }
}
