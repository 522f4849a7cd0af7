//! Python.

mod checks;
mod imports;
mod names;
mod notebooks;
mod refusals;
mod waivers;

use std::ops::Range;

use crate::lang::prelude::*;

pub const SPEC: Spec = Spec {
    extensions: "py pyi",
    interpreters: "python",
    syntax: SyntaxSpec {
        line_comment: "#",
        has_braces: false,
        comments: &["comment"],
        strings: &["string", "concatenated_string"],
        blocks: &["block"],
        expression_statements: &["expression_statement"],
        parentheses: &["parenthesized_expression"],
        truths: &["true"],
        skippable_body,
        ..SyntaxSpec::BASE
    },
    flow: FlowSpec {
        ifs: &["if_statement"],
        other_conditionals: &["elif_clause"],
        else_ifs: &["elif_clause"],
        elses: &["else_clause"],
        operations: &["comparison_operator", "boolean_operator"],
        assertions: &["assert_statement"],
        returns: &["return_statement"],
        leaves: |node| node.kind() == "raise_statement",
        exits: &["sys.exit(", "exit("],
        actions: &["expression_statement", "if_statement", "for_statement", "return_statement"],
        ..FlowSpec::BASE
    },
    definitions: DefinitionSpec {
        functions: &["function_definition", "lambda"],
        types: &["class_definition"],
        other: |node| Some((assigned(node).filter(|it| it.is_variable())?, DefinitionKind::Value)),
        is_wrapped: |node| {
            node.parent().kind() == "decorated_definition"
                && node.preceding().any(|it| !keeps_parameters(it))
        },
        signature: |function, _| Signature::read(function, takes),
        entry_lists: &["dictionary", "module", "block", "argument_list"],
        entry,
        local_variable: |node| {
            let name = assigned(node)?;
            let is_scope = |it: &Node| it.is_function() || it.kind() == "class_definition";
            node.ancestors().find(is_scope)?.is_function().then_some(name)
        },
        ..DefinitionSpec::BASE
    },
    calls: CallSpec {
        kinds: &[("call", "function"), ("print_statement", "print")],
        arguments: |call| match call.field("arguments") {
            Some(generator) if generator.kind() == "generator_expression" => vec![generator],
            _ => CallSpec::listed_arguments(call),
        },
        keywords: Keywords::ForAny,
        named_arguments: &["keyword_argument"],
        spreads: |arguments| {
            let splats = ["list_splat", "dictionary_splat", "parenthesized_list_splat"];
            arguments.iter().any(|it| it.is(&splats))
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
        indentation_matters: true,
        annotated_signature: Some(("def", ":")),
        ..TokenSpec::BASE
    },
    ..Spec::new("Python", |_, _| tree_sitter_python::LANGUAGE.into())
};

fn skippable_body(lines: &[Line], at: usize, with_types: bool) -> Option<Range<usize>> {
    let Line { indent, code, .. } = lines[at];
    let is_class = with_types && code.starts_with("class ") && code.ends_with([':', '(']);
    (is_class || code.trim_start_matches("async ").starts_with("def ")).then_some(())?;
    let length = lines[at..].iter().take(60).position(|it| it.code.ends_with(':'))?;
    let last = &lines[at + length];
    let ends_header = length == 0 || (last.indent == indent && last.code.starts_with(')'));
    ends_header.then(|| outline::indented(lines, at, at + length + 1, ""))?
}

/// The decorators of the standard library and of Django that pass a call on as it is.
fn keeps_parameters(decorator: Node) -> bool {
    const PLAIN: &str = "staticmethod classmethod abstractmethod override final cache lru_cache \
        contextmanager asynccontextmanager deprecated atomic login_required permission_required \
        csrf_exempt never_cache require_GET require_POST require_http_methods";
    let callee = decorator.text().split('(').next().unwrap_or_default();
    words(callee).last().is_some_and(|it| listed(PLAIN, it))
}

fn assigned(node: Node) -> Option<Node> {
    (node.kind() == "assignment").then(|| node.field("left"))?
}

fn takes(parameter: Node) -> Takes {
    match parameter.kind() {
        _ if Takes::is_first(parameter, "self") => Takes::Receiver { explicit: true },
        _ if Takes::is_first(parameter, "cls") => Takes::Receiver { explicit: false },
        "positional_separator" => Takes::Nothing,
        "keyword_separator" => Takes::OnlyNamedAfter,
        _ => Takes::by_spelling(parameter),
    }
}

fn entry(node: Node) -> Option<Entry> {
    match node.kind() {
        "pair" => Entry::key(node),
        "keyword_argument" => Entry::spelt(node.field("name")?),
        "import_statement" => Entry::spelt(node),
        // A function may define a helper, use it, and define it anew.
        "function_definition" | "class_definition" if node.function().is_none() => {
            Entry::definition(node, &[])
        }
        _ => None,
    }
}
