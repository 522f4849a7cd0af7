//! No two modules import each other, however indirectly, other than a module and its own children.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use crate::layout::sources;

type Module = Vec<String>;

/// The paths that a `use` tree such as `a::{b, c::{d, e}}` stands for.
fn expand(tree: &str) -> Vec<String> {
    let Some((prefix, rest)) = tree.split_once('{') else {
        return vec![tree.split(" as ").next().unwrap().trim().to_owned()];
    };
    let mut depth = 0;
    let is_separator = |c: char| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    };
    let items = rest[..rest.rfind('}').unwrap()].split(is_separator);
    items.flat_map(expand).map(|path| format!("{}{path}", prefix.trim())).collect()
}

/// The module that a path leads into, seen from `from`.
fn resolve(path: &str, from: &Module, all: &BTreeMap<Module, String>) -> Option<Module> {
    let mut module = match path.split("::").next() {
        Some("crate" | "super") => from.clone(),
        _ => return None,
    };
    for segment in path.split("::") {
        match segment {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            _ if all.contains_key(&[&module[..], &[segment.to_owned()]].concat()) => {
                module.push(segment.to_owned());
            }
            _ => break,
        }
    }
    Some(module)
}

#[test]
fn no_modules_import_each_other() {
    let prose = Regex::new(r"(?s)//[^\n]*|#\[cfg\(test\)\]\nmod tests \{.*").unwrap();
    let reference =
        Regex::new(r"\buse ((?:crate|super)::[^;]*);|\b((?:crate|super)(?:::\w+)+)").unwrap();
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let modules: BTreeMap<Module, String> = sources()
        .into_iter()
        .map(|(_, path, text)| {
            let path = path.strip_prefix(&root).unwrap().with_extension("");
            let names = path.iter().map(|it| it.to_str().unwrap().to_owned());
            (
                names.filter(|it| it != "mod" && it != "main").collect(),
                prose.replace_all(&text, "").into_owned(),
            )
        })
        .collect();

    // An import counts between the two siblings that hold its ends.
    let mut imports: BTreeSet<(String, String)> = BTreeSet::new();
    for (from, text) in &modules {
        let paths = reference
            .captures_iter(text)
            .flat_map(|it| expand(it.get(1).or(it.get(2)).unwrap().as_str()));
        for to in paths.filter_map(|path| resolve(&path, from, &modules)) {
            if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
                imports.insert((from[..=fork].join("/"), to[..=fork].join("/")));
            }
        }
    }
    assert!(
        imports.contains(&("gate/scheduler".into(), "gate/verdicts".into())),
        "the scan is blind"
    );

    // What is left once every module at the end of a chain has been taken away is a cycle.
    loop {
        let (starts, ends): (BTreeSet<_>, BTreeSet<_>) = imports.iter().cloned().unzip();
        let before = imports.len();
        imports.retain(|(from, to)| ends.contains(from) && starts.contains(to));
        if imports.len() == before {
            break;
        }
    }
    assert_eq!(imports, BTreeSet::new());
}
