//! The names that each language gives to every file, and the modules that come with it.

use super::Language;
use super::words::listed;

pub const SHELL_COMMANDS: &str = include_str!("known/shell-commands.txt");

pub fn is_builtin(language: Language, name: &str) -> bool {
    let list = match language {
        Language::JavaScript => include_str!("known/javascript-names.txt"),
        Language::Python => include_str!("known/python-names.txt"),
        Language::Rust => include_str!("known/rust-names.txt"),
        Language::Go => include_str!("known/go-names.txt"),
        Language::Java => include_str!("known/java-names.txt"),
        Language::Shell => SHELL_COMMANDS,
        Language::Ruby | Language::C => "",
    };
    name.starts_with("__") || name.starts_with('$') || listed(list, name)
}

/// `name` is the first part of a module's path.
pub fn is_standard_module(language: Language, name: &str) -> bool {
    match language {
        Language::JavaScript => listed(include_str!("known/node-modules.txt"), name),
        Language::Python => {
            name.starts_with('_') || listed(include_str!("known/python-modules.txt"), name)
        }
        Language::Ruby => listed(include_str!("known/ruby-modules.txt"), &name.to_lowercase()),
        Language::Rust => listed("std core alloc proc_macro test crate self super", name),
        Language::Go => !name.contains('.'),
        Language::Java | Language::C | Language::Shell => true,
    }
}
