//! `CMakeLists.txt`, its modules, and Qt's lists of resources.

use std::collections::HashSet;

use super::Kind;
use super::blocks::Blocks;
use super::item::{COMPILED, Item, is_source};
use crate::data::{Cursor, Failure, Lines, xml};
use crate::paths;
use crate::words::{is_word_char, listed};

pub const KIND: Kind = Kind {
    language: Some("CMake"),
    sources: COMPILED,
    takes_all: |_, _| false,
    ignores_case: false,
    read,
};
pub const QT_RESOURCES: Kind =
    Kind { language: None, sources: "qml", read: read_resources, ..KIND };

const BLOCKS: [&str; 6] = ["if", "foreach", "while", "function", "macro", "block"];
const TARGETS: &str = "add_executable add_library target_sources qt_add_executable qt_add_library";
/// What a command that makes, fetches or looks for files has in its name.
const NOT_LISTING: [&str; 13] = [
    "check",
    "find",
    "custom",
    "try_",
    "fetch",
    "external",
    "generate",
    "configure",
    "propert",
    "get_",
    "exec",
    "_options",
    "precompile",
];

struct Command<'a> {
    name: String,
    /// Each with its line.
    words: Vec<(&'a str, usize)>,
    /// Whether it runs later, in the folder of a caller.
    is_deferred: bool,
}

fn read(path: &str, text: &str) -> Result<Vec<Item>, Failure> {
    let commands = commands(text)?;
    let (listing, others): (Vec<_>, Vec<_>) = commands.iter().partition(|it| it.lists());
    // A file that another command names may be written by it, or tested for.
    let others = others.iter().filter(|it| !it.name.contains("propert"));
    let others =
        others.flat_map(|it| it.words.iter().skip(usize::from(it.name == "configure_file")));
    let mut items: Vec<Item> = commands.iter().filter_map(|it| it.script(path)).collect();
    for command in listing {
        let is_target = listed(TARGETS, &command.name);
        let sources =
            command.words.iter().skip(usize::from(is_target)).filter(|(it, _)| is_source(it));
        items.extend(sources.filter_map(|(word, line)| command.item(path, word, *line, is_target)));
    }
    let made: HashSet<&str> = others.map(|(word, _)| paths::name(word)).collect();
    let tests_files = text.contains("EXISTS");
    items.retain(|item| {
        let file = item.path.trim_end_matches("/CMakeLists.txt");
        let is_tested = file != item.path && tests_files;
        !is_tested && !made.contains(paths::name(&item.path))
    });
    Ok(items)
}

impl Command<'_> {
    fn lists(&self) -> bool {
        let first = self.words.first().map_or("", |(word, _)| word);
        match self.name.as_str() {
            "list" => matches!(first, "APPEND" | "PREPEND" | "INSERT"),
            "set" => !first.starts_with("CMAKE_"),
            name => {
                listed(TARGETS, name)
                    || !(listed("if elseif file string message", name)
                        || NOT_LISTING.iter().any(|it| name.contains(it)))
            }
        }
    }

    /// The script or template that this command reads.
    fn script(&self, from: &str) -> Option<Item> {
        let (word, line) = *self.words.first()?;
        let is_optional = self.words.iter().any(|(it, _)| *it == "OPTIONAL");
        let item = match self.name.as_str() {
            "add_subdirectory" => self.item(from, &format!("{word}/CMakeLists.txt"), line, true),
            "include" if paths::extension(word) == "cmake" && !is_optional => {
                self.item(from, word, line, true)
            }
            "configure_file" => self.item(from, word, line, true),
            _ => None,
        };
        item.filter(|it| it.is_exact)
    }

    /// `is_relative` says that the command reads the word from the current folder.
    fn item(&self, from: &str, word: &str, line: usize, is_relative: bool) -> Option<Item> {
        let (folder, is_here) =
            (paths::folder(from), !self.is_deferred && paths::extension(from) == "txt");
        match word.strip_prefix("${").and_then(|it| it.split_once("}/")) {
            Some(("CMAKE_CURRENT_LIST_DIR", rest)) if !self.is_deferred => {
                Item::exact(folder, rest, line)
            }
            Some(("CMAKE_CURRENT_SOURCE_DIR", rest)) if is_here => Item::exact(folder, rest, line),
            Some(("PROJECT_SOURCE_DIR" | "CMAKE_SOURCE_DIR", rest)) if from == "CMakeLists.txt" => {
                Item::exact(folder, rest, line)
            }
            Some((variable, _)) if variable.contains("BINARY") || variable.contains("BUILD") => {
                None
            }
            Some((_, rest)) => Item::loose(rest, line),
            None if is_relative && is_here => Item::exact(folder, word, line),
            None => Item::loose(word, line),
        }
    }
}

fn commands(text: &str) -> Result<Vec<Command<'_>>, Failure> {
    let (mut at, mut blocks, mut commands) = (Cursor::new(text), Blocks::default(), Vec::new());
    loop {
        skip_space(&mut at)?;
        if at.rest.is_empty() {
            return blocks.end().map(|()| commands);
        }
        let (line, name) = (at.line, at.take_while(is_word_char).to_ascii_lowercase());
        at.take_while(|c| c == ' ' || c == '\t');
        if name.is_empty() && commands.is_empty() {
            // Projects also give this ending to the templates of other files.
            return Ok(commands);
        } else if name.is_empty() || !at.take("(") {
            return Err(at.invalid("a command and its opening bracket are expected"));
        }
        blocks.note(&BLOCKS, &name, line)?;
        let is_deferred = blocks.is_inside("function") || blocks.is_inside("macro");
        commands.push(Command { name, words: arguments(&mut at)?, is_deferred });
    }
}

/// Reads on from an opening bracket to the one that closes it.
fn arguments<'a>(at: &mut Cursor<'a>) -> Result<Vec<(&'a str, usize)>, Failure> {
    let (start, mut depth, mut words) = (at.line, 1, Vec::new());
    while depth > 0 {
        skip_space(at)?;
        let line = at.line;
        if at.rest.is_empty() {
            return Err(Failure::at(start, "a bracket is not closed"));
        } else if at.take("(") {
            depth += 1;
        } else if at.take(")") {
            depth -= 1;
        } else if at.rest.starts_with('"') {
            words.push((at.quoted()?, line));
        } else if !skip_long_text(at)? {
            let mut escaped = false;
            let end = at.rest.find(|c: char| {
                let ends = !escaped && (c.is_whitespace() || "()#\"".contains(c));
                escaped = c == '\\' && !escaped;
                ends
            });
            words.push((at.advance(end.unwrap_or(at.rest.len())), line));
        }
    }
    Ok(words)
}

fn skip_space(at: &mut Cursor<'_>) -> Result<(), Failure> {
    loop {
        at.take_while(char::is_whitespace);
        if !at.take("#") {
            return Ok(());
        }
        if !skip_long_text(at)? {
            at.take_while(|c| c != '\n');
        }
    }
}

/// Passes `[[text]]` or `[==[text]==]`, if that is next.
fn skip_long_text(at: &mut Cursor<'_>) -> Result<bool, Failure> {
    let signs =
        at.rest.strip_prefix('[').map(|it| &it[..it.len() - it.trim_start_matches('=').len()]);
    match signs.filter(|it| at.take(&format!("[{it}["))) {
        Some(signs) => at.through(&format!("]{signs}]"), "a text in square brackets").map(|_| true),
        None => Ok(false),
    }
}

fn read_resources(path: &str, text: &str) -> Result<Vec<Item>, Failure> {
    let (Some(document), lines) = (xml::document(text)?, Lines::of(text)) else {
        return Ok(Vec::new());
    };
    let files = document.descendants().filter(|it| it.has_tag_name("file"));
    let item = |file: xml::Element<'_>| {
        // Translations are compiled first.
        let written = file.text().map(str::trim).filter(|it| paths::extension(it) != "qm")?;
        Item::exact(paths::folder(path), written, lines.at(file.range().start))
    };
    Ok(files.filter_map(item).collect())
}
