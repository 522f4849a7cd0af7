//! Where a `jarvis:allow` comment can go in a file, and how it is written there.

use super::text::Text;
use crate::lang::{self, Lexeme, Model};
use crate::paths;
use crate::review::source_lines::{HEADER_LINES, Lines, is_allowed};

const ALLOW: &str = "jarvis:allow";

/// The text to insert and its offset. `None` if no comment can go there, as in JSON or a string.
pub fn insertion(
    path: &str,
    text: &Text,
    rule: &str,
    line: Option<usize>,
) -> Option<(usize, String)> {
    let (open, close) = comment_marks(path, &text.body)?;
    let comment = format!("{open} {ALLOW} {rule}{close}");
    let above = |number: usize| {
        let own = text.line(number)?;
        let is_continued = text.line(number - 1).is_some_and(|it| it.ends_with('\\'));
        let is_first = number == 1 && ["#!", "<?", "---"].iter().any(|it| own.starts_with(it));
        let indentation = &own[..own.len() - own.trim_start().len()];
        (!is_continued && !is_first)
            .then_some((text.start_of(number)?, format!("{indentation}{comment}\n")))
    };
    // Only the nearest comment counts, so a second rule joins the first.
    let joined = |number: usize| {
        let at = text.line(number)?.find(ALLOW)? + ALLOW.len();
        Some((text.start_of(number)? + at, format!(" {rule}")))
    };
    let behind = |number: usize| {
        let own = text.line(number).filter(|it| !it.ends_with('\\'))?;
        Some((text.start_of(number)? + own.len(), format!(" {comment}")))
    };
    let candidates = match line {
        // A line of its own would cut a paragraph, a list or a table in two.
        Some(at) if paths::is_markdown(path) => vec![joined(at), behind(at)],
        Some(at) => vec![joined(at), joined(at - 1), above(at), behind(at)],
        None => (1..=HEADER_LINES).map(above).collect(),
    };
    candidates.into_iter().flatten().find(|(at, new)| {
        let edited = [&text.body[..*at], new, &text.body[*at..]].concat();
        let line = line.map(|it| it + usize::from(new.ends_with('\n')));
        let numbered = (1..).zip(edited.lines()).take(line.unwrap_or(HEADER_LINES));
        let lines: Lines = numbered.map(|(number, it)| (number, it.to_owned())).collect();
        let last = at + new.trim_end().len() - 1;
        is_allowed(rule, &lines, line) && is_in_comment(path, &edited, last)
    })
}

fn comment_marks(path: &str, text: &str) -> Option<(&'static str, &'static str)> {
    let (name, extension) = (paths::name(path), paths::extension(path));
    let to_line_end = lang::line_comment(lang::of(path, text), extension);
    to_line_end.map(|mark| (mark, "")).or(match extension {
        "html" | "xml" | "svg" => Some(("<!--", " -->")),
        "css" | "scss" | "less" => Some(("/*", " */")),
        "mk" | "cmake" | "tf" | "conf" | "properties" => Some(("#", "")),
        _ if paths::is_markdown(path) => Some(("<!--", " -->")),
        _ if paths::is_env_file(path) => Some(("#", "")),
        _ => ["Makefile", "Dockerfile", "CMakeLists.txt"].contains(&name).then_some(("#", "")),
    })
}

/// True too for a file that no grammar reads.
fn is_in_comment(path: &str, text: &str, offset: usize) -> bool {
    Model::whole(path, text).is_none_or(|model| {
        let lexemes = model.lexemes();
        lexemes.iter().any(|(at, kind)| at.contains(&offset) && matches!(kind, Lexeme::Comment))
    })
}
