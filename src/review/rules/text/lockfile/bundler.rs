//! `Gemfile` against `Gemfile.lock`.

use super::{Dependency, Gap, Locked, Manifest, Tool};
use crate::indexed::Indexed;

pub(super) const TOOL: Tool = Tool {
    manifest: "Gemfile",
    lockfile: "Gemfile.lock",
    remedy: "bundle install",
    read: |text| Some(read(text)),
    compare,
};

fn read(text: &str) -> Manifest {
    let mut manifest = Manifest::default();
    // For each open block, whether it is a condition.
    let mut blocks = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let code = line.split(" #").next().unwrap_or_default().trim();
        let (first, rest) = code.split_once([' ', '(']).unwrap_or((code, ""));
        match first {
            "if" | "unless" | "case" => blocks.push(true),
            "end" => drop(blocks.pop()),
            "gemspec" | "eval_gemfile" | "eval" | "instance_eval" => manifest.open_ended = true,
            "gem" => {
                let optional =
                    blocks.contains(&true) || rest.contains(" if ") || rest.contains(" unless ");
                match gem(rest, number) {
                    Some(gem) => manifest.dependencies.push(Dependency { optional, ..gem }),
                    None => manifest.open_ended = true,
                }
            }
            _ if code.ends_with(" do") || code.ends_with('|') => blocks.push(false),
            _ => {}
        }
    }
    manifest
}

/// The name and requirements that open a `gem` call, if they are plain strings.
fn gem(arguments: &str, line: usize) -> Option<Dependency> {
    let mut strings = arguments.split(',').map_while(|argument| {
        let inside = argument.trim().strip_prefix(['"', '\''])?;
        inside.split(['"', '\'']).next().filter(|it| !it.contains("#{"))
    });
    Some(Dependency::new(strings.next()?, &normal(strings), line))
}

fn normal<'a>(requirements: impl Iterator<Item = &'a str>) -> String {
    let requirements =
        requirements.map(|it| it.replace(' ', "").trim_start_matches('=').to_owned());
    let mut requirements: Vec<_> =
        requirements.filter(|it| !it.is_empty() && it != ">=0").collect();
    requirements.sort();
    requirements.join(", ")
}

fn compare(manifest: &Manifest, lock: &Indexed, _member: &str) -> Option<Vec<Gap>> {
    let (_, section) = lock.split_once("DEPENDENCIES\n")?;
    let locked: Vec<(&str, String)> = section
        .lines()
        .map_while(|line| line.strip_prefix("  "))
        .map(|line| line.trim_end_matches(['!', ')']))
        .map(|line| line.split_once(" (").unwrap_or((line, "")))
        .map(|(name, requirements)| (name, normal(requirements.split(','))))
        .collect();
    let by_name: Locked = locked.iter().cloned().collect();
    let gaps = manifest.dependencies.iter().filter(|it| !it.optional).filter_map(|dependency| {
        dependency.gap(&by_name.under(&dependency.name), |it| {
            dependency.wanted.is_empty() || it == dependency.wanted
        })
    });
    Some(gaps.chain(manifest.leftovers(locked.iter().map(|(name, _)| *name))).collect())
}
