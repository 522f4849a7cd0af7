//! A second opinion from oxc, a parser that keeps up with the language. It runs only on a suspect.

use std::collections::HashSet;

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;

use super::components;
use super::program::Program;
use crate::lang::syntax::Opinion;
use crate::paths;

/// The parser recurses without a limit, so it gets a stack that grows with the text, and never a
/// text with more brackets open at once than this.
const DEEPEST: usize = 1000;
const STACK: usize = 32 << 20;
const STACK_PER_BYTE: usize = 1 << 10;

/// `None` for Flow, which oxc does not read, and past a limit.
pub fn opinion(path: &str, text: &str) -> Option<Opinion> {
    let (code, extension) = if crate::lang::named(path).is_some_and(|it| it.markup.is_some()) {
        (Program::of(text).code(), components::extension(text))
    } else {
        (text.to_owned(), paths::extension(path))
    };
    (depth(&code) <= DEEPEST).then_some(())?;
    let read = || match extension {
        _ if path.contains(".d.") && extension.ends_with("ts") => read(&code, SourceType::d_ts()),
        "ts" | "mts" | "cts" => read(&code, SourceType::ts()),
        "tsx" => read(&code, SourceType::tsx()),
        _ => {
            let plain = read(&code, SourceType::jsx())?;
            // Babel takes type annotations in any file.
            let typed = plain.fault.as_ref().and_then(|_| read(&code, SourceType::tsx()));
            Some(typed.filter(|it| it.fault.is_none()).unwrap_or(plain))
        }
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK + code.len() * STACK_PER_BYTE);
        thread.spawn_scoped(scope, read).ok()?.join().ok()?
    })
}

fn read(code: &str, dialect: SourceType) -> Option<Opinion> {
    let allocator = Allocator::default();
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed =
        Parser::new(&allocator, code, dialect.with_unambiguous(true)).with_options(options).parse();
    if parsed.is_flow_language {
        return None;
    }
    if let Some(error) = parsed.diagnostics.errors().next() {
        let label = error.labels.iter().find(|it| it.primary()).or(error.labels.first());
        let offset = label.map_or(0, |it| it.offset() as usize).min(code.trim_end().len());
        let line = memchr::memchr_iter(b'\n', &code.as_bytes()[..offset]).count() + 1;
        return Some(Opinion {
            fault: Some((line, cause(&error.message))),
            unbound: HashSet::new(),
        });
    }
    let semantic = SemanticBuilder::new().build(&parsed.program).semantic;
    let names = semantic.scoping().root_unresolved_references().keys();
    Some(Opinion { fault: None, unbound: names.map(|it| it.as_str().to_owned()).collect() })
}

/// A message as the end of a sentence.
fn cause(message: &str) -> String {
    let message = message.trim_end_matches('.').replace("`EOF`", "the end of the file");
    let mut letters = message.chars();
    match (letters.next(), letters.as_str()) {
        (Some(first), rest) if !rest.starts_with(char::is_uppercase) => {
            format!("{}{rest}", first.to_ascii_lowercase())
        }
        _ => message,
    }
}

fn depth(code: &str) -> usize {
    let depths = code.bytes().scan(0_usize, |open, byte| {
        match byte {
            b'(' | b'[' | b'{' => *open += 1,
            b')' | b']' | b'}' => *open = open.saturating_sub(1),
            _ => {}
        }
        Some(*open)
    });
    depths.max().unwrap_or(0)
}
