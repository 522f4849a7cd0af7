//! `package.json` against the lockfile of npm.

use std::collections::HashMap;

use super::super::data::{self, Node};
use super::{Dependency, Gap, Locked, Manifest, Tool, in_range};
use crate::indexed::Indexed;

pub(super) const NPM: Tool = Tool {
    manifest: "package.json",
    lockfile: "package-lock.json",
    remedy: "npm install",
    read,
    compare: compare_npm,
};

const PEERS: &str = "peerDependencies";
/// An optional dependency takes the place of another of its name, so those come first.
const SECTIONS: [&str; 4] = ["optionalDependencies", "dependencies", "devDependencies", PEERS];

fn read(text: &str) -> Option<Manifest> {
    let root = data::parse(NPM.manifest, text)?;
    let mut dependencies: Vec<Dependency> = Vec::new();
    let mut positions = HashMap::new();
    for section in SECTIONS {
        for (name, spec) in root[section].entries() {
            // A peer is locked only where it is installed, and not always by the same range.
            let optional = section == PEERS;
            let wanted = spec.text().filter(|_| !optional).unwrap_or_default();
            let at = *positions.entry(name).or_insert(dependencies.len());
            match dependencies.get_mut(at) {
                None => dependencies
                    .push(Dependency { optional, ..Dependency::new(name, wanted, spec.line) }),
                // The tools differ on which of two ranges counts.
                Some(first) if section == "devDependencies" && first.wanted != wanted => {
                    first.wanted.clear();
                }
                Some(_) => {}
            }
        }
    }
    let members = root["workspaces"].texts().chain(root["workspaces"]["packages"].texts());
    Some(Manifest {
        name: root["name"].text().unwrap_or_default().to_owned(),
        version: root["version"].text().map(|it| (it.to_owned(), root["version"].line)),
        dependencies,
        members: members.map(str::to_owned).collect(),
        forced: root["resolutions"].entries().map(|(it, _)| last_package(it).to_owned()).collect(),
        ..Manifest::default()
    })
}

/// The package that a path such as `**/a/@scope/b` ends in.
fn last_package(path: &str) -> &str {
    let scoped = path.rfind('@').map(|at| &path[at..]).filter(|it| it.matches('/').count() == 1);
    scoped.unwrap_or_else(|| crate::paths::name(path))
}

fn compare_npm(manifest: &Manifest, lock: &Indexed, member: &str) -> Option<Vec<Gap>> {
    let lock = lock.once(|| data::parse(NPM.lockfile, lock));
    let lock = (*lock).as_ref()?;
    if let Some(packages) = lock.get("packages") {
        let own = &packages[member];
        let mut gaps = Vec::from_iter(manifest.version_gap(own["version"].text()));
        gaps.extend(compare_ranges(manifest, &ranges(own, Node::text)));
        return Some(gaps);
    }
    // The first format has versions, not ranges, and does not tell direct dependencies from others.
    let gaps = manifest.dependencies.iter().filter_map(|dependency| {
        let locked = Vec::from_iter(lock["dependencies"][&dependency.name]["version"].text());
        dependency.gap(&locked, |version| in_range(version, &dependency.wanted))
    });
    let gaps = manifest.version_gap(lock["version"].text()).into_iter().chain(gaps);
    member.is_empty().then(|| gaps.collect())
}

pub(super) fn ranges(own: &Node, range: fn(&Node) -> Option<&str>) -> Vec<(&str, &str)> {
    let entries = SECTIONS.iter().flat_map(|section| own[section].entries());
    entries.filter_map(|(name, it)| Some((name, range(it)?))).collect()
}

/// For a lockfile that repeats the manifest's ranges word for word.
pub(super) fn compare_ranges(manifest: &Manifest, locked: &[(&str, &str)]) -> Vec<Gap> {
    let by_name: Locked = locked.iter().copied().collect();
    let gaps = manifest.dependencies.iter().filter_map(|dependency| {
        let ranges = by_name.under(&dependency.name);
        let wanted = &dependency.wanted;
        dependency.gap(&ranges, |range| {
            wanted.is_empty() || range == wanted || wanted.contains(['/', '#'])
        })
    });
    gaps.chain(manifest.leftovers(locked.iter().map(|(name, _)| *name))).collect()
}
