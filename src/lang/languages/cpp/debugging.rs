//! Breakpoints and prints in C++.

use super::super::c::SPEC as C;
use crate::lang::prelude::*;

pub const DEBUGGING: DebugSpec = DebugSpec {
    breakpoint: |node| {
        (C.debugging.breakpoint)(node).or_else(|| node.call_among("std::breakpoint"))
    },
    prints: "printf puts std::printf std::puts fmt::print fmt::println std::print std::println",
    stream_prints: "fprintf std::fprintf",
    streams: "std::cout std::cerr cout cerr qDebug()",
    dumps: "qDebug()",
    is_handler: |node| node.kind() == "catch_clause",
    text: &["string_content", "raw_string_content"],
    ..C.debugging
};
