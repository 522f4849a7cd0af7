//! Which file of the tree a linter means by a path.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::config::review::Linter;
use crate::git::Entry;
use crate::paths;

pub struct Locator<'a> {
    linter: &'a Linter,
    entries: &'a [Entry],
    given: &'a [String],
    /// The absolute names of the tree's top, each with a slash at its end.
    roots: &'a [String],
    /// The folders that a relative path may start from, the likeliest first.
    starts: Vec<String>,
    by_name: OnceCell<HashMap<&'a str, Vec<&'a str>>>,
}

impl<'a> Locator<'a> {
    pub fn new(
        linter: &'a Linter,
        entries: &'a [Entry],
        given: &'a [String],
        roots: &'a [String],
    ) -> Self {
        let dir = linter.dir.as_str();
        let words = shlex::split(&linter.run.replace([';', '(', ')', '&'], " "));
        let words = words.unwrap_or_default();
        let entered = words.windows(2).filter(|pair| pair[0] == "cd");
        let mut starts: Vec<_> = entered.filter_map(|pair| paths::join(dir, &pair[1])).collect();
        starts.push(dir.to_owned());
        // Cargo names files from the top of its workspace, wherever it is started.
        starts.extend(paths::ancestors(dir).map(str::to_owned));
        Self { linter, entries, given, roots, starts, by_name: OnceCell::new() }
    }

    pub fn find(&self, printed: &str) -> Option<String> {
        let exists = |path: &String| self.entries.binary_search_by(|it| it.path.cmp(path)).is_ok();
        if printed.starts_with('/') {
            let inside = self.roots.iter().find_map(|root| printed.strip_prefix(root.as_str()))?;
            return paths::join("", inside).filter(exists);
        }
        let direct = self.starts.iter().filter_map(|it| paths::join(it, printed)).find(exists);
        if direct.as_ref().is_some_and(|path| self.linter.covers(path)) {
            return direct;
        }
        // A script may enter a folder unseen, and then prints only the end of each path.
        let Some(end) = paths::join("", printed).map(|it| format!("/{it}")) else { return direct };
        let fitting = self.named(paths::name(printed)).iter().filter(|path| path.ends_with(&end));
        let only = |wanted: &dyn Fn(&str) -> bool| {
            let mut fitting = fitting.clone().filter(|path| wanted(path));
            fitting.next().filter(|_| fitting.next().is_none()).map(|path| (*path).to_owned())
        };
        only(&|path| self.linter.covers(path))
            .or_else(|| only(&|path| self.given.iter().any(|it| it == path)))
            .or(direct)
    }

    fn named(&self, name: &str) -> &[&'a str] {
        let index = self.by_name.get_or_init(|| {
            let mut index: HashMap<_, Vec<_>> = HashMap::new();
            for entry in self.entries {
                index.entry(paths::name(&entry.path)).or_default().push(entry.path.as_str());
            }
            index
        });
        index.get(name).map_or(&[], Vec::as_slice)
    }
}
