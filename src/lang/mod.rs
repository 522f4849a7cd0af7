//! What jarvis knows about source code.
//!
//! Each module under `languages/` supplies one [`Spec`]. The other files take one topic each: the
//! part of a `Spec` that describes it, and the part of the [`Model`] of a file that is built from
//! that. Only the language modules name the node kinds of a grammar.

mod calls;
mod debugging;
mod definitions;
mod edited;
mod flow;
mod imports;
mod languages;
#[cfg(test)]
mod layout;
mod lexemes;
mod markup;
mod mistakes;
mod model;
mod modules;
mod names;
mod outline;
mod packages;
mod project;
mod scopes;
mod signatures;
mod spec;
mod syntax;
pub mod templates;
mod test_code;
mod tree;
pub mod words;

pub use calls::Call;
pub use debugging::PrintArgs;
pub use definitions::{Definition, Kind};
pub use edited::Edited;
pub use flow::Otherwise;
pub use imports::{Dependency, Import, Imported};
pub use lexemes::{Lexeme, TokenSpec};
pub use mistakes::{Checker, ParseError};
pub use model::Model;
pub use modules::Missing;
pub use names::{Clue, Evidence, Namespace, Unbound};
pub use packages::PackageSpec;
pub use project::{Folder, Project};
pub use signatures::Signature;
pub use spec::{Language, importing, named, of};
pub use test_code::{Mark, MarkKind};
pub use tree::Node;

/// What a language module builds its `Spec` from.
mod prelude {
    pub(super) use anyhow::Result;

    pub(super) use super::calls::{Call, CallSpec, Keywords};
    pub(super) use super::debugging::DebugSpec;
    pub(super) use super::definitions::{DefinitionSpec, Entry, Kind};
    pub(super) use super::edited::Edited;
    pub(super) use super::flow::FlowSpec;
    pub(super) use super::imports::{Dependency, Import, ImportSpec, Imported};
    pub(super) use super::lexemes::TokenSpec;
    pub(super) use super::markup::Markup;
    pub(super) use super::mistakes::{Checker, MistakeSpec, ParseError};
    pub(super) use super::model::Model;
    pub(super) use super::modules::{Missing, ModuleSpec, with_endings};
    pub(super) use super::names::{Clue, Evidence, NameSpec, Namespace, Role, Unbound};
    pub(super) use super::outline::{self, Line};
    pub(super) use super::packages::{self, PackageSpec};
    pub(super) use super::project::Project;
    pub(super) use super::signatures::{Signature, Takes};
    pub(super) use super::spec::Spec;
    pub(super) use super::syntax::{Errors, SyntaxSpec};
    pub(super) use super::test_code::TestSpec;
    pub(super) use super::tree::Node;
    pub(super) use super::words::{has_word, listed, places, split_identifier, words};
    pub(super) use crate::paths;
}

/// The functions, types and constants of a file, in order. Empty for an unknown language.
pub fn defined_names(path: &str, text: &str) -> Vec<Definition> {
    Model::around(path, text, &[]).map_or_else(Vec::new, |it| it.exports().cloned().collect())
}
