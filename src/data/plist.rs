//! Property lists in the old form. A `.strings` file is a dictionary without its braces.

use super::{Cursor, DEEPEST, Failure, Node, Value};

struct Parser<'a> {
    at: Cursor<'a>,
    /// Where the entry's first string that holds a line break starts. A lost quote makes one.
    runaway: Option<usize>,
}

pub fn parse(text: &str) -> Result<Node, Failure> {
    let mut parser = Parser { at: Cursor::new(text), runaway: None };
    let value = if parser.peek()? == Some('{') { parser.value(0)? } else { parser.entries(0)? };
    match parser.peek()? {
        Some(_) => Err(parser.at.invalid("there is more after the end of the document")),
        None => Ok(Node { line: 1, value }),
    }
}

impl Parser<'_> {
    /// The next character that is neither space nor comment.
    fn peek(&mut self) -> Result<Option<char>, Failure> {
        loop {
            self.at.take_while(|c| c.is_ascii_whitespace() || "\u{b}\u{2028}\u{2029}".contains(c));
            if self.at.take("//") {
                self.at.take_while(|c| c != '\n' && c != '\r');
            } else if self.at.take("/*") {
                self.at.through("*/", "a comment")?;
            } else {
                return Ok(self.at.rest.chars().next());
            }
        }
    }

    fn take(&mut self, sign: &str) -> Result<bool, Failure> {
        self.peek()?;
        Ok(self.at.take(sign))
    }

    fn expect(&mut self, sign: &str, cause: &str) -> Result<(), Failure> {
        let line = self.at.line;
        match (self.take(sign)?, self.runaway) {
            (true, _) => Ok(()),
            (false, Some(start)) => Err(Failure::at(start, "a string is not closed")),
            (false, None) => Err(Failure::at(line, cause)),
        }
    }

    fn entries(&mut self, depth: usize) -> Result<Value, Failure> {
        let mut entries = Vec::new();
        while !matches!(self.peek()?, None | Some('}')) {
            self.runaway = None;
            let (line, key) = (self.at.line, self.string()?);
            // A key alone is its own value.
            let value = if self.peek()? == Some(';') {
                Value::Scalar(key.clone())
            } else {
                self.expect("=", "= is missing after the key")?;
                self.value(depth + 1)?
            };
            self.expect(";", "a semicolon is missing, or a quote lacks its backslash")?;
            entries.push((key, Node { line, value }));
        }
        Ok(Value::Map(entries.into()))
    }

    fn value(&mut self, depth: usize) -> Result<Value, Failure> {
        if depth > DEEPEST {
            Err(Failure::TooDeep)
        } else if self.take("{")? {
            let entries = self.entries(depth)?;
            self.expect("}", "a closing brace is missing")?;
            Ok(entries)
        } else if self.take("(")? {
            let mut items = Vec::new();
            while !self.take(")")? {
                items.push(Node { line: self.at.line, value: self.value(depth + 1)? });
                if !self.take(",")? {
                    self.expect(")", "a comma or ) is missing")?;
                    break;
                }
            }
            Ok(Value::List(items))
        } else if self.take("<")? {
            Ok(Value::Scalar(self.at.through(">", "binary data")?.to_owned()))
        } else {
            self.string().map(Value::Scalar)
        }
    }

    /// Escapes stay as written, which is how code spells the same key.
    fn string(&mut self) -> Result<String, Failure> {
        let line = self.at.line;
        if self.at.rest.starts_with(['"', '\'']) {
            let text = self.at.quoted()?;
            self.runaway = self.runaway.or(text.contains('\n').then_some(line));
            return Ok(text.to_owned());
        }
        match self.at.take_while(|c| c.is_ascii_alphanumeric() || "_$/:.-".contains(c)) {
            "" => Err(self.at.invalid("a string in straight quotes is expected")),
            word => Ok(word.to_owned()),
        }
    }
}
