//! What the project's own configuration says about a name, an import or a file.
//!
//! It is read from the reviewed tree, never from the disk, and never run. Each file is parsed once
//! in a review, when a rule first asks something that depends on it.

mod documents;
mod generated;
mod node;
mod python;

use std::any::Any;
use std::sync::Arc;

use anyhow::Result;

use crate::lang::project::{Provided, Route};
use crate::lang::{self, Project, Unbound};
use crate::memo::Memo;

/// Answers the questions of [`Project`] that depend on configuration.
#[derive(Clone, Copy)]
pub struct Configuration<'a> {
    tree: &'a dyn Project,
    /// What has been read so far. All the rules of one review share it.
    known: &'a Memo<String>,
}

enum Ecosystem {
    Node,
    Python,
    Other,
}

impl<'a> Configuration<'a> {
    pub fn new(tree: &'a dyn Project, known: &'a Memo<String>) -> Self {
        Self { tree, known }
    }

    pub fn route(self, from: &str, module: &str) -> Result<Option<Route>> {
        node::route(self, from, module)
    }

    pub fn variants(self, from: &str, base: &str) -> Result<Vec<String>> {
        node::variants(self, from, base)
    }

    pub fn source_roots(self, from: &str) -> Result<Vec<String>> {
        python::source_roots(self, from)
    }

    pub fn provides(self, path: &str, unbound: &Unbound) -> Result<Provided> {
        match self.ecosystem(path)? {
            Ecosystem::Node => node::provides(self, path, unbound),
            Ecosystem::Python => python::provides(self, path, &unbound.name),
            Ecosystem::Other => Ok(Provided::No),
        }
    }

    pub fn auto_imports(self, user: &str, home: &str) -> Result<bool> {
        match self.ecosystem(user)? {
            Ecosystem::Node => node::auto_imports(self, user, home),
            Ecosystem::Python | Ecosystem::Other => Ok(false),
        }
    }

    pub fn needs_import(self, path: &str, name: &str) -> Result<bool> {
        match self.ecosystem(path)? {
            Ecosystem::Node => node::is_jsx_factory(self, path, name),
            Ecosystem::Python => python::waives(self, path, "F401"),
            Ecosystem::Other => Ok(false),
        }
    }

    pub fn generates(self, path: &str) -> Result<bool> {
        generated::is_built(self, path)
    }

    #[track_caller]
    fn once<T: Any + Send + Sync>(
        self,
        path: &str,
        read: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        self.known.try_get(path.to_owned(), read)
    }

    fn ecosystem(self, path: &str) -> Result<Ecosystem> {
        let language = match lang::named(path) {
            None => lang::of(path, &self.tree.text(path)?),
            known => known,
        };
        Ok(match language.map(|it| it.family) {
            Some("JavaScript") => Ecosystem::Node,
            Some("Python") => Ecosystem::Python,
            _ => Ecosystem::Other,
        })
    }
}
