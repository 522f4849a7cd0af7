//! What one name is in a file, found without a walk over the file.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use super::{Definition, Import, Model, Node, NodeId};
use crate::memo::Memo;

/// Positions in a list, by name.
type Positions = HashMap<String, Vec<usize>>;

fn positions<'a>(named: impl Iterator<Item = (usize, &'a str)>) -> Positions {
    let mut all = Positions::new();
    for (at, name) in named {
        let own = all.entry(name.to_owned()).or_default();
        own.extend((own.last() != Some(&at)).then_some(at));
    }
    all
}

fn picked<'a, T>(list: &'a [T], all: &Positions, name: &str) -> std::vec::IntoIter<&'a T> {
    all.get(name).into_iter().flatten().map(|at| &list[*at]).collect::<Vec<_>>().into_iter()
}

impl Model<'_> {
    /// A fact about the file, worked out once for each place in the code that asks.
    #[track_caller]
    pub fn once<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        self.root().once(make)
    }

    /// The nodes that spell a name as code.
    pub fn spellings_of<'m>(&'m self, name: &'m str) -> impl Iterator<Item = Node<'m>> {
        self.root().spelt(name).filter(|it| it.is_name())
    }

    /// The uses of a name that nothing in the file binds.
    pub fn unbound_uses_of<'m>(&'m self, name: &'m str) -> impl Iterator<Item = Node<'m>> {
        self.root().spelt(name).filter(|it| it.is_unbound())
    }

    /// In the order of the text.
    pub fn definitions_of(&self, name: &str) -> std::vec::IntoIter<&Definition> {
        let all = self.definitions();
        picked(all, &self.once(|| positions(all.iter().map(|it| &*it.name).enumerate())), name)
    }

    /// Those of [`Model::definitions_of`] that are among the [`Model::exports`].
    pub fn exports_of(&self, name: &str) -> impl Iterator<Item = &Definition> {
        self.definitions_of(name).filter(|it| !it.local)
    }

    /// The definitions within the types of this name.
    pub fn members_of(&self, owner: &str) -> std::vec::IntoIter<&Definition> {
        let all = self.definitions();
        let owners = all.iter().enumerate().filter_map(|(at, it)| Some((at, it.owner.as_deref()?)));
        picked(all, &self.once(|| positions(owners)), owner)
    }

    /// The imports that have a name as a member or as a local name, in the order of the text.
    pub fn imports_of(&self, name: &str) -> std::vec::IntoIter<&Import> {
        let all = self.imports();
        let names = all.iter().enumerate().flat_map(|(at, import)| {
            let names = import.names.iter().flat_map(|it| it.member.iter().chain([&it.local]));
            names.map(move |it| (at, it.as_str()))
        });
        picked(all, &self.once(|| positions(names)), name)
    }

    /// The imports that may bring a name: by spelling it, or as a wildcard.
    pub fn imports_bringing(&self, name: &str) -> impl Iterator<Item = &Import> {
        let mut all = self.imports_of(name).filter(|it| !it.wildcard).collect::<Vec<_>>();
        all.extend(self.wildcards());
        all.sort_by_key(|it| std::ptr::from_ref(*it));
        all.into_iter()
    }

    pub fn wildcards(&self) -> impl Iterator<Item = &Import> {
        let all = self.imports();
        let found = self.once(|| (0..all.len()).filter(|at| all[*at].wildcard).collect::<Vec<_>>());
        (0..found.len()).map(move |at| &all[found[at]])
    }

    /// The first import that gives the file a name.
    pub fn import_of(&self, name: &str) -> Option<&Import> {
        let all = self.imports();
        let locals = all.iter().enumerate();
        let locals = locals.flat_map(|(at, it)| it.names.iter().map(move |it| (at, &*it.local)));
        picked(all, &self.once(|| positions(locals)), name).next()
    }

    /// The module from which the file imports a name.
    pub fn source_of(&self, name: &str) -> Option<String> {
        self.import_of(name).map(|it| it.module.clone())
    }

    /// Whether a byte lies where an import spells its names.
    pub fn is_in_import(&self, byte: usize) -> bool {
        let spans = self.once(|| {
            let mut spans = self.imports().iter().map(|it| it.span.clone()).collect::<Vec<_>>();
            spans.sort_by_key(|it| it.start);
            spans.dedup_by(|inner, outer| inner.end <= outer.end);
            spans
        });
        spans.get(spans.partition_point(|it| it.end <= byte)).is_some_and(|it| it.contains(&byte))
    }
}

impl<'a> Node<'a> {
    /// A fact about this node, worked out once for each place in the code that asks.
    #[track_caller]
    pub fn once<T: Any + Send + Sync>(self, make: impl FnOnce() -> T) -> Arc<T> {
        self.model().built.facts.get(self.id(), make)
    }

    /// Whether any ancestor passes a test, which is put to each of them once for all its descendants.
    #[track_caller]
    pub fn has_ancestor(self, test: &dyn Fn(Self) -> bool) -> bool {
        let site = self.model().once(Memo::<NodeId>::default);
        self.has_ancestor_by(&site, test)
    }

    fn has_ancestor_by(self, known: &Memo<NodeId>, test: &dyn Fn(Self) -> bool) -> bool {
        let parent = self.parent();
        !self.is_root()
            && *known.get(parent.id(), || test(parent) || parent.has_ancestor_by(known, test))
    }

    /// Whether its text holds a needle.
    pub fn contains(self, needle: &str) -> bool {
        self.model().indexed.starts(self.bytes(), needle).next().is_some()
    }

    /// Each place where a word stands whole in its text.
    pub fn places(self, word: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.model().indexed.places_in(self.bytes(), word)
    }

    /// The siblings that pass a test and come before this node, as the last of them and their count.
    #[track_caller]
    pub(super) fn earlier(self, test: fn(Node) -> bool) -> (Option<Self>, usize) {
        let parent = self.parent();
        let all = parent
            .once(|| parent.children().filter(|it| test(*it)).map(Node::id).collect::<Vec<_>>());
        let count = all.partition_point(|it| *it < self.id());
        (all[..count].last().map(|it| self.model().node(*it)), count)
    }
}
