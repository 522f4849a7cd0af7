//! Ruby.

mod checks;
mod imports;
mod names;

use crate::lang::prelude::*;

pub const SPEC: Spec = Spec {
    extensions: "rb rake gemspec ru",
    file_names: "Rakefile Gemfile",
    interpreters: "ruby",
    syntax: SyntaxSpec {
        line_comment: "#",
        has_braces: false,
        comments: &["comment"],
        strings: &["string", "chained_string", "string_array", "bare_string"],
        blocks: &["block", "body_statement", "then"],
        parentheses: &["parenthesized_statements"],
        truths: &["true"],
        skippable_body: |lines, at, _| {
            let code = lines[at].code;
            let opens = code.trim_start_matches("async ").starts_with("def ")
                && !code.ends_with(['(', ',']);
            opens.then(|| outline::indented(lines, at, at + 1, "end"))?
        },
        ..SyntaxSpec::BASE
    },
    flow: FlowSpec {
        ifs: &["if"],
        other_conditionals: &["unless", "if_modifier"],
        else_ifs: &["elsif"],
        operations: &["binary"],
        assignments: &["assignment"],
        literals: &["true", "false", "nil", "integer", "string"],
        returns: &["return"],
        actions: &["call", "assignment"],
        ..FlowSpec::BASE
    },
    definitions: DefinitionSpec {
        functions: &["method", "singleton_method", "lambda"],
        types: &["class", "module"],
        other: |node| match node.kind() {
            "assignment" => Some((
                node.field("left").filter(|it| it.kind() == "constant")?,
                DefinitionKind::Value,
            )),
            "call" if node.field_text("method") == "scope" => {
                Some((node.field("arguments")?.child("simple_symbol")?, DefinitionKind::Function))
            }
            _ => None,
        },
        signature: |function, _| match function.field("parameters") {
            None if function.is(METHODS) => Some(Signature::empty(function)),
            _ => Signature::read(function, takes),
        },
        entry_lists: &["hash", "program", "body_statement", "argument_list"],
        entry,
        local_variable: |node| (node.kind() == "assignment").then(|| node.field("left"))?,
        ..DefinitionSpec::BASE
    },
    calls: CallSpec {
        kinds: &[("call", "method")],
        constructor_method: Some("new"),
        keywords: Keywords::OrOneMap,
        named_arguments: &["pair"],
        not_arguments: &["block_argument"],
        spreads: |arguments| {
            arguments.iter().any(|it| it.is(&["splat_argument", "hash_splat_argument"]))
        },
        needs_parentheses: false,
        ..CallSpec::BASE
    },
    names: names::NAMES,
    imports: imports::IMPORTS,
    modules: imports::MODULES,
    packages: Some(imports::PACKAGES),
    tests: checks::TESTS,
    debugging: checks::DEBUGGING,
    mistakes: checks::MISTAKES,
    tokens: TokenSpec { other_quoted: &["delimited_symbol", "subshell"], ..TokenSpec::BASE },
    ..Spec::new("Ruby", |_, _| tree_sitter_ruby::LANGUAGE.into())
};

const METHODS: &[&str] = &["method", "singleton_method"];

fn takes(parameter: Node) -> Takes {
    match parameter.kind() {
        "block_parameter" => Takes::Nothing,
        "forward_parameter" => Takes::Anything,
        "keyword_parameter" => Takes::Named { required: parameter.field("value").is_none() },
        _ => Takes::usual(parameter),
    }
}

fn entry(node: Node) -> Option<Entry> {
    if node.kind() == "pair" {
        return Entry::key(node);
    }
    // A method or a block may define a helper, use it, and define it anew.
    let runs_later = |it: Node| it.is_function() || it.kind() == "do_block";
    (node.is(METHODS) && !node.ancestors().any(runs_later))
        .then(|| Entry::definition(node, &[node.field_text("object")]))?
}
