//! Page templates, which have no grammar here.

use super::spec;
use crate::paths;
use crate::words::listed;

pub fn is_page(path: &str) -> bool {
    listed("html erb jinja j2 gohtml tmpl ejs hbs php", paths::extension(path))
}

/// Whether a file is in a language that mixes code and markup.
pub fn is_component(path: &str) -> bool {
    spec::named(path).is_some_and(|it| it.markup.is_some())
}

/// Whether a trimmed line starts with a tag that dumps a value.
pub fn is_debug_tag(line: &str) -> bool {
    const TAGS: &[&str] = &[
        "{@debug ",
        "{% debug %}",
        "<%= debug ",
        "<%= debug(",
        "<% puts ",
        "<% p ",
        "<% pp ",
        "{console.log(",
        "{{ console.log(",
    ];
    TAGS.iter().any(|it| line.starts_with(it))
}

/// Whether a trimmed line of a page starts with a print in a script.
pub fn is_script_print(line: &str) -> bool {
    line.starts_with("console.log(")
}
