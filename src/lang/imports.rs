//! What a file imports, in the same terms for every language.

use std::ops::Range;

use super::{Marks, Model, Node, NodeId};
use crate::indexed::Indexed;

pub struct ImportSpec {
    /// Adds the imports that a node makes. It is called for every node.
    pub(super) read: fn(Node, &mut Vec<Import>),
    /// Whether a node makes the imports within it optional, as `try` does.
    pub(super) is_guard: fn(Node) -> bool,
    /// The bytes in which an import's names are spelt without being used.
    pub(super) span: fn(Node) -> Range<usize>,
    /// Whether one import can use a name that another brings in.
    pub can_use_each_other: bool,
    /// Whether a name between the start of its line and the text after it can be a use.
    pub is_use: fn(&str, &str) -> bool,
    /// Whether an imported name may be needed though nothing spells it, given the file's old text.
    pub is_implicitly_used: fn(&Model, &Import, &Imported, &Indexed) -> bool,
    /// What tells a linter to leave a line alone.
    pub waivers: Marks,
}

impl ImportSpec {
    pub(super) const BASE: Self = Self {
        read: |_, _| {},
        is_guard: |_| false,
        span: |node| node.bytes(),
        can_use_each_other: false,
        is_use: |_, _| true,
        is_implicitly_used: |_, _, _, _| false,
        waivers: &[
            "noqa",
            "eslint-",
            "pylint:",
            "pyright:",
            "allow(",
            "expect(",
            "@ts-",
            "biome-ignore",
        ],
    };
}

pub struct Import {
    pub(super) node: NodeId,
    /// As written: `./cart`, `..models`, `crate::cart`, `java.util`.
    pub module: String,
    pub line: usize,
    pub names: Vec<Imported>,
    /// Whether it brings in names that it does not list.
    pub wildcard: bool,
    /// Whether it names a file from the importing one, though not by a leading dot: `mod x;`,
    /// `require_relative`, `#include "x"`.
    pub nearby: bool,
    /// Whether the code allows for its absence, or needs it only on some systems.
    pub optional: bool,
    /// The bytes in which its names are spelt without being used.
    pub span: Range<usize>,
}

pub struct Imported {
    /// The name inside the module. `None` for the module itself.
    pub member: Option<String>,
    /// The name here. Empty if it is only passed on.
    pub local: String,
    pub line: usize,
    /// Whether the file passes it on to its own importers.
    pub exported: bool,
}

impl Imported {
    pub(super) fn new(member: Option<&str>, local: &str, line: usize) -> Self {
        Self { member: member.map(str::to_owned), local: local.to_owned(), line, exported: false }
    }
}

impl Import {
    /// The import that `node` makes of `module`, so far without names.
    pub(super) fn new(node: Node, module: Node) -> Self {
        Self {
            node: node.id(),
            module: module.text().trim_matches(['"', '\'', '`']).to_owned(),
            line: module.line(),
            names: Vec::new(),
            wildcard: false,
            nearby: false,
            optional: node.ancestors().any(node.language().imports.is_guard),
            span: (node.language().imports.span)(node),
        }
    }

    pub(super) fn bind(&mut self, member: Option<&str>, local: Node) {
        self.names.push(Imported::new(member, local.text(), local.line()));
    }

    /// The statement or the call that makes it, in the model that it came from.
    pub fn node<'m>(&self, model: &'m Model) -> Node<'m> {
        model.node(self.node)
    }
}

impl Model<'_> {
    /// In the order of the text.
    pub fn imports(&self) -> &[Import] {
        self.built.imports.get_or_init(|| {
            let mut all = Vec::new();
            self.nodes().for_each(|node| (self.language.imports.read)(node, &mut all));
            all
        })
    }

    pub fn imported_names(&self) -> impl Iterator<Item = &Imported> {
        self.imports().iter().flat_map(|it| &it.names)
    }
}

/// What a file needs of a module, which can be kept after its model is dropped.
pub struct Dependency {
    pub module: String,
    pub line: usize,
    /// As in [`Import`].
    pub nearby: bool,
    /// The names taken from it, with their lines.
    pub members: Vec<(String, usize)>,
}

impl From<&Import> for Dependency {
    fn from(import: &Import) -> Self {
        let members = import.names.iter().filter_map(|it| Some((it.member.clone()?, it.line)));
        let (module, line, nearby) = (import.module.clone(), import.line, import.nearby);
        Self { module, line, nearby, members: members.collect() }
    }
}
