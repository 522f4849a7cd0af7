//! JavaScript and TypeScript, with JSX.

mod checks;
pub mod components;
mod imports;
mod names;
mod parser;
pub mod program;
mod settings;

use crate::lang::prelude::*;

pub const SPEC: Spec = Spec {
    extensions: "ts js tsx jsx mjs cjs mts cts",
    interpreters: "node",
    syntax: SyntaxSpec {
        parser: Some(parser::opinion),
        settings: |model| Some(settings::settings(model)),
        comments: &["comment"],
        strings: &["string", "template_string"],
        blocks: &["statement_block"],
        expression_statements: &["expression_statement"],
        parentheses: &["parenthesized_expression"],
        truths: &["true"],
        skippable_body: outline::braced_function,
        ..SyntaxSpec::BASE
    },
    flow: FlowSpec {
        ifs: &["if_statement"],
        ternaries: &["ternary_expression"],
        elses: &["else_clause"],
        operations: &["binary_expression", "assignment_expression"],
        assignments: &["assignment_expression"],
        literals: &["true", "false", "null", "number", "string"],
        returns: &["return_statement"],
        leaves: |node| node.kind() == "throw_statement",
        exits: &["process.exit(", "exit("],
        actions: &[
            "expression_statement",
            "if_statement",
            "for_statement",
            "return_statement",
            "lexical_declaration",
        ],
        // It wakes a Svelte component, and calls a setter.
        self_assignment_acts: true,
        ..FlowSpec::BASE
    },
    definitions: DefinitionSpec {
        functions: &[
            "function_declaration",
            "generator_function_declaration",
            "function_expression",
            "generator_function",
            "arrow_function",
            "method_definition",
        ],
        types: &[
            "class_declaration",
            "abstract_class_declaration",
            "interface_declaration",
            "type_alias_declaration",
            "enum_declaration",
            "class",
            "module",
        ],
        other: assigned,
        member_holders: &["object"],
        overrides: |node| node.child("override_modifier").is_some(),
        signature,
        entry_lists: &["object", "switch_body", "program", "class_body", "statement_block"],
        entry,
        local_variable: |node| {
            (node.kind() == "lexical_declaration").then(|| node.first()?.field("name"))?
        },
        ..DefinitionSpec::BASE
    },
    calls: CallSpec {
        kinds: &[("call_expression", "function")],
        constructions: &["new_expression"],
        arguments: |call| match call.field("arguments") {
            Some(template) if template.kind() == "template_string" => vec![template],
            _ => CallSpec::listed_arguments(call),
        },
        ..CallSpec::BASE
    },
    names: names::NAMES,
    imports: imports::IMPORTS,
    modules: imports::MODULES,
    packages: Some(imports::PACKAGES),
    tests: checks::TESTS,
    debugging: checks::DEBUGGING,
    mistakes: checks::MISTAKES,
    tokens: TokenSpec {
        optional_signs: &[";"],
        annotated_signature: Some(("function", "{")),
        ..TokenSpec::BASE
    },
    ..Spec::new("JavaScript", |path, _| grammar(path.rsplit('.').next().unwrap_or_default()))
};

fn grammar(extension: &str) -> tree_sitter::Language {
    match extension {
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        "tsx" => tree_sitter_typescript::LANGUAGE_TSX.into(),
        _ => tree_sitter_javascript::LANGUAGE.into(),
    }
}

fn assigned(node: Node) -> Option<(Node, DefinitionKind)> {
    let (name, value) = match node.kind() {
        "variable_declarator" | "public_field_definition" => {
            (node.field("name")?, node.field("value"))
        }
        "assignment_expression" => {
            let left = node.field("left")?;
            matches!(left.field_text("object"), "exports" | "module.exports").then_some(())?;
            (left.field("property")?, node.field("right"))
        }
        _ => return None,
    };
    Some((
        name,
        if value.is_some_and(Node::is_function) {
            DefinitionKind::Function
        } else {
            DefinitionKind::Value
        },
    ))
}

fn signature(definition: Node, path: &str) -> Option<Signature> {
    let value = definition.field("value").or_else(|| definition.field("right"));
    let function = value.unwrap_or(definition);
    // Only TypeScript insists on an argument.
    let is_typed = paths::extension(path).contains("ts");
    let mut signature = Signature::read(function, |parameter| match Takes::usual(parameter) {
        Takes::Positional { required } => Takes::Positional {
            required: required && is_typed && parameter.kind() != "optional_parameter",
        },
        other => other,
    })?;
    signature.more_positional |= has_word(function.text(), "arguments");
    Some(signature)
}

fn entry(node: Node) -> Option<Entry> {
    match node.kind() {
        "pair" => {
            let Entry { name, .. } = Entry::key(node)?;
            let bare = name.strip_prefix(['"', '\'']).and_then(|it| it.strip_suffix(['"', '\'']));
            return Some(Entry { name, identity: bare.unwrap_or(name).to_owned() });
        }
        "switch_case" => return Entry::spelt(node.field("value")?),
        "shorthand_property_identifier" | "import_statement" => return Entry::spelt(node),
        _ => {}
    }
    let mut node = node.field("declaration").unwrap_or(node);
    if node.kind() == "lexical_declaration" {
        node = node.first()?;
    }
    let kinds =
        ["function_declaration", "method_definition", "class_declaration", "variable_declarator"];
    node.is(&kinds).then_some(())?;
    let modifiers = node.parts().filter(|it| it.is(&["get", "set", "static"]));
    Entry::definition(node, &modifiers.map(Node::text).collect::<Vec<_>>())
}
