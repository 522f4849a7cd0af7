//! What the Python grammar lets through and the interpreter refuses.

use crate::lang::prelude::*;

pub fn first(edit: &dyn Edited) -> Option<(usize, String)> {
    let mut introduced = edit.model().nodes_on(|line| edit.introduces(line));
    let in_line = introduced.find_map(|node| Some((node.line(), refused(edit, node)?)));
    let (line, cause) = in_line.or_else(|| {
        let escape =
            edit.model().nodes().filter(|it| edit.touches(*it)).find_map(|it| bad_escape(edit, it));
        // Only the whole file can tell an empty body from one that was not parsed.
        escape.or_else(|| {
            layout(edit, edit.model().root()).and_then(|_| layout(edit, edit.whole().root()))
        })
    })?;
    Some((line, format!("Python refuses this file: {cause}.")))
}

fn refused(edit: &dyn Edited, node: Node) -> Option<&'static str> {
    let follows_default = || {
        let (_, stars) = node.earlier(|it| it.text().starts_with('*'));
        let (_, defaults) =
            node.earlier(|it| it.is(&["default_parameter", "typed_default_parameter"]));
        stars == 0 && defaults > 0
    };
    match (node.parent().kind(), node.kind()) {
        (_, "print_statement")
            if !edit.old_text().is_some_and(|it| it.contains("print "))
                && node.child("chevron").is_none() =>
        {
            Some("`print` needs parentheses")
        }
        (_, "import_from_statement" | "import_statement") if node.text().ends_with(',') => {
            Some("an import ends in a comma, and has no parentheses")
        }
        (_, "return_statement") if node.function().is_none() => {
            Some("`return` stands outside a function")
        }
        (_, "await")
            if node.function().is_some_and(|it| it.child("async").is_none())
                && !node.inside(&["generator_expression"]) =>
        {
            Some("`await` stands in a function that is not `async`")
        }
        (_, "break_statement" | "continue_statement")
            if !node.inside(&["for_statement", "while_statement"]) =>
        {
            Some("`break` or `continue` stands outside a loop")
        }
        ("parameters", "identifier" | "typed_parameter")
            if !node.text().starts_with('*') && follows_default() =>
        {
            Some("a parameter without a default follows one with a default")
        }
        ("argument_list", kind)
            if !matches!(
                kind,
                "keyword_argument"
                    | "list_splat"
                    | "dictionary_splat"
                    | "comment"
                    | "line_continuation"
            ) && !node.text().starts_with('*')
                && node.preceding().next().is_some_and(|it| it.kind() == "keyword_argument") =>
        {
            Some("a positional argument follows a keyword argument")
        }
        _ => None,
    }
}

/// `"C:\Users"`: an escape that wants hex digits and has none. The finding is at the string's
/// start, where the `r` belongs.
fn bad_escape(edit: &dyn Edited, string: Node) -> Option<(usize, &'static str)> {
    let prefix = string.child("string_start")?.text();
    if prefix.contains(['r', 'R', 'b', 'B']) {
        return None;
    }
    let text = string.text().replace(r"\\", "  ");
    let is_bad = |line: &str| {
        line.split('\\').skip(1).any(|rest| {
            let digits = match rest.chars().next() {
                Some('x') => 2,
                Some('u') => 4,
                Some('U') => 8,
                _ => return false,
            };
            rest[1..].chars().take_while(char::is_ascii_hexdigit).count() < digits
        })
    };
    let mut lines = (string.line()..).zip(text.lines());
    lines.any(|(number, line)| edit.adds(number) && is_bad(line)).then(|| {
        (
            string.line(),
            r"a `\x`, `\u` or `\U` in this string has no hex digits; make it a raw string",
        )
    })
}

/// A block with no statement, or with statements at different depths.
fn layout(edit: &dyn Edited, root: Node) -> Option<(usize, &'static str)> {
    let text = &edit.model().indexed;
    let indent = |it: Node| {
        let before = text.line_before(it.bytes().start);
        before.trim().is_empty().then_some(before.len())
    };
    let mut blocks =
        root.descendants().filter(|it| it.is(&["block", "module"]) && edit.touches(it.parent()));
    blocks.find_map(|block| {
        let Some(first) = block.first() else {
            let line = block.parent().line();
            let below = edit.line(block.parent().last_line() + 1);
            let next = edit.hunks().get(edit.hunks().partition_point(|it| it.added.end < line));
            let near = next.is_some_and(|it| it.added.start <= line + 2);
            return (!block.is_root() && near && !below.starts_with('#'))
                .then_some((line, "a block has no body"));
        };
        let depth = indent(first)?;
        let stray = block.children().find(|it| {
            indent(*it).is_some_and(|own| own != depth)
                && (edit.adds(it.line()) || edit.adds(first.line()))
        })?;
        Some((stray.line(), "the indentation matches no block"))
    })
}
