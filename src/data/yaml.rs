//! YAML as a tree. Aliases are not followed, so no document can grow in memory.

use std::collections::HashSet;

use libyaml_safer::EventData;
use saphyr_parser::{Event, Parser};

use super::{DEEPEST, Failure, Node, Value};

/// Most tools read YAML with libyaml or a port of it, which forgives more than the standard does.
pub fn parse(text: &str) -> Result<Node, Failure> {
    let (line, cause) = match by_the_standard(text) {
        Err(Failure::Invalid { line, cause }) => (line, cause),
        result => return result,
    };
    match as_libyaml(text) {
        // Each forgives something, so the fault is where the second of them stops.
        Err(Failure::Invalid { line: other, .. }) if other <= line => {
            Err(Failure::Invalid { line, cause })
        }
        result => result,
    }
}

fn by_the_standard(text: &str) -> Result<Node, Failure> {
    let mut tree = Builder::new();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| match error.info() {
            cause if cause.contains("recursion") => Failure::TooDeep,
            cause => Failure::Invalid { line: error.marker().line(), cause: cause.to_owned() },
        })?;
        let line = span.start.line();
        match event {
            Event::SequenceStart(..) | Event::MappingStart(..) => tree.open(line)?,
            Event::SequenceEnd => tree.close(Value::List),
            Event::MappingEnd => tree.close(paired),
            Event::Scalar(text, ..) => tree.add(line, Value::Scalar(text.into_owned())),
            Event::Alias(_) => tree.add(line, Value::List(Vec::new())),
            _ => {}
        }
    }
    Ok(tree.finish())
}

fn as_libyaml(text: &str) -> Result<Node, Failure> {
    let line_of = |mark: libyaml_safer::Mark| usize::try_from(mark.line).unwrap_or(0) + 1;
    let (mut tree, mut anchors) = (Builder::new(), HashSet::new());
    // The port panics on a block of text that ends without a line break.
    let text = format!("{text}\n");
    let mut parser = libyaml_safer::Parser::new();
    parser.set_input(text.as_bytes());
    loop {
        let event = parser.parse().map_err(|error| {
            // An open quote or a key with no colon shows only further down.
            let starts_it = error.context().is_some_and(|it| it.starts_with("while scanning"));
            let mark = error.context_mark().filter(|_| starts_it).or(error.problem_mark());
            Failure::Invalid { line: mark.map_or(1, line_of), cause: error.problem().to_owned() }
        })?;
        let line = line_of(event.start_mark);
        match event.data {
            EventData::SequenceStart { anchor, .. } | EventData::MappingStart { anchor, .. } => {
                anchors.extend(anchor);
                tree.open(line)?;
            }
            EventData::SequenceEnd => tree.close(Value::List),
            EventData::MappingEnd => tree.close(paired),
            EventData::Scalar { anchor, value, .. } => {
                anchors.extend(anchor);
                tree.add(line, Value::Scalar(value));
            }
            EventData::Alias { anchor } if !anchors.contains(&anchor) => {
                return Err(Failure::Invalid {
                    line,
                    cause: format!("no anchor is named {anchor}"),
                });
            }
            EventData::Alias { .. } => tree.add(line, Value::List(Vec::new())),
            EventData::StreamEnd => return Ok(tree.finish()),
            _ => {}
        }
    }
}

/// Each open collection, with its line and its children so far. The first holds the documents.
struct Builder(Vec<(usize, Vec<Node>)>);

impl Builder {
    fn new() -> Self {
        Self(vec![(1, Vec::new())])
    }

    fn open(&mut self, line: usize) -> Result<(), Failure> {
        if self.0.len() > DEEPEST {
            return Err(Failure::TooDeep);
        }
        self.0.push((line, Vec::new()));
        Ok(())
    }

    fn close(&mut self, value: fn(Vec<Node>) -> Value) {
        if let Some((line, children)) = self.0.pop() {
            self.add(line, value(children));
        }
    }

    fn add(&mut self, line: usize, value: Value) {
        if let Some((_, children)) = self.0.last_mut() {
            children.push(Node { line, value });
        }
    }

    fn finish(mut self) -> Node {
        Node::of_documents(self.0.pop().map(|(_, documents)| documents).unwrap_or_default())
    }
}

/// Keys and values come in turn. A key that is not a scalar gets the empty name.
fn paired(children: Vec<Node>) -> Value {
    let (mut children, mut entries) = (children.into_iter(), Vec::new());
    while let (Some(key), Some(value)) = (children.next(), children.next()) {
        entries.push((key.text().unwrap_or_default().to_owned(), Node { line: key.line, ..value }));
    }
    Value::Map(entries.into())
}
