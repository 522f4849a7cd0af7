//! YAML as a tree. Aliases are not followed, so no document can grow in memory.

use saphyr_parser::{Event, Parser};

use super::{DEEPEST, Failure, Node, Value};

pub fn parse(text: &str) -> Result<Node, Failure> {
    // Each open collection, with its line and its children so far. The first holds the documents.
    let mut open: Vec<(usize, Vec<Node>)> = vec![(1, Vec::new())];
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| match error.info() {
            cause if cause.contains("recursion") => Failure::TooDeep,
            cause => Failure::Invalid { line: error.marker().line(), cause: cause.to_owned() },
        })?;
        let line = span.start.line();
        let node = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() > DEEPEST => {
                return Err(Failure::TooDeep);
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push((line, Vec::new()));
                None
            }
            Event::SequenceEnd => {
                open.pop().map(|(line, it)| Node { line, value: Value::List(it) })
            }
            Event::MappingEnd => open.pop().map(|(line, it)| Node { line, value: paired(it) }),
            Event::Scalar(text, ..) => Some(Node { line, value: Value::Scalar(text.into_owned()) }),
            Event::Alias(_) => Some(Node { line, value: Value::List(Vec::new()) }),
            _ => None,
        };
        if let Some((_, children)) = open.last_mut() {
            children.extend(node);
        }
    }
    Ok(Node::of_documents(open.pop().map(|(_, documents)| documents).unwrap_or_default()))
}

/// Keys and values come in turn. A key that is not a scalar gets the empty name.
fn paired(children: Vec<Node>) -> Value {
    let (mut children, mut entries) = (children.into_iter(), Vec::new());
    while let (Some(key), Some(value)) = (children.next(), children.next()) {
        entries.push((key.text().unwrap_or_default().to_owned(), Node { line: key.line, ..value }));
    }
    Value::Map(entries)
}
