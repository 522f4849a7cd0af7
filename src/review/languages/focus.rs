//! Which bytes of a file are worth parsing. Indentation is only a guess at structure, so the
//! caller parses the whole file if the result has errors.

use std::ops::Range;

use super::Language;

/// A file under this size is parsed whole.
const SMALL: usize = 2000;

pub fn is_component(path: &str) -> bool {
    matches!(path.rsplit('.').next(), Some("vue" | "svelte"))
}

/// All the code: the file, or a component's script blocks.
pub fn code(path: &str, text: &str) -> Vec<Range<usize>> {
    if !is_component(path) {
        return std::iter::once(0..text.len()).collect();
    }
    let mut blocks: Vec<Range<usize>> = Vec::new();
    for (tag, _) in text.match_indices("<script") {
        if (tag > 0 && !text[..tag].ends_with('\n')) || blocks.last().is_some_and(|it| it.end > tag)
        {
            continue;
        }
        // An attribute such as `generics="T extends List<U>"` may hold the closing bracket.
        let mut quoted = false;
        let closes = |c: char| {
            quoted ^= c == '"';
            c == '>' && !quoted
        };
        let Some(start) = text[tag..].find(closes).map(|at| tag + at + 1) else { break };
        let Some(length) = text[start..].find("</script") else { break };
        if !text[tag..start].contains("json") && !text[tag..start].contains("coffee") {
            blocks.push(start..start + length);
        }
    }
    blocks
}

struct Line<'a> {
    start: usize,
    indent: usize,
    code: &'a str,
}

/// The file without the bodies of the functions that hold none of `wanted`, which is sorted.
/// `None` if that leaves out nothing.
pub fn around(
    language: Language,
    path: &str,
    text: &str,
    wanted: &[Range<usize>],
) -> Option<Vec<Range<usize>>> {
    if text.len() < SMALL || is_component(path) {
        return None;
    }
    let mut next = 0;
    let describe = |line| {
        let (start, code) = (next, str::trim_ascii_start(line));
        next += line.len();
        Line { start, indent: line.len() - code.len(), code: code.trim_ascii_end() }
    };
    let lines: Vec<Line> = text.split_inclusive('\n').map(describe).collect();
    let (mut parts, mut from, mut at) = (Vec::new(), 0, 0);
    while at < lines.len() {
        let untouched = |body: &Range<usize>| {
            let first = wanted.partition_point(|it| it.end < at + 1);
            wanted.get(first).is_none_or(|it| it.start > body.end + 1)
        };
        // With lines to look at, the types that hold none of them are of no interest either.
        let with_types = !wanted.is_empty();
        if let Some(body) = body(language, &lines, at, with_types).filter(untouched) {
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

/// The indices of the lines that can be left out of a function or type that starts at `at`.
fn body(language: Language, lines: &[Line], at: usize, with_types: bool) -> Option<Range<usize>> {
    let Line { indent, code, .. } = lines[at];
    let (start, closer) = match language {
        Language::Python if with_types && code.starts_with("class ") && code.ends_with(':') => {
            (at + 1, "")
        }
        Language::Rust if with_types && code.starts_with("impl") && code.ends_with('{') => {
            (at + 1, "}")
        }
        Language::Python | Language::Ruby
            if !code.trim_start_matches("async ").starts_with("def ") =>
        {
            return None;
        }
        Language::Python => {
            let length = lines[at..].iter().take(60).position(|it| it.code.ends_with(':'))?;
            let last = &lines[at + length];
            let own = length == 0 || (last.indent == indent && last.code.starts_with(')'));
            own.then_some((at + length + 1, ""))?
        }
        Language::Ruby if code.ends_with(['(', ',']) => return None,
        Language::Ruby => (at + 1, "end"),
        // The grammar wants one command between the braces.
        Language::Shell if code.ends_with("() {") => return shell_body(lines, at),
        _ if language != Language::Shell && opens_function(language, lines, at) => (at + 1, "}"),
        _ => return None,
    };
    let is_outside = |it: &Line| {
        let label = language == Language::C && it.code.ends_with(':');
        !(it.indent > indent || it.code.is_empty() || it.code.starts_with('#') || label)
    };
    let end = start + lines[start..].iter().position(is_outside).unwrap_or(lines.len() - start);
    let matched =
        lines.get(end).is_some_and(|it| it.indent == indent && it.code.starts_with(closer));
    (end > start && (matched || closer.is_empty())).then_some(start..end)
}

/// All but the closing brace and the last simple command before it.
fn shell_body(lines: &[Line], at: usize) -> Option<Range<usize>> {
    let is_outside = |it: &Line| it.indent <= lines[at].indent && !it.code.is_empty();
    let end = at + 1 + lines[at + 1..].iter().position(is_outside)?;
    let last = &lines[end - 1];
    let simple = last.code.starts_with(|c: char| c.is_ascii_alphabetic())
        && !matches!(last.code.split(' ').next(), Some("fi" | "done" | "esac"))
        && !lines[end.saturating_sub(2)].code.ends_with(['\\', '|', '&']);
    (lines[end].code == "}" && simple && end - 1 > at + 1).then(|| at + 1..end - 1)
}

fn opens_function(language: Language, lines: &[Line], at: usize) -> bool {
    let header = match lines[at].code {
        "{" if at > 0 => lines[at - 1].code,
        code if code.ends_with('{') => code,
        _ => return false,
    };
    let mut words = header.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    match language {
        Language::Rust => header.starts_with(')') || words.any(|word| word == "fn"),
        Language::Go => header.starts_with("func ") || header.starts_with(") "),
        _ => {
            const OTHER: [&str; 13] = [
                "if",
                "else",
                "for",
                "while",
                "switch",
                "try",
                "catch",
                "class",
                "record",
                "interface",
                "enum",
                "struct",
                "new",
            ];
            let rest = header.trim_end_matches(['{', ' ']);
            header.contains(')')
                && !rest.ends_with(['(', ',', '=', ':', '['])
                && (header.starts_with("static ") || !words.any(|word| OTHER.contains(&word)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Node, Source};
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
            let source = Source::around(path, &text, std::slice::from_ref(&(302..303))).unwrap();
            let calls = source.nodes().filter(|it| it.text() == "call").map(Node::line);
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
            for language in [Language::Python, Language::Ruby, Language::C, Language::Shell] {
                for parts in [around(language, "a", &text, &[]).unwrap_or_default(), code("a.vue", &text)] {
                    assert!(parts.iter().all(|it| text.get(it.clone()).is_some()));
                    assert!(parts.is_sorted_by(|a, b| a.end <= b.start));
                }
            }
        }
    }
}
