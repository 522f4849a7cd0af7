//! `go.mod` against `go.sum`.

use std::collections::HashSet;

use anyhow::Result;

use super::{Dependency, Locked, Manifest, Tool};
use crate::paths;
use crate::review::change::Change;

pub(super) const TOOL: Tool = Tool {
    manifest: "go.mod",
    lockfile: "go.sum",
    remedy: "go mod tidy",
    read: |text| Some(read(text)),
    compare: |manifest, lock, _| Some(compare(manifest, lock)),
};

/// The words of each line with its number, led by the directive of its block if it is in one.
fn directives(text: &str) -> Vec<(usize, Vec<&str>)> {
    let (mut all, mut block) = (Vec::new(), None);
    for (number, line) in (1..).zip(text.lines()) {
        let code = line.split("//").next().unwrap_or_default();
        let words = code.split_whitespace().map(|it| it.trim_matches('"'));
        let words: Vec<&str> = block.into_iter().chain(words).collect();
        match words[..] {
            [.., ")"] => block = None,
            [directive, "("] => block = Some(directive),
            _ => all.push((number, words)),
        }
    }
    all
}

/// The first argument of each directive of this name.
fn arguments(text: &str, directive: &str) -> Vec<String> {
    let named = directives(text).into_iter().filter(|(_, it)| it.first() == Some(&directive));
    named.filter_map(|(_, words)| words.get(1).map(|it| (*it).to_owned())).collect()
}

/// The modules that the nearest `go.work` supplies, which need no sum.
pub(super) fn siblings(change: &Change, manifest: &str) -> Result<Vec<String>> {
    for root in paths::ancestors(manifest) {
        let Some(work) = change.text(&paths::child(root, "go.work"))? else { continue };
        let mut modules = arguments(&work, "replace");
        for folder in arguments(&work, "use").iter().filter_map(|it| paths::join(root, it)) {
            let text = change.text(&paths::child(&folder, TOOL.manifest))?;
            modules.extend(arguments(&text.unwrap_or_default(), "module"));
        }
        return Ok(modules);
    }
    Ok(Vec::new())
}

fn read(text: &str) -> Manifest {
    let replaced: HashSet<String> = arguments(text, "replace").into_iter().collect();
    let mut dependencies = Vec::new();
    for (number, words) in directives(text) {
        if let ["require", module, version] = words[..] {
            dependencies.push(Dependency::new(module, version, number));
        }
    }
    dependencies.retain(|it| !replaced.contains(&it.name));
    Manifest { dependencies, ..Manifest::default() }
}

fn compare(manifest: &Manifest, lock: &str) -> Vec<super::Gap> {
    let sums: Locked = lock
        .lines()
        .rev()
        .filter_map(|line| line.split_once(' '))
        .filter_map(|(module, rest)| Some((module, rest.split([' ', '/']).next()?)))
        .collect();
    let gaps = manifest.dependencies.iter().filter_map(|dependency| {
        dependency.gap(&sums.under(&dependency.name), |version| version == dependency.wanted)
    });
    gaps.collect()
}
