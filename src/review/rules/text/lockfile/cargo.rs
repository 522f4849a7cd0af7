//! `Cargo.toml` against `Cargo.lock`.

use std::collections::{HashMap, HashSet};

use super::super::data::{Format, Node};
use super::{Dependency, Gap, Locked, Manifest, Tool, satisfies};
use crate::data::Value;
use crate::indexed::Indexed;

pub(super) const TOOL: Tool =
    Tool { manifest: "Cargo.toml", lockfile: "Cargo.lock", remedy: "cargo check", read, compare };

const SECTIONS: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

fn read(text: &str) -> Option<Manifest> {
    let root = Format::Toml.parse(text).ok()?;
    let dependency = |(key, spec): (&str, &Node)| {
        let wanted = spec.text().or(spec["version"].text()).unwrap_or_default();
        Dependency::new(spec["package"].text().unwrap_or(key), wanted, spec.line)
    };
    let tables = std::iter::once(&root).chain(root["target"].children());
    let own = tables.flat_map(|table| SECTIONS.iter().flat_map(|it| table[it].entries()));
    // An inherited dependency may be renamed by the workspace, and a shared one may be unused.
    let own = own.map(|it| (it, it.1.get("workspace").is_some()));
    let shared = root["workspace"]["dependencies"].entries().map(|it| (it, true));
    let dependencies: Vec<_> =
        own.chain(shared).map(|(it, optional)| Dependency { optional, ..dependency(it) }).collect();
    let versions = [&root["package"]["version"], &root["workspace"]["package"]["version"]];
    Some(Manifest {
        name: root["package"]["name"].text().unwrap_or_default().to_owned(),
        version: versions.iter().find_map(|it| Some((it.text()?.to_owned(), it.line))),
        open_ended: dependencies.iter().any(|it| it.optional) || text.contains("_dependencies"),
        dependencies,
        members: root["workspace"]["members"].texts().map(str::to_owned).collect(),
        ..Manifest::default()
    })
}

/// What is read of a lockfile once for all the members of its workspace.
struct Packages {
    versions: Locked,
    /// Those without a source, in order.
    local: Vec<Node>,
    /// The first of those with each name.
    by_name: HashMap<String, usize>,
}

fn packages(lock: &str) -> Option<Packages> {
    let Value::Map(tables) = Format::Toml.parse(lock).ok()?.value else {
        return Some(Packages {
            versions: Locked::default(),
            local: Vec::new(),
            by_name: HashMap::new(),
        });
    };
    let mut all = Vec::new();
    for (key, table) in Vec::from(tables) {
        match (key.as_str(), table) {
            ("package", Node { value: Value::List(items), .. }) => all.extend(items),
            ("root", root) => all.push(root),
            _ => {}
        }
    }
    let versions =
        all.iter().filter_map(|it| it["name"].text().zip(it["version"].text())).collect();
    all.retain(|it| it.get("source").is_none());
    let names = all
        .iter()
        .enumerate()
        .rev()
        .filter_map(|(at, it)| Some((it["name"].text()?.to_owned(), at)));
    Some(Packages { versions, by_name: names.collect(), local: all })
}

fn compare(manifest: &Manifest, lock: &Indexed, _member: &str) -> Option<Vec<Gap>> {
    let packages = lock.once(|| packages(lock));
    let packages = (*packages).as_ref()?;
    let local = || packages.local.iter();
    let own = packages.by_name.get(&manifest.name).map(|at| &packages.local[*at]);
    if own.is_none() && !manifest.name.is_empty() {
        return Some(vec![Gap {
            line: None,
            text: format!("lacks the package {}", manifest.name),
        }]);
    }
    let direct = own.iter().flat_map(|own| own["dependencies"].texts());
    let direct: Vec<&str> = direct.filter_map(|it| it.split(' ').next()).collect();
    // A workspace's version is right if any of its packages has it.
    let version = manifest.version.as_ref().map(|(version, _)| version.as_str());
    let holder =
        own.or_else(|| local().find(|it| it["version"].text() == version)).or(local().next());
    let mut gaps = Vec::from_iter(manifest.version_gap(holder.and_then(|it| it["version"].text())));
    let linked: HashSet<&str> = direct.iter().copied().collect();
    for dependency in &manifest.dependencies {
        let is_linked = dependency.optional || linked.contains(dependency.name.as_str());
        let locked = if is_linked { packages.versions.under(&dependency.name) } else { Vec::new() };
        gaps.extend(dependency.gap(&locked, |version| satisfies(version, &dependency.wanted)));
    }
    gaps.extend(manifest.leftovers(direct));
    Some(gaps)
}
