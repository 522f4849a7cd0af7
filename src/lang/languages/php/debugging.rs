//! Dumps and prints in PHP.

use crate::lang::prelude::*;

pub const DEBUGGING: DebugSpec = DebugSpec {
    breakpoint: |node| {
        let call = node.as_call()?;
        let is_own = node.function().is_some_and(|it| listed("dd ddd dump", it.field_text("name")));
        (listed("dd ddd xdebug_break", call.name().trim_start_matches('\\')) && !is_own)
            .then(|| call.name())
    },
    breakpoint_effect: "stops the program there",
    prints: "echo var_dump dump print_r var_export error_log ray debug_zval_dump",
    dumps: "var_dump dump print_r ray debug_zval_dump",
    is_consumed: |print| match print.kind() {
        "echo_statement" => is_page_output(print),
        _ => !print.parent().is_expression_statement(),
    },
    is_handler: |node| node.kind() == "catch_clause",
    entry_points: &["$argv"],
    text: &["string_content"],
    interpolations: &["variable_name"],
    blanks: &["escape_sequence"],
    joins: &["binary_expression", "arguments", "argument"],
    formatters: "sprintf",
    ..DebugSpec::BASE
};

/// `echo` writes the page or the result, except for lines of plain text in a class.
fn is_page_output(echo: Node) -> bool {
    let ends_line = ["\\n\";", "PHP_EOL;"].iter().any(|it| echo.text().ends_with(it));
    echo.owner().is_none()
        || !ends_line
        || echo.text().contains('<')
        || echo.model().indexed.contains("?>")
}
