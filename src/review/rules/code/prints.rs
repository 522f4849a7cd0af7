//! What a print or a log call says, judged by its shape: a message for a user reads differently
//! from a probe for its author.

use crate::lang::{DefinitionKind, Node, PrintArgs};
use crate::words::{listed, split_identifier};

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

const MARKERS: &str = "here there hi hello hey test testing foo bar baz asdf asd qwe lol wtf blah \
    yo xxx aaa zzz got called reached hit debug dbg hmm huh boom works i am im in we are \
    bruh yay yep nope woo wow ugh meow bla bleh sdf hola coucou toto";

/// Whether a call says something, in three words at most and not as a sentence.
pub fn is_brief(args: &PrintArgs) -> bool {
    let words = args.label.split_whitespace().filter(|it| it.contains(char::is_alphabetic)).count();
    words <= 3 && words + args.values.len() > 0 && !args.label.trim_end().ends_with(['.', '!'])
}

/// Whether a call tells of something that went wrong.
pub fn is_alarm(args: &PrintArgs) -> bool {
    const ALARMS: &str = "err error errors exception fail failed failure warn warning invalid unknown \
            unexpected unsupported unable cannot could couldn found supported missing deprecated usage fatal panic";
    let parts = args.values.iter().copied().chain([args.label.as_str()]);
    parts.flat_map(split_identifier).any(|word| listed(ALARMS, &word))
}

pub fn shape_of(args: &PrintArgs) -> Shape {
    let label = args.label.trim();
    let words = split_identifier(label);
    let named: Vec<String> = args.values.iter().flat_map(|it| split_identifier(it)).collect();
    let is_marker = |word: &String| {
        let repeats =
            word.len() > 2 && word.chars().all(|c| c.is_alphabetic() && word.starts_with(c));
        repeats || listed(MARKERS, word.trim_end_matches(|c: char| c.is_ascii_digit()))
    };
    let shouts =
        ["!!!", "???", "@@@", "$$$", ">>>>", "DEBUG", "XXX"].iter().any(|it| label.contains(it));
    let trails = label.ends_with("....") && words.len() == 1;
    let is_count = |word: &String| word.parse::<u32>().is_ok();
    let is_signal = words.len() <= 3
        && args.values.is_empty()
        && words.last().is_some_and(|it| {
            listed("called hit reached", it)
                && !words.iter().any(|it| listed("limit cache max end", it))
        });
    if trails
        || is_signal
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
        match args.values[..] {
            [] => Shape::Message,
            [only] if only.parse::<u32>().is_ok() => Shape::Marker,
            _ => Shape::Bare,
        }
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

/// A value that is itself a message.
pub fn is_report(value: &str) -> bool {
    let names = "e err error ex exception msg message cause reason banner usage help stdout stderr output line text warning";
    split_identifier(value).last().is_some_and(|word| listed(names, word))
}

/// Whether the code around a call shows that the output is meant: an error handler, a test of a
/// verbosity flag, or a function whose name says that it prints.
pub fn is_meant(call: Node) -> bool {
    const PRINTERS: &str = "print println log logger logging debug dump show usage help report display \
        output trace warn version verbose echo banner summary example die fatal prompt";
    const FLAGS: &str = "debug verbose verbosity trace quiet silent dry err print log logging dev development help version";
    // Where there is no terminal, these are about the screen.
    let is_unseen = (call.language().debugging.is_unseen)(call.model());
    let prints = |word: &String| {
        listed(PRINTERS, word)
            && !(is_unseen
                && listed("show display prompt summary banner help version output report", word))
    };
    let is_for_output = |name: &str| split_identifier(name).iter().any(prints);
    let shows_it = |around: Node| {
        let condition = around.condition().map_or("", Node::text);
        (call.language().debugging.is_handler)(around)
            || around.build_condition().is_some_and(is_for_output)
            || split_identifier(condition).iter().any(|word| listed(FLAGS, word))
            || around
                .defines()
                .is_some_and(|(name, kind)| kind == DefinitionKind::Function && is_for_output(name))
    };
    call.has_ancestor(&shows_it)
}
