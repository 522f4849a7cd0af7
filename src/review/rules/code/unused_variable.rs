//! A new local variable that nothing reads.

use super::edit::Edit;
use super::gathered;
use crate::finding::Severity;
use crate::indexed::Indexed;
use crate::lang::Node;
use crate::review::rules::{Hit, Rule, Step};
use crate::words::{has_word, listed};

pub const RULE: Rule = Rule {
    id: "unused-variable",
    summary: "A new local variable that nothing reads",
    explanation: "Finds a variable that the change declares in a function and that the function never \
        mentions again: what is left of a probe, or a result that was meant to be used. Tests, names that \
        start with `_`, destructuring and guards that act by going out of scope are left alone. Use the \
        value, or drop the variable.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Inspect(inspect)],
};

fn inspect(edit: &Edit) -> Vec<Hit> {
    if !edit.model.has_reliable_structure() {
        return Vec::new();
    }
    let report = |node: Node| {
        let name = node.local_variable().filter(|it| !it.starts_with(char::is_uppercase))?;
        let function = node.ancestors().filter(|it| it.is_function()).last()?;
        let body = function.text();
        let reflects = || {
            [
                "locals",
                "binding",
                "eval",
                "global",
                "nonlocal",
                "unused",
                "noqa",
                "SuppressWarnings",
            ]
            .iter()
            .any(|it| has_word(body, it))
        };
        let is_guard =
            name.starts_with('_') || listed("ignored ignore unused dummy guard lock", name);
        // A macro may read any variable.
        let macros = edit.model.text.lines().filter(|it| it.starts_with('#') || it.ends_with('\\'));
        let once = function.places(name).nth(1).is_none()
            && !(edit.language.syntax.has_preprocessor()
                && (function.is_misread()
                    || edit.model.once(|| Indexed::of_lines(macros)).has_word(name)));
        let is_new = || !edit.removed_words().contains(name);
        (once && !is_guard && is_new() && !*function.once(reflects) && !node.is_in_test())
            .then(|| edit.hit(node.line(), format!("`{name}` is set here and never read.")))
    };
    gathered(edit.introduced().filter_map(report))
}
