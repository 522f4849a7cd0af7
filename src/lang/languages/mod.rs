//! The registry of languages. A language is a module with a `SPEC`, and its line here registers it.

pub mod c;
pub mod go;
pub mod java;
pub mod javascript;
pub mod python;
pub mod ruby;
pub mod rust;
pub mod shell;
pub mod svelte;
pub mod vue;

use super::Language;

/// `build.rs` writes this from the lines above.
pub static ALL: &[Language] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));
