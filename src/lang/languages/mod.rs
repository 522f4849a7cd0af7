//! The registry of languages. A language is a module with a `SPEC`, and its line here registers it.

pub mod c;
#[cfg(feature = "cpp")]
pub mod cpp;
#[cfg(feature = "csharp")]
pub mod csharp;
pub mod go;
pub mod java;
pub mod javascript;
#[cfg(feature = "kotlin")]
pub mod kotlin;
#[cfg(feature = "php")]
pub mod php;
pub mod python;
pub mod ruby;
pub mod rust;
pub mod shell;
pub mod svelte;
#[cfg(feature = "swift")]
pub mod swift;
pub mod vue;

use super::Language;

/// `build.rs` writes this from the lines above.
pub static ALL: &[Language] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));
