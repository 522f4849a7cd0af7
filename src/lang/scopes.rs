//! Scopes, the names that they bind, and the references to those.
//!
//! The scopes are the file and its functions. A name that a block binds counts for the whole
//! function: generous, so that an unbound name really is unbound.

use std::collections::{HashMap, HashSet};

use super::names::Role;
use super::{Model, Node, NodeId};

/// The index of the file's own scope.
const FILE: usize = 0;

pub(super) struct Scopes {
    /// In the order of the text, each before those within it.
    all: Vec<Scope>,
    references: Vec<Reference>,
}

struct Scope {
    node: NodeId,
    parent: Option<usize>,
    /// Each name, with the first node that binds it.
    bindings: HashMap<String, NodeId>,
}

struct Reference {
    node: NodeId,
    binding: Option<NodeId>,
}

impl Scopes {
    fn of(model: &Model) -> Self {
        let spec = &model.language.names;
        let file = Scope { node: model.root().id(), parent: None, bindings: HashMap::new() };
        let mut scopes = Self { all: vec![file], references: Vec::new() };
        for import in model.imports() {
            for name in import.names.iter().filter(|it| !it.local.is_empty()) {
                scopes.bind(FILE, &name.local, import.node);
            }
        }
        let (mut current, mut uses) = (FILE, Vec::new());
        for node in model.nodes() {
            current = scopes.around(current, node);
            if let Some((name, _)) = node.defines() {
                scopes.bind(current, name, node.id());
            }
            match (spec.role)(node) {
                Role::Binds => scopes.bind(current, node.text(), node.id()),
                Role::BindsInFile => scopes.bind(FILE, node.text(), node.id()),
                Role::Uses if !node.text().is_empty() => uses.push((current, node)),
                Role::Uses | Role::Neither => {}
            }
            if spec.functions_are_scopes && node.is_function() {
                let parent = Some(std::mem::replace(&mut current, scopes.all.len()));
                scopes.all.push(Scope { node: node.id(), parent, bindings: HashMap::new() });
            }
        }
        // A name may be used above the line that binds it, so references are resolved last.
        let resolve = |(scope, node): (usize, Node)| Reference {
            node: node.id(),
            binding: scopes.look_up(scope, node.text()),
        };
        scopes.references = uses.into_iter().map(resolve).collect();
        scopes
    }

    fn bind(&mut self, scope: usize, name: &str, node: NodeId) {
        let bindings = &mut self.all[scope].bindings;
        if !bindings.contains_key(name) {
            bindings.insert(name.to_owned(), node);
        }
    }

    fn outwards(&self, from: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(from), |it| self.all[*it].parent)
    }

    /// The innermost scope that holds a node, among `from` and those around it.
    fn around(&self, from: usize, node: Node) -> usize {
        let holds = |it: &usize| node.model().node(self.all[*it].node).holds(node);
        self.outwards(from).find(holds).unwrap_or(FILE)
    }

    fn look_up(&self, scope: usize, name: &str) -> Option<NodeId> {
        self.outwards(scope).find_map(|it| self.all[it].bindings.get(name).copied())
    }
}

impl Model<'_> {
    fn scopes(&self) -> &Scopes {
        self.built.scopes.get_or_init(|| Scopes::of(self))
    }

    /// Each use of a name, with the node that binds it.
    pub fn references(&self) -> impl Iterator<Item = (Node<'_>, Option<Node<'_>>)> {
        let all = self.scopes().references.iter();
        all.map(|it| (self.node(it.node), it.binding.map(|id| self.node(id))))
    }

    /// The uses of names that nothing in the file binds.
    pub fn unbound_references(&self) -> impl Iterator<Item = Node<'_>> {
        self.references().filter_map(|(name, binding)| binding.is_none().then_some(name))
    }

    /// The names that any scope binds, some of them more than once.
    pub fn bound_names(&self) -> impl Iterator<Item = &str> {
        self.scopes().all.iter().flat_map(|it| it.bindings.keys()).map(String::as_str)
    }

    pub fn binds_anywhere(&self, name: &str) -> bool {
        self.once(|| self.bound_names().map(str::to_owned).collect::<HashSet<_>>()).contains(name)
    }

    /// The names that the whole file knows.
    pub fn global_names(&self) -> impl Iterator<Item = &str> {
        self.scopes().all[FILE].bindings.keys().map(String::as_str)
    }

    pub fn binds_globally(&self, name: &str) -> bool {
        self.scopes().all[FILE].bindings.contains_key(name)
    }
}

impl Node<'_> {
    /// Whether it is among the [`Model::unbound_references`].
    pub fn is_unbound(self) -> bool {
        let all = &self.model().scopes().references;
        all.binary_search_by_key(&self.id(), |it| it.node).is_ok_and(|at| all[at].binding.is_none())
    }
    /// The node that binds this node's text as a name, as seen from here.
    pub fn binding(self) -> Option<Self> {
        let scopes = self.model().scopes();
        let last_opened = scopes.all.partition_point(|it| it.node <= self.id()) - 1;
        let id = scopes.look_up(scopes.around(last_opened, self), self.text())?;
        Some(self.model().node(id))
    }
}

#[cfg(test)]
mod tests {
    use super::super::languages::ALL;
    use super::*;

    #[test]
    fn a_reference_finds_the_innermost_binding() {
        let text = "import os\ndef f(os):\n    return os, later\ndef g():\n    return os, f, lost\nlater = 1\n";
        let model = Model::whole("a.py", text).unwrap();
        let found: Vec<_> =
            model.references().map(|(it, binding)| (it.text(), binding.map(Node::line))).collect();
        let expected =
            [("os", Some(2)), ("later", Some(6)), ("os", Some(1)), ("f", Some(2)), ("lost", None)];
        assert_eq!(found, expected);
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn in_any_text_a_reference_is_where_its_line_says_and_resolves_alike(
            text in r#"((import|from|use|def|fn|func|class|require|as|a|B|é|::|[(){}<>.,:;=*"$\n]) ?){1,40}"#
        ) {
            for language in ALL.iter().filter(|it| it.markup.is_none()) {
                let path = format!("a.{}", language.extensions.split(' ').next().unwrap());
                let model = Model::whole(&path, &text).unwrap();
                for (name, binding) in model.references() {
                    let before = &text[..name.bytes().start];
                    assert_eq!(before.matches('\n').count() + 1, name.line());
                    assert!(name.binding() == binding);
                }
                for function in model.nodes().filter(|it| it.is_function()) {
                    let signature = function.signature(&path);
                    assert!(signature.is_none_or(|it| it.positional.len() <= text.len()));
                }
            }
        }
    }
}
