//! A new local variable that nothing reads.

use super::edit::Edit;
use super::gathered;
use crate::finding::Severity;
use crate::review::languages::definitions::FUNCTIONS;
use crate::review::languages::words::{has_word, listed, places};
use crate::review::languages::{Language, Node};
use crate::review::rules::{Hit, Rule, Step};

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
    if edit.source.has_errors && edit.language != Language::C {
        return Vec::new();
    }
    let report = |node: Node| {
        let name = declared(edit.language, node)?.text();
        let function = node.ancestors().filter(|it| it.is(FUNCTIONS)).last()?;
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
        // A C macro may read any variable.
        let once = places(if edit.language == Language::C { edit.source.text } else { body }, name)
            .nth(1)
            .is_none();
        let is_new = || !edit.removed_words().contains(name);
        (once && !is_guard && is_new() && !reflects() && !edit.in_test(node))
            .then(|| edit.hit(node.line(), format!("`{name}` is set here and never read.")))
    };
    gathered(edit.introduced().filter_map(report))
}

fn declared(language: Language, node: Node) -> Option<Node> {
    let name = match (language, node.kind()) {
        (Language::Java, "local_variable_declaration") => {
            node.field("declarator")?.field("name")?
        }
        (Language::JavaScript, "lexical_declaration") => node.first()?.field("name")?,
        (Language::Rust, "let_declaration") => node.field("pattern")?,
        (Language::C, "declaration") => node.child("init_declarator")?.field("declarator")?,
        (Language::Go, "short_var_declaration") => node.field("left")?.first()?,
        (Language::Python | Language::Ruby, "assignment") => {
            let scope =
                node.ancestors().find(|it| it.is(FUNCTIONS) || it.kind() == "class_definition")?;
            node.field("left").filter(|_| scope.is(FUNCTIONS))?
        }
        _ => return None,
    };
    (name.kind() == "identifier" && !name.text().starts_with(char::is_uppercase)).then_some(name)
}
