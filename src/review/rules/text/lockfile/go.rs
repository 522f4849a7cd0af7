//! `go.mod` against `go.sum`.

use super::{Dependency, Manifest, Tool};

pub(super) const TOOL: Tool = Tool {
    manifest: "go.mod",
    lockfile: "go.sum",
    remedy: "go mod tidy",
    read: |text| Some(read(text)),
    compare: |manifest, lock, _| Some(compare(manifest, lock)),
};

fn read(text: &str) -> Manifest {
    let (mut dependencies, mut replaced, mut block) = (Vec::new(), Vec::new(), None);
    for (number, line) in (1..).zip(text.lines()) {
        let code = line.split("//").next().unwrap_or_default();
        let words: Vec<&str> = block.into_iter().chain(code.split_whitespace()).collect();
        match words[..] {
            [.., ")"] => block = None,
            [directive, "("] => block = Some(directive),
            ["require", module, version] => {
                dependencies.push(Dependency::new(module.trim_matches('"'), version, number));
            }
            ["replace", module, ..] => replaced.push(module),
            _ => {}
        }
    }
    dependencies.retain(|it| !replaced.contains(&it.name.as_str()));
    Manifest { dependencies, ..Manifest::default() }
}

fn compare(manifest: &Manifest, lock: &str) -> Vec<super::Gap> {
    let sums: Vec<(&str, &str)> = lock
        .lines()
        .filter_map(|line| line.split_once(' '))
        .filter_map(|(module, rest)| Some((module, rest.split([' ', '/']).next()?)))
        .collect();
    let gaps = manifest.dependencies.iter().filter_map(|dependency| {
        let named = sums.iter().rev().filter(|(module, _)| *module == dependency.name);
        let versions: Vec<&str> = named.map(|(_, version)| *version).collect();
        dependency.gap(&versions, |version| version == dependency.wanted)
    });
    gaps.collect()
}
