//! What a path says about its file.

pub use crate::paths::*;
