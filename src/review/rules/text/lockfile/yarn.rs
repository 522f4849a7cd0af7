//! `package.json` against `yarn.lock`, in the classic format and the later one.

use std::collections::HashSet;

use super::node::NPM;
use super::{Gap, Locked, Manifest, Tool};
use crate::indexed::Indexed;

pub(super) const TOOL: Tool =
    Tool { lockfile: "yarn.lock", remedy: "yarn install", compare, ..NPM };

#[expect(clippy::unnecessary_wraps, reason = "every tool's comparison has this signature")]
fn compare(manifest: &Manifest, lock: &Indexed, member: &str) -> Option<Vec<Gap>> {
    let is_classic = !lock.contains("\n__metadata:");
    if !is_classic && lock.contains("@workspace:") {
        return Some(compare_workspace(manifest, lock, member));
    }
    let read = lock.once(|| Entries::of(lock));
    let in_workspace = !member.is_empty() || !manifest.members.is_empty();
    let family = |name: &str| name.split(['/', '-']).next().map(str::to_owned);
    let mut gaps = Vec::new();
    for dependency in manifest.dependencies.iter().filter(|it| !it.optional) {
        let (name, wanted) = (dependency.name.as_str(), plain_range(&dependency.wanted));
        let ranges = read.ranges.under(name);
        // The classic format leaves out the workspace's own packages.
        let may_be_sibling = in_workspace
            && (wanted == "*" || name.starts_with('@') || family(name) == family(&manifest.name));
        let is_local = wanted.contains(':') || (is_classic && ranges.is_empty() && may_be_sibling);
        if !is_local {
            gaps.extend(dependency.gap(&ranges, |range| wanted.is_empty() || range == wanted));
        }
    }
    if is_classic && !in_workspace {
        let forced: HashSet<&String> = manifest.forced.iter().collect();
        let unforced = read.unneeded.iter().filter(|it| !forced.contains(it));
        gaps.extend(manifest.leftovers(unforced.map(String::as_str)));
    }
    Some(gaps)
}

struct Entries {
    ranges: Locked,
    /// The names of those on which no other depends.
    unneeded: Vec<String>,
}

impl Entries {
    fn of(lock: &str) -> Self {
        let (mut entries, mut needed) = (Vec::new(), HashSet::new());
        for line in lock.lines().filter(|line| !line.starts_with('#')) {
            if let Some(heading) = line.strip_suffix(':').filter(|_| !line.starts_with(' ')) {
                entries.extend(heading.split(", ").filter_map(|it| split_descriptor(bare(it))));
            } else if let Some((name, _)) =
                line.strip_prefix("    ").and_then(|it| it.split_once(' '))
            {
                needed.insert(bare(name.trim_end_matches(':')));
            }
        }
        let unneeded = entries.iter().map(|it| it.0).filter(|it| !needed.contains(it));
        Self {
            unneeded: unneeded.map(str::to_owned).collect(),
            ranges: entries.into_iter().collect(),
        }
    }
}

/// The later format repeats each member's own ranges, whatever `resolutions` made of them.
fn compare_workspace(manifest: &Manifest, lock: &Indexed, member: &str) -> Vec<Gap> {
    let folder = if member.is_empty() { "." } else { member };
    let heading = format!("@workspace:{folder}\"\n");
    let Some(start) = lock.starts(0..lock.len(), &heading).next() else {
        return vec![Gap { line: None, text: format!("lacks the workspace {folder}") }];
    };
    let lines = lock[start + heading.len()..].lines().take_while(|it| it.starts_with(' '));
    let lines = lines.skip_while(|it| *it != "  dependencies:").skip(1);
    let locked: Vec<(&str, &str)> = lines
        .map_while(|line| line.strip_prefix("    ")?.split_once(": "))
        .map(|(name, range)| (bare(name), plain_range(range)))
        .collect();
    let by_name: Locked = locked.iter().copied().collect();
    let gaps = manifest.dependencies.iter().filter(|it| !it.optional).filter_map(|dependency| {
        let ranges = by_name.under(&dependency.name);
        let wanted = plain_range(&dependency.wanted);
        let is_free = wanted.is_empty() || wanted.contains([':', '/']);
        dependency.gap(&ranges, |range| is_free || range == wanted)
    });
    gaps.chain(manifest.leftovers(locked.iter().map(|(name, _)| *name))).collect()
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
