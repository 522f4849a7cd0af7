//! Dockerfiles and package scripts, as the images and commands that a CI file would hold.

use super::super::data::{self, Node, Value};

fn scalar(line: usize, text: &str) -> Node {
    Node { line, value: Value::Scalar(text.to_owned()) }
}

pub fn of_dockerfile(text: &str) -> Node {
    let (mut entries, mut open) = (Vec::new(), None::<(usize, String)>);
    for (number, line) in (1..).zip(text.lines()).filter(|it| !it.1.trim_start().starts_with('#')) {
        let (start, mut whole) = open.take().unwrap_or((number, String::new()));
        whole.push_str(line.trim_end().trim_end_matches('\\'));
        if line.trim_end().ends_with('\\') {
            open = Some((start, whole));
            continue;
        }
        let mut words = whole
            .split_whitespace()
            .filter(|it| !it.starts_with("--platform") && !it.starts_with("--mount"));
        match words.next() {
            Some("FROM") => {
                entries.extend(words.next().map(|it| ("image".to_owned(), scalar(start, it))));
            }
            Some("RUN") => entries
                .push(("run".to_owned(), scalar(start, &words.collect::<Vec<_>>().join(" ")))),
            _ => {}
        }
    }
    Node { line: 1, value: Value::Map(entries.into()) }
}

pub fn of_package(text: &str) -> Option<Node> {
    let root = data::parse("package.json", text)?;
    let scripts = root["scripts"].children().filter_map(|it| Some(scalar(it.line, it.text()?)));
    Some(Node { line: 1, value: Value::Map(scripts.map(|it| ("run".to_owned(), it)).collect()) })
}
