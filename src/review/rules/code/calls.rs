//! A call, in the same terms for every language.

use crate::review::languages::{Language, Node};

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub node: Node<'a>,
    /// As written, with its receiver: `console.log`, `binding.pry`, `dbg!`.
    pub callee: &'a str,
}

impl<'a> Call<'a> {
    pub fn at(language: Language, node: Node<'a>) -> Option<Self> {
        let last = match (language, node.kind()) {
            (Language::Ruby, "call") => node.field("method")?,
            (_, "call" | "call_expression") => node.field("function")?,
            (_, "method_invocation" | "command") => node.field("name")?,
            (_, "macro_invocation") => node.child("!")?,
            (_, "print_statement") => node.child("print")?,
            _ => return None,
        };
        let start = if language == Language::Shell { last } else { node }.bytes().start;
        let callee =
            node.text().get(start - node.bytes().start..last.bytes().end - node.bytes().start)?;
        Some(Self { node, callee })
    }

    /// The last word of the callee.
    pub fn name(self) -> &'a str {
        self.callee.rsplit(['.', ':']).next().unwrap_or_default()
    }

    /// What stands before the name, or nothing.
    pub fn receiver(self) -> &'a str {
        self.callee[..self.callee.len() - self.name().len()].trim_end_matches(['.', ':', '&', '?'])
    }

    pub fn arguments(self) -> Vec<Node<'a>> {
        match self.node.field("arguments").or_else(|| self.node.child("token_tree")) {
            Some(list) if list.is(&["generator_expression", "template_string"]) => vec![list],
            Some(list) => list.children().collect(),
            None => self.node.children().filter(|it| it.role() == "argument").collect(),
        }
    }
}
