//! The functions, types and constants that a file defines.

use super::{Language, Node, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    Type,
    Value,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    pub kind: Kind,
    pub line: usize,
    pub last_line: usize,
    /// The type that it is a member of.
    pub owner: Option<String>,
    /// Inside a function, so that no other file can use it.
    pub local: bool,
}

pub const FUNCTIONS: &[&str] = &[
    "function_definition",
    "function_declaration",
    "generator_function_declaration",
    "function_expression",
    "generator_function",
    "arrow_function",
    "method_definition",
    "function_item",
    "closure_expression",
    "method_declaration",
    "constructor_declaration",
    "func_literal",
    "lambda_expression",
    "lambda",
    "method",
    "singleton_method",
];

pub const TYPES: &[&str] = &[
    "class_definition",
    "class_declaration",
    "abstract_class_declaration",
    "interface_declaration",
    "type_alias_declaration",
    "enum_declaration",
    "record_declaration",
    "annotation_type_declaration",
    "struct_item",
    "enum_item",
    "union_item",
    "trait_item",
    "type_item",
    "type_spec",
    "type_alias",
    "class",
    "module",
];

pub fn of(source: &Source) -> Vec<Definition> {
    source.nodes().filter_map(|node| describe(source.language, node)).collect()
}

pub fn describe(language: Language, node: Node) -> Option<Definition> {
    let (name, kind) = name_of(language, node)?;
    let local = node.inside(FUNCTIONS);
    (!local || kind != Kind::Value).then(|| Definition {
        name: name.text().trim_start_matches(':').to_owned(),
        kind,
        line: node.line(),
        last_line: node.last_line(),
        owner: owner(node).map(str::to_owned),
        local,
    })
}

/// The name that a node defines, if it is a definition.
pub fn name_of(language: Language, node: Node) -> Option<(Node, Kind)> {
    let (name, kind) = match (language, node.kind()) {
        (Language::C, "function_definition") => (declared(node)?, Kind::Function),
        (Language::C, "type_definition") => (declared(node)?, Kind::Type),
        (Language::C, "struct_specifier" | "enum_specifier" | "union_specifier") => {
            (node.field("body").and(node.field("name"))?, Kind::Type)
        }
        (Language::C, "declaration") if node.parent().is_root() => {
            let prototype = node.descendants().any(|it| it.kind() == "function_declarator");
            (declared(node).filter(|_| !prototype)?, Kind::Value)
        }
        (Language::JavaScript, "variable_declarator" | "public_field_definition") => {
            (node.field("name")?, kind_of_value(node.field("value")))
        }
        (Language::JavaScript, "assignment_expression") => {
            let left = node.field("left")?;
            matches!(left.field_text("object"), "exports" | "module.exports").then_some(())?;
            (left.field("property")?, kind_of_value(node.field("right")))
        }
        (Language::Python | Language::Ruby, "assignment") => {
            let wanted = if language == Language::Ruby { "constant" } else { "identifier" };
            (node.field("left").filter(|it| it.kind() == wanted)?, Kind::Value)
        }
        (Language::Ruby, "call") if node.field_text("method") == "scope" => {
            (node.field("arguments")?.child("simple_symbol")?, Kind::Function)
        }
        (Language::Java, "variable_declarator")
            if node.parent().is(&["field_declaration", "constant_declaration"]) =>
        {
            (node.field("name")?, Kind::Value)
        }
        (Language::Go, "field_declaration" | "const_spec" | "var_spec")
        | (Language::Rust, "const_item" | "static_item" | "enum_variant")
        | (Language::Java, "enum_constant")
        | (Language::C, "enumerator" | "preproc_def" | "preproc_function_def") => {
            (node.field("name")?, Kind::Value)
        }
        (_, "macro_definition" | "function_signature_item" | "method_elem") => {
            (node.field("name")?, Kind::Function)
        }
        _ if node.is(FUNCTIONS) => (node.field("name")?, Kind::Function),
        _ if node.is(TYPES) => {
            let name = node.field("name")?;
            (name.field("name").unwrap_or(name), Kind::Type)
        }
        _ => return None,
    };
    name.first().is_none().then_some((name, kind))
}

fn kind_of_value(value: Option<Node>) -> Kind {
    if value.is_some_and(|it| it.is(FUNCTIONS)) { Kind::Function } else { Kind::Value }
}

/// The name at the heart of a C declarator.
fn declared(node: Node) -> Option<Node> {
    std::iter::successors(node.field("declarator"), |it| {
        it.field("declarator").or_else(|| it.first().filter(|_| it.text().starts_with('(')))
    })
    .last()
}

/// The name of the type around a node. That of an anonymous one is empty.
pub fn owner(node: Node<'_>) -> Option<&str> {
    if let Some(receiver) = node.field("receiver").filter(|_| node.is(FUNCTIONS)) {
        return receiver.descendants().find(|it| it.kind() == "type_identifier").map(Node::text);
    }
    let holder = node
        .ancestors()
        .find(|it| !it.is_root() && (it.is(TYPES) || it.is(&["impl_item", "object"])))?;
    let name = holder.field("name").or_else(|| holder.field("type"));
    Some(name.map_or("", |it| it.field("type").unwrap_or(it).text()))
}
