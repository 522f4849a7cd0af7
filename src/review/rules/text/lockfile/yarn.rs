//! `package.json` against `yarn.lock`, in the classic format and the later one.

use std::collections::HashSet;

use super::node::NPM;
use super::{Gap, Manifest, Tool};

pub(super) const TOOL: Tool =
    Tool { lockfile: "yarn.lock", remedy: "yarn install", compare, ..NPM };

#[expect(clippy::unnecessary_wraps, reason = "every tool's comparison has this signature")]
fn compare(manifest: &Manifest, lock: &str, member: &str) -> Option<Vec<Gap>> {
    let (mut entries, mut required) = (Vec::new(), HashSet::new());
    for line in lock.lines().filter(|line| !line.starts_with('#')) {
        if let Some(heading) = line.strip_suffix(':').filter(|_| !line.starts_with(' ')) {
            entries.extend(heading.split(", ").filter_map(|it| split_descriptor(bare(it))));
        } else if let Some((name, range)) =
            line.strip_prefix("    ").and_then(|it| it.split_once(' '))
        {
            required.insert((bare(name.trim_end_matches(':')), plain_range(range)));
        }
    }
    let is_classic = !lock.contains("\n__metadata:");
    let in_workspace = !member.is_empty() || !manifest.members.is_empty();
    let family = |name: &str| name.split(['/', '-']).next().map(str::to_owned);
    let mut gaps = Vec::new();
    for dependency in manifest.dependencies.iter().filter(|it| !it.optional) {
        let (name, wanted) = (dependency.name.as_str(), plain_range(&dependency.wanted));
        let ranges: Vec<&str> = entries.iter().filter(|it| it.0 == name).map(|it| it.1).collect();
        // The classic format leaves out the workspace's own packages.
        let may_be_sibling = in_workspace
            && (wanted == "*" || name.starts_with('@') || family(name) == family(&manifest.name));
        let is_local = wanted.contains(':') || (is_classic && ranges.is_empty() && may_be_sibling);
        // The later format lists each package's own ranges, whatever `resolutions` made of them.
        let is_listed = !is_classic && required.contains(&(name, wanted));
        if !is_local && !is_listed {
            gaps.extend(dependency.gap(&ranges, |range| range == wanted));
        }
    }
    if is_classic && !in_workspace {
        let needed: HashSet<&str> = required.iter().map(|(name, _)| *name).collect();
        gaps.extend(
            manifest.leftovers(entries.iter().map(|it| it.0).filter(|it| !needed.contains(it))),
        );
    }
    Some(gaps)
}

fn bare(text: &str) -> &str {
    text.trim().trim_matches('"')
}

fn plain_range(range: &str) -> &str {
    bare(range).trim_start_matches("npm:")
}

/// `name@range`, where the name may itself start with `@`.
fn split_descriptor(descriptor: &str) -> Option<(&str, &str)> {
    let at = descriptor.get(1..)?.find('@')? + 1;
    Some((&descriptor[..at], plain_range(&descriptor[at + 1..])))
}
