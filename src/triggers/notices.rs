//! What a hook says besides its own result. Each thing is said once.

use std::collections::BTreeSet;

use anyhow::Result;
use clap::ValueEnum;

use crate::context::Context;
use crate::journal::Fact;
use crate::journal::Journal;
use crate::journal::alerts::{NewAlert, Priority};
use crate::journal::installation::Fault;
use crate::journal::queue::Lane;
use crate::review::ledger;
use crate::review::remarks::{self, Remark, Topic};
use crate::ui::{self, DIM, Page, frame};
use crate::{digest, outcome};

/// Leaves a line about a commit for the next hook or `status` to print.
pub(super) fn leave(cx: &Context, line: &str) -> Result<()> {
    remarks::leave(cx.journal()?, &[Remark::new(cx, Topic::Commit, line)])
}

/// Prints the P1 alerts that nobody has seen. It needs no git.
pub(super) fn show_alerts(journal: &Journal) -> Result<()> {
    let mut page = Page::default();
    for alert in journal.take_unshown_alerts()? {
        frame::alert(&mut page, &alert);
    }
    ui::aside(&page);
    Ok(())
}

/// Prints what the background found since the last hook.
pub(super) fn show_findings(cx: &Context) -> Result<()> {
    let mut page = Page::default();
    frame::findings(&mut page, "found in the background", &ledger::take_unshown_but_drafts(cx)?);
    for remark in remarks::take(cx, crate::plan::exists)? {
        page.styled(DIM, remark);
    }
    ui::aside(&page);
    Ok(())
}

/// Keeps the alerts about a broken or unapproved config true.
pub(super) fn check_config(cx: &Context) -> Result<()> {
    let journal = cx.journal()?;
    let withheld = match cx
        .config()
        .and_then(|config| crate::gate::validate(config).map(|()| config))
    {
        Ok(config) => &config.withheld,
        Err(error) => {
            let fix = outcome::remedy(&error).unwrap_or("run `jarvis doctor`");
            let message = format!("the config is broken: {error:#}");
            return journal.raise(&NewAlert::new("config", Priority::P2, message, fix)).map(drop);
        }
    };
    let open = journal.alerts()?;
    let is_open = |cause: &str| open.iter().any(|alert| alert.cause == cause);
    if is_open("config") {
        journal.resolve("config")?;
    }
    if withheld.is_empty() && is_open("unapproved") {
        journal.resolve("unapproved")?;
    } else if let Some(message) = new_unapproved(cx, "alert")? {
        journal.raise(
            &NewAlert::new("unapproved", Priority::P3, message, "run `jarvis trust`").steady(),
        )?;
    }
    Ok(())
}

/// Prints one line about entries that await approval, unless it has been printed for all of them.
pub(super) fn show_unapproved(cx: &Context) -> Result<()> {
    if let Some(message) = new_unapproved(cx, "line")? {
        ui::note(&format!("{message}; see `jarvis trust`"));
    }
    Ok(())
}

/// Says once that a setting, which may have come with a pull, has no effect without its hook.
pub(super) fn show_lacking_hook(cx: &Context) -> Result<()> {
    let asked = cx.config_or_default().hooks_asked_for();
    if asked.is_empty() {
        return Ok(());
    }
    let journal = cx.journal()?;
    if let Some(Fault { cause, fix }) = journal.installed_hooks()?.and_then(|it| it.lacking(&asked))
        && journal.fact::<String>(Fact::LackingHookNoticed)?.as_ref() != Some(&cause)
    {
        ui::warn(&format!("{cause}; run `{fix}`"));
        journal.set_fact(Fact::LackingHookNoticed, &cause)?;
    }
    Ok(())
}

fn new_unapproved(cx: &Context, channel: &str) -> Result<Option<String>> {
    let withheld = &cx.config_or_default().withheld;
    if withheld.is_empty() {
        return Ok(None);
    }
    let journal = cx.journal()?;
    let mut noticed: BTreeSet<String> = journal.fact(Fact::UnapprovedNoticed)?.unwrap_or_default();
    let before = noticed.len();
    noticed.extend(withheld.iter().map(|it| digest::short(12, [channel, &it.name, &it.content])));
    if noticed.len() == before {
        return Ok(None);
    }
    journal.set_fact(Fact::UnapprovedNoticed, &noticed)?;
    let names: Vec<&str> = withheld.iter().map(|entry| entry.name.as_str()).collect();
    Ok(Some(format!("not approved in this clone, so not in effect: {}", names.join(", "))))
}

/// Clears the notice once nothing is left to approve, and lets work that waited for it be tried.
pub fn after_approval(cx: &Context) -> Result<()> {
    let Some(journal) = cx.existing_journal() else { return Ok(()) };
    Lane::value_variants().iter().try_for_each(|lane| journal.hurry(*lane))?;
    check_config(&cx.at(cx.repo.root())?)
}
