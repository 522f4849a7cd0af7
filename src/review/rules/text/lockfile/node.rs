//! `package.json` against the lockfiles of npm and pnpm.

use super::super::data::{self, Format, Node};
use super::{Dependency, Gap, Manifest, Tool, satisfies};

pub(super) const NPM: Tool = Tool {
    manifest: "package.json",
    lockfile: "package-lock.json",
    remedy: "npm install",
    read,
    compare: compare_npm,
};
pub(super) const PNPM: Tool =
    Tool { lockfile: "pnpm-lock.yaml", remedy: "pnpm install", compare: compare_pnpm, ..NPM };

const PEERS: &str = "peerDependencies";
const SECTIONS: [&str; 4] = ["dependencies", "devDependencies", "optionalDependencies", PEERS];

fn read(text: &str) -> Option<Manifest> {
    let root = data::parse(NPM.manifest, text)?;
    let mut dependencies: Vec<Dependency> = Vec::new();
    for section in SECTIONS {
        for (name, spec) in root[section].entries() {
            // A peer is locked only where it is installed, and not always by the same range.
            let optional = section == PEERS;
            let wanted = spec.text().filter(|_| !optional).unwrap_or_default();
            if dependencies.iter().all(|it| it.name != name) {
                dependencies
                    .push(Dependency { optional, ..Dependency::new(name, wanted, spec.line) });
            }
        }
    }
    let members = root["workspaces"].texts().chain(root["workspaces"]["packages"].texts());
    Some(Manifest {
        name: root["name"].text().unwrap_or_default().to_owned(),
        version: root["version"].text().map(|it| (it.to_owned(), root["version"].line)),
        dependencies,
        members: members.map(str::to_owned).collect(),
        open_ended: false,
    })
}

fn compare_npm(manifest: &Manifest, lock: &str, member: &str) -> Option<Vec<Gap>> {
    let lock = data::parse(NPM.lockfile, lock)?;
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

fn compare_pnpm(manifest: &Manifest, lock: &str, member: &str) -> Option<Vec<Gap>> {
    let documents = Format::Yaml.parse(lock).ok()?;
    let lock = documents.items().last().unwrap_or(&documents);
    let own = match lock.get("importers") {
        Some(importers) => importers.get(if member.is_empty() { "." } else { member })?,
        None => member.is_empty().then_some(lock)?,
    };
    let mut locked = ranges(own, |it| it["specifier"].text());
    locked.extend(own["specifiers"].entries().filter_map(|(name, it)| Some((name, it.text()?))));
    // An override is recorded in place of the range that it replaces.
    for dependency in &manifest.dependencies {
        if lock["overrides"].entries().any(|(key, _)| key.contains(&dependency.name)) {
            locked.push((&dependency.name, &dependency.wanted));
        }
    }
    Some(compare_ranges(manifest, &locked))
}

fn ranges(own: &Node, range: fn(&Node) -> Option<&str>) -> Vec<(&str, &str)> {
    let entries = SECTIONS.iter().flat_map(|section| own[section].entries());
    entries.filter_map(|(name, it)| Some((name, range(it)?))).collect()
}

/// For a lockfile that repeats the manifest's ranges word for word.
fn compare_ranges(manifest: &Manifest, locked: &[(&str, &str)]) -> Vec<Gap> {
    let gaps = manifest.dependencies.iter().filter_map(|dependency| {
        let named = locked.iter().filter(|(name, _)| *name == dependency.name);
        let ranges: Vec<&str> = named.map(|(_, range)| *range).collect();
        let wanted = &dependency.wanted;
        dependency.gap(&ranges, |range| {
            wanted.is_empty() || range == wanted || wanted.contains(['/', '#'])
        })
    });
    gaps.chain(manifest.leftovers(locked.iter().map(|(name, _)| *name))).collect()
}

/// npm writes alternatives with `||` and conjunctions with a space, and a bare version is exact.
pub(super) fn in_range(version: &str, range: &str) -> bool {
    range.split("||").any(|alternative| {
        let bounds = alternative.split([' ', ',']).filter(|it| !it.is_empty()).map(|bound| {
            let is_bare = bound.starts_with(|c: char| c.is_ascii_digit());
            format!("{}{bound}", if is_bare { "=" } else { "" })
        });
        satisfies(version, &bounds.collect::<Vec<_>>().join(","))
    })
}
