//! The sources that a Makefile's variables list.

use super::Kind;
use super::item::{COMPILED, Item, is_source};
use crate::data::Failure;
use crate::indexed::Indexed;
use crate::paths;
use crate::words::{listed, split_identifier};

pub const KIND: Kind = Kind {
    language: None,
    sources: COMPILED,
    takes_all: |_, text| ["wildcard", "*.c", "shell "].iter().any(|it| text.contains(it)),
    ignores_case: false,
    read,
};

#[expect(clippy::unnecessary_wraps, reason = "the readers of other lists can fail")]
fn read(_: &str, text: &str) -> Result<Vec<Item>, Failure> {
    let (mut items, mut made) = (Vec::new(), String::new());
    let (mut goes_on, mut is_list) = (false, false);
    for (number, line) in (1..).zip(text.lines()) {
        let mut rest = line.split('#').next().unwrap_or_default();
        if !goes_on {
            let (name, value) = rest.split_once('=').unwrap_or_default();
            is_list = !line.starts_with('\t') && names_sources(name) && !value.contains(',');
            rest = if is_list { value } else { rest };
        }
        goes_on = rest.trim_end().ends_with('\\');
        if is_list {
            let words = rest.split_whitespace().map(|it| it.trim_end_matches('\\'));
            let sources = words.filter(|it| is_source(it) && paths::extension(it) != "ts");
            items.extend(sources.filter_map(|it| Item::loose(it, number)));
        } else if !rest.contains(':') || line.starts_with('\t') {
            made.extend([rest, "\n"]);
        } else {
            made.extend(rest.split(':').take(1).chain(["\n"]));
        }
    }
    // A target, a recipe or a list of files to clean shows that the build writes it.
    let made = Indexed::new(made);
    items.retain(|it| !made.has_word(paths::name(&it.path)));
    Ok(items)
}

fn names_sources(variable: &str) -> bool {
    let words = split_identifier(variable);
    words
        .iter()
        .any(|it| listed("src srcs source sources headers hdrs", it) || it.ends_with("sources"))
        && !words.iter().any(|it| listed("nodist built gen generated", it))
}
