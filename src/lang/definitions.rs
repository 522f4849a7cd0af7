//! The functions, types and constants that a file defines.

use super::signatures::{Signature, Takes};
use super::{Kinds, Model, Node, NodeId, Words};
use crate::words::{has_word, listed, places, words};

type IsTemplateUse = fn(DefinitionKind, bool, &str, &str) -> bool;

/// The nodes in these tables have their name in a field called `name`.
pub struct DefinitionSpec {
    /// Those without a name too.
    pub(super) functions: Kinds,
    pub(super) types: Kinds,
    pub(super) values: Kinds,
    /// What is called like a function and has no body of statements: a prototype, a macro.
    pub(super) callables: Kinds,
    /// The name that a node defines in any other way.
    pub(super) other: fn(Node) -> Option<(Node, DefinitionKind)>,
    /// What holds members without defining a type.
    pub(super) member_holders: Kinds,
    /// The type of a method that is written outside that type.
    pub(super) receiver_type: fn(Node<'_>) -> Option<&str>,
    /// The methods that are called by the name of their type.
    pub constructors: Words,
    /// Whether a definition is marked as replacing or implementing another.
    pub(super) overrides: fn(Node) -> bool,
    /// Whether something around a function may change the arguments that it takes.
    pub(super) is_wrapped: fn(Node) -> bool,
    /// What a function accepts, for callers in a file at the path.
    pub(super) signature: fn(Node, &str) -> Option<Signature>,
    /// What holds entries that must all differ: a literal map, a `switch`, a scope.
    pub(super) entry_lists: Kinds,
    /// A child of one of those, if it may not be given twice.
    pub(super) entry: fn(Node) -> Option<Entry>,
    /// The name that a statement declares as a local variable.
    pub(super) local_variable: fn(Node) -> Option<Node>,
    /// The package or the namespace in which a node stands.
    pub(super) namespace: fn(Node) -> String,
    /// Whether a function outside any type is called as a member of another's type.
    pub(super) is_extension: fn(Node) -> bool,
    /// The names that a compiler or a generator makes from a definition of this name.
    pub(super) implied_names: fn(Node, &str) -> Vec<String>,
    /// The declaration, without a body, of which this node is the name.
    pub(super) prototype: fn(Node) -> Option<Node>,
    /// The interfaces of a type that has all its methods in its own body. `None` if it may inherit some.
    pub(super) promises: fn(Node<'_>) -> Option<Vec<&str>>,
    /// Where templates have a syntax of their own: whether a name between the start of its line and
    /// the rest is a use of such a definition. The flag says that the template belongs to its file.
    pub is_template_use: Option<IsTemplateUse>,
}

impl DefinitionSpec {
    pub(super) const BASE: Self = Self {
        functions: &[],
        types: &[],
        values: &[],
        callables: &[],
        other: |_| None,
        member_holders: &[],
        receiver_type: |_| None,
        constructors: "__init__ constructor initialize",
        overrides: |_| false,
        is_wrapped: |_| false,
        signature: |function, _| Signature::read(function, Takes::usual),
        entry_lists: &[],
        entry: |_| None,
        local_variable: |_| None,
        namespace: |_| String::new(),
        is_extension: |_| false,
        implied_names: |_, _| Vec::new(),
        prototype: |_| None,
        promises: |_| None,
        is_template_use: None,
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefinitionKind {
    Function,
    Type,
    Value,
}

#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts about a definition")]
pub struct Definition {
    pub name: String,
    pub kind: DefinitionKind,
    pub line: usize,
    pub last_line: usize,
    /// The type that it is a member of.
    pub owner: Option<String>,
    /// Inside a function, so that no other file can use it.
    pub local: bool,
    /// The package or the namespace, as written. Empty if there is none.
    pub namespace: String,
    /// Called as a member, though it has no owner.
    pub is_extension: bool,
    /// Whether a use of its name far from here is likely to mean something else: it is marked as
    /// private, or passes the call on to a namesake.
    pub is_confined: bool,
    /// Marked as a member of the type, and not of its objects.
    pub is_static: bool,
    /// Further names that come with it, such as the getter of a property.
    pub implied: Vec<String>,
    /// For a method, the interfaces of its type. `None` if that may inherit methods.
    pub promises: Option<Vec<String>>,
    node: NodeId,
}

impl Model<'_> {
    /// In the order of the text, without local variables.
    pub fn definitions(&self) -> &[Definition] {
        self.built.definitions.get_or_init(|| self.nodes().filter_map(describe).collect())
    }

    /// The definitions that other files may be able to use. Access modifiers are not read.
    pub fn exports(&self) -> impl Iterator<Item = &Definition> {
        self.definitions().iter().filter(|it| !it.local)
    }

    /// Whether one of this model's definitions is what an interface demands of `method`.
    pub fn demands(&self, own: &Definition, method: &Definition) -> bool {
        own.name == method.name
            && own.kind == DefinitionKind::Function
            && own
                .owner
                .as_ref()
                .is_some_and(|it| method.promises.iter().flatten().any(|promise| promise == it))
            && self.node_of(own).body().is_none()
    }

    /// The node of one of this model's own definitions.
    pub fn node_of(&self, definition: &Definition) -> Node<'_> {
        self.node(definition.node)
    }
}

fn describe(node: Node) -> Option<Definition> {
    let (name, kind) = node.defines()?;
    let local = node.function().is_some();
    let spec = &node.language().definitions;
    let is_confined = || {
        let mut places_of_name = places(node.text(), name);
        // A constructor that is written outside its class starts with the name of that.
        let Some((header, rest)) = places_of_name.find(|it| !it.1.starts_with("::")) else {
            return false;
        };
        words(header).any(|it| listed("private fileprivate", it))
            || kind == DefinitionKind::Function
                && places(rest, name).any(|(before, _)| before.ends_with(['.', '>', ':']))
    };
    (!local || kind != DefinitionKind::Value).then(|| Definition {
        namespace: node.namespace(),
        is_extension: (spec.is_extension)(node),
        is_confined: is_confined(),
        is_static: places(node.text(), name)
            .next()
            .is_some_and(|(header, _)| has_word(header, "static")),
        implied: (spec.implied_names)(node, name),
        promises: (spec.promises)(node.parent().parent())
            .map(|all| all.into_iter().map(str::to_owned).collect()),
        name: name.to_owned(),
        kind,
        line: node.line(),
        last_line: node.last_line(),
        owner: node.owner().map(str::to_owned),
        local,
        node: node.id(),
    })
}

impl<'a> Node<'a> {
    pub fn is_function(self) -> bool {
        self.is(self.language().definitions.functions)
    }

    /// The innermost function around this node.
    pub fn function(self) -> Option<Self> {
        self.ancestors().find(|it| it.is_function())
    }

    /// The name that this node defines, if it is a definition.
    pub fn defines(self) -> Option<(&'a str, DefinitionKind)> {
        let spec = &self.language().definitions;
        let (name, kind) = (spec.other)(self).or_else(|| {
            if self.is_function() || self.is(spec.callables) {
                Some((self.field("name")?, DefinitionKind::Function))
            } else if self.is(spec.types) {
                let name = self.field("name")?;
                Some((name.field("name").unwrap_or(name), DefinitionKind::Type))
            } else {
                self.is(spec.values)
                    .then(|| self.field("name"))?
                    .map(|it| (it, DefinitionKind::Value))
            }
        })?;
        // A symbol stands for the name after its colon.
        name.first().is_none().then(|| (name.text().trim_start_matches(':'), kind))
    }

    /// The name of the type around this node. That of an anonymous one is empty.
    pub fn owner(self) -> Option<&'a str> {
        let spec = &self.language().definitions;
        (spec.receiver_type)(self).or_else(|| {
            let holds = |it: &Node| it.is(spec.types) || it.is(spec.member_holders);
            let holder = self.ancestors().find(holds)?;
            let name = holder.field("name").or_else(|| holder.field("type"));
            Some(name.map_or("", |it| it.field("type").unwrap_or(it).text()))
        })
    }

    /// The package or the namespace in which this node stands. Empty if there is none.
    pub fn namespace(self) -> String {
        (self.language().definitions.namespace)(self)
    }

    /// The declaration, without a body, of which this is the name.
    pub fn prototype(self) -> Option<Self> {
        (self.language().definitions.prototype)(self)
    }

    /// Whether a supertype gives this definition's name too.
    pub fn is_inherited(self) -> bool {
        self.body().is_some_and(|it| it.text().contains("super"))
            || (self.language().definitions.overrides)(self)
    }

    /// Whether something around this function, such as a decorator, may supply its arguments.
    pub fn is_wrapped(self) -> bool {
        (self.language().definitions.is_wrapped)(self)
    }

    /// What this function accepts, were it in a file at `path`. `None` if that cannot be told.
    pub fn signature(self, path: &str) -> Option<Signature> {
        (self.language().definitions.signature)(self, path)
    }

    /// The name of the local variable that this statement declares.
    pub fn local_variable(self) -> Option<&'a str> {
        let name = (self.language().definitions.local_variable)(self)?;
        name.is_variable().then(|| name.text())
    }

    /// Whether it holds entries that must all differ.
    pub fn is_entry_list(self) -> bool {
        self.is(self.language().definitions.entry_lists)
    }

    pub fn entries(self) -> impl Iterator<Item = (Self, Entry<'a>)> {
        self.children().filter_map(|it| Some((it, (it.language().definitions.entry)(it)?)))
    }
}

/// A key, a case, an import or a definition, which counts only once in its list.
pub struct Entry<'a> {
    pub name: &'a str,
    /// What two entries must share to clash.
    pub identity: String,
}

impl<'a> Entry<'a> {
    /// One that clashes with any other of the same text.
    pub(super) fn spelt(node: Node<'a>) -> Option<Self> {
        let name = node.text();
        (!name.is_empty()).then(|| Self { name, identity: name.to_owned() })
    }

    /// The key of a pair, unless it is computed. A quoted key differs from a bare one.
    pub(super) fn key(pair: Node<'a>) -> Option<Self> {
        let name = pair.field("key")?.text();
        (!name.contains(['(', '[', '{'])).then(|| Self { name, identity: name.replace('\'', "\"") })
    }

    /// A definition, which clashes with one of the same name and the same `details`.
    pub(super) fn definition(node: Node<'a>, details: &[&str]) -> Option<Self> {
        let (name, _) = node.defines().filter(|(name, _)| *name != "_")?;
        Some(Self { name, identity: format!("{name} {}", details.join(" ")) })
    }
}
