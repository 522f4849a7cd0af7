//! A breakpoint left in the code.

use super::calls::Call;
use super::edit::Edit;
use crate::finding::Severity;
use crate::review::languages::{Language, Node};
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
    let report = |node: Node| {
        let name = breakpoint(edit, node)?;
        let effect = match edit.language {
            Language::Rust => "prints to standard error in release builds too",
            Language::Java => "prints a stack trace whenever it is reached",
            _ => "stops the program for a debugger",
        };
        Some(edit.hit(node.line(), format!("`{name}` is left in. It {effect}.")))
    };
    let tags = edit
        .file
        .fresh_lines()
        .filter(|(_, line)| edit.source.is_component() && line.trim_start().starts_with("{@debug"));
    let tags = tags.map(|(line, _)| {
        edit.hit(line, "`{@debug}` is left in. It stops the program for a debugger.")
    });
    edit.introduced().filter_map(report).chain(tags).collect()
}

fn breakpoint<'a>(edit: &Edit, node: Node<'a>) -> Option<&'a str> {
    let defined_here = |name| edit.source.text.contains(&format!("def {name}"));
    match (edit.language, node.kind()) {
        (_, "debugger_statement") => return Some("debugger"),
        (Language::Ruby, "identifier") if matches!(node.text(), "byebug" | "debugger") => {
            let statement =
                node.role() == "body" || node.role().is_empty() && is_body(node.parent());
            let variable = edit.source.text.contains(&format!("{} = ", node.text()));
            return (statement && !variable && !defined_here(node.text())).then(|| node.text());
        }
        // The arguments of a macro are bare tokens.
        (Language::Rust, "identifier") if node.parent().kind() == "token_tree" => {
            let rest = &edit.source.text[node.bytes().start..];
            return (rest.starts_with("dbg!(") && !node.inside(&["macro_definition"]))
                .then_some("dbg!");
        }
        _ => {}
    }
    let call = Call::at(edit.language, node)?;
    let found = match edit.language {
        Language::Python => match call.name() {
            "breakpoint" => call.receiver().is_empty() && !defined_here("breakpoint"),
            "set_trace" => !call.receiver().starts_with("self") && !defined_here("set_trace"),
            _ => matches!(call.callee, "IPython.embed" | "debugpy.breakpoint" | "pdb.pm"),
        },
        Language::Ruby => {
            call.receiver() == "binding"
                && matches!(
                    call.name(),
                    "pry" | "irb" | "break" | "b" | "remote_pry" | "pry_remote"
                )
        }
        Language::Rust => matches!(call.callee, "dbg!" | "std::dbg!"),
        Language::Go => call.callee == "runtime.Breakpoint",
        Language::Java => call.callee == "Thread.dumpStack",
        Language::C => {
            matches!(call.callee, "__builtin_debugtrap" | "__debugbreak" | "DebugBreak")
                || node.text() == "raise(SIGTRAP)"
        }
        Language::JavaScript => matches!(call.callee, "cy.pause" | "cy.debug" | "page.pause"),
        Language::Shell => false,
    };
    found.then_some(call.callee)
}

fn is_body(node: Node) -> bool {
    node.is(&["program", "body_statement", "block_body", "then", "else", "begin", "do", "ensure"])
}
