//! `Package.swift` and Xcode projects against `Package.resolved`.

use anyhow::Result;

use super::super::data::{self, Format, Lines, Node};
use super::{Dependency, Gap, Locked, Manifest, Tool, satisfies};
use crate::indexed::Indexed;
use crate::paths;
use crate::review::change::Change;

pub(super) const PACKAGE: Tool = Tool {
    manifest: "Package.swift",
    lockfile: "Package.resolved",
    remedy: "swift package resolve",
    read: |text| Some(read_package(text)),
    compare,
};
pub(super) const XCODE: Tool = Tool {
    manifest: "project.pbxproj",
    lockfile: "project.xcworkspace/xcshareddata/swiftpm/Package.resolved",
    remedy: "xcodebuild -resolvePackageDependencies",
    read: read_project,
    compare,
};

/// Whether a workspace beside an Xcode project resolves the packages in its place.
pub(super) fn is_in_workspace(change: &Change, project: &str) -> Result<bool> {
    let beside = change.listing.folder(paths::folder(paths::folder(project)))?;
    Ok(beside.keys().any(|name| paths::extension(name) == "xcworkspace"))
}

fn read_package(text: &str) -> Manifest {
    let (lines, mut dependencies) = (Lines::of(text), Vec::new());
    let is_condition = |line: &&str| line.trim_start_matches([' ', '#', '\t']).starts_with("if ");
    let first_condition =
        text.lines().find(is_condition).map(|it| it.as_ptr().addr() - text.as_ptr().addr());
    let package_end = text.find("Package(").map(|at| at + "Package(".len());
    let [opened, closed] =
        ["/*", "*/"].map(|mark| text.match_indices(mark).map(|it| it.0).collect::<Vec<_>>());
    for (at, call) in text.match_indices(".package(") {
        let last_of =
            |marks: &[usize]| marks[..marks.partition_point(|it| *it < at)].last().copied();
        let (before, rest) = (&text[..at], &text[at + call.len()..]);
        let own_line = before.rsplit('\n').next().unwrap_or_default();
        if own_line.contains("//") || last_of(&opened) > last_of(&closed) {
            continue;
        }
        let arguments = rest.split(')').next().unwrap_or_default();
        let Some((_, rest)) = arguments.split_once("url:") else { continue };
        let pieces: Vec<&str> = rest.split('"').collect();
        let wanted = match pieces[..] {
            [_, _, _, least, "..<", limit, ..] => format!(">={least}, <{limit}"),
            [_, _, label, version, ..] => range(label, version),
            _ => String::new(),
        };
        // A manifest is a program, which may ask for a package only on some machines.
        let optional =
            first_condition.is_some_and(|it| it < at) || package_end.is_none_or(|it| it > at);
        if let Some(url) = pieces.get(1).filter(|it| !it.contains('\\')) {
            dependencies.push(Dependency {
                optional,
                ..Dependency::new(&identity(url), &wanted, lines.at(at))
            });
        }
    }
    Manifest { dependencies, ..Manifest::default() }
}

fn read_project(text: &str) -> Option<Manifest> {
    if !text.contains("XCRemoteSwiftPackageReference") {
        return Some(Manifest::default());
    }
    let root = Format::Plist.parse(text).ok()?;
    let dependency = |package: &Node| {
        let rule = &package["requirement"];
        let version = rule["minimumVersion"].text().or(rule["version"].text()).unwrap_or_default();
        let wanted = range(rule["kind"].text()?, version);
        Some(Dependency::new(&identity(package["repositoryURL"].text()?), &wanted, package.line))
    };
    let dependencies = root["objects"].children().filter_map(dependency).collect();
    Some(Manifest { dependencies, ..Manifest::default() })
}

/// In Cargo's notation. Empty for a branch or a revision.
fn range(kind: &str, version: &str) -> String {
    let major = version.split('.').next().unwrap_or_default();
    if kind.contains("exact") {
        format!("={version}")
    } else if kind.contains("Minor") {
        format!("~{version}")
    } else if kind.contains("from") || kind.contains("Major") {
        format!(">={version}, <={major}")
    } else {
        String::new()
    }
}

fn identity(url: &str) -> String {
    paths::name(url.trim_end_matches('/')).trim_end_matches(".git").to_lowercase()
}

fn compare(manifest: &Manifest, lock: &Indexed, _member: &str) -> Option<Vec<Gap>> {
    let lock = data::parse(PACKAGE.lockfile, lock)?;
    let pins = lock["pins"].items().iter().chain(lock["object"]["pins"].items());
    let pins: Locked = pins
        .filter_map(|pin| {
            let url = pin["location"].text().or(pin["repositoryURL"].text())?;
            Some((identity(url), pin["state"]["version"].text().unwrap_or_default()))
        })
        .collect();
    let gaps = manifest.dependencies.iter().filter(|it| !it.optional).filter_map(|dependency| {
        let versions = pins.under(&dependency.name);
        dependency.gap(&versions, |it| it.contains('-') || satisfies(it, &dependency.wanted))
    });
    Some(gaps.collect())
}
