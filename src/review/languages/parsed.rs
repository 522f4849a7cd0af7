//! What is kept of a changed file once its tree is dropped.

use crate::lang::{Definition, Dependency, Signature, Unbound};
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

/// A run of new lines, for finding its copies.
pub struct Stretch {
    pub digest: u64,
    pub line: usize,
    pub last_line: usize,
}
