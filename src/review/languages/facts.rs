//! What is kept of a changed file once its tree is dropped.

use super::definitions::Definition;
use super::imports::Import;
use super::signatures::Signature;
use crate::review::rules::Hit;

#[derive(Default)]
pub struct Parsed {
    /// What could be judged from this file alone, by rule id.
    pub hits: Vec<(&'static str, Hit)>,
    /// The imports that the change added or altered.
    pub dependencies: Vec<Dependency>,
    /// Members of imported packages and classes that the file did not use before.
    pub qualified: Vec<Dependency>,
    pub unbound: Vec<Unbound>,
    pub added: Vec<Definition>,
    pub removed: Vec<Definition>,
    /// Functions that take other arguments than before, with the old and the new signature.
    pub reshaped: Vec<(Definition, Signature, Signature)>,
    pub stretches: Vec<Stretch>,
}

pub struct Dependency {
    pub module: String,
    pub line: usize,
    /// As in [`Import`].
    pub nearby: bool,
    /// The names taken from it, with their lines.
    pub members: Vec<(String, usize)>,
}

impl From<&Import<'_>> for Dependency {
    fn from(import: &Import) -> Self {
        let members = import.names.iter().filter_map(|it| Some((it.member?.to_owned(), it.line)));
        let (module, line, nearby) = (import.module.clone(), import.line, import.nearby);
        Self { module, line, nearby, members: members.collect() }
    }
}

/// A name that the file uses and does not bind.
pub struct Unbound {
    pub name: String,
    /// Never empty.
    pub lines: Vec<usize>,
    pub clue: Option<Clue>,
    /// Whether it stands before a dot, as a package does.
    pub qualifies: bool,
}

pub enum Clue {
    /// The change removed its definition or import.
    Lost,
    /// It is one slip away from this name.
    Near(String),
    /// It is a member or an argument, which needs no binding, and one slip away from this word.
    Misspelt(String),
}

/// A run of new lines, for finding its copies.
pub struct Stretch {
    pub digest: u64,
    pub line: usize,
    pub last_line: usize,
}
