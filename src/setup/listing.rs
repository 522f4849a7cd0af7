//! Keeping a repository on the user's list for as long as jarvis is installed in it.

use anyhow::Result;

use crate::context::Context;
use crate::{repositories, ui};

pub fn add(cx: &Context) {
    warn_of(repositories::record(&cx.repo.layout()));
}

/// For a command that may have only printed, or have failed.
pub fn add_if_installed(cx: &Context) {
    if is_installed(cx) {
        add(cx);
    }
}

/// Quietly, for a repository that has been moved or copied with its hooks and has no timer to do it.
pub fn renew(cx: &Context) {
    if is_installed(cx) {
        let _ = repositories::record(&cx.repo.layout());
    }
}

pub fn remove_unless_installed(cx: &Context) {
    if !is_installed(cx) {
        warn_of(repositories::forget(cx.repo.common_dir()));
    }
}

fn warn_of(updated: Result<()>) {
    updated.unwrap_or_else(|error| ui::warn_of("the list of repositories was not updated", &error));
}

fn is_installed(cx: &Context) -> bool {
    cx.existing_journal().is_some_and(|journal| {
        matches!(journal.installed_hooks(), Ok(Some(_)))
            || matches!(journal.installed_timer(), Ok(Some(_)))
    })
}
