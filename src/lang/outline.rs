//! Which bytes of a file are worth parsing. Indentation is only a guess at structure, so the
//! caller parses the whole file if the result has errors.

use std::ops::Range;

use super::Language;

/// A file under this size is parsed whole.
const SMALL: usize = 2000;

pub struct Line<'a> {
    start: usize,
    pub indent: usize,
    /// Trimmed.
    pub code: &'a str,
}

/// The file without the bodies of the functions that hold none of `wanted`, which is sorted.
/// `None` if that leaves out nothing.
pub fn around(
    language: Language,
    text: &str,
    wanted: &[Range<usize>],
) -> Option<Vec<Range<usize>>> {
    if text.len() < SMALL || language.markup.is_some() {
        return None;
    }
    let mut next = 0;
    let describe = |line| {
        let (start, code) = (next, str::trim_ascii_start(line));
        next += line.len();
        Line { start, indent: line.len() - code.len(), code: code.trim_ascii_end() }
    };
    let mut lines = Vec::with_capacity(memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1);
    lines.extend(crate::text::lines_with_ends(text).map(describe));
    let (mut parts, mut from, mut at) = (Vec::new(), 0, 0);
    while at < lines.len() {
        let untouched = |body: &Range<usize>| {
            let first = wanted.partition_point(|it| it.end < at + 1);
            wanted.get(first).is_none_or(|it| it.start > body.end + 1)
        };
        // With lines to look at, the types that hold none of them are of no interest either.
        let with_types = !wanted.is_empty();
        let body = (language.syntax.skippable_body)(&lines, at, with_types);
        if let Some(body) = body.filter(untouched) {
            parts.push(from..lines[body.start].start);
            from = lines.get(body.end).map_or(text.len(), |line| line.start);
            at = body.end;
        } else {
            at += 1;
        }
    }
    (!parts.is_empty()).then(|| {
        parts.push(from..text.len());
        parts
    })
}

/// The lines from `start` that are indented more than the header at `at`, if the line after them
/// starts with `closer`. An empty `closer` is for blocks that end with their indentation.
pub fn indented(lines: &[Line], at: usize, start: usize, closer: &str) -> Option<Range<usize>> {
    indented_or(lines, at, start, closer, |_| false)
}

/// As [`indented`], where the lines that `is_outdented` accepts may stand further left.
pub fn indented_or(
    lines: &[Line],
    at: usize,
    start: usize,
    closer: &str,
    is_outdented: fn(&str) -> bool,
) -> Option<Range<usize>> {
    let indent = lines[at].indent;
    let is_outside = |it: &Line| {
        !(it.indent > indent
            || it.code.is_empty()
            || it.code.starts_with('#')
            || is_outdented(it.code))
    };
    let end = start + lines[start..].iter().position(is_outside).unwrap_or(lines.len() - start);
    let matched =
        lines.get(end).is_some_and(|it| it.indent == indent && it.code.starts_with(closer));
    (end > start && (matched || closer.is_empty())).then_some(start..end)
}

/// The header of the braced block that the line at `at` opens.
pub fn header<'a>(lines: &[Line<'a>], at: usize) -> Option<&'a str> {
    match lines[at].code {
        "{" if at > 0 => Some(lines[at - 1].code),
        code => code.ends_with('{').then_some(code),
    }
}

pub fn header_words(header: &str) -> impl Iterator<Item = &str> {
    header.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

/// Whether a header is that of a function, in a language that has no keyword for one.
pub fn is_function_header(header: &str) -> bool {
    const OTHER: &str = "if else for while switch try catch class record interface enum struct new";
    let is_other = |word: &str| OTHER.split(' ').any(|it| it == word);
    header.contains(')')
        && !header.trim_end_matches(['{', ' ']).ends_with(['(', ',', '=', ':', '['])
        && (header.starts_with("static ") || !header_words(header).any(is_other))
}

/// The body of a function in braces, as most languages of the C family write it.
pub fn braced_function(lines: &[Line], at: usize, _with_types: bool) -> Option<Range<usize>> {
    header(lines, at).filter(|it| is_function_header(it))?;
    indented(lines, at, at + 1, "}")
}

#[cfg(test)]
mod tests {
    use super::super::{Model, Node, languages::ALL};
    use super::*;

    #[test]
    fn only_the_wanted_bodies_are_parsed() {
        for (path, function) in [
            ("a.py", "def f(x):\n    call(x)\n\n"),
            ("a.rb", "def f(x)\n  call(x)\nend\n"),
            ("a.ts", "function f(x: X): Y {\n  call(x);\n}\n"),
            ("a.rs", "fn f(x: X) {\n    call(x);\n}\n"),
            ("a.go", "func f(x X) {\n\tcall(x)\n}\n"),
            ("a.c", "int f(int x) {\n\tcall(x);\n}\n"),
        ] {
            let text = function.repeat(200);
            let model = Model::around(path, &text, std::slice::from_ref(&(302..303))).unwrap();
            let calls = model.nodes().filter(|it| it.text() == "call").map(Node::line);
            let calls: Vec<usize> = calls.collect();
            assert!(calls.contains(&302) && calls.len() <= 3, "{path}: {calls:?}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn parts_ascend_within_the_text(
            text in r#"((  )?(def f\(\):|def f|f\(\) \{|\{|\}|end|é|<script>|</script>|")\n){1,40}"#
        ) {
            let text = text.repeat(30);
            for language in ALL {
                let scripts = language.markup.as_ref().map(|it| (it.scripts)(&text));
                let parts = around(language, &text, &[]).or(scripts).unwrap_or_default();
                assert!(parts.iter().all(|it| text.get(it.clone()).is_some()));
                assert!(parts.is_sorted_by(|a, b| a.end <= b.start));
            }
        }
    }
}
