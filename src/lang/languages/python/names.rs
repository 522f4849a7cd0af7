//! Names in Python.

use super::{imports, notebooks, waivers};
use crate::lang::prelude::*;

pub const NAMES: NameSpec = NameSpec {
    role,
    variables: &["identifier"],
    labelled: &["keyword_argument"],
    functions_bind_globals: true,
    dynamic_members: &["def __getattr__"],
    templates: "html jinja j2",
    templates_use_dots: true,
    builtins: include_str!("builtins.txt"),
    is_excused,
    has_unlisted_names: |model| model.calls().any(writes_globals) || notebooks::runs_another(model),
    why_unlisted: "the file makes names as it runs, with `exec`, `globals()` or `%run`",
    has_unlisted_exports: |model| {
        model.binds_globally("__getattr__")
            || model.calls().any(writes_globals)
            || model.nodes().any(|it| it.kind() == "attribute" && it.text() == "sys.modules")
    },
    // These are built in only in Python 2, or once `gettext` is installed.
    needs_import: |name, _| listed("reduce reload intern _", name.text()),
    through_wildcards: imports::through_wildcards,
    is_import_needed: imports::is_collected,
    ..NameSpec::BASE
};

/// The names that a tool gives to the file that configures it.
const SUPPLIED: [(&str, &str); 2] =
    [("conf.py", "tags"), ("_config.py", "c get_config load_subconfig")];

fn is_excused(name: Node) -> bool {
    let (model, word) = (name.model(), name.text());
    let is_handled = |it: Node| {
        let mut handlers = it.children().filter(|it| it.kind() == "except_clause");
        handlers.any(|it| it.field("value").is_none_or(|it| has_word(it.text(), "NameError")))
    };
    // `builtins.name = value` and `setattr(builtins, "name", value)`.
    let installs = |it: Node| {
        it.is(&["assignment", "call"])
            && it.line() == it.last_line()
            && it.descendants().any(|it| listed("builtins __builtins__ __builtin__", it.text()))
    };
    let installers = model.once(|| {
        let nodes = model.indexed.contains("builtin").then(|| model.nodes());
        nodes.into_iter().flatten().filter(|it| installs(*it)).map(Node::id).collect::<Vec<_>>()
    });
    name.ancestors().any(|it| it.kind() == "try_statement" && is_handled(it))
        || notebooks::supplies(model, word)
        || SUPPLIED.iter().any(|(file, names)| model.path.ends_with(file) && listed(names, word))
        || waivers::waives(model, "F821", name.line())
        || waivers::pylint_waives_names(model, name.line())
        || installers
            .iter()
            .map(|it| model.node(*it))
            .any(|it| has_word(it.text(), word) && !it.holds(name))
}

/// Whether a call can add names to its module. Inside a function, a bare `exec` cannot.
fn writes_globals(call: Call) -> bool {
    let (outer, is_top) = (call.node.parent(), call.node.function().is_none());
    match call.callee {
        "exec" | "execfile" => is_top && call.arguments().len() == 1,
        "locals" | "vars" if !is_top || !call.arguments().is_empty() => false,
        "globals" | "locals" | "vars" => match outer.kind() {
            "subscript" => outer.role() == "left",
            "attribute" => listed("update setdefault __setitem__", outer.field_text("attribute")),
            "argument_list" => {
                !listed("eval sorted list len dict", outer.parent().field_text("function"))
            }
            "assignment" | "keyword_argument" => true,
            _ => false,
        },
        _ => false,
    }
}

fn role(node: Node) -> Role {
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
    if !node.is_variable() {
        return Role::Neither;
    }
    let outer = node.outermost(PATTERNS);
    let declares_type = |it: Node| {
        it.role() == "type_parameters"
            || it.role() == "left" && it.parent().kind() == "type_alias_statement"
    };
    match (outer.parent().kind(), outer.role()) {
        ("attribute", "attribute") | ("keyword_argument", "name") => Role::Neither,
        ("dotted_name" | "aliased_import", _) if !node.inside(&["case_pattern"]) => Role::Neither,
        ("global_statement" | "nonlocal_statement", _) => Role::BindsInFile,
        (_, "name")
        | ("assignment" | "for_statement" | "for_in_clause", "left")
        | ("parameters" | "lambda_parameters" | "typed_parameter" | "as_pattern_target", _) => {
            Role::Binds
        }
        _ if node.ancestors().any(|it| it.kind() == "case_pattern" || declares_type(it)) => {
            Role::Binds
        }
        _ => Role::Uses,
    }
}
