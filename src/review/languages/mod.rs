//! The parts of `lang` that the model's review uses, and what is kept of a parsed file.

mod parsed;

pub use parsed::{Parsed, Stretch};

pub use crate::lang::defined_names;
pub use crate::paths::is_test as is_test_path;

pub mod definitions {
    pub use crate::lang::{Definition, Kind};
}

pub struct Language;

impl Language {
    pub fn of(path: &str, text: &str) -> Option<crate::lang::Language> {
        crate::lang::of(path, text)
    }
}
