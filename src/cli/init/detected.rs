//! What `init` says of the project's own tools, and `init --detect`.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use crate::config::review::When;
use crate::config::{Config, PROJECT_FILE, Scope};
use crate::context::Context;
use crate::gate::detect::{self, Proposal, Tools};
use crate::ui::{DIM, GOOD, PLAIN, Page, View, WARN};

const SIMPLE_GIT_HOOKS: &str = "simple-git-hooks rewrites the hook files at each install of the \
    packages, which removes jarvis from them. Remove it from package.json, or run \
    `jarvis install-hooks` after each install";

#[derive(Default, Serialize)]
pub struct Summary {
    linters: Vec<Listed>,
    /// By built-in rule, the steps of another hook manager whose job it does.
    built_in: BTreeMap<&'static str, Vec<String>>,
    not_carried_over: Vec<String>,
    warnings: Vec<&'static str>,
}

#[derive(Serialize)]
struct Listed {
    name: String,
    preset: &'static str,
    run: String,
    fix: Option<String>,
    when: When,
    installed: bool,
}

impl Summary {
    /// With a config that is not new, only the warnings are news, and only on the first run.
    pub fn of(tools: &Tools, is_new: bool, is_first: bool) -> Self {
        let warns = tools.has_simple_git_hooks && (is_new || is_first);
        let warnings = Vec::from_iter(warns.then_some(SIMPLE_GIT_HOOKS));
        if !is_new {
            return Self { warnings, ..Self::default() };
        }
        let listed = |it: &Proposal| {
            let (name, preset, linter) = (it.name.clone(), it.preset, it.linter()?);
            let (run, fix, when) = (linter.run, linter.fix, linter.when);
            Some(Listed { name, preset, run, fix, when, installed: it.is_installed })
        };
        Self {
            linters: tools.linters.iter().filter_map(listed).collect(),
            built_in: tools.built_in.clone(),
            not_carried_over: tools.left_behind.clone(),
            warnings,
        }
    }

    fn missing(&self) -> Option<String> {
        let names = self.linters.iter().filter(|it| !it.installed).map(|it| it.name.as_str());
        Some(names.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty())
    }

    pub fn render(&self, page: &mut Page) {
        let width = self.linters.iter().map(|it| it.name.chars().count()).max().unwrap_or_default();
        for (when, label) in
            [(When::Commit, "at each commit:"), (When::Background, "after each commit:")]
        {
            let mut linters = self.linters.iter().filter(|it| it.when == when).peekable();
            if linters.peek().is_some() {
                page.styled(GOOD, label);
            }
            for Listed { name, run, .. } in linters {
                page.parts(&[(PLAIN, &format!("  {name:width$}  ")), (DIM, run)]);
            }
        }
        if let Some(names) = self.missing() {
            let text =
                format!("{names}. Reviews say so until you install them or remove their entries");
            page.parts(&[(WARN, "not found on this machine: "), (PLAIN, &text)]);
        }
        if !self.built_in.is_empty() {
            let steps = self.built_in.values().map(|it| it.join(", ")).collect::<Vec<_>>();
            page.parts(&[(GOOD, "built in: "), (PLAIN, &steps.join(", "))]);
        }
        for step in &self.not_carried_over {
            page.parts(&[(WARN, "not carried over: "), (PLAIN, step)]);
        }
        for warning in &self.warnings {
            page.parts(&[(WARN, "warning: "), (PLAIN, warning)]);
        }
    }
}

#[derive(Serialize)]
pub struct Lacking {
    /// The text to add to `jarvis.toml`.
    toml: String,
    gates: Vec<String>,
    #[serde(flatten)]
    summary: Summary,
}

impl Lacking {
    pub fn of(cx: &Context) -> Result<Self> {
        // An entry that awaits approval is in the file all the same.
        let layers = cx.layers()?;
        let config = Config::from_layers(&layers, |_| true);
        config.check()?;
        let found = detect::lacking(cx, &config)?;
        let own = layers.iter().filter(|it| it.scope == Scope::Project);
        let taken: Vec<String> =
            own.flat_map(|it| it.table.keys()).map(|it| format!("[{it}]")).collect();
        // TOML lets no table be opened twice.
        let appendable = |section: String| {
            let clash =
                taken.iter().find_map(|it| Some((it, section.split_once(&format!("{it}\n"))?.1)));
            match clash {
                Some((header, keys)) => {
                    format!("\n# Add this to {header}:\n# {}\n", keys.replace('\n', "\n# "))
                }
                None => format!("\n{section}\n"),
            }
        };
        Ok(Self {
            toml: found.entries().into_iter().map(appendable).collect(),
            gates: found.project.checks.iter().map(|it| it.name.clone()).collect(),
            summary: Summary::of(&found.tools, true, true),
        })
    }
}

impl View for Lacking {
    /// All of it is TOML, so that it can be appended to the file.
    fn render(&self, page: &mut Page) {
        self.toml.lines().for_each(|line| page.line(line));
        let Summary { not_carried_over, warnings, .. } = &self.summary;
        let nothing = format!("{PROJECT_FILE} lacks nothing that was detected.");
        let notes = (self.toml.is_empty().then_some(nothing).into_iter())
            .chain(self.summary.missing().map(|it| format!("Not found on this machine: {it}")))
            .chain(not_carried_over.iter().map(|it| format!("Not carried over: {it}")))
            .chain(warnings.iter().map(|it| format!("Warning: {it}")));
        for note in notes {
            page.styled(DIM, format!("# {}", note.replace('\n', " ")));
        }
    }
}
