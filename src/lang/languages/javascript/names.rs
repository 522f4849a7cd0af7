//! Names in JavaScript: what binds one, and the many ways in which one can be global.

use std::collections::HashSet;

use super::components;
use crate::git::Match;
use crate::lang::prelude::*;

const GLOBAL_OBJECTS: &str = "window global globalThis self";

pub const NAMES: NameSpec = NameSpec {
    role,
    is_name: |node| {
        node.is(&[
            "identifier",
            "type_identifier",
            "property_identifier",
            "private_property_identifier",
            "shorthand_property_identifier",
            "shorthand_property_identifier_pattern",
            "statement_identifier",
        ])
    },
    variables: &["identifier"],
    labelled: &["jsx_attribute"],
    // By `window.name = value`.
    functions_bind_globals: true,
    builtins: include_str!("builtins.txt"),
    needs_import,
    is_excused,
    has_unlisted_names,
    why_unlisted: "the file is a plain script, or imports one, so other scripts may define its names",
    has_unlisted_exports,
    evidence: |name, unlisted, old_text| {
        let name = name.text();
        if unlisted || name.starts_with(char::is_uppercase) && old_text.has_word(name) {
            Evidence::NeedsClue
        } else {
            Evidence::Enough
        }
    },
    is_provided: |project, path, Unbound { name, clue, .. }| {
        let is_platform = listed(include_str!("platform.txt"), name);
        Ok(is_platform && !matches!(clue, Some(Clue::Lost)) && !is_tag(project, path, name)?)
    },
    needs_search: |_, Unbound { name, clue, .. }| match clue {
        None => name.len() > 3 || name.starts_with(char::is_uppercase),
        Some(clue) => matches!(clue, Clue::Near(_)),
    },
    is_defined_in: |project, path, unbound, others| match unbound.clue {
        None => is_ambient(project, path, &unbound.name),
        Some(_) => Ok(!others.is_empty()),
    },
    ..NameSpec::BASE
};

fn role(node: Node) -> Role {
    match node.kind() {
        "shorthand_property_identifier_pattern" => return Role::Binds,
        "shorthand_property_identifier" => return Role::Uses,
        "identifier" | "type_identifier" => {}
        _ => return Role::Neither,
    }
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

/// An import of a built-in name is dropped on purpose if it was a polyfill's. A test runner's, a
/// component's and that of the project's own class are something else than the built-in one.
fn needs_import(name: Node, module: &str) -> bool {
    let is_own = module.starts_with(['.', '~', '#', '$']) || module.starts_with("@/");
    let is_named_for_it = split_identifier(paths::name(module).split('.').next().unwrap_or(""))
        == split_identifier(name.text());
    let is_stand_in = ["fill", "shim", "compat", "global"].iter().any(|it| module.contains(it));
    listed("vitest node:test @playwright/test", module)
        || name.parent().is(&["jsx_opening_element", "jsx_self_closing_element"])
        || is_own && is_named_for_it && !is_stand_in && name.text().starts_with(char::is_uppercase)
}

fn has_unlisted_names(model: &Model) -> bool {
    // A package that is imported for its effects may define globals. What the project's own files
    // define, a search finds.
    let is_for_effects = |it: &Import| {
        it.names.is_empty()
            && it.node(model).kind() == "import_statement"
            && !it.module.starts_with('.')
            && !listed("css scss sass less styl", it.module.rsplit(['.', '/']).next().unwrap_or(""))
    };
    !is_module(model) || model.imports().iter().any(is_for_effects)
}

/// The top-level names of any other file are global.
fn is_module(model: &Model) -> bool {
    model.language.markup.is_some()
        || !model.imports().is_empty()
        || model.root().child("export_statement").is_some()
}

/// A module of `CommonJS` can export any object.
fn has_unlisted_exports(model: &Model) -> bool {
    let is_open = |node: Node| match (node.kind(), node.text()) {
        ("export_statement", _) => node.child("=").is_some(),
        ("member_expression", "module.exports") | ("identifier", "exports") => {
            let outer = node.parent();
            let is_plain = |it: Node| it.kind() == "object" && it.child("spread_element").is_none();
            outer.kind() != "member_expression" && !outer.field("right").is_some_and(is_plain)
        }
        _ => false,
    };
    model.language.markup.is_some()
        || model.root().child("export_statement").is_none() && !has_word(model.text, "exports")
        || model.nodes().any(is_open)
}

/// What the comments of a file tell a linter or a compiler about unknown names.
struct Declared {
    globals: Indexed<'static>,
    waived: HashSet<usize>,
    is_check_off: bool,
}

impl Declared {
    fn in_comments(model: &Model) -> Self {
        const WAIVERS: [&str; 4] =
            ["@ts-ignore", "@ts-expect-error", "no-undef", "noUndeclaredVariables"];
        let comments: Vec<Node> = model.nodes().filter(|it| it.kind() == "comment").collect();
        let texts = || comments.iter().map(|it| it.text());
        let lists_globals =
            |text: &&str| words(text).next().is_some_and(|it| listed("global globals eslint", it));
        let waivers =
            comments.iter().filter(|it| WAIVERS.iter().any(|word| has_word(it.text(), word)));
        Self {
            globals: Indexed::of_lines(texts().filter(lists_globals)),
            waived: waivers.flat_map(|it| it.line()..=it.last_line() + 1).collect(),
            is_check_off: texts()
                .any(|it| has_word(it, "no-undef") && it.contains("eslint-disable ")),
        }
    }
}

fn is_excused(name: Node) -> bool {
    let (model, word) = (name.model(), name.text());
    let said = model.once(|| Declared::in_comments(model));
    let is_on_global = |node: Node| {
        node.kind() == "property_identifier"
            && node.qualifier().is_some_and(|it| listed(GLOBAL_OBJECTS, it))
    };
    // A component declares its type parameters in an attribute, and snippets in its markup.
    let is_in_markup = || {
        model.once(|| Indexed::of_lines(components::generics(model.text))).has_word(word)
            || model.indexed.has_word(&format!("{{#snippet {word}"))
    };
    name.inside(&["ambient_declaration", "with_statement"])
        || model.path.ends_with(".d.ts")
        || said.is_check_off
        || said.waived.contains(&name.line())
        || said.globals.has_word(word)
        || model.root().spelt(word).any(is_on_global)
        || model.language.markup.is_some() && is_in_markup()
}

/// Whether a name is a global: declared as one, or used unbound by other files too. One with a
/// capital may be any of the platform's many classes, unless the project imports it.
fn is_ambient(project: &dyn Project, path: &str, name: &str) -> Result<bool> {
    let Some(files) = project.mentions_by_file(name)? else {
        let imports = |it: &&Match| has_word(&it.text, "import") || has_word(&it.text, "require");
        let declares = |it: &&Match| {
            it.text.starts_with("declare ") && words(&it.text).take(3).any(|it| it == name)
        };
        let found = project.mentions(name)?;
        return Ok(found.iter().any(declares) || !found.iter().any(imports));
    };
    let mut bound_elsewhere = false;
    for (other, found) in
        files.into_iter().filter(|(other, _)| *other != path && !paths::is_prose(other))
    {
        let globally = |(before, _): (&str, &str)| {
            let owner = before.strip_suffix('.').map(|it| it.trim_end_matches(" as any)"));
            owner.and_then(|it| words(it).last()).is_some_and(|it| listed(GLOBAL_OBJECTS, it))
        };
        let declares =
            |it: &&Match| it.text.contains("declare ") || places(&it.text, name).any(globally);
        let configures = other.ends_with(".d.ts")
            || other.contains("eslint")
            || paths::name(other).contains(".config.");
        if configures || found.iter().any(declares) {
            return Ok(true);
        }
        if !super::SPEC.covers(other) {
            continue;
        }
        let text = project.text(other)?;
        let Some(parsed) = text.around_name(name) else { continue };
        let model = parsed.model();
        let is_global = |it: Node| it.inside(&["ambient_declaration"]);
        if !is_module(model) && !text.has_word("exports") && model.binds_globally(name)
            || model.spellings_of(name).any(is_global)
            || model.unbound_uses_of(name).any(|it| !project.adds(other, it.line()))
        {
            return Ok(true);
        }
        bound_elsewhere |= !paths::is_test(other) && model.binds_anywhere(name);
    }
    Ok(name.starts_with(char::is_uppercase) && !bound_elsewhere && !is_tag(project, path, name)?)
}

/// None of the platform's classes is a component.
fn is_tag(project: &dyn Project, path: &str, name: &str) -> Result<bool> {
    let code = project.text(path)?;
    let opens = |(before, _): (&str, &str)| {
        before.strip_suffix('<').is_some_and(|it| it.ends_with([' ', '\t', '\n', '>', '}']))
    };
    Ok(!paths::extension(path).ends_with("ts") && code.places(name).any(opens))
}
