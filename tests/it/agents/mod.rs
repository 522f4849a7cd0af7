//! The supervised loop.
