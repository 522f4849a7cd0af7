//! Markdown documents: frontmatter, review routing and the index.

mod checks;
mod document;
pub mod enrich;
pub mod index;
pub mod process;
pub mod queue;
mod stamp;
mod stamp_keys;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::Result;

use crate::clock::Timestamp;
use crate::config::notes::{Notes, Route};
use crate::context::Context;
use crate::outcome::problem;
use crate::paths::is_markdown;

static PRESET: LazyLock<Vec<Route>> = LazyLock::new(|| {
    toml::from_str::<Notes>(include_str!("preset.toml")).expect("the preset is valid").routes
});

/// The route of a document, if it has one.
fn route<'a>(notes: &'a Notes, path: &str) -> Option<&'a Route> {
    routes(notes).find(|route| is_markdown(path) && route.paths.matches(path))
}

fn routes(notes: &Notes) -> impl Iterator<Item = &Route> {
    let preset = if notes.preset == Some(false) { &[] } else { PRESET.as_slice() };
    notes.routes.iter().chain(preset)
}

/// Refuses a `--role` that no route has, since it would look like an empty queue.
pub fn check_routed(cx: &Context, role: Option<&str>) -> Result<()> {
    let roles: BTreeSet<&str> = routes(configured(cx)?).map(|route| route.role.as_str()).collect();
    let Some(unknown) = role.filter(|role| !roles.contains(role)) else { return Ok(()) };
    Err(problem(
        format!("no route has the role \"{unknown}\""),
        format!("use one of: {}", Vec::from_iter(roles).join(", ")),
    ))
}

/// `[notes]`, for the commands that mean nothing without it.
fn configured(cx: &Context) -> Result<&Notes> {
    cx.repo.work_tree()?;
    cx.config()?.notes.as_ref().ok_or_else(|| {
        problem(
            "notes are not configured",
            "add an empty `[notes]` section to jarvis.toml for the preset routes",
        )
    })
}

/// The tick's index run. Returns when it is next due.
pub fn on_tick(cx: &Context) -> Result<Option<Timestamp>> {
    if cx.config()?.notes.is_none() {
        return Ok(None);
    }
    let summary = match index::summary(cx)?.filter(|summary| !summary.is_due()) {
        Some(summary) => summary,
        None => index::run(cx)?.summary,
    };
    Ok(Some(summary.indexed_at + index::CADENCE))
}

/// Refuses a command that `[roles]` does not allow to `JARVIS_ROLE`.
pub fn check_role(cx: &Context, command: &str) -> Result<()> {
    let Some(role) = std::env::var("JARVIS_ROLE").ok().filter(|role| !role.is_empty()) else {
        return Ok(());
    };
    let roles = &cx.config()?.roles;
    let limits = [
        ("process", &roles.process),
        ("dashboard", &roles.dashboard),
        ("monitor", &roles.monitor),
        ("policies", &roles.policies),
    ];
    match limits
        .into_iter()
        .find_map(|(name, allowed)| allowed.as_ref().filter(|_| name == command))
    {
        Some(allowed) if !allowed.contains(&role) => Err(problem(
            format!("the role \"{role}\" may not run `jarvis {command}`"),
            format!(
                "roles.{command} in jarvis.toml allows: {}",
                if allowed.is_empty() { "no role".to_owned() } else { allowed.join(", ") }
            ),
        )),
        _ => Ok(()),
    }
}

/// Whether the work tree has the folders that the preset routes cover.
pub fn preset_applies(cx: &Context) -> bool {
    let covers = |path: &String| route(&Notes::default(), path).is_some();
    cx.repo.visible_files().is_ok_and(|paths| paths.iter().any(covers))
        || ["10_Goals", "20_Projects"].iter().any(|name| cx.repo.root().join(name).is_dir())
}
