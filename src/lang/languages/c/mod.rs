//! C. The grammar does not run the preprocessor, so sound files often have parse errors.

mod checks;
mod imports;
mod names;
mod quoting;

use crate::lang::prelude::*;

pub const SPEC: Spec = Spec {
    extensions: "c h",
    syntax: SyntaxSpec {
        separators: &[],
        errors: Errors::Routine,
        comments: &["comment"],
        strings: &["string_literal", "concatenated_string"],
        blocks: &["compound_statement"],
        expression_statements: &["expression_statement"],
        parentheses: &["parenthesized_expression"],
        truths: &["true"],
        build_conditions: &["preproc_ifdef", "preproc_if"],
        skippable_body: |lines, at, _| {
            outline::header(lines, at).filter(|it| outline::is_function_header(it))?;
            // A label may stand at the margin.
            outline::indented_or(lines, at, at + 1, "}", |code| code.ends_with(':'))
        },
        lexical_fault: Some(quoting::fault),
        ..SyntaxSpec::BASE
    },
    flow: FlowSpec {
        ifs: &["if_statement"],
        ternaries: &["conditional_expression"],
        other_conditionals: &["preproc_if"],
        elses: &["else_clause"],
        operations: &["binary_expression", "assignment_expression"],
        assignments: &["assignment_expression"],
        literals: &["true", "false", "null", "number_literal"],
        returns: &["return_statement"],
        actions: &["expression_statement", "if_statement", "for_statement", "return_statement"],
        // A macro may stand for a loop or a condition.
        guards_next: |node| node.text().ends_with(')'),
        ..FlowSpec::BASE
    },
    definitions: DefinitionSpec {
        functions: &["function_definition"],
        values: &["enumerator", "preproc_def", "preproc_function_def"],
        other: declaration,
        signature: |function, _| {
            Signature::read(function_declarator(function)?, |parameter| match parameter.text() {
                "void" => Takes::Nothing,
                _ => Takes::usual(parameter),
            })
        },
        entry_lists: &["translation_unit", "declaration_list", "compound_statement"],
        entry: |node| match node.kind() {
            "case_statement" => Entry::spelt(node.field("value")?),
            // An attribute in a macro may be taken for the name.
            // `START_TEST(name) { … }` is a use of a macro.
            "function_definition" if !node.is_misread() => {
                Entry::definition(node, &[]).filter(|it| it.name.contains(char::is_lowercase))
            }
            _ => None,
        },
        local_variable: |node| {
            let declared =
                (node.kind() == "declaration").then(|| node.child("init_declarator"))??;
            std::iter::successors(Some(declared), |it| it.field("declarator")).last()
        },
        prototype: |name| {
            let declarator = Some(name.parent()).filter(|it| it.kind() == "function_declarator")?;
            let declaration = declarator.outermost(&["pointer_declarator"]).parent();
            (declaration.kind() == "declaration" && name.function().is_none())
                .then_some(declaration)
        },
        ..DefinitionSpec::BASE
    },
    calls: CallSpec { kinds: &[("call_expression", "function")], ..CallSpec::BASE },
    names: names::NAMES,
    imports: imports::IMPORTS,
    modules: imports::MODULES,
    debugging: checks::DEBUGGING,
    mistakes: checks::MISTAKES,
    tokens: TokenSpec {
        other_quoted: &["char_literal"],
        unparsed: &["preproc_arg"],
        ..TokenSpec::BASE
    },
    ..Spec::new("C", |_, _| tree_sitter_c::LANGUAGE.into())
};

fn declaration(node: Node) -> Option<(Node, DefinitionKind)> {
    Some(match node.kind() {
        "function_definition" => (declared(node)?, DefinitionKind::Function),
        "type_definition" => (declared(node)?, DefinitionKind::Type),
        "struct_specifier" | "enum_specifier" | "union_specifier" => {
            (node.body().and(node.field("name"))?, DefinitionKind::Type)
        }
        "declaration" if node.parent().is_root() && function_declarator(node).is_none() => {
            (declared(node)?, DefinitionKind::Value)
        }
        _ => return None,
    })
}

fn function_declarator(node: Node) -> Option<Node> {
    node.descendants().find(|it| it.kind() == "function_declarator")
}

/// The name at the heart of a declarator.
fn declared(node: Node) -> Option<Node> {
    std::iter::successors(node.field("declarator"), |it| {
        it.field("declarator").or_else(|| it.first().filter(|_| it.text().starts_with('(')))
    })
    .last()
}
