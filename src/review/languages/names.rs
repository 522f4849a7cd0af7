//! Which names a file binds, and which it uses. A binding counts for the whole function that
//! holds it, or else for the whole file: generous, so that an unbound name really is unbound.

use std::collections::HashMap;

use super::definitions::{self, FUNCTIONS};
use super::{Language, Node, Source, imports};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Binds,
    Uses,
    /// A member, a key, a label, or no name at all.
    Neither,
}

pub struct Names<'a> {
    /// With the nodes in which each is known.
    bound: HashMap<&'a str, Vec<Node<'a>>>,
    pub uses: Vec<Node<'a>>,
}

impl<'a> Names<'a> {
    pub fn of(source: &'a Source) -> Self {
        let (language, root) = (source.language, source.root());
        let mut names = Self { bound: HashMap::new(), uses: Vec::new() };
        for name in imports::of(source).iter().flat_map(|it| &it.names) {
            names.bound.entry(name.local).or_default().push(root);
        }
        for node in source.nodes() {
            if let Some((name, _)) = definitions::name_of(language, node) {
                let name = name.text().trim_start_matches(':');
                names.bound.entry(name).or_default().push(scope(language, node));
            }
            match role(language, node) {
                Role::Binds => {
                    names.bound.entry(node.text()).or_default().push(scope(language, node));
                }
                Role::Uses if !node.text().is_empty() => names.uses.push(node),
                _ => {}
            }
        }
        names
    }

    pub fn is_bound(&self, name: Node) -> bool {
        self.bound.get(name.text()).is_some_and(|scopes| scopes.iter().any(|it| it.holds(name)))
    }

    pub fn binds_anywhere(&self, name: &str) -> bool {
        self.bound.contains_key(name)
    }

    pub fn all(&self) -> impl Iterator<Item = &'a str> {
        self.bound.keys().copied()
    }

    /// The names that the whole file knows.
    pub fn global(&self) -> impl Iterator<Item = &'a str> {
        let is_global = |scopes: &[Node]| scopes.iter().any(|it| it.is_root());
        self.bound.iter().filter(move |(_, scopes)| is_global(scopes)).map(|(name, _)| *name)
    }
}

fn scope(language: Language, node: Node) -> Node {
    let everywhere = language == Language::Shell
        || node.parent().is(&["global_statement", "nonlocal_statement"]);
    let mut around = node.ancestors();
    let function = around.by_ref().find(|it| !everywhere && it.is(FUNCTIONS));
    function.or_else(|| node.ancestors().last()).unwrap_or(node)
}

fn role(language: Language, node: Node) -> Role {
    match (language, node.kind()) {
        (_, "shorthand_property_identifier_pattern" | "shorthand_field_identifier") => Role::Binds,
        (_, "shorthand_property_identifier") | (Language::Go, "package_identifier") => {
            if node.parent().is(&["package_clause", "import_spec"]) {
                Role::Neither
            } else {
                Role::Uses
            }
        }
        (Language::Shell, _) => shell(node),
        (_, "identifier" | "type_identifier" | "constant") => match language {
            Language::JavaScript => javascript(node),
            Language::Python => python(node),
            Language::Rust => rust(node),
            Language::Go => go(node),
            Language::Java => java(node),
            Language::Ruby => ruby(node),
            Language::C | Language::Shell => c(node),
        },
        _ => Role::Neither,
    }
}

/// The outermost of the nested `patterns` around a node, or the node itself.
fn outermost<'a>(node: Node<'a>, patterns: &[&str]) -> Node<'a> {
    node.ancestors().take_while(|it| it.is(patterns)).last().unwrap_or(node)
}

fn javascript(node: Node) -> Role {
    match (node.parent().kind(), node.role()) {
        ("jsx_opening_element" | "jsx_self_closing_element", _)
            if node.text().starts_with(char::is_uppercase) =>
        {
            Role::Uses
        }
        (kind, _) if kind.starts_with("jsx_") && kind != "jsx_expression" => Role::Neither,
        ("import_specifier" | "namespace_export", _)
        | ("nested_type_identifier", "name")
        | ("export_specifier", "alias") => Role::Neither,
        ("export_specifier", _) if node.parent().parent().parent().field("source").is_some() => {
            Role::Neither
        }
        ("unary_expression", _) if node.parent().text().starts_with("typeof") => Role::Binds,
        ("export_specifier" | "generic_type", _) => Role::Uses,
        (_, "name" | "parameter" | "pattern")
        | (
            "formal_parameters" | "array_pattern" | "rest_pattern" | "infer_type" | "import_alias",
            _,
        )
        | ("pair_pattern", "value")
        | ("assignment_pattern" | "for_in_statement", "left") => Role::Binds,
        ("assignment_expression", "left")
            if node.parent().parent().parent().kind() == "labeled_statement" =>
        {
            Role::Binds
        }
        _ => Role::Uses,
    }
}

fn python(node: Node) -> Role {
    const PATTERNS: &[&str] = &[
        "pattern_list",
        "tuple_pattern",
        "list_pattern",
        "list_splat_pattern",
        "tuple",
        "list",
        "dictionary_splat_pattern",
        "parenthesized_expression",
        "list_splat",
    ];
    let outer = outermost(node, PATTERNS);
    let declares_type = |it: Node| {
        it.role() == "type_parameters"
            || it.role() == "left" && it.parent().kind() == "type_alias_statement"
    };
    match (outer.parent().kind(), outer.role()) {
        ("attribute", "attribute") | ("keyword_argument", "name") => Role::Neither,
        ("dotted_name" | "aliased_import", _) if !node.inside(&["case_pattern"]) => Role::Neither,
        (_, "name")
        | ("assignment" | "for_statement" | "for_in_clause", "left")
        | ("parameters" | "lambda_parameters" | "typed_parameter" | "as_pattern_target", _) => {
            Role::Binds
        }
        _ if node.parent().is(&["global_statement", "nonlocal_statement"]) => Role::Binds,
        _ if node.ancestors().any(|it| it.kind() == "case_pattern" || declares_type(it)) => {
            Role::Binds
        }
        _ => Role::Uses,
    }
}

fn rust(node: Node) -> Role {
    let parent = node.parent();
    let in_pattern =
        parent.kind().ends_with("_pattern") && !matches!(node.role(), "type" | "condition");
    match (parent.kind(), node.role()) {
        // A macro may define any name that it is given.
        ("token_tree" | "token_repetition", _) if !node.inside(FUNCTIONS) => Role::Binds,
        (
            "token_tree" | "token_repetition" | "label" | "lifetime" | "attribute"
            | "macro_invocation",
            _,
        )
        | ("scoped_identifier" | "scoped_type_identifier" | "type_binding", "name") => {
            Role::Neither
        }
        ("scoped_identifier" | "scoped_type_identifier", _)
            if !node.text().starts_with(char::is_uppercase) =>
        {
            Role::Neither
        }
        _ if node.inside(&["use_declaration", "macro_definition", "visibility_modifier"]) => {
            Role::Neither
        }
        ("struct_expression", _) => Role::Uses,
        (_, "name" | "pattern" | "alias") | ("closure_parameters", _) => Role::Binds,
        _ if in_pattern => Role::Binds,
        _ => Role::Uses,
    }
}

fn go(node: Node) -> Role {
    let outer = outermost(node, &["expression_list", "literal_element"]);
    match (outer.parent().kind(), outer.role()) {
        ("qualified_type", _) | ("keyed_element", "key") => Role::Neither,
        (_, "name" | "alias")
        | ("short_var_declaration" | "range_clause" | "receive_statement", "left")
        | ("const_spec", "") => Role::Binds,
        // The type parameters of a receiver.
        ("type_elem", _) if node.ancestors().any(|it| it.role() == "receiver") => Role::Binds,
        _ => Role::Uses,
    }
}

fn java(node: Node) -> Role {
    let parent = node.parent();
    let is_first = parent.first() == Some(node);
    match (parent.kind(), node.role()) {
        ("annotation" | "marker_annotation", _) => Role::Uses,
        ("method_reference" | "scoped_type_identifier", _) if !is_first => Role::Neither,
        ("method_invocation", "name")
        | (_, "field" | "key")
        | ("scoped_identifier" | "switch_label" | "labeled_statement", _) => Role::Neither,
        _ if parent.is(&["break_statement", "continue_statement"]) => Role::Neither,
        _ if node.inside(&["package_declaration", "import_declaration", "module_declaration"]) => {
            Role::Neither
        }
        (_, "name" | "parameters") | ("inferred_parameters" | "type_parameter", _) => Role::Binds,
        ("type_pattern" | "record_pattern_component", _) if node.kind() == "identifier" => {
            Role::Binds
        }
        _ => Role::Uses,
    }
}

fn ruby(node: Node) -> Role {
    let outer = outermost(
        node,
        &["left_assignment_list", "destructured_left_assignment", "rest_assignment"],
    );
    let parent = outer.parent();
    match (parent.kind(), outer.role()) {
        ("call", "method") if !matches!(parent.field_text("receiver"), "" | "self") => {
            Role::Neither
        }
        ("scope_resolution" | "method" | "singleton_method", "name") => Role::Neither,
        (_, "name" | "pattern")
        | ("assignment" | "operator_assignment", "left")
        | ("exception_variable" | "alias", _) => Role::Binds,
        (kind, _)
            if kind.ends_with("parameters")
                || kind.ends_with("_pattern")
                || kind == "destructured_parameter" =>
        {
            Role::Binds
        }
        _ => Role::Uses,
    }
}

fn c(node: Node) -> Role {
    match (node.parent().kind(), node.role()) {
        ("function_declarator", "declarator") if node.parent().parent().is(FUNCTIONS) => {
            Role::Neither
        }
        (_, "declarator" | "name") | ("preproc_params" | "parenthesized_declarator", _) => {
            Role::Binds
        }
        ("preproc_defined", _) => Role::Neither,
        _ => Role::Uses,
    }
}

fn shell(node: Node) -> Role {
    let outer = if node.parent().kind() == "subscript" { node.parent() } else { node };
    let expansion = outer.parent();
    match (node.kind(), expansion.kind()) {
        ("variable_name", "simple_expansion") | ("word", "command_name") => Role::Uses,
        // With a default, the script allows for the variable being unset.
        ("variable_name", "expansion") => {
            let defaults = [":-", "-", ":=", "=", ":+", "+", ":?", "?", "!"];
            if expansion.parts().any(|it| it.is(&defaults)) { Role::Binds } else { Role::Uses }
        }
        ("variable_name", _) => Role::Binds,
        ("word", "command")
            if matches!(
                expansion.field_text("name"),
                "read" | "getopts" | "mapfile" | "readarray" | "printf"
            ) =>
        {
            Role::Binds
        }
        _ => Role::Neither,
    }
}

#[cfg(test)]
mod tests {
    use super::super::signatures::Signature;
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn in_any_text_a_used_name_is_where_its_line_says(
            text in r#"((import|from|use|def|fn|func|class|require|as|a|B|é|::|[(){}<>.,:;=*"$\n]) ?){1,40}"#
        ) {
            for path in ["a.tsx", "a.py", "a.rs", "a.go", "a.java", "a.rb", "a.c", "a.sh"] {
                let source = Source::whole(path, &text).unwrap();
                for name in Names::of(&source).uses {
                    let before = &text[..name.bytes().start];
                    assert_eq!(before.matches('\n').count() + 1, name.line());
                }
                for function in source.nodes().filter(|it| it.is(FUNCTIONS)) {
                    let signature = Signature::of(source.language, function, true);
                    assert!(signature.is_none_or(|it| it.positional.len() <= text.len()));
                }
            }
        }
    }
}
