//! Brackets and quotes that are left open, found without a grammar.
//!
//! A grammar fails on macros, on conditional code and on syntax newer than itself. How a language
//! writes comments and strings hardly ever changes, and its brackets always pair up.

use crate::words::is_word_char;

/// How deep strings may lie within the values of other strings.
const MOST_NESTED: usize = 50;

pub struct Quoting {
    pub comments_nest: bool,
    /// Whether `#if` and its kin choose among lines that need not be whole on their own.
    pub has_directives: bool,
    /// What starts between two texts, if it is neither plain code nor a `//` or `/*` comment.
    pub piece: fn(&str, &str) -> Option<Piece>,
}

pub enum Piece {
    /// So many bytes without code.
    Opaque(usize),
    Quoted(Quoted),
}

pub struct Quoted {
    /// The length of what opens it.
    pub opener: usize,
    pub closer: String,
    pub has_escapes: bool,
    pub spans_lines: bool,
    /// What stands for itself, though it starts like the closer or a value.
    pub literals: &'static [&'static str],
    /// What opens a value within it. The first bracket in that is the one to be closed.
    pub value: Option<&'static str>,
}

impl Quoted {
    /// Between two of the same sign on one line, with escapes.
    pub fn plain(quote: &str) -> Self {
        Self { has_escapes: true, spans_lines: false, ..Self::raw(quote.len(), quote) }
    }

    /// Up to the closer, whatever stands before that.
    pub fn raw(opener: usize, closer: &str) -> Self {
        let closer = closer.to_owned();
        Self { opener, closer, has_escapes: false, spans_lines: true, literals: &[], value: None }
    }
}

/// The length of the rest of a line.
pub fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

/// How many times a text starts with a sign.
pub fn run_of(sign: char, text: &str) -> usize {
    text.len() - text.trim_start_matches(sign).len()
}

/// The word with which a text ends.
pub fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_word_char).len()..]
}

/// The line and the cause of the first fault. With directives, it has to be there whether the
/// conditions hold or not, unless it is a parenthesis left open: those do not straddle conditions.
pub fn fault(text: &str, quoting: &Quoting) -> Option<(usize, String)> {
    let read = |conditions_hold| {
        Reader { text, at: 0, quoting, conditions_hold, depth: 0 }.code(false).err()
    };
    let (at, cause) = read(true)?;
    if quoting.has_directives && !text[at..].starts_with('(') {
        read(false)?;
    }
    Some((text[..at].matches('\n').count() + 1, cause))
}

/// A byte and a cause.
type Fault = (usize, String);

struct Reader<'a> {
    text: &'a str,
    at: usize,
    quoting: &'a Quoting,
    /// Whether the first branch of each `#if` is read, or else its `#else`.
    conditions_hold: bool,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn step(&mut self) {
        self.at += self.rest().chars().next().map_or(0, char::len_utf8);
    }

    /// Reads to the end of the text, or of a value within a string.
    fn code(&mut self, is_value: bool) -> Result<(), Fault> {
        let mut open: Vec<(usize, char)> = Vec::new();
        while let Some(sign) = self.rest().chars().next() {
            if self.skip_other_than_code()? {
                continue;
            }
            if "([{".contains(sign) {
                open.push((self.at, sign));
            } else if let Some(kind) = ")]}".find(sign) {
                match open.pop() {
                    Some((_, opener)) if "([{".find(opener) == Some(kind) => {}
                    Some((at, opener)) if opener != '{' => return Err(unclosed(at, opener)),
                    None | Some(_) => return Err((self.at, format!("a `{sign}` closes nothing"))),
                }
            }
            self.step();
            if is_value && open.is_empty() {
                break;
            }
        }
        open.pop().map_or(Ok(()), |(at, opener)| Err(unclosed(at, opener)))
    }

    fn skip_other_than_code(&mut self) -> Result<bool, Fault> {
        let (before, rest) = (&self.text[..self.at], self.rest());
        let starts_line = || {
            let before = before.trim_end_matches([' ', '\t', '\u{feff}']);
            before.is_empty() || before.ends_with('\n')
        };
        match (self.quoting.piece)(before, rest) {
            Some(Piece::Opaque(length)) => self.at += length.max(1),
            Some(Piece::Quoted(quoted)) => self.quoted(&quoted)?,
            None if rest.starts_with("//") => self.at += line_length(rest),
            None if rest.starts_with("/*") => self.comment()?,
            None if self.quoting.has_directives && rest.starts_with('#') && starts_line() => {
                self.directive();
            }
            None => return Ok(false),
        }
        Ok(true)
    }

    fn comment(&mut self) -> Result<(), Fault> {
        let (start, mut depth) = (self.at, 1);
        self.at += 2;
        while depth > 0 {
            if self.rest().starts_with("*/") {
                (depth, self.at) = (depth - 1, self.at + 2);
            } else if self.quoting.comments_nest && self.rest().starts_with("/*") {
                (depth, self.at) = (depth + 1, self.at + 2);
            } else if self.rest().is_empty() {
                return Err((start, "a comment is never closed".into()));
            } else {
                self.step();
            }
        }
        Ok(())
    }

    fn quoted(&mut self, quoted: &Quoted) -> Result<(), Fault> {
        let start = self.at;
        self.at += quoted.opener;
        loop {
            let rest = self.rest();
            let value = quoted.value.filter(|it| rest.starts_with(it) && self.depth < MOST_NESTED);
            if let Some(literal) = quoted.literals.iter().find(|it| rest.starts_with(**it)) {
                self.at += literal.len();
            } else if rest.starts_with(&quoted.closer) {
                self.at += quoted.closer.len();
                return Ok(());
            } else if let Some(value) = value {
                self.at += value.find(['(', '{']).unwrap_or_default();
                self.depth += 1;
                self.code(true)?;
                self.depth -= 1;
            } else if rest.is_empty() || rest.starts_with('\n') && !quoted.spans_lines {
                return Err((start, "a string is never closed".into()));
            } else {
                self.at += usize::from(quoted.has_escapes && rest.starts_with('\\'));
                self.at += usize::from(self.rest().starts_with("\r\n"));
                self.step();
            }
        }
    }

    /// Skips a directive, and the branches that this reading does not take.
    fn directive(&mut self) {
        let line = self.directive_line();
        let is_off = listed_start(line, &["if 0", "if false"]);
        if line.starts_with("if") && (is_off || !self.conditions_hold && !self.is_guard(line)) {
            self.skip_branches(true);
        } else if line.starts_with("el") {
            self.skip_branches(false);
        }
    }

    /// Whether a directive keeps a header from being read twice.
    fn is_guard(&self, line: &str) -> bool {
        let next = self.rest().trim_start().strip_prefix("#define ");
        let defined = next.and_then(|it| it.split_whitespace().next());
        defined.is_some_and(|it| line.contains(it))
    }

    /// Moves past the lines of one directive, and gives what follows its `#`.
    fn directive_line(&mut self) -> &'a str {
        let start = self.rest();
        loop {
            let line = &self.rest()[..line_length(self.rest())];
            let comment = line.rfind("/*").filter(|at| {
                !line[*at..].contains("*/")
                    && !line[..*at].contains(['"', '<'])
                    && !line[..*at].contains("//")
            });
            if let Some(at) = comment {
                self.at += self.rest()[at..].find("*/").map_or(line.len(), |end| at + end);
                if self.rest().starts_with("*/") {
                    continue;
                }
                break;
            }
            self.at += line.len();
            if !line.trim_end().ends_with('\\') || self.rest().is_empty() {
                break;
            }
            self.at += 1;
        }
        start[1..line_length(start)].trim()
    }

    /// Moves past the `#endif` of the current branch, or past an `#else` before that.
    fn skip_branches(&mut self, stops_at_else: bool) {
        let mut depth = 0;
        while !self.rest().is_empty() {
            self.at = self.text.len() - self.rest().trim_start().len();
            if !self.rest().starts_with('#') {
                self.at += line_length(self.rest());
                continue;
            }
            let line = self.directive_line();
            if depth == 0
                && (line.starts_with("endif") || stops_at_else && line.starts_with("else"))
            {
                return;
            }
            depth += i32::from(line.starts_with("if")) - i32::from(line.starts_with("endif"));
        }
    }
}

fn listed_start(line: &str, starts: &[&str]) -> bool {
    starts
        .iter()
        .any(|it| line.strip_prefix(it).is_some_and(|rest| !rest.starts_with(is_word_char)))
}

fn unclosed(at: usize, opener: char) -> Fault {
    (at, format!("a `{opener}` is never closed"))
}

#[cfg(test)]
mod tests {
    use super::super::languages::ALL;

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_fault_in_any_text_is_on_one_of_its_lines(
            text in r#"(<\?php |\?>|<<<A|A|R|é|#if a|#else|#endif|"""|/\*|\*/|[(){}\[\]"'`$@#/\\\n ]){0,40}"#
        ) {
            for fault in ALL.iter().filter_map(|it| it.syntax.lexical_fault) {
                let lines = text.matches('\n').count() + 1;
                assert!(fault(&text).is_none_or(|(line, _)| line <= lines));
            }
        }
    }
}
