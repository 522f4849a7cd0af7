//! Names that Go and Java files get without an import: from their package, or by inheritance.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;

use super::modules;
use crate::review::change::{Change, paths};
use crate::review::languages::words::{has_word, humps, listed, places, words};
use crate::review::languages::{Clue, Unbound};

/// How many files of one package, or how many supertypes, are read for one name.
const MOST_READ: usize = 400;

/// How many files are kept at a time.
const MOST_KEPT: usize = 1000;

/// Answers many questions about the same few files, and reads each of them once.
pub struct Packages<'a> {
    pub change: &'a Change,
    texts: RefCell<HashMap<String, Rc<str>>>,
}

impl<'a> Packages<'a> {
    pub fn new(change: &'a Change) -> Self {
        Self { change, texts: RefCell::default() }
    }

    /// Empty where there is none.
    pub fn text(&self, path: &str) -> Result<Rc<str>> {
        let mut texts = self.texts.borrow_mut();
        if let Some(known) = texts.get(path) {
            return Ok(known.clone());
        }
        if texts.len() == MOST_KEPT {
            texts.clear();
        }
        let text: Rc<str> = self.change.text(path)?.unwrap_or_default().into();
        texts.insert(path.to_owned(), text.clone());
        Ok(text)
    }

    /// Whether a file of the package in `folder`, other than `except`, may declare a name. One that
    /// `qualifies` others is no more than an import where it only ever stands before a dot.
    pub fn go_package_has(
        &self,
        folder: &str,
        except: &str,
        name: &str,
        qualifies: bool,
    ) -> Result<bool> {
        let listing = self.change.listing.folder(folder)?;
        let is_generator = |it: &String| listed("proto templ y", paths::extension(it));
        if listing.len() > MOST_READ || listing.is_empty() || listing.keys().any(is_generator) {
            return Ok(true);
        }
        let declares = |(before, after): (&str, &str)| {
            let line = before.rsplit('\n').next().unwrap_or_default();
            let at_top = matches!(line, "func " | "type " | "var " | "const ")
                || line == "\t"
                    && after.starts_with([' ', '\n', ',', '['])
                    && !after.starts_with(" :=")
                || line.ends_with(", ") && !line.contains('(') && !qualifies;
            at_top || !qualifies && line.is_empty()
        };
        for file in listing.keys().filter(|it| paths::extension(it) == "go") {
            let path = paths::join(folder, file).unwrap_or_default();
            if path != except && places(&self.text(&path)?, name).any(declares) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The project's file for a class that the file at `from` names.
    pub fn java_class(&self, from: &str, name: &str) -> Result<Option<String>> {
        let text = self.text(from)?;
        let statement = |keyword: &'static str| {
            text.lines().filter_map(move |it| it.strip_prefix(keyword)?.split(';').next())
        };
        let imported = statement("import ").find_map(|it| it.strip_suffix(name)?.strip_suffix('.'));
        let folder =
            imported.or_else(|| statement("package ").next()).unwrap_or_default().replace('.', "/");
        let roots = modules::java_roots(self.change, from)?;
        modules::existing(
            self.change,
            roots.iter().filter_map(|it| paths::join(it, &format!("{folder}/{name}.java"))),
        )
    }

    /// Whether a Java file may get a name from its package or from a supertype.
    pub fn java_provides(&self, path: &str, unbound: &Unbound) -> Result<bool> {
        let name = unbound.name.as_str();
        let is_type = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        if self.java_class(path, name)?.is_some() {
            return Ok(true);
        }
        let (mut queue, mut read, mut leaves_project) = (vec![path.to_owned()], 0, false);
        while let Some(class) = queue.get(read).filter(|_| read < MOST_READ).cloned() {
            let text = self.text(&class)?;
            let nests = |(before, _): (&str, &str)| {
                ["class ", "interface ", "enum ", "record "].iter().any(|it| before.ends_with(it))
            };
            if read > 0 && places(&text, name).any(|place| !is_type || nests(place)) {
                return Ok(true);
            }
            for supertype in supertypes(&text) {
                match self.java_class(&class, supertype)? {
                    Some(file) if !queue.contains(&file) => queue.push(file),
                    Some(_) => {}
                    None => leaves_project = true,
                }
            }
            read += 1;
        }
        if !is_type {
            return Ok(leaves_project && unbound.clue.is_none());
        }
        // Another source folder, or Kotlin, may add to the package.
        let package = paths::name(paths::folder(path));
        if modules::has_namesake(self.change, &format!("{package}/{name}"))?
            || is_generated_class(name)
        {
            return Ok(true);
        }
        let text = self.text(path)?;
        // A file may hold further classes of its package.
        let folder = paths::folder(path);
        for file in self.change.listing.folder(folder)?.keys().take(MOST_READ) {
            let sibling = self.text(&paths::join(folder, file).unwrap_or_default())?;
            if ["class", "final class", "abstract class", "record", "enum", "interface"]
                .iter()
                .any(|it| sibling.contains(&format!("\n{it} {name}")))
            {
                return Ok(true);
            }
        }
        let is_surely_top_level = matches!(unbound.clue, Some(Clue::Lost))
            || listed(COMMON_CLASSES, name)
            || humps(name).len() > 2
                && has_word(&text, &format!("new {name}"))
                && !name.ends_with("Listener")
            || modules::has_namesake(self.change, &format!("{name}.java"))?;
        Ok(leaves_project && !is_surely_top_level)
    }
}

const COMMON_CLASSES: &str = "List Map Set Collection Collections Arrays ArrayList LinkedList HashMap \
    HashSet LinkedHashMap TreeMap Objects Optional Iterator Date Calendar Locale TimeZone UUID Pattern \
    Matcher Collectors Stream File Path Files IOException Instant Duration TimeUnit BigDecimal \
    StandardCharsets Test Logger LoggerFactory Function Supplier Consumer";

fn is_generated_class(name: &str) -> bool {
    let parts = humps(name);
    parts.first().is_some_and(|it| listed("dagger immutable auto", it))
        || parts.last().is_some_and(|it| listed("builder impl binding grpc proto", it))
}

/// The types that a file's classes extend or implement, with those of its anonymous classes.
fn supertypes(text: &str) -> Vec<&str> {
    let headers = ["extends", "implements"].into_iter().flat_map(|it| places(text, it));
    let declared = headers.filter(|(before, _)| {
        !before.ends_with("? ")
            && !before.rsplit('\n').next().is_some_and(|it| it.trim_start().starts_with(['*', '/']))
    });
    let declared = declared.flat_map(|(_, after)| {
        after.split('{').next().unwrap_or_default().split(',').filter_map(|it| words(it).next())
    });
    let anonymous = text
        .lines()
        .filter(|it| it.ends_with(") {") && !it.contains("if ("))
        .filter_map(|it| words(it.rsplit_once("new ")?.1).next());
    declared.chain(anonymous).filter(|it| it.starts_with(char::is_uppercase)).collect()
}
