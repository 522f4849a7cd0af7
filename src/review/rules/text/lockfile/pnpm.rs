//! `package.json` and `pnpm-workspace.yaml` against `pnpm-lock.yaml`.

use anyhow::Result;

use super::super::data::{Format, Node, Value};
use super::node::{NPM, compare_ranges, ranges};
use super::{Dependency, Gap, Locked, Manifest, Tool};
use crate::indexed::Indexed;
use crate::paths;
use crate::review::change::Change;

pub(super) const TOOL: Tool =
    Tool { lockfile: "pnpm-lock.yaml", remedy: "pnpm install", compare, ..NPM };
pub(super) const WORKSPACE: Tool = Tool {
    manifest: "pnpm-workspace.yaml",
    read: read_workspace,
    compare: compare_workspace,
    ..TOOL
};

/// A lockfile may start with a document about pnpm itself.
fn parse(lock: &str) -> Option<Node> {
    match Format::Yaml.parse(lock).ok()? {
        Node { value: Value::List(mut documents), .. } => documents.pop(),
        document => Some(document),
    }
}

fn compare(manifest: &Manifest, lock: &Indexed, member: &str) -> Option<Vec<Gap>> {
    let (text, lock) = (lock, lock.once(|| parse(lock)));
    let lock = (*lock).as_ref()?;
    let overrides = text.once(|| Indexed::of_lines(lock["overrides"].entries().map(|it| it.0)));
    let own = match lock.get("importers") {
        None if member.is_empty() => lock,
        _ => &lock["importers"][if member.is_empty() { "." } else { member }],
    };
    let mut locked = ranges(own, |it| it["specifier"].text());
    locked.extend(own["specifiers"].entries().filter_map(|(name, it)| Some((name, it.text()?))));
    // An override is recorded in place of the range that it replaces.
    for dependency in &manifest.dependencies {
        if overrides.lines_with(&dependency.name).next().is_some() {
            locked.push((&dependency.name, &dependency.wanted));
        }
    }
    Some(compare_ranges(manifest, &locked))
}

/// Each entry of each catalog, under a name that tells the catalogs apart.
fn cataloged(root: &Node) -> impl Iterator<Item = (String, &Node)> {
    let catalogs = root["catalogs"].entries().chain([("default", &root["catalog"])]);
    catalogs.flat_map(|(catalog, entries)| {
        entries.entries().map(move |(name, it)| (format!("{name} of the {catalog} catalog"), it))
    })
}

fn overridden(root: &Node) -> impl Iterator<Item = (String, &Node)> {
    root["overrides"].entries().map(|(name, it)| (format!("the override of {name}"), it))
}

fn read_workspace(text: &str) -> Option<Manifest> {
    let root = Format::Yaml.parse(text).ok()?;
    let dependency = |(name, spec): (String, &Node), optional| {
        // A reference to another range is locked as that range.
        let wanted = spec.text().filter(|it| !it.starts_with('$') && !it.starts_with("catalog:"));
        Dependency { optional, ..Dependency::new(&name, wanted.unwrap_or_default(), spec.line) }
    };
    // Only the entries that some package uses are locked.
    let entries = cataloged(&root).map(|it| dependency(it, true));
    Some(Manifest {
        dependencies: entries.chain(overridden(&root).map(|it| dependency(it, false))).collect(),
        members: root["packages"].texts().map(str::to_owned).collect(),
        ..Manifest::default()
    })
}

fn compare_workspace(manifest: &Manifest, lock: &Indexed, _member: &str) -> Option<Vec<Gap>> {
    let lock = parse(lock)?;
    let mut locked: Vec<_> = cataloged(&lock).map(|(name, it)| (name, &it["specifier"])).collect();
    let mut gaps = manifest.leftovers(locked.iter().map(|(name, _)| name.as_str()));
    locked.extend(overridden(&lock));
    let locked: Locked =
        locked.into_iter().filter_map(|(name, range)| Some((name, range.text()?))).collect();
    for dependency in &manifest.dependencies {
        let ranges = locked.under(&dependency.name);
        let wanted = &dependency.wanted;
        gaps.extend(dependency.gap(&ranges, |range| wanted.is_empty() || range == wanted));
    }
    Some(gaps)
}

/// Whether the workspace in `root` takes in the manifest at this path from there.
pub(super) fn has_member(change: &Change, root: &str, manifest: &str) -> Result<bool> {
    let text = change.shared_text(&paths::child(root, WORKSPACE.manifest))?;
    let workspace = text.map(|it| it.once(|| read_workspace(&it)));
    if let Some(workspace) = workspace.as_deref().and_then(Option::as_ref) {
        return Ok(workspace.has_member(manifest));
    }
    let lock = change.shared_text(&paths::child(root, TOOL.lockfile))?.unwrap_or_default();
    Ok(lock.contains(&format!("\n  {}:", paths::folder(manifest))))
}

/// The folders that a changed list of packages takes in for the first time.
pub(super) fn joined(change: &Change) -> Result<Vec<&str>> {
    let mut folders = Vec::new();
    for file in change.files.iter().filter(|it| paths::name(&it.path) == WORKSPACE.manifest) {
        let both = read_workspace(file.old_text()).zip(read_workspace(file.new_text()));
        let Some((old, new)) = both.filter(|(old, new)| old.members != new.members) else {
            continue;
        };
        let root = file.path.trim_end_matches(WORKSPACE.manifest);
        let all = change.after.entries()?.iter().map(|it| it.path.as_str());
        let manifests = all.filter(|it| paths::name(it) == TOOL.manifest).filter(|path| {
            path.strip_prefix(root).is_some_and(|it| new.has_member(it) && !old.has_member(it))
        });
        folders.extend(manifests.map(paths::folder));
    }
    Ok(folders)
}
