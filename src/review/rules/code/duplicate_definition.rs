//! One key, case or function given twice, so that one of the two is lost.

use std::collections::HashMap;

use super::edit::Edit;
use crate::finding::{Place, Severity};
use crate::lang::{Edited, Node};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "duplicate-definition",
    summary: "A key, case, function or import given twice in code",
    explanation: "Finds a key repeated in one object, dict, hash or map literal, a label repeated in \
        one `switch`, and a function, class, constant or import repeated in one scope, where this change \
        added one of the two. Overloads, accessors and definitions under a decorator, an attribute or a \
        condition are left alone. Remove or rename one.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Inspect(inspect)],
};

fn inspect(edit: &Edit) -> Vec<Hit> {
    if !edit.model.has_reliable_structure() {
        return Vec::new();
    }
    let mut hits = Vec::new();
    for holder in edit.model.nodes().filter(|it| it.is_entry_list() && edit.touches(*it)) {
        let mut seen: HashMap<String, Node> = HashMap::new();
        for (node, entry) in holder.entries() {
            let Some(earlier) = seen.insert(entry.identity, node) else { continue };
            let (new, other) =
                if edit.file.adds(node.line()) { (node, earlier) } else { (earlier, node) };
            if edit.introduces(new.line()) {
                let message = format!(
                    "`{}` is also given on line {}, and only one of the two can count.",
                    entry.name,
                    other.line()
                );
                let related =
                    vec![Place { path: edit.file.path.clone(), line: Some(other.line()) }];
                hits.push(Hit { related, ..edit.hit(new.line(), message) });
            }
        }
    }
    hits
}
