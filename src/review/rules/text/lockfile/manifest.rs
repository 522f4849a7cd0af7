//! What a manifest asks for, whichever tool it is for.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::OnceLock;

use crate::config::Globs;
use crate::paths;

const OWN_VERSION: &str = "has this project at";

#[derive(Debug, Default)]
pub struct Manifest {
    pub name: String,
    /// The project's own version, with its line.
    pub version: Option<(String, usize)>,
    pub dependencies: Vec<Dependency>,
    /// The patterns of its workspace's folders.
    pub members: Vec<String>,
    /// Whether it has dependencies that only running it would show.
    pub open_ended: bool,
    /// Packages that are locked even if nothing depends on them.
    pub forced: Vec<String>,
    /// Whatever else goes into the lockfile's hash of the manifest.
    pub settings: String,
    /// What `members` takes in and leaves out, compiled when first needed.
    pub patterns: OnceLock<[Option<Globs>; 2]>,
}

#[derive(Debug)]
pub struct Dependency {
    pub name: String,
    /// Empty where any version will do.
    pub wanted: String,
    pub line: usize,
    /// Whether the lockfile may rightly lack it.
    pub optional: bool,
}

/// One disagreement, worded to follow the lockfile's name.
pub struct Gap {
    pub line: Option<usize>,
    pub text: String,
}

impl Gap {
    /// A project that lets its own version drift does so with every release.
    pub fn gist(&self) -> &str {
        if self.text.starts_with(OWN_VERSION) { OWN_VERSION } else { &self.text }
    }
}

/// All that a lockfile has under each name, in its own order.
#[derive(Default)]
pub struct Locked(HashMap<String, Vec<String>>);

impl<N: Into<String>, V: Into<String>> FromIterator<(N, V)> for Locked {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        let mut all: HashMap<String, Vec<String>> = HashMap::new();
        for (name, version) in pairs {
            all.entry(name.into()).or_default().push(version.into());
        }
        Self(all)
    }
}

impl Locked {
    pub fn under(&self, name: &str) -> Vec<&str> {
        self.0.get(name).into_iter().flatten().map(String::as_str).collect()
    }
}

impl Dependency {
    pub fn new(name: &str, wanted: &str, line: usize) -> Self {
        Self { name: name.to_owned(), wanted: wanted.to_owned(), line, optional: false }
    }

    /// Whether it is locked as wanted, given all that is locked under its name.
    pub fn gap(&self, locked: &[&str], fits: impl Fn(&str) -> bool) -> Option<Gap> {
        let Self { name, wanted, line, optional } = self;
        let or_any = |version| if str::is_empty(version) { "any version" } else { version };
        let text = match locked.first() {
            None if *optional => return None,
            None => format!("lacks {name} {wanted}").trim_end().to_owned(),
            Some(_) if locked.iter().any(|it| fits(it)) => return None,
            Some(found) => format!("has {name} at {}, not {}", or_any(found), or_any(wanted)),
        };
        Some(Gap { line: Some(*line), text })
    }
}

impl Manifest {
    pub fn version_gap(&self, locked: Option<&str>) -> Option<Gap> {
        let ((version, line), locked) = self.version.as_ref().zip(locked)?;
        let text = format!("{OWN_VERSION} {locked}, not {version}");
        (version != locked).then_some(Gap { line: Some(*line), text })
    }

    /// What the lockfile has as direct dependencies and the manifest does not.
    pub fn leftovers<'a>(&self, locked: impl IntoIterator<Item = &'a str>) -> Vec<Gap> {
        let declared: HashSet<&str> = self.dependencies.iter().map(|it| &*it.name).collect();
        let left = locked.into_iter().filter(|name| !self.open_ended && !declared.contains(name));
        left.map(|name| Gap { line: None, text: format!("still has {name}") }).collect()
    }

    /// All that a lockfile depends on.
    pub fn essence(&self) -> ([&str; 3], BTreeSet<(&str, &str)>) {
        let dependencies = self.dependencies.iter().map(|it| (&*it.name, &*it.wanted));
        let version = self.version.as_ref().map_or("", |(version, _)| version);
        ([&self.name, version, &self.settings], dependencies.collect())
    }

    /// Whether the workspace takes in the manifest at this path from its root. All of its manifests
    /// have the same name.
    pub fn has_member(&self, manifest: &str) -> bool {
        let compile = |excluding: bool| {
            let folders = self.members.iter().filter(|it| it.starts_with('!') == excluding);
            let folders = folders.map(|it| it.trim_start_matches('!').trim_start_matches("./"));
            let patterns =
                folders.map(|it| format!("/{}/{}", it.trim_matches('/'), paths::name(manifest)));
            Globs::new(patterns).ok()
        };
        let [taken, left_out] = self.patterns.get_or_init(|| [false, true].map(compile));
        let matches = |globs: Option<&Globs>| globs.is_some_and(|it| it.matches(manifest));
        matches(taken.as_ref()) && !matches(left_out.as_ref())
    }
}

/// Whether a version meets a range in Cargo's notation. What cannot be read is taken to.
pub fn satisfies(version: &str, range: &str) -> bool {
    match (semver::Version::parse(version), semver::VersionReq::parse(range)) {
        (Ok(version), Ok(range)) => range.matches(&version),
        _ => true,
    }
}

/// npm writes alternatives with `||` and conjunctions with a space, and a bare version is exact.
pub fn in_range(version: &str, range: &str) -> bool {
    range.split("||").any(|alternative| {
        let bounds = alternative.split([' ', ',']).filter(|it| !it.is_empty()).map(|bound| {
            let is_bare = bound.starts_with(|c: char| c.is_ascii_digit());
            format!("{}{bound}", if is_bare { "=" } else { "" })
        });
        satisfies(version, &bounds.collect::<Vec<_>>().join(","))
    })
}
