//! Finding each hook a way from git's hook file to its launcher, beside whatever is there.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::block::{self, CLOSING, OPENING};
use super::location::{HookLocation, Owner, Users};
use super::scripts::Hook;
use super::{lefthook, shim};
use crate::git::{HookFile, Occupant, Repo, lefthook_local_file};
use crate::outcome::problem;
use crate::setup::Changes;
use crate::ui::Ui;

/// What a person is asked before jarvis writes outside its own files.
#[derive(Clone, Copy)]
enum Consent {
    Tracked,
    Shared,
}

pub struct Placer<'a> {
    ui: Ui,
    changes: &'a mut Changes,
    answers: [Option<bool>; 2],
    /// Lines for `info/exclude`.
    excluded: BTreeSet<String>,
    notes: BTreeSet<String>,
}

impl<'a> Placer<'a> {
    pub fn new(ui: Ui, changes: &'a mut Changes) -> Self {
        Self { ui, changes, answers: [None; 2], excluded: BTreeSet::new(), notes: BTreeSet::new() }
    }

    /// For a git that has config hooks: serves older ones too, where that disturbs nothing.
    pub fn place_if_free(&mut self, location: &HookLocation, hook: Hook) -> Result<()> {
        let file = HookFile { folder: &location.folder, hook: hook.name };
        let is_free = matches!(Occupant::of(&file.path()), Occupant::Nobody | Occupant::Jarvis);
        if is_free && matches!(location.owner, Owner::Clone) {
            shim::put(&location.folder, &file.path(), hook, self.changes)?;
        } else if !file.reaches_jarvis(location.repo.root()) {
            self.note(
                "if a git older than 2.54 also commits here, run `jarvis install-hooks --files`",
            );
        }
        Ok(())
    }

    pub fn place(&mut self, location: &HookLocation, hook: Hook) -> Result<()> {
        let (root, file) =
            (location.repo.root(), HookFile { folder: &location.folder, hook: hook.name });
        if location.folder.exists() && !location.folder.is_dir() {
            return Err(problem(
                format!(
                    "core.hooksPath leads to {}, which turns hooks off",
                    location.folder.display()
                ),
                "unset it with `git config --unset core.hooksPath`, and install again",
            ));
        }
        let occupant = Occupant::of(&file.path());
        // A manager that is configured but not yet installed will take the hook file later.
        let husky_script = root.join(".husky").join(hook.name);
        let awaits_husky =
            root.join(".husky").is_dir() && !location.folder.starts_with(root.join(".husky"));
        if awaits_husky && !self.add_relay(&husky_script, hook)? {
            self.note("husky will turn these hooks off; `jarvis install-hooks --yes` adds jarvis to .husky/");
        }
        if occupant != Occupant::Lefthook && lefthook::claims(root, hook) {
            self.add_lefthook_step(location, hook)
                .unwrap_or_else(|error| self.note(&error.to_string()));
        }
        match occupant {
            Occupant::Lefthook => self.add_lefthook_step(location, hook),
            Occupant::PreCommit => self.take(location, &file.legacy(), hook),
            _ if file.path().with_file_name("h").is_file() && location.folder.ends_with("_") => {
                self.join_husky(location, file, hook)
            }
            _ => self.take(location, &file.path(), hook),
        }
    }

    fn join_husky(
        &mut self,
        location: &HookLocation,
        file: HookFile<'_>,
        hook: Hook,
    ) -> Result<()> {
        if self.add_relay(&file.husky_script(), hook)? {
            return shim::withdraw(&location.folder, &file.path(), hook, self.changes);
        }
        self.note(
            "husky drops jarvis whenever it reinstalls itself; \
             `jarvis install-hooks --yes` adds jarvis to its tracked scripts for good",
        );
        self.take(location, &file.path(), hook)
    }

    /// Gets the file at `place` to call jarvis, with a shim if the file is the user's own.
    fn take(&mut self, location: &HookLocation, place: &Path, hook: Hook) -> Result<()> {
        let occupant = Occupant::of(place);
        let file = HookFile { folder: &location.folder, hook: hook.name };
        if occupant == Occupant::Other && file.reaches_jarvis(location.repo.root()) {
            return Ok(());
        }
        match &location.owner {
            Owner::Clone => {}
            Owner::Shared => self.enter_shared(location, occupant)?,
            Owner::Project(tree) if is_the_projects(tree, place, occupant)? => {
                return self.add_relay(place, hook)?.then_some(()).ok_or_else(|| {
                    problem(
                        format!("{} belongs to the project, and was left alone", place.display()),
                        "run `jarvis install-hooks --yes` to add a few lines to it",
                    )
                });
            }
            Owner::Project(tree) => self.exclude(tree, place)?,
        }
        shim::put(&location.folder, place, hook, self.changes)
    }

    fn enter_shared(&mut self, location: &HookLocation, occupant: Occupant) -> Result<()> {
        let folder = location.folder.display();
        let question =
            format!("Other repositories may use the hooks in {folder}. Add jarvis there?");
        if occupant != Occupant::Jarvis && !self.consents(Consent::Shared, &question) {
            return Err(problem(
                format!("core.hooksPath is {folder}, which other repositories may share"),
                "run `jarvis install-hooks --yes` to add hooks there that act only for this one",
            ));
        }
        Users::of(&location.folder, &location.repo)?.join()
    }

    /// Adds jarvis's lines to a script of the project's. False means that consent was not given.
    fn add_relay(&mut self, script: &Path, hook: Hook) -> Result<bool> {
        if (HookFile { folder: script, hook: hook.name }).is_called_in(script) {
            return Ok(true);
        }
        let question =
            format!("Add jarvis to the project's hook scripts, as {}?", script.display());
        if !self.consents(Consent::Tracked, &question) {
            return Ok(false);
        }
        let edited = block::read(script).ok().and_then(|text| with_relay(&text, hook));
        let edited = edited.ok_or_else(|| {
            problem(
                format!("{} is not a shell script that jarvis can add to", script.display()),
                format!("make it run this, with its arguments and input: {}", hook.step()),
            )
        })?;
        self.changes.write(script, &edited).map(|()| true)
    }

    fn add_lefthook_step(&mut self, location: &HookLocation, hook: Hook) -> Result<()> {
        let (tree, config) = (&location.repo, lefthook_local_file(location.repo.root()));
        let name = config.strip_prefix(tree.root())?.to_string_lossy();
        if (HookFile { folder: &location.folder, hook: hook.name }).is_called_in(&config) {
            return Ok(());
        }
        let is_yaml = config.extension().is_some_and(|it| it == "yml" || it == "yaml");
        let is_tracked = !tree.tracked_under(&name)?.is_empty();
        if is_tracked && !self.consents(Consent::Tracked, &format!("Add jarvis to {name}?")) {
            return Err(problem(
                format!("{name} is tracked, and was left alone"),
                "run `jarvis install-hooks --yes` to add a step to it",
            ));
        }
        let yaml = block::read(&config).ok().filter(|_| is_yaml);
        let edited = yaml.and_then(|yaml| lefthook::with_step(&yaml, hook)).ok_or_else(|| {
            problem(
                format!("{name} is not YAML of a shape that jarvis can add its step to"),
                format!("add a {} job that runs: {}", hook.name, lefthook::command(hook)),
            )
        })?;
        if !is_tracked {
            self.exclude(tree, &config)?;
        }
        self.changes.write(&config, &edited)
    }

    fn exclude(&mut self, tree: &Repo, path: &Path) -> Result<()> {
        if !tree.would_ignore(path)? {
            let name = path.strip_prefix(tree.root())?.to_string_lossy();
            let literal = |c| "\\*?[ ".contains(c).then_some('\\').into_iter().chain([c]);
            self.excluded.insert("/".chars().chain(name.chars().flat_map(literal)).collect());
        }
        Ok(())
    }

    fn consents(&mut self, kind: Consent, question: &str) -> bool {
        *self.answers[kind as usize].get_or_insert_with(|| self.ui.confirm(question))
    }

    fn note(&mut self, text: &str) {
        self.notes.insert(text.to_owned());
    }

    /// Hides the new files from `git status`, and returns what the person should know.
    pub fn finish(self, repo: &Repo) -> Result<Vec<String>> {
        if !self.excluded.is_empty() {
            let path = repo.common_dir().join("info/exclude");
            let lines = Vec::from_iter(self.excluded).join("\n");
            let text = format!("{OPENING}\n{lines}\n{CLOSING}\n{}", block::read(&path)?);
            self.changes.write(&path, &text)?;
        }
        Ok(Vec::from_iter(self.notes))
    }
}

/// Whether a hook file in a work tree is committed, or could be at the next `git add`.
fn is_the_projects(tree: &Repo, place: &Path, occupant: Occupant) -> Result<bool> {
    Ok(!matches!(occupant, Occupant::Nobody | Occupant::Jarvis) && !tree.would_ignore(place)?)
}

/// The relay goes first, since the rest of a script may `exit` or `exec`.
fn with_relay(script: &str, hook: Hook) -> Option<String> {
    let shebang = script.lines().next().filter(|line| line.starts_with("#!"));
    let is_shell = |word: &str| ["sh", "bash", "dash", "ksh", "zsh"].contains(&word);
    if shebang.is_some_and(|line| !line.split(['/', ' ']).any(is_shell)) || script.contains('\0') {
        return None;
    }
    // Husky 8's helper runs the whole script a second time.
    let helper = script.lines().position(|line| line.contains("_/husky.sh")).map(|at| at + 1);
    block::inserted(script, helper.unwrap_or(shebang.iter().count()), &hook.relay())
}
