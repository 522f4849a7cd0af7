//! `pyproject.toml` against the lockfiles of uv and Poetry.

use super::super::data::{Format, Node};
use super::node::in_range;
use super::{Dependency, Gap, Manifest, Tool};

pub(super) const UV: Tool = Tool {
    manifest: "pyproject.toml",
    lockfile: "uv.lock",
    remedy: "uv lock",
    read: |text| read(&Format::Toml.parse(text).ok()?).into(),
    compare: compare_uv,
};
pub(super) const POETRY: Tool = Tool {
    lockfile: "poetry.lock",
    remedy: "poetry lock",
    read: read_poetry,
    compare: compare_poetry,
    ..UV
};

fn read(root: &Node) -> Manifest {
    let (project, uv) = (&root["project"], &root["tool"]["uv"]);
    let groups =
        project["optional-dependencies"].children().chain(root["dependency-groups"].children());
    let lists = [&project["dependencies"], &uv["dev-dependencies"]].into_iter().chain(groups);
    let name = normal_name(project["name"].text().unwrap_or_default());
    let mut dependencies: Vec<_> = lists.flat_map(Node::items).filter_map(requirement).collect();
    for dependency in &mut dependencies {
        // An extra may name the project itself, and a source takes the place of a version.
        dependency.optional = dependency.name == name;
        if uv["sources"].entries().any(|(key, _)| normal_name(key) == dependency.name) {
            dependency.wanted.clear();
        }
    }
    // Other spellings of a version are normalised in the lockfile.
    let version =
        project["version"].text().filter(|it| !it.contains(['-', '_', 'v', 'd', 'p', 'c']));
    Manifest {
        name,
        version: version.map(|it| (it.to_owned(), project["version"].line)),
        dependencies,
        members: uv["workspace"]["members"].texts().map(str::to_owned).collect(),
        open_ended: project["dynamic"].texts().any(|it| it.ends_with("dependencies")),
    }
}

fn read_poetry(text: &str) -> Option<Manifest> {
    let root = Format::Toml.parse(text).ok()?;
    let poetry = &root["tool"]["poetry"];
    let groups = poetry["group"].children().map(|group| &group["dependencies"]);
    let tables = [&poetry["dependencies"], &poetry["dev-dependencies"]].into_iter().chain(groups);
    let mut dependencies = read(&root).dependencies;
    dependencies.extend(tables.flat_map(Node::entries).map(|(name, spec)| {
        let wanted = spec.text().or(spec["version"].text()).unwrap_or_default();
        Dependency {
            optional: name == "python",
            ..Dependency::new(&normal_name(name), wanted, spec.line)
        }
    }));
    Some(Manifest { dependencies, ..Manifest::default() })
}

/// `name[extras] >=1,<2 ; marker`, or `name @ url`.
fn requirement(node: &Node) -> Option<Dependency> {
    let text = node.text()?.split([';', '@']).next()?.trim();
    let end = text.find(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).unwrap_or(text.len());
    let bounds = text[end..].rsplit(']').next()?;
    Some(Dependency::new(&normal_name(&text[..end]), &normal_bounds(bounds), node.line))
}

fn normal_name(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', '.'], "-")
}

fn normal_bounds(bounds: &str) -> String {
    let bounds = bounds.replace([' ', '(', ')'], "");
    let mut bounds: Vec<&str> = bounds.split(',').filter(|it| !it.is_empty()).collect();
    bounds.sort_unstable_by(|a, b| b.cmp(a));
    bounds.join(",")
}

/// The operators and numbers of some bounds, in which `1.0` is `1` and `01` is `1`.
fn gist(bounds: &str) -> Vec<String> {
    let gist_of = |bound: &str| {
        let parts = bound.split(|c: char| !c.is_ascii_digit()).map(|it| it.trim_start_matches('0'));
        let operator = bound.matches(['<', '>', '=', '!', '~']).collect::<String>();
        operator + parts.collect::<Vec<_>>().join(".").trim_matches('.')
    };
    bounds.split(',').map(gist_of).collect()
}

fn compare_uv(manifest: &Manifest, lock: &str, _member: &str) -> Option<Vec<Gap>> {
    let lock = Format::Toml.parse(lock).ok()?;
    let own =
        lock["package"].items().iter().find(|it| it["name"].text() == Some(&manifest.name))?;
    let metadata = &own["metadata"];
    let lists =
        std::iter::once(&metadata["requires-dist"]).chain(metadata["requires-dev"].children());
    let locked: Vec<(&str, &str)> = lists
        .flat_map(Node::items)
        .filter_map(|it| Some((it["name"].text()?, it["specifier"].text().unwrap_or_default())))
        .collect();
    let mut gaps = Vec::from_iter(manifest.version_gap(own["version"].text()));
    for dependency in &manifest.dependencies {
        let named = locked.iter().filter(|(name, _)| *name == dependency.name);
        let bounds: Vec<&str> = named.map(|(_, bounds)| *bounds).collect();
        let wanted = gist(&dependency.wanted);
        gaps.extend(dependency.gap(&bounds, |it| gist(&normal_bounds(it)) == wanted));
    }
    gaps.extend(manifest.leftovers(locked.iter().map(|(name, _)| *name)));
    Some(gaps)
}

fn compare_poetry(manifest: &Manifest, lock: &str, _member: &str) -> Option<Vec<Gap>> {
    let lock = Format::Toml.parse(lock).ok()?;
    let packages = lock["package"].items().iter();
    let packages: Vec<(String, &str)> = packages
        .filter_map(|it| Some((normal_name(it["name"].text()?), it["version"].text()?)))
        .collect();
    let gaps = manifest.dependencies.iter().filter_map(|dependency| {
        let named = packages.iter().filter(|(name, _)| *name == dependency.name);
        let versions: Vec<&str> = named.map(|(_, version)| *version).collect();
        dependency
            .gap(&versions, |version| in_range(version, &dependency.wanted.replace("==", "=")))
    });
    Some(gaps.collect())
}
