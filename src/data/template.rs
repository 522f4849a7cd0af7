//! Data files that another program fills in before anything parses them.

use super::Format;

/// Jinja, Go, Handlebars, Liquid, ERB, EJS and PHP.
const TAGS: [&str; 6] = ["{{", "{%", "<%", "{#", "<?php", "<?="];
/// What opens a branch or a loop in Terraform, Template Toolkit, Mako, Velocity, Smarty and others.
const STATEMENTS: [&str; 14] = [
    "%{ ",
    "%{~",
    "%{if",
    "%{for",
    "[% ",
    "[%-",
    "[[- ",
    "[[ end",
    "% end",
    "<#",
    "#foreach(",
    "#if(",
    "{/if}",
    "{/foreach}",
];
/// What opens and closes a blank for a value.
const BLANKS: [(&str, &str); 10] = [
    ("${", "}"),
    ("#{", "}#"),
    ("#{", "}"),
    ("{$", "}"),
    ("$(", ")"),
    ("%(", ")s"),
    ("((", "))"),
    ("__", "__"),
    ("@", "@"),
    ("%", "%"),
];

/// Whether a text that fails to parse at this line is a template.
pub fn explains(format: Format, path: &str, text: &str, failing_line: usize) -> bool {
    let failing = text.lines().nth(failing_line - 1).unwrap_or_default().replace("${{", "");
    // CI services read their files as they are, and the scripts in them are full of variables.
    let is_read_raw = path.starts_with(".github/") || path.starts_with(".gitlab-ci");
    let may_be_filled = !is_read_raw && format != Format::Plist;
    has_tags(path, text, failing_line)
        || [": ${", ": @", "= ${"].iter().any(|it| failing.contains(it))
        || (may_be_filled
            && (starts_a_line(text, &STATEMENTS) || format.parse(&filled(text)).is_ok()))
}

/// Whether a template's tags are at the failing line, or stand where no data would have them.
pub fn has_tags(path: &str, text: &str, failing_line: usize) -> bool {
    let has_tag = |line: &str| {
        let line = line.replace("${{", "");
        TAGS.iter().any(|it| line.contains(it))
    };
    text.lines().nth(failing_line - 1).is_some_and(has_tag)
        || starts_a_line(text, &TAGS)
        || (path.to_lowercase().contains("template") && has_tag(text))
}

/// Whether a text has branches, each of which may set the same key.
pub fn has_branches(text: &str) -> bool {
    ["{{-", "{% ", "<% "].iter().any(|it| text.contains(it)) || starts_a_line(text, &STATEMENTS)
}

fn starts_a_line(text: &str, openings: &[&str]) -> bool {
    text.lines().any(|line| openings.iter().any(|it| line.trim_start().starts_with(it)))
}

/// The text with a digit in each blank, and without the lines that hold nothing else.
fn filled(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for line in text.lines() {
        let mut rest = line;
        while let Some(first) = rest.chars().next() {
            let blank = blank_length(rest);
            if blank != Some(line.trim().len()) {
                result.push(if blank.is_some() { '0' } else { first });
            }
            rest = &rest[blank.unwrap_or(first.len_utf8())..];
        }
        result.push('\n');
    }
    result
}

/// The length of the blank that `text` starts with.
fn blank_length(text: &str) -> Option<usize> {
    const LONGEST: usize = 200;
    let text = &text[..text.floor_char_boundary(LONGEST)];
    let is_name = |c: char| c.is_ascii_alphanumeric() || "_.".contains(c);
    let enclosed = BLANKS.iter().find_map(|(opening, closing)| {
        let (inside, _) = text.strip_prefix(opening)?.split_once(closing)?;
        let fits =
            if *opening == "${" { !inside.starts_with('{') } else { inside.chars().all(is_name) };
        (fits && !inside.is_empty()).then(|| opening.len() + inside.len() + closing.len())
    });
    enclosed.or_else(|| {
        let name = text.strip_prefix('$')?.split(|c| !is_name(c)).next()?;
        (!name.is_empty()).then_some(name.len() + 1)
    })
}
