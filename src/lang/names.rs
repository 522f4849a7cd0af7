//! What a name is to the code around it, and where one that a file does not bind may come from.

use anyhow::Result;

use super::imports::{Import, Imported};
use super::project::{Project, Provided};
use super::{Kinds, Marks, Model, Node, Words};
use crate::git::Match;
use crate::indexed::Indexed;
use crate::words::listed;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Binds,
    /// For the whole file, even from inside a function.
    BindsInFile,
    Uses,
    /// A member, a key, a label, or no name at all.
    Neither,
}

/// Which files can use a definition by its bare name.
#[derive(Clone, Copy)]
pub enum Namespace {
    /// Those that import it.
    Module,
    /// Those in its folder.
    Folder,
    /// Those that import it, and those in its folder that import no namesake.
    Package,
    /// Any file. A name after a dot is always something else.
    Flat,
    /// Any file, and any file may add members to a type.
    Open,
    /// Any file of the program, by a bare or a qualified name. A member belongs to its type.
    Program,
    /// Those that read its file in. The function is given their text and that file's name.
    Included(fn(&Indexed, &str) -> bool),
}

impl Namespace {
    /// Whether any file may define a name for all the others.
    pub fn is_global(self) -> bool {
        matches!(self, Self::Flat | Self::Open | Self::Program)
    }
}

/// What it shows that a file does not bind a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    Enough,
    /// It counts only with a [`Clue`].
    NeedsClue,
    Worthless,
}

/// A name that a file uses and does not bind.
pub struct Unbound {
    pub name: String,
    /// Never empty.
    pub lines: Vec<usize>,
    pub clue: Option<Clue>,
    /// Whether it stands before a dot, as a package does.
    pub qualifies: bool,
    /// The module from which the old version imported it.
    pub source: Option<String>,
}

pub enum Clue {
    /// The change removed its definition or import.
    Lost,
    /// It is one typo away from this name.
    Near(String),
    /// It is a member or an argument, which needs no binding, and one typo away from this word.
    Misspelt(String),
}

type IsProvided = fn(&dyn Project, &str, &Unbound) -> Result<bool>;
type IsNeeded = fn(&dyn Project, &Model, &Import, &Imported) -> Result<bool>;
type IsDefinedIn = fn(&dyn Project, &str, &Unbound, &[&Match]) -> Result<bool>;

#[expect(clippy::struct_excessive_bools, reason = "independent facts about a language")]
pub struct NameSpec {
    pub(super) role: fn(Node) -> Role,
    /// Whether a node spells a name as code: a variable, a type, a member or a label.
    pub(super) is_name: fn(Node) -> bool,
    /// The plain name of a variable.
    pub(super) variables: Kinds,
    /// What starts with a name that refers to nothing, as a keyword argument does.
    pub(super) labelled: Kinds,
    /// Members of the current object that are written without a receiver.
    pub(super) own_members: Kinds,
    /// Whether a node is a bare word given to a command.
    pub(super) is_bare_argument: fn(Node) -> bool,
    /// What a name may hold besides letters, digits and `_`.
    pub extra_characters: &'static str,
    pub(super) functions_are_scopes: bool,
    /// Whether the body of a function can bind a name for the whole file.
    pub functions_bind_globals: bool,
    /// Whether a method can use the other members of its type by their bare names.
    pub has_implicit_receiver: bool,
    /// Whether `name: ` at the start of a line declares it.
    pub colon_declares: bool,
    pub namespace: Namespace,
    /// In a global namespace, the first words of lines that define names by a call or a macro.
    pub definers: Words,
    /// Signs that a file has members which it does not spell out.
    pub dynamic_members: Marks,
    /// The extensions of files without a grammar that use this language's definitions.
    pub templates: Words,
    /// Whether those reach a definition only after a dot.
    pub templates_use_dots: bool,

    /// The names that every file has.
    pub(super) builtins: Words,
    /// Whether a use of a built-in name may still need the import that it had from this module.
    pub needs_import: fn(Node, &str) -> bool,
    /// Whether a use is of something outside the project, whatever the file once defined.
    pub is_external: fn(Node) -> bool,
    /// Whether something in the file, other than a binding, may account for a use.
    pub is_excused: fn(Node) -> bool,
    /// Whether names can reach a file without being listed in it.
    pub has_unlisted_names: fn(&Model) -> bool,
    /// How that happens, as the reason that a file was not judged.
    pub why_unlisted: &'static str,
    /// Whether a module can offer names that it neither spells nor takes by a wildcard.
    pub has_unlisted_exports: fn(&Model) -> bool,
    /// Whether the wildcard imports of the file at a path bring in a name.
    pub through_wildcards: fn(&dyn Project, &str, &str) -> Result<Provided>,
    /// Whether a tool finds an imported name in the file, though the code never uses it.
    pub is_import_needed: IsNeeded,
    /// For a use, whether its file has unlisted names, and the file's old text.
    pub evidence: fn(Node, bool, &Indexed) -> Evidence,
    /// What a use may be a misspelling of, besides the file's own names.
    pub other_spellings: fn(Node) -> Words,
    /// Whether the first name is likely to be a typo for the second, which is near it.
    pub is_likely_typo: fn(&str, &str) -> bool,
    /// Whether the file at a path gets a name from its surroundings.
    pub is_provided: IsProvided,
    /// Whether only a search of the tree can clear a name, in a file with this text.
    pub needs_search: fn(&Indexed, &Unbound) -> bool,
    /// Whether the lines that the search found in other files account for the name.
    pub is_defined_in: IsDefinedIn,
    /// The one file that would define a name for the file at a path.
    pub defining_file: fn(&str, &str) -> Option<String>,
}

impl NameSpec {
    pub(super) const BASE: Self = Self {
        role: |_| Role::Neither,
        is_name: |node| node.is_variable(),
        variables: &[],
        labelled: &[],
        own_members: &[],
        is_bare_argument: |_| false,
        extra_characters: "",
        functions_are_scopes: true,
        functions_bind_globals: false,
        has_implicit_receiver: false,
        colon_declares: true,
        namespace: Namespace::Module,
        definers: "attr_reader attr_accessor attr_writer attribute delegate alias alias_method \
            define_method belongs_to has_one has_many enum let t define",
        dynamic_members: &[],
        templates: "",
        templates_use_dots: false,
        builtins: "",
        needs_import: |_, _| false,
        is_external: |_| false,
        is_excused: |_| false,
        has_unlisted_names: |model| model.wildcards().next().is_some(),
        why_unlisted: "names can reach the file without being listed in it, as by a wildcard import",
        has_unlisted_exports: |_| true,
        through_wildcards: |_, _, _| Ok(Provided::No),
        is_import_needed: |_, _, _, _| Ok(false),
        evidence: |_, unlisted, _| if unlisted { Evidence::Worthless } else { Evidence::Enough },
        other_spellings: |_| "",
        is_likely_typo: |_, _| true,
        is_provided: |_, _, _| Ok(false),
        needs_search: |_, unbound| matches!(unbound.clue, Some(Clue::Near(_))),
        is_defined_in: |_, _, _, others| Ok(!others.is_empty()),
        defining_file: |_, _| None,
    };

    pub fn is_builtin(&self, name: &str) -> bool {
        name.starts_with("__") || name.starts_with('$') || listed(self.builtins, name)
    }
}

impl<'a> Node<'a> {
    /// Whether it spells a name as code, and not in a string or a comment.
    pub fn is_name(self) -> bool {
        (self.language().names.is_name)(self)
    }

    pub fn is_variable(self) -> bool {
        self.is(self.language().names.variables)
    }

    /// Whether this name is a key or a label, and so refers to nothing.
    pub fn is_label(self) -> bool {
        matches!(self.role(), "key" | "label")
            || self.parent().is(self.language().names.labelled) && self.preceding().next().is_none()
    }

    /// Whether this name is that of a variable, a parameter or a field where C declares it.
    pub fn is_declarator(self) -> bool {
        self.role() == "declarator" && self.parent().field("parameters").is_none()
    }

    /// What stands before the dot, the `::` or the `->` of this name.
    pub fn qualifier(self) -> Option<&'a str> {
        let before = self.model().text[..self.bytes().start].trim_end();
        let before = [".", "::", "->", "\\"]
            .iter()
            .find_map(|it| before.strip_suffix(it))
            .filter(|it| !it.ends_with('.'))?;
        let before = before.trim_end().trim_end_matches(['&', '?', '!']);
        before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next()
    }

    /// Whether it reads a member or is a bare argument: a name that no scope can resolve.
    pub fn reads_member(self) -> bool {
        let spec = &self.language().names;
        let is_member = matches!(self.role(), "attribute" | "property" | "field" | "method")
            && self.first().is_none();
        (is_member || self.is(spec.own_members) || (spec.is_bare_argument)(self))
            && self.role() != "left"
            && self.parent().role() != "left"
    }

    /// Whether it is a member of the current object.
    pub fn is_own_member(self) -> bool {
        self.is(self.language().names.own_members)
            || self.qualifier().is_some_and(|it| listed("self this", it))
    }
}
