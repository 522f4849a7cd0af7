//! What each git hook does. Those that run after the fact only start a worker, and return.

use std::io::Read;
use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;
use serde_json::json;

use super::{check, commits, notices, pre_commit, worker};
use crate::context::{self, Context};
use crate::gate;
use crate::git::Layout;
use crate::journal::Journal;
use crate::journal::events::{EventType, Status};
use crate::outcome::Exit;
use crate::review::remarks;
use crate::ui;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Hook {
    PreCommit,
    PostCommit,
    PreMergeCommit,
    PostMerge,
    PostRewrite,
    PrePush,
    CommitMsg,
}

/// `open` starts git, so the hooks that must be quick call it only when they have to.
pub fn run<'a>(
    hook: Hook,
    arguments: &[String],
    open: impl Fn() -> Result<&'a Context>,
) -> Result<Exit> {
    let is_off = std::env::var_os("JARVIS").is_some_and(|value| value == "0");
    match hook {
        Hook::PostCommit | Hook::PostMerge | Hook::PostRewrite => {
            let cause = arguments.first().map(String::as_str);
            let after_rebase = cause == Some("rebase");
            // post-commit has already been told of an amend.
            if !is_off && (hook != Hook::PostRewrite || after_rebase) {
                afterwards(hook, cause, open)?;
            }
            Ok(Exit::Passed)
        }
        _ if is_off => {
            let name = hook.to_possible_value().map(|it| it.get_name().to_owned());
            let details = json!({ "kind": "hook", "id": name, "by": "JARVIS=0" });
            let _ =
                open().and_then(|cx| cx.journal()?.record(EventType::Skip, Status::Warn, &details));
            Ok(Exit::Passed)
        }
        Hook::PreCommit => before_commit(open()?),
        Hook::PreMergeCommit => {
            set_baseline_and_show_notices(open()?);
            gate::hooks::pre_merge_commit(open()?)
        }
        Hook::PrePush => {
            let mut updates = Vec::new();
            std::io::stdin().read_to_end(&mut updates)?;
            set_baseline_and_show_notices(open()?);
            let remote = arguments.first().map(String::as_str);
            let updates = String::from_utf8_lossy(&updates);
            match gate::push::pre_push(open()?, remote, &updates)? {
                Exit::Passed => check::before_push(open()?, &updates),
                refused => Ok(refused),
            }
        }
        Hook::CommitMsg => {
            gate::messages::commit_msg(open()?, arguments.first().map(String::as_str))
        }
    }
}

fn before_commit(cx: &Context) -> Result<Exit> {
    if let Err(error) = cx.config() {
        ui::warn_of("the config has an error, so only its valid keys apply", &error);
    }
    let reviewed = pre_commit::review(cx).unwrap_or_else(|error| {
        ui::warn_of("this commit was not reviewed", &error);
        Exit::Passed
    });
    set_baseline_and_show_notices(cx);
    cx.repo.leave_reader_running();
    if reviewed == Exit::Passed { gate::hooks::pre_commit(cx) } else { Ok(reviewed) }
}

/// What fails here is done at the next hook, and is no reason to stop this one.
fn set_baseline_and_show_notices(cx: &Context) {
    let _ = super::reconcile::ensure_baseline(cx);
    let _ = notices::show_findings(cx);
    let _ = cx.journal().and_then(notices::show_alerts);
    let _ = notices::check_config(cx).and_then(|()| notices::show_unapproved(cx));
    let _ = notices::show_lacking_hook(cx);
}

fn afterwards<'a>(
    hook: Hook,
    cause: Option<&str>,
    open: impl Fn() -> Result<&'a Context>,
) -> Result<()> {
    let layout =
        Layout::guess(Path::new(".")).map_or_else(|| open().map(|cx| cx.repo.layout()), Ok)?;
    let is_replaying = layout.is_replaying();
    let Layout { root, git_dir, common_dir } = layout;
    if is_replaying && cause != Some("rebase") {
        return Ok(());
    }
    // The launcher did not wait for this, and nobody would read what it printed.
    if cause == Some("unattended") {
        crate::process::heed_keyboard_signals();
        return worker::spawn(&root, &[]);
    }
    let message = || std::fs::read_to_string(git_dir.join("COMMIT_EDITMSG")).unwrap_or_default();
    if hook == Hook::PostCommit
        && commits::has_trailer(&message())
        && let Ok(Some(line)) =
            open().and_then(|cx| commits::mirror_line(cx, &cx.repo.commit("HEAD")?))
    {
        ui::note(&line);
    }
    // Before the worker starts: what it finds in this very commit belongs to the next hook.
    if let Ok(journal) = Journal::open(&context::store_in(&common_dir)) {
        let has_findings = || journal.unshown_findings().is_ok_and(|unshown| !unshown.is_empty());
        if !is_replaying && (remarks::are_waiting(&journal) || has_findings()) {
            let _ = open().and_then(notices::show_findings);
        }
        let _ = notices::show_alerts(&journal);
    }
    worker::spawn(&root, &[])
}
