//! Breakpoints and prints in Swift.

use crate::lang::prelude::*;

pub const DEBUGGING: DebugSpec = DebugSpec {
    breakpoint: |node| node.call_among("raise").filter(|_| node.text() == "raise(SIGTRAP)"),
    prints: "print debugPrint dump NSLog Swift.print Self._printChanges",
    dumps: "debugPrint dump Self._printChanges",
    is_unseen: |model| {
        ["SwiftUI", "UIKit", "Cocoa", "AppKit"]
            .iter()
            .any(|it| model.indexed.contains(&format!("import {it}\n")))
    },
    dump_values: &["#line", "#function"],
    is_handler: |node| {
        node.kind() == "catch_block"
            || node.kind() == "switch_entry" && node.text().starts_with("case .failure")
            || is_for_debug_builds(node)
    },
    entry_points: &["ParsableCommand", "CommandLine.arguments"],
    text: &["line_str_text", "multi_line_str_text"],
    interpolations: &["interpolated_expression"],
    blanks: &["str_escaped_char"],
    joins: &["additive_expression"],
    ..DebugSpec::BASE
};

/// The grammar puts a directive beside the code that it governs.
fn is_for_debug_builds(node: Node) -> bool {
    let (directive, _) = node.earlier(|it| it.kind() == "directive");
    directive.is_some_and(|it| it.text().starts_with("#if DEBUG"))
}
