//! Names in PHP. A class comes from an import or from the file's namespace, a variable from its own
//! function, and a function from anywhere.

use std::collections::HashSet;

use super::imports::{class_files, declares, namespace_of};
use crate::git::Match;
use crate::lang::prelude::*;

pub const NAMES: NameSpec = NameSpec {
    role,
    is_name: |node| node.kind() == "name" && !is_variable(node),
    variables: &["name"],
    colon_declares: false,
    namespace: Namespace::Package,
    dynamic_members: &["function __call"],
    templates: "php twig phtml",
    builtins: "this self static parent mixed never object iterable callable GLOBALS _GET _POST _SERVER _FILES _COOKIE \
        _SESSION _REQUEST _ENV http_response_header",
    is_excused: |name| {
        let classes =
            name.model().bound_names().filter(|it| is_class(it)).map(str::to_ascii_lowercase);
        !is_variable(name)
            && name
                .model()
                .once(|| classes.collect::<HashSet<_>>())
                .contains(&name.text().to_ascii_lowercase())
    },
    evidence,
    is_likely_typo: is_slip,
    is_provided: |project, path, unbound| {
        let class = format!("{}\\{}", namespace_of(&*project.text(path)?), unbound.name);
        let mut files = class_files(project, path, &class)?;
        files.push(paths::child(paths::folder(path), &format!("{}.php", unbound.name)));
        Ok(is_class(&unbound.name) && project.existing(files)?.is_some())
    },
    needs_search: |text, unbound| !text.has_word(&format!("${}", unbound.name)),
    is_defined_in,
    defining_file: |path, name| {
        is_class(name).then(|| paths::child(paths::folder(path), &format!("{name}.php")))
    },
    ..NameSpec::BASE
};

fn is_variable(name: Node) -> bool {
    name.parent().kind() == "variable_name"
}

fn is_class(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

fn role(node: Node) -> Role {
    if node.kind() != "name" {
        return Role::Neither;
    }
    if is_variable(node) {
        return variable_role(node.parent());
    }
    let parent = node.parent();
    let is_own = || listed("$this self", parent.first().map_or("", Node::text));
    match (parent.kind(), node.role()) {
        ("function_call_expression", _)
        | ("scoped_call_expression" | "scoped_property_access_expression", "scope") => Role::Uses,
        ("member_call_expression" | "scoped_call_expression", "name") if is_own() => Role::Uses,
        ("namespace_name", _) if is_relative_start(node) => Role::Uses,
        _ if names_class(node) => Role::Uses,
        _ => Role::Neither,
    }
}

/// As `Models` is in `Models\User`.
fn is_relative_start(name: Node) -> bool {
    let qualified = name.parent().parent();
    qualified.kind() == "qualified_name"
        && qualified.bytes().start == name.bytes().start
        && qualified.parent().kind() != "namespace_use_clause"
}

fn names_class(name: Node) -> bool {
    let parent = name.parent();
    name.role() == "scope"
        || parent.is(&[
            "named_type",
            "base_clause",
            "class_interface_clause",
            "object_creation_expression",
            "use_declaration",
            "attribute",
        ])
        || parent.kind() == "class_constant_access_expression" && parent.first() == Some(name)
        || name.role() == "right" && parent.field_text("operator") == "instanceof"
}

fn variable_role(variable: Node) -> Role {
    let mut outer = variable.outermost(&["by_ref", "list_literal", "pair"]);
    // Writing to an element makes the array.
    while outer.parent().kind() == "subscript_expression" && outer.parent().first() == Some(outer) {
        outer = outer.parent();
    }
    let parent = outer.parent();
    match (parent.kind(), outer.role()) {
        ("scoped_property_access_expression" | "property_element", "name") => Role::Neither,
        ("assignment_expression" | "augmented_assignment_expression", "left")
        | ("reference_assignment_expression" | "global_declaration", _) => Role::Binds,
        ("foreach_statement", _) if parent.first() != Some(outer) => Role::Binds,
        ("anonymous_function_use_clause", _) if outer.kind() == "by_ref" => Role::BindsInFile,
        (_, "name") if !parent.kind().ends_with("_expression") => Role::Binds,
        // Any function may fill an argument in. Those of PHP that do are known.
        ("argument", _)
            if parent.parent().parent().as_call().is_some_and(|it| fills_arguments(it.callee)) =>
        {
            Role::Binds
        }
        _ => Role::Uses,
    }
}

fn fills_arguments(callee: &str) -> bool {
    const STARTS: [&str; 12] = [
        "preg_",
        "openssl_",
        "stream_",
        "socket_",
        "pcntl_",
        "sodium_",
        "curl_multi",
        "proc_",
        "mb_",
        "apcu_",
        "ldap_",
        "xml_",
    ];
    const OTHERS: &str = "isset empty unset exec system passthru parse_str sscanf fscanf str_replace str_ireplace \
        similar_text headers_sent fsockopen flock getimagesize is_callable getopt settype";
    let callee = callee.trim_start_matches('\\');
    listed(OTHERS, callee) || STARTS.iter().any(|it| callee.starts_with(it))
}

fn evidence(name: Node, _: bool, old_text: &Indexed) -> Evidence {
    if is_variable(name) {
        return variable_evidence(name, old_text);
    }
    let import = format!("\\{};", name.text());
    let was_imported = old_text.lines_with(&format!("{};", name.text())).any(|(_, it)| {
        it.starts_with("use ")
            && (it.ends_with(&import) || it.ends_with(&format!(" {};", name.text())))
    });
    if !names_class(name) {
        // What was defined here before is for `stale-reference` to follow.
        let is_lost_namespace = was_imported && name.parent().kind() == "namespace_name";
        return if old_text.has_word(name.text()) && !is_lost_namespace {
            Evidence::Worthless
        } else {
            Evidence::NeedsClue
        };
    }
    if name.namespace().is_empty() {
        // Frameworks give short aliases to their classes.
        let is_alias = old_text.contains(&format!("Facades{import}"))
            || old_text.contains(&format!("use {};", name.text()));
        if is_alias { Evidence::Worthless } else { Evidence::NeedsClue }
    } else if name.after().starts_with("::class")
        || name.parent().kind() == "attribute"
        || !is_class(name.text())
    {
        Evidence::NeedsClue
    } else {
        Evidence::Enough
    }
}

fn variable_evidence(name: Node, old_text: &Indexed) -> Evidence {
    let function =
        name.ancestors().filter(|it| it.is(&["function_definition", "method_declaration"])).last();
    let Some(function) = function else { return Evidence::Worthless };
    let text = function.text();
    let makes_names = || {
        text.contains("$$")
            || text.contains("${")
            || words(text)
                .any(|it| listed("extract eval include require include_once require_once", it))
    };
    if *function.once(makes_names) {
        return Evidence::Worthless;
    }
    // The first use may be what fills it in, or may allow for its absence.
    if name.parent().parent().kind() == "argument"
        || name.after().trim_start().starts_with("??")
        || name.model().has_errors()
    {
        if old_text.has_word(name.text()) { Evidence::Worthless } else { Evidence::NeedsClue }
    } else {
        Evidence::Enough
    }
}

fn is_defined_in(
    project: &dyn Project,
    path: &str,
    unbound: &Unbound,
    others: &[&Match],
) -> Result<bool> {
    let text = project.text(path)?;
    let (name, namespace) = (&unbound.name, namespace_of(&text));
    if matches!(unbound.clue, Some(Clue::Near(_))) && !is_class(name) {
        return Ok(!others.is_empty());
    }
    let full_name = format!("{namespace}\\{name}");
    for found in others.iter().filter(|it| paths::extension(&it.path) == "php") {
        // A package may share the namespace. Then other files name the class in full, or use it too.
        if !namespace.is_empty() && has_word(&found.text, &full_name) {
            return Ok(true);
        }
        let is_beside = paths::folder(&found.path) == paths::folder(path);
        if is_beside || declares(&found.text, name) {
            let other = project.text(&found.path)?;
            let is_precedent = || {
                let is_used = [format!("new {name}("), format!(" {name}::")]
                    .iter()
                    .any(|it| found.text.contains(it));
                is_used
                    && !project.adds(&found.path, found.line)
                    && !other.lines().any(|it| it.starts_with("use ") && has_word(it, name))
            };
            if namespace_of(&other) == namespace && (declares(&found.text, name) || is_precedent())
            {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
