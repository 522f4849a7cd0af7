//! What `init` finds in a work tree: its projects and their checks, and the tools that they use.

mod fixing;
mod make;
mod node;
mod project;
mod python;
mod sections;
mod tools;
mod top;
mod usual;

use anyhow::Result;

pub use self::project::{Check, Project};
pub use self::sections::Detected;
pub use self::tools::{Proposal, Tools, run_by_another_manager};
use self::top::{Layout, Top, is_within};
pub use self::usual::Purpose;
use crate::config::Config;
use crate::config::review::presets;
use crate::context::Context;
use crate::frontmatter;
use crate::paths;

/// Everything that a new `jarvis.toml` would hold.
pub fn everything(cx: &Context) -> Result<Detected> {
    let layout = Layout::of(&cx.repo);
    let tools = Tools::of(&layout);
    let lints_with = |top: Top<'_>, tool: &str| {
        let is_python = ["uv", "Poetry", "Python"].contains(&tool);
        let needs = |it: &Proposal| {
            let package = presets::named(it.preset).map_or(it.preset, presets::Preset::package);
            let is_listed = |file: &String| {
                is_within(file, top.dir) && (paths::name(file) == "package.json") != is_python
            };
            layout.listing(&it.dir, package).any(is_listed)
        };
        tools.linters.iter().any(needs)
    };
    let project = Project::whole(&layout, &lints_with);
    let is_note = |file: &String| {
        let keys = || frontmatter::parse(&layout.top("").text(file)).ok().and_then(|it| it.0);
        paths::name(file).starts_with('P')
            && paths::is_markdown(file)
            && keys().is_some_and(|it| it.contains_key("branch") || it.contains_key("branches"))
    };
    let has_project_notes = layout.files().iter().any(is_note);
    Ok(Detected { project, tools, default_branch: default_branch(cx)?, has_project_notes })
}

/// What [`everything`] finds and `config` lacks.
pub fn lacking(cx: &Context, config: &Config) -> Result<Detected> {
    let (mut found, layout) = (everything(cx)?, Layout::of(&cx.repo));
    let done: Vec<_> = config.linters.values().flat_map(|it| tools::done_by(&layout, it)).collect();
    found.tools.linters.retain(|new| {
        let is_done = done.iter().any(|it| it.preset == new.preset && it.dir == new.dir);
        !is_done && !config.linters.contains_key(&new.name)
    });
    found.project.checks.retain(|new| {
        let mut gates = config.gates.iter();
        !gates.any(|(name, gate)| {
            let dir = gate.dir.as_ref().map_or("", |it| it.as_str());
            *name == new.name || (dir == new.dir && gate.run.as_str() == new.run)
        })
    });
    let has_news = !(found.project.checks.is_empty() && found.tools.linters.is_empty());
    if !has_news || !config.checkout.setup.is_empty() {
        found.project.setup.clear();
    }
    if config.commit.checks_messages() {
        found.tools.convention = None;
    }
    Ok(found)
}

/// The remote's or, where none is known, the one branch that there is.
fn default_branch(cx: &Context) -> Result<Option<String>> {
    match cx.repo.remote_default_branch()? {
        Some(branch) => Ok(Some(branch.name)),
        None if cx.repo.branches()?.len() <= 1 => cx.repo.current_branch(),
        None => Ok(None),
    }
}
