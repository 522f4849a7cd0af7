//! `Cargo.toml` against `Cargo.lock`.

use super::super::data::{Format, Node};
use super::{Dependency, Gap, Manifest, Tool, satisfies};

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

fn compare(manifest: &Manifest, lock: &str, _member: &str) -> Option<Vec<Gap>> {
    let lock = Format::Toml.parse(lock).ok()?;
    let packages = || lock["package"].items().iter().chain(lock.get("root"));
    let local = || packages().filter(|it| it.get("source").is_none());
    let own = local().find(|it| it["name"].text() == Some(&manifest.name));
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
    for dependency in &manifest.dependencies {
        let is_linked = dependency.optional || direct.contains(&dependency.name.as_str());
        let named =
            packages().filter(|it| is_linked && it["name"].text() == Some(&dependency.name));
        let locked: Vec<&str> = named.filter_map(|it| it["version"].text()).collect();
        gaps.extend(dependency.gap(&locked, |version| satisfies(version, &dependency.wanted)));
    }
    gaps.extend(manifest.leftovers(direct));
    Some(gaps)
}
