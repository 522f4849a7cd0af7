//! From the places where a project configures or runs a tool to its `[linters]` entries.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use toml::{Table, Value};

use super::super::top::{Layout, is_within, label};
use super::arguments::Arguments;
use super::commands::Use;
use super::patterns;
use crate::config::Globs;
use crate::config::review::Linter;
use crate::config::review::presets::Preset;
use crate::paths;
use crate::review::linters;
use crate::text::shell_quote;

/// A linter to write into `jarvis.toml`.
#[derive(Clone, Debug)]
pub struct Proposal {
    pub name: String,
    pub preset: &'static str,
    pub dir: String,
    /// What differs from the preset, in the order to write it in.
    pub keys: Vec<(&'static str, Value)>,
    /// Whether its program is on this machine.
    pub is_installed: bool,
    /// Whether it is on this machine, or among the project's dependencies.
    pub is_provided: bool,
    /// Whether a command names it, and not only a config file.
    pub is_run: bool,
    /// The options that the project gives it and the entry does not.
    pub dropped: Vec<String>,
}

/// The project's uses of one preset.
pub struct Evidence<'a> {
    pub layout: &'a Layout<'a>,
    pub name: &'static str,
    pub preset: &'static Preset,
    pub before_commit: Vec<Use>,
    /// The likeliest to be a check first.
    pub elsewhere: Vec<Use>,
    pub in_ci: bool,
}

/// A use, in the folder of the entry that it belongs to.
struct Placed<'a> {
    used: &'a Use,
    arguments: Arguments,
    is_hook: bool,
}

impl Evidence<'_> {
    pub fn proposals(&self) -> Vec<Proposal> {
        let Ok(linter) = self.preset.under(&Table::new()).try_into::<Linter>() else {
            return Vec::new();
        };
        let folders = self.by_folder(&linter);
        let proposal = |(dir, uses): (&String, &Vec<Placed<'_>>)| {
            let nested = folders.keys().filter(|it| *it != dir && is_within(it, dir));
            let nested = nested.filter(|_| linter.takes_files()).map(|it| format!("/{it}/"));
            self.proposal(&linter, dir, uses, nested.collect())
        };
        let all = folders.iter().filter_map(proposal);
        let mut all: Vec<Proposal> = all.flat_map(|it| self.for_each_reference(it)).collect();
        let dirs: Vec<String> = all.iter().map(|it| it.dir.clone()).collect();
        for it in
            all.iter_mut().filter(|it| !it.dir.is_empty() && dirs.iter().any(|dir| *dir != it.dir))
        {
            it.name = format!("{}-{}", it.name, label(&it.dir, &dirs));
        }
        all
    }

    fn config_in(&self, dir: &str) -> Option<String> {
        self.preset.detect.configs.iter().find_map(|place| self.layout.config(dir, place))
    }

    /// The folders that get an entry, each with the uses that belong to it.
    fn by_folder(&self, linter: &Linter) -> BTreeMap<String, Vec<Placed<'_>>> {
        let detect = &self.preset.detect;
        let all = self.layout.projects().iter();
        let configured: Vec<&String> = all.filter(|it| self.config_in(it).is_some()).collect();
        let mut folders: BTreeMap<String, Vec<Placed<'_>>> =
            configured.iter().map(|it| ((*it).clone(), Vec::new())).collect();
        let hooks = self.before_commit.iter().map(|it| (it, true));
        for (used, is_hook) in hooks.chain(self.elsewhere.iter().map(|it| (it, false))) {
            let arguments = Arguments::of(self.layout, self.preset, used);
            let mut homes = vec![&used.dir];
            if !configured.contains(&&used.dir) {
                if configured.iter().any(|it| is_within(&used.dir, it)) {
                    continue;
                }
                // A hook at the top starts a tool that belongs to a project further down.
                let is_home = |dir: &&&String| {
                    let is_apart = detect.per_project || !linter.takes_files();
                    is_within(dir, &used.dir) && (is_apart || self.layout.top(dir).has_own_tools())
                };
                let below: Vec<&String> = configured.iter().filter(is_home).copied().collect();
                homes = if below.is_empty() { homes } else { below };
            }
            for home in homes {
                let arguments = arguments.seen_from(home, &used.dir);
                folders.entry(home.clone()).or_default().push(Placed { used, arguments, is_hook });
            }
        }
        if folders.is_empty() && self.in_ci {
            folders.insert(String::new(), Vec::new());
        }
        let is_served = |dir: &String, uses: &Vec<Placed<'_>>| {
            let mut above = folders.iter().filter(|(it, _)| *it != dir && is_within(dir, it));
            // A script at the top that checks types is taken to check all that can be.
            let is_idle = detect.typescript && uses.is_empty();
            above.any(|(_, theirs)| !detect.per_project || (is_idle && !theirs.is_empty()))
        };
        let served: BTreeSet<String> = folders
            .iter()
            .filter(|(dir, uses)| is_served(dir, uses))
            .map(|it| it.0.clone())
            .collect();
        folders.retain(|dir, _| !served.contains(dir));
        folders
    }

    /// `None` if the folder holds no file for it to read.
    fn proposal(
        &self,
        linter: &Linter,
        dir: &str,
        uses: &[Placed<'_>],
        mut excluded: Vec<String>,
    ) -> Option<Proposal> {
        let files = self.layout.files().iter().filter(|it| is_within(it, dir));
        let files: Vec<&String> = files.filter(|it| linter.paths.admits(it)).collect();
        // The first of a preset's paths is its code, and the others are its settings.
        let code = Globs::new(linter.paths.patterns().iter().take(1)).ok()?;
        files.iter().find(|it| code.admits(it))?;

        let is_hook = uses.iter().any(|it| it.is_hook);
        let uses: Vec<&Placed<'_>> = uses.iter().filter(|it| it.is_hook == is_hook).collect();
        let scopes = uses.iter().map(|it| match &it.used.scope[..] {
            [] if linter.takes_files() => &it.arguments.globs[..],
            scope => scope,
        });
        let scopes: Vec<&[String]> = scopes.collect();
        let is_limited = linter.takes_files() && scopes.iter().all(|it| !it.is_empty());
        let scope = if is_limited { scopes.concat() } else { Vec::new() };
        let mut paths = patterns::narrowed(&scope, linter.paths.patterns());
        // The file is shorter without what makes no difference.
        if Globs::new(&paths).map_or(true, |it| files.iter().all(|file| it.admits(file))) {
            paths.clear();
        }
        let first = uses.first();
        excluded.extend(first.iter().flat_map(|it| it.used.excluded.iter().cloned()));
        excluded.retain(|glob| {
            Globs::new([glob]).is_ok_and(|it| files.iter().any(|file| it.matches(file)))
        });

        let program = self.preset.program();
        let is_installed = linters::is_installed(self.layout.root(), dir, program);
        let is_provided =
            is_installed || self.layout.listing(dir, self.preset.package()).next().is_some();
        let args = self.args(linter, dir, first.map(|it| &it.arguments));
        let keys = [
            (!dir.is_empty()).then(|| ("dir", dir.into())),
            (args != self.preset.default_args()).then(|| ("args", args.into())),
            (!paths.is_empty()).then(|| ("paths", paths.into())),
            (!excluded.is_empty()).then(|| ("exclude", excluded.into())),
            // One in the background stops no commit, and so may refuse what CI would.
            ((is_hook || self.in_ci && linter.is_background()) && is_provided)
                .then(|| ("block", true.into())),
        ];
        Some(Proposal {
            name: self.name.to_owned(),
            preset: self.name,
            dir: dir.to_owned(),
            keys: keys.into_iter().flatten().collect(),
            is_installed,
            is_provided,
            is_run: !uses.is_empty(),
            dropped: first.map(|it| it.arguments.dropped.clone()).unwrap_or_default(),
        })
    }

    fn args(&self, linter: &Linter, dir: &str, given: Option<&Arguments>) -> String {
        let detect = &self.preset.detect;
        let options =
            given.iter().flat_map(|it| &it.options).map(|it| shell_quote(it).into_owned());
        let takes_targets = !linter.takes_files() && !detect.typescript;
        let targets = given.iter().filter(|_| takes_targets).flat_map(|it| &it.targets);
        let inside = targets.filter_map(|it| Path::new(it).strip_prefix(dir).ok()?.to_str());
        let mut targets: Vec<String> =
            inside.filter(|it| !it.is_empty()).map(|it| shell_quote(it).into_owned()).collect();
        let config = self.config_in(dir).unwrap_or_default();
        let sets =
            |key: &str| config.lines().any(|it| it.split('=').next().map(str::trim) == Some(key));
        if targets.is_empty() && !detect.own_targets.split_whitespace().any(sets) {
            targets.extend(self.preset.default_args().split_whitespace().map(str::to_owned));
        }
        options.chain(targets).collect::<Vec<_>>().join(" ")
    }

    /// A `tsconfig.json` that only refers to others checks nothing by itself.
    fn for_each_reference(&self, proposal: Proposal) -> Vec<Proposal> {
        let has_args = proposal.keys.iter().any(|(key, _)| *key == "args");
        let references = self.layout.top(&proposal.dir).typescript_references();
        if !self.preset.detect.typescript || has_args || references.is_empty() {
            return vec![proposal];
        }
        let with = |name: String, args: String| {
            let keys = proposal.keys.iter().cloned().chain([("args", args.into())]).collect();
            Proposal { name, keys, ..proposal.clone() }
        };
        // Packages read each other's declarations, which only a build writes.
        if references.iter().any(|it| it.contains('/') || paths::extension(it) != "json") {
            return vec![with(proposal.name.clone(), "--build".into())];
        }
        let one = |file: &String| {
            let part = file.trim_start_matches("tsconfig.").trim_end_matches(".json");
            let name = format!("{}-{}", proposal.name, label(part, &[]));
            with(name, format!("--noEmit -p {}", shell_quote(file)))
        };
        references.iter().map(one).collect()
    }
}
