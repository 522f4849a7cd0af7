//! A breakpoint left in the code.

use super::edit::Edit;
use crate::finding::Severity;
use crate::fix::{Fix, Replacement};
use crate::lang::Node;
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "debugger",
    summary: "A breakpoint or debugger call left in the code",
    explanation: "Finds `debugger` in JavaScript, `{@debug}` in Svelte, \
        `breakpoint()` and `set_trace()` in Python, \
        `dbg!` in Rust, `binding.pry`, `binding.irb`, `byebug` and `debugger` in Ruby, \
        `runtime.Breakpoint()` in Go, `Thread.dumpStack()` in Java and trap calls in C. Comments, \
        strings and lines that were only moved are left alone. Remove the call.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Inspect(inspect)],
};

fn inspect(edit: &Edit) -> Vec<Hit> {
    let spec = &edit.language.debugging;
    let report = |line: usize, name: &str| {
        edit.hit(line, format!("`{name}` is left in. It {}.", spec.breakpoint_effect))
    };
    let in_code = |node: Node| {
        let hit = report(node.line(), (spec.breakpoint)(node)?);
        let deletions = node.breakpoint_removal().unwrap_or_default().into_iter();
        let edits = deletions.map(|bytes| Replacement::in_text(&edit.model.indexed, bytes, ""));
        Some(hit.fixed_by(Fix::by_edits("remove the line", edits)))
    };
    let mut hits: Vec<Hit> = edit.introduced().filter_map(in_code).collect();
    if let Some((name, opening)) = edit.language.markup.as_ref().and_then(|it| it.breakpoint) {
        let tags =
            edit.file.fresh_lines().filter(|(_, line)| line.trim_start().starts_with(opening));
        hits.extend(tags.map(|(line, _)| report(line, name)));
    }
    hits
}
