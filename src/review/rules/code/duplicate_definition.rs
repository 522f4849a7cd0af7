//! One key, case or function given twice, so that one of the two is lost.

use std::collections::HashMap;

use super::edit::Edit;
use crate::finding::{Place, Severity};
use crate::review::languages::{Language, Node, definitions};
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

const HOLDERS: &[&str] = &[
    "object",
    "dictionary",
    "hash",
    "literal_value",
    "field_initializer_list",
    "switch_body",
    "program",
    "module",
    "source_file",
    "translation_unit",
    "class_body",
    "block",
    "body_statement",
    "declaration_list",
    "statement_block",
    "import_spec_list",
    "expression_switch_statement",
    "switch_block",
    "compound_statement",
    "argument_list",
];

fn inspect(edit: &Edit) -> Vec<Hit> {
    if edit.source.has_errors && edit.language != Language::C {
        return Vec::new();
    }
    let mut hits = Vec::new();
    for holder in edit.source.nodes().filter(|it| it.is(HOLDERS) && edit.touches(*it)) {
        let mut seen: HashMap<String, Node> = HashMap::new();
        for entry in holder.children() {
            let Some((name, identity)) = identify(edit.language, entry) else { continue };
            let Some(earlier) = seen.insert(identity, entry) else { continue };
            let (new, other) =
                if edit.file.adds(entry.line()) { (entry, earlier) } else { (earlier, entry) };
            if edit.introduces(new.line()) {
                let message = format!(
                    "`{name}` is also given on line {}, and only one of the two can count.",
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

/// An entry's name, and what two entries must share to clash.
fn identify(language: Language, entry: Node<'_>) -> Option<(&str, String)> {
    let name = match entry.kind() {
        "pair" | "keyed_element" => {
            let key = entry.field("key").filter(|it| !it.text().contains(['(', '[', '{']))?;
            // In Python and Ruby a quoted key differs from a bare one.
            let quotes: &[char] = &['"', '\''];
            let identity = if language == Language::JavaScript {
                key.text().trim_matches(quotes).to_owned()
            } else {
                key.text().replace('\'', "\"")
            };
            return Some((key.text(), identity));
        }

        "keyword_argument" => entry.field_text("name"),
        "field_initializer" => entry.field_text("field"),
        "switch_case" | "case_statement" | "expression_case" if language != Language::Shell => {
            entry.field("value")?.text()
        }
        "switch_block_statement_group" | "switch_rule" => entry.first()?.text(),
        "shorthand_property_identifier"
        | "import_spec"
        | "import_declaration"
        | "import_statement" => entry.text(),
        _ => return defined(language, entry),
    };
    let conditional = entry.preceding().next().is_some_and(|it| it.kind() == "attribute_item");
    (!conditional && !name.is_empty() && entry.child("attribute_item").is_none())
        .then(|| (name, name.to_owned()))
}

fn defined(language: Language, entry: Node<'_>) -> Option<(&str, String)> {
    let mut node = entry.field("declaration").unwrap_or(entry);
    if node.kind() == "lexical_declaration" {
        node = node.first()?;
    }
    let kinds = [
        "function_definition",
        "function_declaration",
        "method_definition",
        "method_declaration",
        "function_item",
        "struct_item",
        "enum_item",
        "const_item",
        "method",
        "singleton_method",
        "class_definition",
        "class_declaration",
        "variable_declarator",
    ];
    let (name, _) = definitions::name_of(language, node).filter(|_| node.is(&kinds))?;
    let name = name.text();
    let attributes = entry.preceding().take_while(|it| it.kind() == "attribute_item");
    let redefinable = matches!(language, Language::Python | Language::Ruby | Language::Shell);
    if name == "_"
        || language == Language::Go && name == "init"
        || language == Language::Rust && attributes.into_iter().any(|it| it.text().contains("cfg"))
        // A function may define a helper, use it, and define it anew.
        || redefinable && entry.ancestors().any(|it| it.is(definitions::FUNCTIONS) || it.kind() == "do_block")
    {
        return None;
    }
    let modifiers = node.parts().filter(|it| it.is(&["get", "set", "static"])).map(Node::text);
    let mut identity: Vec<&str> = modifiers.chain([name, node.field_text("object")]).collect();
    let parameters = node.field(if language == Language::Java { "parameters" } else { "receiver" });
    identity.extend(
        parameters
            .into_iter()
            .flat_map(Node::children)
            .map(|it| it.field("type").unwrap_or(it).text()),
    );
    if language == Language::Java {
        identity.push(node.field_text("type_parameters"));
        identity.extend(
            node.descendants()
                .take_while(|it| it.role() != "body")
                .filter(|it| it.kind() == "dimensions")
                .map(Node::text),
        );
    }
    Some((name, identity.join(" ")))
}
