//! A key given twice in one mapping of a data file.

use std::collections::{HashMap, HashSet};

use super::data::{Format, Node, template};
use crate::finding::Severity;
use crate::paths;
use crate::review::change::ChangedFile;
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "duplicate-key",
    summary: "A key given twice in a data or resource file",
    explanation: "Finds a key that this change repeats within one mapping of JSON, YAML, \
        .properties, .env, Android resources, .resx, XAML, a .NET project, .strings or a property list. \
        Most parsers keep the last value silently, and some refuse the file. Keys that serve as comments and YAML's \
        merge key are left alone. Keep one of the two.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Check(|change| Ok(change.reviewable().flat_map(repeats).collect()))],
};

struct Repeat {
    key: String,
    first: usize,
    again: usize,
}

fn repeats(file: &ChangedFile) -> Vec<Hit> {
    let format = Format::of_edit(&file.path, file.old_text(), file.new_text())
        .filter(|_| !paths::is_fixture(&file.path));
    let Some(format) = format.filter(|_| file.added_lines().next().is_some()) else {
        return Vec::new();
    };
    let all_in = |text: &str| {
        let mut found = Vec::new();
        if let Some(root) = format.parse(text).ok().filter(|_| !template::has_branches(text)) {
            collect(&root, &mut found);
        }
        found
    };
    let mut found = all_in(file.new_text());
    found.retain(|it| file.adds(it.first) || file.adds(it.again));
    if !found.is_empty() {
        let old: HashSet<String> = all_in(file.old_text()).into_iter().map(|it| it.key).collect();
        found.retain(|it| !old.contains(&it.key));
    }
    let hit = |Repeat { key, first, again }| {
        let (line, other) = if file.adds(again) { (again, first) } else { (first, again) };
        let message =
            format!("\"{key}\" is also set on line {other}, and only one value can count.");
        Hit::at(&file.path, line, message).about(key).see(&file.path, Some(other))
    };
    found.into_iter().map(hit).collect()
}

fn collect(node: &Node, found: &mut Vec<Repeat>) {
    let mut seen = HashMap::new();
    for (key, value) in node.entries() {
        let is_comment = matches!(key, "" | "<<" | "//" | "#" | "_" | "_comment" | "comment");
        if let Some(first) = seen.insert(key, value.line).filter(|_| !is_comment) {
            found.push(Repeat { key: key.to_owned(), first, again: value.line });
        }
    }
    for child in node.children() {
        collect(child, found);
    }
}
