//! Vue single-file components. A project may register components for all its files, so an unknown
//! tag shows nothing.

use super::javascript::{self, components};
use crate::lang::prelude::*;

pub const SPEC: Spec = Spec {
    extensions: "vue",
    interpreters: "",
    grammar: components::grammar,
    markup: Some(Markup { uses, mixins: Some("mixins"), ..components::MARKUP }),
    ..javascript::SPEC
};

/// At the start of an interpolation, or of the value of a directive.
fn uses(line: &str, name: &str) -> bool {
    components::uses_after(line, name, |before| {
        let lead = before.trim_end_matches([' ', '!']);
        let attribute = lead.strip_suffix("=\"").and_then(|it| it.split_whitespace().next_back());
        lead.ends_with("{{")
            || attribute.is_some_and(|it| it.starts_with(['@', ':']) || it.starts_with("v-"))
    })
}
