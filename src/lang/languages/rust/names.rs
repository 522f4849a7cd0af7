//! Names in Rust, where a macro may define or use any of them.

use crate::lang::prelude::*;

const PRIMITIVES: &str =
    "bool char str u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64";

pub const NAMES: NameSpec = NameSpec {
    role,
    is_name: |node| {
        node.is(&[
            "identifier",
            "type_identifier",
            "field_identifier",
            "shorthand_field_identifier",
        ])
    },
    variables: &["identifier"],
    builtins: include_str!("builtins.txt"),
    is_excused: |name| {
        // `Iterator<Item: Clone>` names an associated type.
        let is_bounded = name.parent().kind() == "type_arguments"
            && name.following().next().is_some_and(|it| it.kind() == "trait_bounds");
        is_bounded || listed(PRIMITIVES, name.text())
    },
    has_unlisted_names: |model| {
        // `use super::*` in a test module reaches only this same file.
        let stays_here = |it: &Import| it.module == "super" && it.node(model).inside(&["mod_item"]);
        model.indexed.contains("include!")
            || model.imports().iter().any(|it| it.wildcard && !stays_here(it))
    },
    evidence,
    is_likely_typo: |name, known| known.len() < 8 || is_slip(name, known),
    ..NameSpec::BASE
};

/// Whether a name is called on `self` or `Self`, or on nothing among the tokens of a macro.
fn is_own_call(name: Node) -> bool {
    name.is_name()
        && name.after().starts_with('(')
        && match name.qualifier() {
            Some(qualifier) => listed("self Self", qualifier),
            None => {
                name.parent().kind() == "token_tree"
                    && name.function().is_some()
                    && !name.inside(&["attribute_item"])
            }
        }
}

fn role(node: Node) -> Role {
    match node.kind() {
        "shorthand_field_identifier" => return Role::Binds,
        _ if is_own_call(node) => return Role::Uses,
        "identifier" | "type_identifier" => {}
        _ => return Role::Neither,
    }
    let parent = node.parent();
    let in_pattern =
        parent.kind().ends_with("_pattern") && !matches!(node.role(), "type" | "condition");
    match (parent.kind(), node.role()) {
        // A macro may define any name that it is given.
        ("token_tree" | "token_repetition", _)
            if node.function().is_none() && !node.before().ends_with(": ") =>
        {
            Role::Binds
        }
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

fn evidence(name: Node, has_unlisted_names: bool, old_text: &Indexed) -> Evidence {
    if is_own_call(name) || has_unlisted_names {
        // A trait or a wildcard may give the name, so only a slip of the pen counts.
        return if old_text.has_word(name.text()) {
            Evidence::Worthless
        } else {
            Evidence::NeedsClue
        };
    }
    let is_imported = |(before, _): (&str, &str)| {
        let statement = before.rsplit(';').next().unwrap_or_default();
        statement.lines().any(|it| it.starts_with("use "))
    };
    let was_imported = old_text.places(name.text()).any(is_imported);
    if !was_imported && may_come_from_macro(name) { Evidence::Worthless } else { Evidence::Enough }
}

fn may_come_from_macro(name: Node) -> bool {
    let (model, word) = (name.model(), name.text());
    // Derives make names such as `CartBuilder`.
    let mut starts = (4..word.len().saturating_sub(2)).filter_map(|end| word.get(..end));
    let is_derived = word.starts_with(char::is_uppercase)
        && model.indexed.contains("#[")
        && starts.any(|it| model.binds_anywhere(it));
    // A macro may bind what it is given.
    let only_reads =
        |it: Node| ["assert", "print"].iter().any(|w| it.field_text("macro").contains(w));
    let is_given = |it: Node| {
        it.parent().kind() == "token_tree"
            && it.line() < name.line()
            && !it.ancestors().any(only_reads)
    };
    is_derived || model.root().spelt(word).any(is_given)
}
