//! What a print or a log call says, judged by its shape: a message for a user reads differently
//! from a probe for its author.

use super::calls::Call;
use crate::review::languages::words::{humps, listed};
use crate::review::languages::{Language, Node, definitions};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A marker such as `here`, `asdf` or `!!!!`.
    Marker,
    /// Values under their own names: `"total", total`.
    Echo,
    /// Values and no words.
    Bare,
    /// A few words in lower case, with or without values.
    Terse,
    Message,
}

impl Shape {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Marker => "a throwaway marker",
            Self::Echo => "a value under its own name",
            Self::Bare => "a bare value",
            Self::Terse => "a terse note",
            Self::Message => "a note out of keeping with its file",
        }
    }
}

const TEXT: &[&str] = &[
    "string_fragment",
    "string_content",
    "interpreted_string_literal_content",
    "raw_string_literal_content",
    "raw_string",
    "word",
];

const MARKERS: &str = "here there hi hello hey test testing foo bar baz asdf asd qwe lol wtf blah \
    yo xxx aaa zzz got called reached hit debug dbg hmm huh ping boom works i am im in we are";

/// The literal words and the values of a call.
pub struct Said<'a> {
    pub label: String,
    pub values: Vec<&'a str>,
}

impl<'a> Said<'a> {
    pub fn by(call: Call<'a>) -> Self {
        let mut said = Self { label: String::new(), values: Vec::new() };
        for argument in call.arguments() {
            let option = argument.kind() == "word" && argument.text().starts_with('-');
            if !option && !matches!(argument.text(), "stderr" | "os.Stderr") {
                said.read(argument);
            }
        }
        said
    }

    fn read(&mut self, node: Node<'a>) {
        let joins = ["binary_expression", "binary_operator", "concatenation", "argument_list"];
        if node.is(TEXT) {
            self.read_text(node.text());
        } else if node.is(&[
            "interpolation",
            "template_substitution",
            "expansion",
            "simple_expansion",
        ]) {
            self.values.push(node.text());
        } else if node.is(&["escape_sequence", "string_start", "string_end", "keyword_argument"]) {
            self.label.push(' ');
        } else if node.kind().contains("string") || node.is(&joins) {
            node.children().for_each(|part| self.read(part));
        } else if let Some(arguments) = node.field("arguments").filter(|_| is_format(node)) {
            let template = node.field("function").and_then(|it| it.field("object"));
            template.into_iter().chain([arguments]).for_each(|part| self.read(part));
        } else {
            self.values.push(node.text());
        }
    }

    /// Takes out the placeholders of format strings. Those of Rust may name a value.
    fn read_text(&mut self, text: &'a str) {
        let mut rest = text;
        while let Some(at) = rest.find(['{', '%', '\\']) {
            self.label.extend([&rest[..at], " "]);
            let tail = &rest[at + 1..];
            let end = if rest[at..].starts_with('{') {
                let end = tail.find('}');
                let name = end.and_then(|end| tail[..end].split(':').next());
                self.values.extend(name.filter(|it| !it.is_empty()));
                end
            } else {
                tail.find(|c: char| c.is_ascii_alphabetic() && !"lzh".contains(c))
                    .filter(|it| *it < 6)
            };
            rest = &tail[end.map_or(0, |end| end + 1)..];
        }
        self.label.extend([rest, " "]);
    }

    /// Whether it says something, in three words at most and not as a sentence.
    pub fn is_brief(&self) -> bool {
        let words =
            self.label.split_whitespace().filter(|it| it.contains(char::is_alphabetic)).count();
        words <= 3 && words + self.values.len() > 0 && !self.label.trim_end().ends_with(['.', '!'])
    }

    /// Whether it tells of something that went wrong.
    pub fn is_alarm(&self) -> bool {
        const ALARMS: &str = "err error errors exception fail failed failure warn warning invalid unknown \
            unexpected unsupported unable cannot could couldn found supported missing deprecated usage fatal panic";
        let parts = self.values.iter().copied().chain([self.label.as_str()]);
        parts.flat_map(humps).any(|word| listed(ALARMS, &word))
    }

    pub fn shape(&self) -> Shape {
        let label = self.label.trim();
        let words = humps(label);
        let named: Vec<String> = self.values.iter().flat_map(|it| humps(it)).collect();
        let is_marker = |word: &String| {
            let repeats =
                word.len() > 2 && word.chars().all(|c| c.is_alphabetic() && word.starts_with(c));
            repeats || listed(MARKERS, word.trim_end_matches(|c: char| c.is_ascii_digit()))
        };
        let shouts = ["!!!", "???", "@@@", "$$$", ">>>>", "DEBUG", "XXX"]
            .iter()
            .any(|it| label.contains(it));
        let trails = label.ends_with("....") && words.len() == 1;
        let is_count = |word: &String| word.parse::<u32>().is_ok();
        if trails
            || shouts
                && words.len() <= 4
                && !label.starts_with("[DEBUG]")
                && !label.contains("warn")
                && !label.contains("WARN")
            || words.iter().any(is_marker)
                && words.len() <= 3
                && words.iter().all(|it| is_marker(it) || is_count(it))
        {
            Shape::Marker
        } else if words.is_empty() {
            if self.values.is_empty() { Shape::Message } else { Shape::Bare }
        } else if words.iter().all(|word| named.contains(word)) {
            Shape::Echo
        } else if label.split_whitespace().count() <= 3
            && label.starts_with(char::is_lowercase)
            && !label.ends_with(['.', '!'])
        {
            Shape::Terse
        } else {
            Shape::Message
        }
    }
}

/// A value that is itself a message.
pub fn is_report(value: &str) -> bool {
    let names =
        "e err error ex exception msg message usage help stdout stderr output line text warning";
    humps(value).last().is_some_and(|word| listed(names, word))
}

fn is_format(call: Node) -> bool {
    let name = call.field("name").or_else(|| call.field("function")).map_or("", Node::text);
    name.ends_with("format") || name == "fmt.Sprintf"
}

/// Whether the code around a call shows that the output is meant: an error handler, a test of a
/// verbosity flag, or a function whose name says that it prints.
pub fn is_meant(language: Language, call: Node) -> bool {
    const PRINTERS: &str = "print println log logger logging debug dump show usage help report display \
        output trace warn version verbose echo banner summary example die fatal prompt";
    const FLAGS: &str = "debug verbose verbosity trace quiet silent dry err print log logging dev development help version";
    let speaks = |name: &str| humps(name).iter().any(|word| listed(PRINTERS, word));
    call.ancestors().any(|around| {
        around.is(&["catch_clause", "except_clause", "rescue", "macro_definition"])
            || around.is(&["preproc_ifdef", "preproc_if"])
                && around.text().lines().next().is_some_and(speaks)
            || humps(around.field_text("condition")).iter().any(|word| listed(FLAGS, word))
            || around.kind() == "match_arm" && around.field_text("pattern").starts_with("Err")
            || around.kind() == "call_expression"
                && around != call
                && around.field("function").is_some_and(|it| it.field_text("property") == "catch")
            || definitions::name_of(language, around).is_some_and(|(name, kind)| {
                kind == definitions::Kind::Function && speaks(name.text())
            })
    })
}
