//! What a language module builds its `Spec` from.

pub(super) use anyhow::Result;

pub(super) use super::brackets::{self, Piece, Quoted, Quoting};
pub(super) use super::calls::{Call, CallSpec};
pub(super) use super::debugging::DebugSpec;
pub(super) use super::definitions::{DefinitionKind, DefinitionSpec, Entry};
pub(super) use super::edited::Edited;
pub(super) use super::flow::FlowSpec;
pub(super) use super::imports::{Dependency, Import, ImportSpec, Imported};
pub(super) use super::lexemes::TokenSpec;
pub(super) use super::markup::Markup;
pub(super) use super::mistakes::{Checker, MistakeSpec, ParseError};
pub(super) use super::modules::{
    Missing, ModuleSpec, only_file_named, type_of_owner, with_endings,
};
pub(super) use super::names::{Clue, Evidence, NameSpec, Namespace, Role, Unbound};
pub(super) use super::outline::{self, Line};
pub(super) use super::packages::{self, PackageSpec};
pub(super) use super::project::Project;
pub(super) use super::signatures::{Keywords, Signature, Takes};
pub(super) use super::slips::is_slip;
pub(super) use super::syntax::{Errors, SyntaxSpec};
pub(super) use super::test_code::TestSpec;
pub(super) use super::{Model, Node, Spec};
pub(super) use crate::indexed::Indexed;
pub(super) use crate::paths;
pub(super) use crate::words::{has_word, listed, places, split_identifier, words};
