//! What C# defines.

use crate::lang::prelude::*;

const TYPES: &[&str] = &[
    "class_declaration",
    "struct_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "delegate_declaration",
];

pub const DEFINITIONS: DefinitionSpec = DefinitionSpec {
    functions: &[
        "method_declaration",
        "constructor_declaration",
        "local_function_statement",
        "lambda_expression",
        "anonymous_method_expression",
        "accessor_declaration",
        "operator_declaration",
    ],
    types: TYPES,
    values: &["property_declaration", "event_declaration", "enum_member_declaration"],
    other: |node| {
        let holder = node.parent().parent();
        match node.kind() {
            "variable_declarator"
                if holder.is(&["field_declaration", "event_field_declaration"]) =>
            {
                Some((node.field("name")?, DefinitionKind::Value))
            }
            "parameter" if holder.kind() == "record_declaration" => {
                Some((node.field("name")?, DefinitionKind::Value))
            }
            // A primary constructor.
            "parameter_list" if node.parent().is(TYPES) && node.role().is_empty() => {
                Some((node.parent().field("name")?, DefinitionKind::Function))
            }
            _ => None,
        }
    },
    constructors: "",
    overrides: |node| {
        has_modifier(node, "override") || node.child("explicit_interface_specifier").is_some()
    },
    // A generator or a caller's compiler may supply the other half.
    is_wrapped: |node| has_modifier(node, "partial"),
    signature: |function, _| {
        let list = function.field("parameters").unwrap_or(function);
        let parameters =
            list.children().filter(|it| it.kind() == "parameter" || it.role() == "name");
        Signature::of(function, parameters.map(|it| (it.field_text("name"), takes(it))))
    },
    entry_lists: &[
        "compilation_unit",
        "declaration_list",
        "switch_body",
        "enum_member_declaration_list",
    ],
    entry,
    local_variable: |node| {
        (node.kind() == "local_declaration_statement" && node.child("using").is_none())
            .then_some(())?;
        let declarator = node.child("variable_declaration")?.child("variable_declarator")?;
        declarator.field("name")
    },
    namespace: |node| {
        let around = node
            .ancestors()
            .filter(|it| it.is(&["namespace_declaration", "file_scoped_namespace_declaration"]));
        let mut names: Vec<&str> = around.map(|it| it.field_text("name")).collect();
        names.reverse();
        names.join(".")
    },
    is_extension: |node| {
        node.field("parameters").and_then(Node::first).is_some_and(|it| has_modifier(it, "this"))
    },
    implied_names,
    is_template_use: Some(is_used_in_xaml),
    promises: |node| {
        (node.is(&["class_declaration", "struct_declaration"]) && !has_modifier(node, "partial"))
            .then_some(())?;
        let bases = node.child("base_list").into_iter().flat_map(Node::children);
        let names: Vec<&str> = bases.filter_map(|it| words(it.text()).next()).collect();
        let is_interface =
            |it: &&str| it.strip_prefix('I').is_some_and(|it| it.starts_with(char::is_uppercase));
        names.iter().all(is_interface).then_some(names)
    },
    ..DefinitionSpec::BASE
};

/// A tag of a type, the handler of an event, or a binding that is not to another element.
fn is_used_in_xaml(kind: DefinitionKind, is_own: bool, before: &str, after: &str) -> bool {
    match kind {
        DefinitionKind::Type => {
            let tag = before.strip_suffix(':').map(|it| it.trim_end_matches(char::is_alphanumeric));
            tag.is_some_and(|it| it.ends_with('<') || it.ends_with("x:Type "))
        }
        DefinitionKind::Function => {
            is_own
                && before.ends_with("=\"")
                && after.starts_with('"')
                && !before.ends_with("Name=\"")
        }
        DefinitionKind::Value => {
            before.ends_with("{Binding ")
                && after.starts_with(['}', ','])
                && !["ElementName", "Source"].iter().any(|it| after.contains(it))
        }
    }
}

fn has_modifier(node: Node, modifier: &str) -> bool {
    node.children().any(|it| it.kind() == "modifier" && it.text() == modifier)
}

fn takes(parameter: Node) -> Takes {
    if parameter.kind() != "parameter" || has_modifier(parameter, "params") {
        Takes::MorePositional
    } else if has_modifier(parameter, "this") {
        Takes::Receiver { explicit: true }
    } else {
        Takes::Positional {
            required: parameter.child("=").is_none() && !parameter.text().contains("Optional"),
        }
    }
}

/// What the generators of the MVVM Toolkit make, and the short name of an attribute.
fn implied_names(node: Node, name: &str) -> Vec<String> {
    let declaration =
        if node.kind() == "variable_declarator" { node.parent().parent() } else { node };
    let has = |attribute| {
        declaration
            .children()
            .any(|it| it.kind() == "attribute_list" && it.text().contains(attribute))
    };
    if has("ObservableProperty") {
        let mut letters = name.trim_start_matches("m_").trim_start_matches('_').chars();
        vec![letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()]
    } else if has("RelayCommand") {
        vec![format!("{}Command", name.trim_start_matches("On").trim_end_matches("Async"))]
    } else {
        Vec::new()
    }
}

fn entry(node: Node) -> Option<Entry> {
    // The grammar puts the branches of an `#if` side by side.
    let is_conditional = || node.model().indexed.contains("#if");
    let entry = match node.kind() {
        "using_directive" => Entry::spelt(node),
        "switch_section" if node.child("when_clause").is_none() => {
            Entry::spelt(node.child("constant_pattern")?)
        }
        "enum_member_declaration" => Entry::definition(node, &[]),
        "method_declaration" | "property_declaration" if !has_modifier(node, "partial") => {
            let interface = node.child("explicit_interface_specifier").map_or("", Node::text);
            Entry::definition(
                node,
                &[interface, node.field_text("type_parameters"), node.field_text("parameters")],
            )
        }
        _ => None,
    };
    entry.filter(|_| !is_conditional())
}
