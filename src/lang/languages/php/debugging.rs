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
    prints: "var_dump dump print_r var_export error_log ray debug_zval_dump",
    dumps: "var_dump dump print_r ray debug_zval_dump",
    is_consumed: |print| !print.parent().is_expression_statement(),
    is_handler: |node| node.kind() == "catch_clause",
    entry_points: &["$argv"],
    text: &["string_content"],
    interpolations: &["variable_name"],
    blanks: &["escape_sequence"],
    joins: &["binary_expression", "arguments", "argument"],
    formatters: "sprintf",
    ..DebugSpec::BASE
};
