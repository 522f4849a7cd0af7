//! One changed file of code, parsed, as an inspection sees it.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::git::Hunk;
use crate::indexed::Indexed;
use crate::lang::{Call, Edited, Language, Model, Node};
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::Hit;
use crate::words::words;

/// How many files show what a project lives with.
const MOST_BESIDE: usize = 12;

pub struct Edit<'a> {
    pub change: &'a Change,
    pub file: &'a ChangedFile,
    pub language: Language,
    /// The new version, which may lack the bodies of untouched functions.
    pub model: Model<'a>,
    lines: Vec<&'a str>,
    old_lines: OnceCell<Vec<&'a str>>,
    /// Empty for a new file.
    pub old_text: Indexed<'a>,
    removed_words: HashSet<&'a str>,
    whole: OnceCell<Option<Model<'a>>>,
    old: OnceCell<Option<Model<'a>>>,
}

impl<'a> Edit<'a> {
    pub fn of(change: &'a Change, file: &'a ChangedFile) -> Option<Self> {
        let added: Vec<_> = file.hunks.iter().map(|hunk| hunk.added.clone()).collect();
        let model = Model::around(&file.path, file.new_text(), &added)?;
        Some(Self {
            change,
            file,
            language: model.language,
            lines: crate::text::lines(model.text).collect(),
            model,
            old_lines: OnceCell::new(),
            old_text: Indexed::new(file.old_text()),
            removed_words: file.removed_lines().flat_map(|(_, line)| words(line)).collect(),
            whole: OnceCell::new(),
            old: OnceCell::new(),
        })
    }

    /// The old version, which may lack the bodies of untouched functions.
    pub fn old(&self) -> Option<&Model<'a>> {
        let parse = || {
            let removed: Vec<_> = self.file.hunks.iter().map(|it| it.removed.clone()).collect();
            Model::around(&self.file.old.as_ref()?.entry.path, self.file.old_text(), &removed)
        };
        self.old.get_or_init(parse).as_ref()
    }

    fn old_lines(&self) -> &[&'a str] {
        self.old_lines.get_or_init(|| crate::text::lines(self.file.old_text()).collect())
    }

    /// A line of the old version, trimmed.
    pub fn old_line(&self, number: usize) -> &'a str {
        self.old_lines().get(number.wrapping_sub(1)).map_or("", |line| line.trim())
    }

    pub fn removed_words(&self) -> &HashSet<&'a str> {
        &self.removed_words
    }

    /// Whether a removed line held this text.
    pub fn removes(&self, text: &str) -> bool {
        let removed =
            self.model.once(|| Indexed::of_lines(self.file.removed_lines().map(|it| it.1)));
        !removed.is_empty() && !text.contains('\n') && removed.contains(text)
    }

    /// How many lines of the old version have this start after their indentation.
    pub fn old_lines_starting(&self, start: &str) -> usize {
        let line = |at: &usize| self.old_lines()[*at].trim_start();
        let sorted = self.model.once(|| {
            let mut all = (0..self.old_lines().len()).collect::<Vec<_>>();
            all.sort_unstable_by_key(line);
            all
        });
        let first = sorted.partition_point(|it| line(it) < start);
        sorted[first..].partition_point(|it| line(it).starts_with(start))
    }

    /// The hunk that added a line.
    pub fn hunk_of(&self, line: usize) -> Option<&'a Hunk> {
        let hunks = &self.file.hunks;
        hunks
            .get(hunks.partition_point(|it| it.added.end <= line))
            .filter(|it| it.added.contains(&line))
    }

    /// Whether the change may have altered what the file offers, and not only what its functions
    /// do. If not, few rules need the old version.
    pub fn reshapes(&self) -> bool {
        let bodies = self.model.nodes().filter(|it| it.is_function() && self.touches(*it));
        let mut bodies: Vec<Node> = bodies.filter_map(Node::body).collect();
        bodies.sort_by_key(|it| it.line());
        let braced = usize::from(self.language.syntax.has_braces);
        let indent = |line: &str| line.len() - line.trim_start().len();
        let is_within = |hunk: &Hunk, body: &Node| {
            let header = self.lines.get(body.parent().line() - 1).map_or(0, |it| indent(it));
            let removed = self.old_lines().get(hunk.removed.start - 1..hunk.removed.end - 1);
            body.line() + braced <= hunk.added.start
                && hunk.added.end + braced <= body.last_line() + 1
                && removed.unwrap_or_default().iter().all(|it| it.is_empty() || indent(it) > header)
        };
        let (mut later, mut open) = (bodies.into_iter().peekable(), Vec::new());
        self.file.old.is_some()
            && self.file.hunks.iter().any(|hunk| {
                open.extend(std::iter::from_fn(|| {
                    later.next_if(|it| it.line() <= hunk.added.start)
                }));
                open.retain(|it| it.last_line() + 1 >= hunk.added.start);
                !open.iter().any(|body| is_within(hunk, body))
            })
    }

    /// The nodes that start on a line that the change introduced.
    pub fn introduced(&self) -> impl Iterator<Item = Node<'_>> {
        self.model.nodes_on(|line| self.introduces(line))
    }

    pub fn introduced_calls(&self) -> impl Iterator<Item = Call<'_>> {
        self.model.calls().filter(|call| self.introduces(call.node.line()))
    }

    /// Whether the project lives with a fault: two files had it, among this one and the first few
    /// untouched ones of its kind in its folder. `test` is given the path and the text of those.
    #[track_caller]
    pub fn is_habit(&self, had_it: bool, test: impl Fn(&str, &str) -> bool) -> bool {
        let (change, path) = (self.change, &self.file.path);
        let is_alike = |it: &String| {
            paths::extension(it) == paths::extension(path) && change.file(it).is_none()
        };
        let passes =
            |path: &String| change.text(path).is_ok_and(|it| it.is_some_and(|it| test(path, &it)));
        let (folder, wanted) = (paths::folder(path), 2 - usize::from(had_it));
        let kind = format!("{wanted} {:p} {} {folder}", self.language, paths::extension(path));
        let has_enough = change.once(&kind, || {
            let names = change.listing.folder(folder)?;
            let beside = names.keys().map(|it| paths::child(folder, it)).filter(is_alike);
            Ok(beside.take(MOST_BESIDE).filter(passes).nth(wanted - 1).is_some())
        });
        has_enough.is_ok_and(|it| *it)
    }

    pub fn hit(&self, line: usize, message: impl Into<String>) -> Hit {
        Hit::at(&self.file.path, line, message)
    }
}

impl Edited for Edit<'_> {
    fn model(&self) -> &Model<'_> {
        &self.model
    }

    fn whole(&self) -> &Model<'_> {
        if self.model.complete {
            return &self.model;
        }
        let whole = self.whole.get_or_init(|| Model::whole(self.model.path, self.model.text));
        whole.as_ref().unwrap_or(&self.model)
    }

    fn old_text(&self) -> Option<&Indexed<'_>> {
        self.file.old.as_ref().map(|_| &self.old_text)
    }

    fn hunks(&self) -> &[Hunk] {
        &self.file.hunks
    }

    fn line(&self, number: usize) -> &str {
        self.lines.get(number.wrapping_sub(1)).map_or("", |line| line.trim())
    }

    fn adds(&self, line: usize) -> bool {
        self.file.adds(line)
    }

    fn introduces(&self, line: usize) -> bool {
        self.file.adds(line) && !self.file.is_moved(line)
    }
}
