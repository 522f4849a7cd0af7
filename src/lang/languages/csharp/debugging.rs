//! Breakpoints and prints in C#.

use crate::lang::prelude::*;

pub const DEBUGGING: DebugSpec = DebugSpec {
    breakpoint: |node| {
        let callee = node.as_call()?.callee;
        let is_asked_for = |it: Node| {
            it.condition().is_some_and(|it| it.text().to_lowercase().contains("debug"))
                || is_for_debug_builds(it)
        };
        (listed("Debugger.Break Debugger.Launch", callee.trim_start_matches("System.Diagnostics."))
            && !node.ancestors().any(is_asked_for))
        .then_some(callee)
    },
    prints: "Console.WriteLine Console.Write System.Console.WriteLine Debug.WriteLine Debug.Print Debug.Write \
        System.Diagnostics.Debug.WriteLine Trace.WriteLine",
    dumps: "Debug.WriteLine Debug.Print Debug.Write System.Diagnostics.Debug.WriteLine",
    is_consumed: |print| print.parent().is(&["lambda_expression", "arrow_expression_clause"]),
    is_handler: |node| node.kind() == "catch_clause" || is_for_debug_builds(node),
    entry_points: &["void Main(", "Task Main(", "int Main(", "Task<int> Main("],
    text: &["string_literal_content", "string_content", "raw_string_content"],
    interpolations: &["interpolation"],
    blanks: &[
        "escape_sequence",
        "interpolation_start",
        "interpolation_quote",
        "raw_string_start",
        "raw_string_end",
    ],
    joins: &["binary_expression", "argument_list", "argument"],
    formatters: "string.Format String.Format",
    ..DebugSpec::BASE
};

/// The grammar puts a directive beside the code that it governs.
fn is_for_debug_builds(node: Node) -> bool {
    let (directive, _) = node.earlier(|it| it.kind().starts_with("preproc_"));
    directive.is_some_and(|it| it.text().starts_with("#if DEBUG"))
}
