//! Variables and commands in shell, which may also come from the environment or another script.

use crate::git::Match;
use crate::lang::prelude::*;

const COMMANDS: &str = include_str!("commands.txt");

/// Commands that the system has, whatever a script once called by that name.
const UTILITIES: &str = "awk cat cd cmp cp curl cut date df diff du echo env eval exec exit expr \
    false file find git grep gzip head hostname id kill less ln ls make mount mv nice nohup ping ps \
    pwd read rm rmdir sed seq set sort ssh stat sudo sync tail tar tee test time timeout tr trap \
    true type uniq wait wc wget which";

pub const NAMES: NameSpec = NameSpec {
    role,
    is_name: |node| is_word(node) && node.parent().kind() == "command_name",
    is_bare_argument: |node| is_word(node) && node.role() == "argument",
    extra_characters: "-",
    functions_are_scopes: false,
    functions_bind_globals: true,
    namespace: Namespace::Included(|text, name| text.contains(name) && sources_any(text)),
    builtins: COMMANDS,
    is_external: |name| is_word(name) && listed(UTILITIES, name.text()),
    is_excused,
    // Any command may be installed, and a variable in capitals may come from the environment.
    evidence: |name, _, _| {
        if is_word(name) || !name.text().contains(char::is_lowercase) {
            Evidence::NeedsClue
        } else {
            Evidence::Enough
        }
    },
    other_spellings: |name| if is_word(name) { COMMANDS } else { "" },
    needs_search: |text, unbound| match &unbound.clue {
        Some(Clue::Near(near)) if near.eq_ignore_ascii_case(&unbound.name) => false,
        _ => sources_any(text) || !text.starts_with("#!"),
    },
    is_defined_in,
    ..NameSpec::BASE
};

fn is_word(node: Node) -> bool {
    node.kind() == "word"
}

fn role(node: Node) -> Role {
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

/// Whether a script reads in any other.
fn sources_any(script: &Indexed) -> bool {
    let sources = |line: &str| line.trim_start().starts_with(". ") || line.contains("&& . ");
    *script.once(|| script.has_word("source") || script.lines().any(sources))
}

fn is_excused(name: Node) -> bool {
    const SETTERS: &str = "read local declare for getopts eval let mapfile readarray export";
    let (text, word) = (&name.model().indexed, name.text());
    let is_assigned = |(before, after): (&str, &str)| {
        let line = before.rsplit('\n').next().unwrap_or_default();
        !["$", "${", "${#"].iter().any(|it| before.ends_with(it))
            && (after.starts_with(['=', '['])
                || after.starts_with("+=")
                || words(line).any(|it| listed(SETTERS, it)) && !line.contains(['#', '"']))
    };
    name.kind() == "variable_name"
        && (word.len() < 3
            || !word.starts_with(char::is_alphabetic)
            || word.ends_with("_proxy")
            || text.places(word).any(is_assigned)
            || text.has_word("eval") && !sources_any(text) && word.contains('_'))
}

fn is_defined_in(
    project: &dyn Project,
    path: &str,
    Unbound { name, clue, .. }: &Unbound,
    others: &[&Match],
) -> Result<bool> {
    let text = project.text(path)?;
    let sets = |(before, after): (&str, &str)| {
        after.starts_with(['=', '(']) || after.starts_with(" (") || before.ends_with("function ")
    };
    let is_read_in = |other: &str| {
        !text.starts_with("#!")
            || text.contains(paths::name(other))
            || !name.contains(char::is_lowercase)
            || !super::SPEC.covers(other)
    };
    let may_be_from_the_system =
        clue.is_none() && others.is_empty() && name.contains('_') && text.contains("/etc/");
    Ok(may_be_from_the_system
        || others.iter().any(|it| places(&it.text, name).any(sets) && is_read_in(&it.path)))
}
