//! Vue single-file components. A project may register components for all its files, so an unknown
//! tag shows nothing.

use super::javascript::program::Program;
use super::javascript::{self, components};
use crate::lang::prelude::*;

pub const SPEC: Spec = Spec {
    extensions: "vue",
    interpreters: "",
    grammar: components::grammar,
    markup: Some(Markup { as_script, mixins: Some("mixins"), ..components::MARKUP }),
    ..javascript::SPEC
};

/// The code of a template is in its interpolations and in the values of its directives.
fn as_script(text: &str) -> String {
    let (mut program, visible) = (Program::of(text), components::visible(text));
    let markup = &visible[..visible.rfind("</template>").unwrap_or(0)];
    let mut at = markup.find("<template").unwrap_or(markup.len());
    while let Some(start) = markup[at..].find(['=', '{']).map(|it| at + it) {
        let (opener, closer) = match markup[start..].get(..2) {
            Some("{{") => ("{{", "}}"),
            Some("=\"") => ("=", "\""),
            Some("='") => ("=", "'"),
            _ => {
                at = start + 1;
                continue;
            }
        };
        let Some((code, _)) = markup[start + 2..].split_once(closer) else { break };
        if opener == "{{" {
            program.expression(start + 2, code);
        } else {
            let name = markup[..start].rsplit(char::is_whitespace).next().unwrap_or_default();
            attribute(&mut program, name, start + 2, code);
        }
        at = start + 2 + code.len() + closer.len();
    }
    program.component()
}

fn attribute(program: &mut Program, name: &str, at: usize, value: &str) {
    if name == "v-for" {
        let splits = ["in", "of"].into_iter().flat_map(|it| places(value, it));
        if let Some((pattern, list)) = splits.min_by_key(|it| it.0.len()) {
            program.binding(at, pattern);
            program.expression(at + value.len() - list.len(), list);
        }
    } else if name.starts_with('#') || name.starts_with("v-slot") || name == "slot-scope" {
        program.binding(at, value);
    } else if name.starts_with('@') || name.starts_with("v-on:") {
        program.statements(at, value);
    } else if name.starts_with(':') || name.starts_with("v-") {
        program.expression(at, value);
    }
}
