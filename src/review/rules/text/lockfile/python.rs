//! `pyproject.toml` against the lockfiles of uv and Poetry.

use std::collections::{HashMap, HashSet};

use super::super::data::{Format, Node};
use super::{Dependency, Gap, Locked, Manifest, Tool, in_range};
use crate::indexed::Indexed;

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
    let pythons = pythons(root);
    let items = lists.flat_map(Node::items);
    let mut dependencies: Vec<_> = items.filter_map(|it| requirement(it, &pythons)).collect();
    let is_index = |it: &Node| it.items().iter().chain([it]).any(|it| it.get("index").is_some());
    let sources = uv["sources"].entries().filter(|(_, source)| !is_index(source));
    let unindexed: HashSet<String> = sources.map(|(key, _)| normal_name(key)).collect();
    for dependency in &mut dependencies {
        // An extra may name the project itself, and a source other than an index takes the place of a version.
        dependency.optional |= dependency.name == name;
        if unindexed.contains(&dependency.name) {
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
        ..Manifest::default()
    }
}

fn read_poetry(text: &str) -> Option<Manifest> {
    let root = Format::Toml.parse(text).ok()?;
    let poetry = &root["tool"]["poetry"];
    let groups = poetry["group"].children().map(|group| &group["dependencies"]);
    let tables = [&poetry["dependencies"], &poetry["dev-dependencies"]].into_iter().chain(groups);
    let mut dependencies = read(&root).dependencies;
    let pythons = pythons(&root);
    let applies = |spec: &Node| {
        pythons.iter().any(|python| {
            spec["python"].text().is_none_or(|range| allows(range, python))
                && spec["markers"].text().is_none_or(|marker| may_hold(marker, python))
        })
    };
    dependencies.extend(tables.flat_map(Node::entries).map(|(name, spec)| {
        let wanted = spec.text().or(spec["version"].text()).unwrap_or_default();
        let choices =
            if spec.items().is_empty() { std::slice::from_ref(spec) } else { spec.items() };
        Dependency {
            optional: name == "python" || !choices.iter().any(applies),
            ..Dependency::new(&normal_name(name), wanted, spec.line)
        }
    }));
    Some(Manifest { dependencies, ..Manifest::default() })
}

/// The first and a late release of each Python that the project supports.
fn pythons(root: &Node) -> Vec<String> {
    let ranges =
        [&root["project"]["requires-python"], &root["tool"]["poetry"]["dependencies"]["python"]];
    let series = (0..30).map(|minor| format!("3.{minor}")).chain(["2.7".to_owned()]);
    let releases = series.flat_map(|it| [format!("{it}.0"), format!("{it}.99")]);
    let supported =
        |it: &String| ranges.iter().filter_map(|it| it.text()).all(|range| allows(range, it));
    // A range may name one release.
    let named = ranges.iter().filter_map(|it| it.text()).map(|it| it.trim_matches(['=', ' ']));
    let named = named.filter(|it| semver::Version::parse(it).is_ok()).map(str::to_owned);
    releases.chain(named).filter(supported).collect()
}

fn allows(range: &str, python: &str) -> bool {
    let range = range.replace("== ", "=").replace("==", "=").replace("~=", ">=");
    in_range(python, &range.replace("= ", "=").replace("< ", "<").replace("> ", ">"))
}

/// Whether a marker holds on some platform with this Python.
fn may_hold(marker: &str, python: &str) -> bool {
    let holds = |condition: &str| {
        let condition = condition.replace([' ', '"', '\'', '(', ')'], "");
        let mut names = ["python_version", "python_full_version"].iter();
        names.find_map(|it| condition.strip_prefix(it)).is_none_or(|range| allows(range, python))
    };
    // Alternatives in brackets are taken to hold.
    let flat: String = marker
        .split(['(', ')'])
        .enumerate()
        .map(|(at, piece)| if at % 2 == 1 && piece.contains(" or ") { "true" } else { piece })
        .collect();
    flat.split(" or ").any(|all| all.split(" and ").all(holds))
}

/// `name[extras] >=1,<2 ; marker`, or `name @ url`.
fn requirement(node: &Node, pythons: &[String]) -> Option<Dependency> {
    let text = node.text()?.split([';', '@']).next()?.trim();
    let end = text.find(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).unwrap_or(text.len());
    let bounds = text[end..].rsplit(']').next()?;
    let marker = node.text()?.split_once(';').map(|(_, marker)| marker);
    Some(Dependency {
        optional: marker.is_some_and(|it| !pythons.iter().any(|python| may_hold(it, python))),
        ..Dependency::new(&normal_name(&text[..end]), &normal_bounds(bounds), node.line)
    })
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

fn compare_uv(manifest: &Manifest, text: &Indexed, _member: &str) -> Option<Vec<Gap>> {
    let lock = text.once(|| Format::Toml.parse(text).ok());
    let packages = (*lock).as_ref()?["package"].items();
    let names = packages
        .iter()
        .enumerate()
        .rev()
        .filter_map(|(at, it)| Some((it["name"].text()?.to_owned(), at)));
    let own = &packages[*text.once(|| names.collect::<HashMap<_, _>>()).get(&manifest.name)?];
    let metadata = &own["metadata"];
    let lists =
        std::iter::once(&metadata["requires-dist"]).chain(metadata["requires-dev"].children());
    let locked: Vec<(&str, &str)> = lists
        .flat_map(Node::items)
        .filter_map(|it| Some((it["name"].text()?, it["specifier"].text().unwrap_or_default())))
        .collect();
    let mut gaps = Vec::from_iter(manifest.version_gap(own["version"].text()));
    let by_name: Locked = locked.iter().copied().collect();
    for dependency in &manifest.dependencies {
        let bounds = by_name.under(&dependency.name);
        let wanted = gist(&dependency.wanted);
        gaps.extend(dependency.gap(&bounds, |it| gist(&normal_bounds(it)) == wanted));
    }
    gaps.extend(manifest.leftovers(locked.iter().map(|(name, _)| *name)));
    Some(gaps)
}

fn compare_poetry(manifest: &Manifest, lock: &Indexed, _member: &str) -> Option<Vec<Gap>> {
    let lock = Format::Toml.parse(lock).ok()?;
    let packages = lock["package"].items().iter();
    let packages: Locked = packages
        .filter_map(|it| Some((normal_name(it["name"].text()?), it["version"].text()?)))
        .collect();
    let gaps = manifest.dependencies.iter().filter(|it| !it.optional).filter_map(|dependency| {
        let versions = packages.under(&dependency.name);
        dependency
            .gap(&versions, |version| in_range(version, &dependency.wanted.replace("==", "=")))
    });
    Some(gaps.collect())
}
