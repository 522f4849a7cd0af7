//! Which bytes to delete so that a statement or an imported name is gone, and nothing else changes.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::{Import, Imported, Model, Node, NodeId};
use crate::memo::Memo;
use crate::words::places;

impl<'a> Node<'a> {
    /// For a breakpoint that has its lines to itself, with the import that only it needs.
    pub fn breakpoint_removal(self) -> Option<Vec<Range<usize>>> {
        let (model, statement) = (self.model(), self.as_statement());
        // An argument may do something, as in `dbg!(queue.pop());`.
        let arguments = self.text().split_once('(').map_or("", |(_, rest)| rest);
        // Without its semicolon, the last expression of a block may be the block's value.
        let is_value = !arguments.trim_end_matches([')', ';']).is_empty()
            && !statement.text().ends_with(';')
            && statement.following().next().is_none();
        if arguments.contains(['(', '=', '?', '!', '{']) || is_value || !statement.is_listed() {
            return None;
        }
        let loads_debugger = |it: &Node| it.line() == statement.line() && it.is_import();
        let first = statement.preceding().take_while(loads_debugger).last().unwrap_or(statement);
        let lines = first.lines_through(statement, ';').filter(|_| first.can_go())?;
        let module = self.text().split('.').next().unwrap_or_default();
        let import =
            model.import_of(module).filter(|_| model.indexed.places(module).take(3).count() == 2);
        let import = import.and_then(|it| it.names.iter().find(|it| it.local == module));
        let import = import.and_then(|name| model.import_removals(&[name]).pop()?);
        // What else is imported on the breakpoint's line may be needed.
        let is_own = first == statement || import.is_some() || !first.binds_a_name();
        let is_own =
            is_own || places(first.text(), module).count() == 1 && !first.text().contains(',');
        is_own.then(|| [lines].into_iter().chain(import).collect())
    }

    /// Whether it is one of a list of statements, and not the body of an `if` without brackets.
    fn is_listed(self) -> bool {
        self.is_statement() || self.parent().is_root()
    }

    fn own_imports(self) -> impl Iterator<Item = &'a Import> {
        let model = self.model();
        let first = model.imports().partition_point(|it| it.node < self.id());
        model.imports()[first..].iter().take_while(move |it| self.holds(it.node(model)))
    }

    fn is_import(self) -> bool {
        self.own_imports().any(|it| it.node(self.model()).as_statement() == self)
    }

    fn binds_a_name(self) -> bool {
        self.own_imports().any(|it| !it.names.is_empty())
    }

    /// A block that is known by its indentation must keep a statement, whichever others go too.
    fn can_go(self) -> bool {
        let breakpoint = self.language().debugging.breakpoint;
        let stays = |it: Self| !it.is_import() && it.first().and_then(breakpoint).is_none();
        let above = self.model().text[..self.bytes().start].trim_end();
        let above = above.rsplit('\n').next().unwrap_or_default().trim_start();
        // An attribute or a doc comment would pass to the next item.
        let is_annotated = above.starts_with("///")
            || self.preceding().next().is_some_and(|it| it.text().starts_with("#["));
        !is_annotated
            && (!self.language().tokens.indentation_matters
                || self.parent().is_root()
                || self.preceding().next().is_some()
                || self.following().any(stays))
    }

    /// The whole lines from this node to `last`, if they hold nothing else but `sign` and a comment.
    fn lines_through(self, last: Self, sign: char) -> Option<Range<usize>> {
        let text = &self.model().indexed;
        let (start, end) = (self.bytes().start, last.bytes().start + last.text().trim_end().len());
        let before = text.line_before(start);
        let after = &text[end..text.line_start(text.line_of(end) + 1)];
        let rest = after.trim().trim_start_matches(sign).trim_start();
        let is_alone = before.trim().is_empty()
            && (rest.is_empty() || rest.starts_with(self.language().syntax.line_comment));
        is_alone.then(|| start - before.len()..end + after.len())
    }

    /// The children that commas set apart.
    fn elements(self) -> Vec<Self> {
        let parts: Vec<Self> = self.parts().filter(|it| !it.is_comment()).collect();
        let is_comma = |at: usize| parts.get(at).is_some_and(|it| it.kind() == ",");
        let listed = (0..parts.len()).filter(|at| is_comma(at + 1) || is_comma(at.wrapping_sub(1)));
        listed
            .map(|at| parts[at])
            .filter(|it| it.text().len() > 1 || it.kind() != it.text())
            .collect()
    }
}

impl Model<'_> {
    /// Whether the space at this byte lies between tokens or in a comment, and so is in no literal.
    pub fn is_layout(&self, byte: usize) -> bool {
        let mut node = self.root();
        while let Some(inner) = node.parts_around(byte).0.filter(|it| it.bytes().contains(&byte)) {
            if inner.is_comment() || inner.is_string() || inner.parts().next().is_none() {
                return inner.is_comment();
            }
            node = inner;
        }
        // A here-document holds text that is in none of its parts.
        let (before, after) = node.parts_around(byte);
        let gap = before.map_or(node.bytes().start, |it| it.bytes().end)
            ..after.map_or(node.bytes().end, |it| it.bytes().start);
        self.text.get(gap).is_none_or(|gap| gap.trim().is_empty())
    }

    /// For each of these names, what removes it. The deletions are right alone and together.
    ///
    /// Names that make up a whole statement share the deletion of that statement.
    pub fn import_removals(&self, unused: &[&Imported]) -> Vec<Option<Range<usize>>> {
        if unused.is_empty() {
            return Vec::new();
        }
        let positions: HashMap<*const Imported, usize> =
            unused.iter().enumerate().map(|(at, it)| (std::ptr::from_ref(*it), at)).collect();
        let (mut names, mut spellings) = (Names::default(), HashMap::new());
        let mut places = vec![None; unused.len()];
        for import in self.imports() {
            let statement = self.statement_of(import);
            let last_spelt: &HashMap<_, _> = spellings.entry(statement.id()).or_insert_with(|| {
                statement.descendants().map(|it| ((it.text(), it.line()), it)).collect()
            });
            for name in &import.names {
                let Some(&node) = last_spelt.get(&(name.local.as_str(), name.line)) else {
                    continue;
                };
                let position = positions.get(&std::ptr::from_ref(name));
                if position.is_some() { &mut names.going } else { &mut names.staying }
                    .insert(node.id());
                if let Some(at) = position {
                    places[*at] = Some((node, statement));
                }
            }
        }
        let removals: Vec<_> = places
            .into_iter()
            .map(|place| place.and_then(|(node, statement)| names.removal(node, statement)))
            .collect();
        if self.removes_only(unused, &removals) { removals } else { vec![None; unused.len()] }
    }

    /// The import with whatever only wraps it, such as the declaration around a `require`.
    fn statement_of(&self, import: &Import) -> Node<'_> {
        let mut node = import.node(self);
        while !node.is_root()
            && !node.is_listed()
            && (node.parent().has_one_child() || node.parent().bytes() == import.span)
        {
            node = node.parent();
        }
        node
    }

    /// Reads the result again, so that no quirk of a grammar can cost a name that is in use.
    fn removes_only(&self, unused: &[&Imported], removals: &[Option<Range<usize>>]) -> bool {
        let edits = removals.iter().flatten().map(|bytes| (bytes.clone(), String::new()));
        let Some(text) = crate::fix::splice(self.text, edits.collect()) else { return false };
        let agree = |lines_before: &[Range<usize>], lines_after: &[Range<usize>]| {
            let before = Model::around(self.path, self.text, lines_before);
            let Some((before, after)) = before.zip(Model::around(self.path, &text, lines_after))
            else {
                return false;
            };
            let mut expected: Vec<&str> =
                before.imported_names().map(|it| it.local.as_str()).collect();
            let removed = unused.iter().zip(removals).filter(|(_, removal)| removal.is_some());
            let left = after.imported_names().chain(removed.map(|(name, _)| *name));
            let mut left: Vec<&str> = left.map(|it| it.local.as_str()).collect();
            expected.sort_unstable();
            left.sort_unstable();
            left == expected && (before.has_errors() || !after.has_errors())
        };
        // The functions around the edits nearly always settle it, and the whole file is slow to parse.
        let hunks = crate::git::hunks(self.text, &text).unwrap_or_default().into_iter();
        let (removed, added): (Vec<_>, Vec<_>) = hunks.map(|it| (it.removed, it.added)).unzip();
        let all: Vec<Range<usize>> = std::iter::once(1..usize::MAX).collect();
        agree(&removed, &added) || agree(&all, &all)
    }
}

/// Where a file's imported names are spelt.
#[derive(Default)]
struct Names {
    going: BTreeSet<NodeId>,
    staying: BTreeSet<NodeId>,
    /// What is known of the nodes that hold them, since the names of a list all ask the same.
    verdicts: Memo<NodeId>,
}

/// The elements of a list, and where its comments start.
struct List {
    elements: Vec<NodeId>,
    /// From this element on, all go.
    tail: usize,
    comments: BTreeSet<usize>,
}

impl Names {
    fn goes(&self, node: Node) -> bool {
        let holds = |node: Node, names: &BTreeSet<NodeId>| {
            names.range(node.id()..).next().is_some_and(|it| node.holds(node.model().node(*it)))
        };
        // A list may also hold what binds no name, such as a wildcard.
        let is_all_names =
            || node.descendants().flat_map(Node::elements).all(|it| holds(it, &self.going));
        holds(node, &self.going)
            && !holds(node, &self.staying)
            && *self.verdicts.get(node.id(), is_all_names)
    }

    fn list(&self, node: Node) -> List {
        let elements = node.elements();
        List {
            tail: elements.iter().rposition(|it| !self.goes(*it)).map_or(0, |at| at + 1),
            elements: elements.into_iter().map(Node::id).collect(),
            comments: node
                .parts()
                .filter(|it| it.is_comment())
                .map(|it| it.bytes().start)
                .collect(),
        }
    }

    fn removal<'a>(&self, name: Node<'a>, statement: Node<'a>) -> Option<Range<usize>> {
        let within = name.ancestors().take_while(|it| statement.holds(*it) && self.goes(*it));
        let node = within.last().unwrap_or(name);
        if node == statement {
            return node.lines_through(node, ';').filter(|_| node.can_go());
        }
        let list = self.verdicts.get(node.parent().id(), || self.list(node.parent()));
        let at = list.elements.binary_search(&node.id()).ok()?;
        let has_comma = node.model().text[node.bytes().end..].starts_with(',');
        if let Some(lines) = node.lines_through(node, ',').filter(|_| has_comma) {
            return Some(lines);
        }
        let element = |at: usize| node.model().node(list.elements[at]).bytes();
        let bytes = if at + 1 >= list.tail {
            element(at.checked_sub(1)?).end..node.bytes().end
        } else {
            node.bytes().start..element(at + 1).start
        };
        list.comments.range(bytes.clone()).next().is_none().then_some(bytes)
    }
}
