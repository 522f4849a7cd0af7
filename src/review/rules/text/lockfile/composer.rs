//! `composer.json` against `composer.lock`.

use std::collections::HashSet;

use serde_json::Value;

use super::super::data::{self, Node};
use super::{Dependency, Gap, Locked, Manifest, Tool, in_range};
use crate::indexed::Indexed;

pub(super) const TOOL: Tool = Tool {
    manifest: "composer.json",
    lockfile: "composer.lock",
    remedy: "composer update",
    read,
    compare,
};

/// What `composer validate` compares with the lockfile's hash, besides the requirements.
const HASHED: [&str; 10] = [
    "/name",
    "/version",
    "/conflict",
    "/replace",
    "/provide",
    "/minimum-stability",
    "/prefer-stable",
    "/repositories",
    "/extra",
    "/config/platform",
];

fn read(text: &str) -> Option<Manifest> {
    let root = data::parse(TOOL.manifest, text)?;
    let required = root["require"].entries().chain(root["require-dev"].entries());
    let dependency = |(name, spec): (&str, &Node)| Dependency {
        optional: root["replace"].get(name).or(root["provide"].get(name)).is_some(),
        ..Dependency::new(&name.to_lowercase(), spec.text().unwrap_or_default(), spec.line)
    };
    let whole: Value = serde_json::from_str(text).ok()?;
    let mut hashed = Value::from_iter(HASHED.map(|it| whole.pointer(it).cloned()));
    // A package that moves between the two lists moves in the lockfile too.
    if let Some(list) = hashed.as_array_mut() {
        let mut names: Vec<&str> = root["require"].entries().map(|(name, _)| name).collect();
        names.sort_unstable();
        list.push(names.into());
    }
    Some(Manifest {
        dependencies: required.map(dependency).collect(),
        settings: hashed.to_string(),
        ..Manifest::default()
    })
}

fn compare(manifest: &Manifest, lock: &Indexed, _member: &str) -> Option<Vec<Gap>> {
    let lock = data::parse(TOOL.manifest, lock)?;
    let packages = || lock["packages"].items().iter().chain(lock["packages-dev"].items());
    let stand_ins =
        packages().flat_map(|it| it["provide"].entries().chain(it["replace"].entries()));
    let stand_ins: HashSet<&str> = stand_ins.map(|(name, _)| name).collect();
    let locked: Locked = packages()
        .filter_map(|it| Some((it["name"].text()?.to_ascii_lowercase(), it["version"].text()?)))
        .collect();
    // A name with no vendor is PHP itself, or an extension.
    let wanted = manifest.dependencies.iter().filter(|it| it.name.contains('/'));
    let gaps = wanted.filter_map(|dependency| {
        let name = dependency.name.as_str();
        if stand_ins.contains(name) {
            return None;
        }
        dependency.gap(&locked.under(name), |version| meets(version, &dependency.wanted))
    });
    Some(gaps.collect())
}

/// As npm's ranges, but one bar is enough, and `~1.2` lets the second number rise.
fn meets(version: &str, range: &str) -> bool {
    let bound = |bound: &str| {
        let bound = bound.split('@').next().unwrap_or_default().replace('v', "");
        let short = bound.strip_prefix('~').filter(|it| it.matches('.').count() < 2);
        match short.and_then(|it| Some((it, it.split('.').next()?.parse::<u32>().ok()?))) {
            Some((least, major)) => format!(">={least} <={major}"),
            None => bound,
        }
    };
    // Branches and unstable releases follow rules of their own.
    version.contains('-')
        || range.contains("dev")
        || range.split('|').filter(|it| !it.is_empty()).any(|alternative| {
            let bounds: Vec<String> = alternative.split([' ', ',']).map(bound).collect();
            in_range(version.trim_start_matches('v'), &bounds.join(" "))
        })
}
