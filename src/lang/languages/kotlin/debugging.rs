//! Prints and stack dumps in Kotlin.

use super::super::java::SPEC as JAVA;
use crate::lang::prelude::*;

pub const DEBUGGING: DebugSpec = DebugSpec {
    breakpoint: JAVA.debugging.breakpoint,
    breakpoint_effect: JAVA.debugging.breakpoint_effect,
    prints: "println print System.out.println System.out.print System.err.println",
    is_unseen: |model| model.indexed.contains("\nimport android"),
    is_handler: |node| node.kind() == "catch_block",
    entry_points: &["fun main(", "CliktCommand", "tasks."],
    text: &["string_content"],
    value_sign: Some("$"),
    interpolations: &["interpolation"],
    blanks: &["escape_sequence"],
    joins: &["binary_expression"],
    ..DebugSpec::BASE
};
