//! What is kept of a changed file once its tree is dropped.

use crate::lang::{Definition, Dependency, Signature, Unbound};
use crate::review::hit::Hit;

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
    pub changed_signatures: Vec<(Definition, Signature, Signature)>,
    pub line_runs: Vec<LineRun>,
}

/// A run of new lines, for finding its copies.
pub struct LineRun {
    pub digest: u64,
    pub line: usize,
    pub last_line: usize,
}
