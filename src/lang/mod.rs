//! What jarvis knows about source code.
//!
//! Each module under `languages/` supplies one [`Spec`]. The other files take one topic each: the
//! part of a `Spec` that describes it, and the part of the [`Model`] of a file that is built from
//! that. Only the language modules name the node kinds of a grammar. `Spec`, `Model` and `Node`
//! refer to each other, so they are declared here.

// Some helpers serve only the languages that a build may leave out.
#![cfg_attr(
    not(all(
        feature = "cpp",
        feature = "csharp",
        feature = "kotlin",
        feature = "php",
        feature = "swift"
    )),
    allow(dead_code, unused_imports)
)]

mod brackets;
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
mod lookup;
mod markup;
mod mistakes;
mod model;
mod modules;
mod names;
mod outline;
mod packages;
mod prelude;
pub mod project;
mod removal;
mod scopes;
mod signatures;
mod slips;
mod source_file;
mod spec;
mod syntax;
pub mod templates;
mod test_code;
mod tree;

use std::cell::OnceCell;

use crate::indexed::Indexed;
use crate::memo::Memo;

pub use calls::Call;
pub use debugging::PrintArgs;
pub use definitions::{Definition, DefinitionKind};
pub use edited::Edited;
pub use flow::Otherwise;
pub use imports::{Dependency, Import, Imported};
pub use lexemes::{Lexeme, TokenSpec, line_comment};
pub use mistakes::{Checker, ParseError};
pub use modules::Missing;
pub use names::{Clue, Evidence, Namespace, Unbound};
pub use packages::PackageSpec;
pub use project::{Folder, Project};
pub use signatures::Signature;
pub use slips::is_slip;
pub use source_file::{OwnedModel, SourceFile};
pub use spec::{importing, named, of};
pub use test_code::{Mark, MarkKind};

pub type Language = &'static Spec;

/// Node kinds of a grammar.
type Kinds = &'static [&'static str];

/// Words set apart by spaces or line ends, for [`listed`].
pub type Words = &'static str;

/// Pieces of text, any of which counts wherever it stands.
pub type Marks = &'static [&'static str];

/// All that is true of one language. Each part has a `BASE`, which a language overrides as far as
/// it needs to.
pub struct Spec {
    /// Languages of one family use each other's definitions and modules.
    pub family: &'static str,
    extensions: Words,
    file_names: Words,
    /// How the names of files end that have one of the extensions and are in another language.
    foreign_endings: Marks,
    /// Whether the path and the text of a file of the same family show it to be in this language.
    adopts: fn(&str, &str) -> bool,
    /// The programs that a `#!` line may name, without a version.
    interpreters: Words,
    /// Whether a file is a list of commands. Its `#!` line then overrules its extension.
    pub is_command_script: bool,
    /// The grammar for a path and its text.
    grammar: fn(&str, &str) -> tree_sitter::Language,
    /// The text with what the grammar would misread respelt, every byte keeping its place.
    respell: fn(&str) -> Option<String>,
    /// For files that hold their code in blocks among markup.
    pub markup: Option<markup::Markup>,
    pub syntax: syntax::SyntaxSpec,
    pub flow: flow::FlowSpec,
    pub definitions: definitions::DefinitionSpec,
    pub calls: calls::CallSpec,
    pub names: names::NameSpec,
    pub imports: imports::ImportSpec,
    pub modules: modules::ModuleSpec,
    /// `None` where an import does not name the package that it needs.
    pub packages: Option<PackageSpec>,
    pub tests: test_code::TestSpec,
    pub debugging: debugging::DebugSpec,
    pub mistakes: mistakes::MistakeSpec,
    pub tokens: TokenSpec,
}

pub struct Model<'a> {
    pub language: Language,
    pub path: &'a str,
    pub text: &'a str,
    /// The same text, for a question that is asked about many nodes or names.
    pub indexed: Indexed<'a>,
    /// False if the bodies of some functions were left out.
    pub complete: bool,
    tree: tree::Tree,
    built: Built,
}

/// These name nodes by their ids, since the model cannot borrow from itself.
#[derive(Default)]
struct Built {
    only_has_gaps: OnceCell<bool>,
    definitions: OnceCell<Vec<Definition>>,
    imports: OnceCell<Vec<Import>>,
    scopes: OnceCell<scopes::Scopes>,
    calls: OnceCell<Vec<calls::CallSite>>,
    tests: OnceCell<Vec<NodeId>>,
    marks: OnceCell<Vec<test_code::MarkSite>>,
    facts: Memo<NodeId>,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    model: &'a Model<'a>,
    at: usize,
}

/// A node's place in its tree, which can be kept without borrowing the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct NodeId(usize);

/// The functions, types and constants of a file, in order. Empty for an unknown language.
pub fn defined_names(path: &str, text: &str) -> Vec<Definition> {
    Model::around(path, text, &[]).map_or_else(Vec::new, |it| it.exports().cloned().collect())
}
