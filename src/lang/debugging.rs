//! Breakpoints and prints, and what a print or a log call says.

use super::calls::Call;
use super::{Kinds, Marks, Model, Node, Words};
use crate::indexed::Indexed;
use crate::words::{is_word_char, listed};

pub struct DebugSpec {
    /// The name of the breakpoint that a node is.
    pub breakpoint: fn(Node<'_>) -> Option<&str>,
    /// What one does, to follow "It".
    pub breakpoint_effect: &'static str,

    pub(super) prints: Words,
    /// Calls that are prints when their first argument is standard error.
    pub(super) stream_prints: Words,
    /// What prints whatever follows it after `<<`.
    pub(super) streams: Words,
    /// How standard error is written as an argument.
    pub(super) stderr: Words,
    /// Whether standard error is where a program's own messages go.
    pub(super) stderr_is_for_messages: bool,
    /// Whether printing is how code gives its results.
    pub prints_are_results: bool,
    /// Whether prints go to a log, whatever else goes there.
    pub console_is_a_log: bool,
    /// Whether no user sees what a file prints.
    pub is_unseen: fn(&Model) -> bool,
    /// Whether something takes the value or the output of a print.
    pub is_consumed: fn(Node) -> bool,
    /// Whether a node handles an error, or is a template for code elsewhere.
    pub is_handler: fn(Node) -> bool,
    /// Signs that a file is a program's entry point.
    pub entry_points: Marks,
    /// Prints that exist for looking at values.
    pub(super) dumps: Words,
    /// Formats and methods that do.
    pub(super) dump_formats: Marks,
    /// How a value starts that only a developer wants to see.
    pub(super) dump_values: Marks,
    /// The formats that are out of place even in a log.
    pub raw_formats: Marks,
    /// Whether a print of values without words has the typical form of a probe.
    pub is_bare_probe: fn(Call, &PrintArgs) -> bool,
    /// The command that a node is, if it turns on tracing that the old text did not have.
    pub starts_tracing: fn(Node, &Indexed) -> Option<&'static str>,

    /// The literal text within a string.
    pub(super) text: Kinds,
    /// A value within a string.
    pub(super) interpolations: Kinds,
    /// A text by itself that makes a value of the word after it, where the grammar does not.
    pub(super) value_sign: Option<&'static str>,
    /// What is neither text nor a value: a quote, an escape, an option.
    pub(super) blanks: Kinds,
    /// What joins text and values, other than a string.
    pub(super) joins: Kinds,
    /// The functions that fill in a format, besides those whose names end in `format`.
    pub(super) formatters: Words,
}

impl DebugSpec {
    pub(super) const BASE: Self = Self {
        breakpoint: |_| None,
        breakpoint_effect: "stops the program for a debugger",
        prints: "",
        stream_prints: "",
        streams: "",
        stderr: "stderr",
        stderr_is_for_messages: false,
        prints_are_results: false,
        console_is_a_log: false,
        is_unseen: |_| false,
        is_consumed: |_| false,
        is_handler: |_| false,
        entry_points: &[],
        dumps: "",
        dump_formats: &[],
        dump_values: &[],
        raw_formats: &[],
        is_bare_probe: |_, _| false,
        starts_tracing: |_, _| None,
        text: &[],
        interpolations: &[],
        value_sign: None,
        blanks: &[],
        joins: &[],
        formatters: "",
    };
}

impl<'a> Node<'a> {
    /// The callee, if this is a call of one of `callees`.
    pub(super) fn call_among(self, callees: Words) -> Option<&'a str> {
        self.as_call().map(|it| it.callee).filter(|it| listed(callees, it))
    }

    /// A call, or a whole chain of `<<` into a stream with that stream as its callee.
    pub fn as_output(self) -> Option<Call<'a>> {
        let streams = self.language().debugging.streams;
        self.as_call().or_else(|| {
            (!streams.is_empty() && self.parent().shifted().is_none()).then_some(())?;
            let chain = std::iter::successors(self.shifted(), |(left, _)| left.shifted());
            let callee = chain.last()?.0.text();
            listed(streams, callee).then_some(Call { node: self, callee })
        })
    }

    fn shifted(self) -> Option<(Self, Self)> {
        self.operands().filter(|it| it.1 == "<<").map(|(left, _, right)| (left, right))
    }
}

impl Call<'_> {
    /// Whether it writes to the terminal.
    pub fn is_print(self) -> bool {
        let spec = &self.node.language().debugging;
        let to_stderr = || self.arguments().first().is_some_and(|it| it.text().ends_with("tderr"));
        let to_file = || self.arguments().iter().any(|it| it.field_text("name") == "file");
        listed(spec.prints, self.callee) && !to_file()
            || listed(spec.streams, self.callee)
            || listed(spec.stream_prints, self.callee) && to_stderr()
    }

    /// Whether this print goes where the program's own messages do.
    pub fn prints_among_messages(self) -> bool {
        let spec = &self.node.language().debugging;
        spec.stderr_is_for_messages && listed(spec.stream_prints, self.callee)
    }

    /// Whether this print has a form that exists for looking at values.
    pub fn is_dump(self, args: &PrintArgs) -> bool {
        let spec = &self.node.language().debugging;
        listed(spec.dumps, self.callee)
            || spec.dump_formats.iter().any(|it| self.node.text().contains(it))
            || args
                .values
                .iter()
                .any(|value| spec.dump_values.iter().any(|it| value.starts_with(it)))
    }
}

/// The literal words and the values of a call.
pub struct PrintArgs<'a> {
    pub label: String,
    pub values: Vec<&'a str>,
}

impl<'a> PrintArgs<'a> {
    pub fn of(call: Call<'a>) -> Self {
        let chain = std::iter::successors(call.node.shifted(), |(left, _)| left.shifted());
        let mut streamed: Vec<Node> = chain.map(|(_, right)| right).collect();
        streamed.reverse();
        let is_stream = call.node.shifted().is_some();
        streamed.retain(|it| !it.text().ends_with("endl") && it.text() != "'\\n'");
        Self::among(if is_stream { streamed } else { call.arguments() })
    }

    pub fn among(arguments: impl IntoIterator<Item = Node<'a>>) -> Self {
        let mut args = Self { label: String::new(), values: Vec::new() };
        for argument in arguments {
            let (language, text) = (argument.language(), argument.text());
            let is_option = text.starts_with('-') && (language.names.is_bare_argument)(argument);
            if !is_option && !language.debugging.stderr.split(' ').any(|it| it == text) {
                args.read(argument);
            }
        }
        args
    }

    fn read(&mut self, node: Node<'a>) {
        let spec = &node.language().debugging;
        if node.is(spec.text) {
            let is_signed =
                node.preceding().next().is_some_and(|it| Some(it.text()) == spec.value_sign);
            let word = node.text().split(|c| !is_word_char(c)).next().filter(|_| is_signed);
            self.values.extend(word);
            if Some(node.text()) != spec.value_sign {
                self.read_text(&node.text()[word.map_or(0, str::len)..]);
            }
        } else if node.is(spec.interpolations) {
            self.values.push(node.text());
        } else if node.is(spec.blanks) {
            self.label.push(' ');
        } else if node.is_string() || node.is(spec.joins) {
            node.children().for_each(|part| self.read(part));
        } else if let Some(arguments) = node.field("arguments").filter(|_| is_format(node)) {
            let template = node.field("function").and_then(|it| it.field("object"));
            template.into_iter().chain([arguments]).for_each(|part| self.read(part));
        } else {
            self.values.push(node.text());
        }
    }

    /// Takes out the placeholders of format strings. Those in braces may name a value.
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
}

fn is_format(call: Node) -> bool {
    let name = call.field("name").or_else(|| call.field("function")).map_or("", Node::text);
    name.ends_with("format") || listed(call.language().debugging.formatters, name)
}
