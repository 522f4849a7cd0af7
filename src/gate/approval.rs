//! Approving policies that are not in the work tree: the target's, an incoming one, and the notes'.

use anyhow::Result;

use super::notes;
use super::policy::{self, Policy};
use crate::config::PROJECT_FILE;
use crate::config::trust::Entry;
use crate::context::Context;
use crate::git::Oid;
use crate::journal::Fact;
use crate::journal::gates::GateState;
use crate::outcome::{problem, remedy};
use crate::ui::{self, BAD, DIM, GOOD, PLAIN, Page, Ui};

/// What gates would run that is not in the work tree's `jarvis.toml`.
///
/// That is the frontmatter of project notes, and what lacks approval in the committed policy of
/// HEAD, of a branch whose gates wait, and of the last merge that was tried.
pub fn note_entries(cx: &Context) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    let mut sources: Vec<Oid> = cx.repo.head()?.into_iter().collect();
    if let Some(head) = sources.first() {
        let config = policy::usable_at(cx, head);
        entries.extend(notes::all(&cx.repo, head, &config)?.iter().map(notes::Note::entry));
    }
    if let Some(journal) = cx.existing_journal() {
        let awaited: Vec<(String, String)> =
            journal.fact(Fact::GatesUnapproved)?.unwrap_or_default();
        entries.extend(awaited.into_iter().map(|(name, content)| Entry { name, content }));
        let waiting =
            journal.branch_gates()?.into_iter().filter(|it| it.state == GateState::Undecided);
        sources.extend(waiting.map(|it| it.tip));
    }
    let committed = sources.iter().filter_map(|source| policy::config_at(cx, source).ok());
    let for_gates = |entry: &Entry| {
        entry.name.starts_with("gates.") || ["checkout", "redeploy"].contains(&&*entry.name)
    };
    entries.extend(committed.flat_map(|config| config.withheld).filter(for_gates));
    let mut distinct = Vec::new();
    for entry in entries {
        if !distinct.contains(&entry) && !cx.config_or_default().withheld.contains(&entry) {
            distinct.push(entry);
        }
    }
    Ok(distinct)
}

/// Lets `jarvis trust` offer what these gates wait for, wherever it came from.
pub(super) fn remember(cx: &Context, policy: &Policy) {
    let awaited: Vec<_> = policy.unapproved.iter().map(|it| (&it.name, &it.content)).collect();
    // Only a convenience is lost if the journal cannot be written.
    let _ = cx.journal().and_then(|journal| {
        if awaited.is_empty() {
            journal.clear_fact(Fact::GatesUnapproved)
        } else {
            journal.set_fact(Fact::GatesUnapproved, &awaited)
        }
    });
}

/// The policy that a merge onto `tip` has to meet.
pub(super) fn of_target(cx: &Context, tip: &Oid, branch: &str) -> Result<Policy> {
    let policy = Policy::for_arrival(cx, tip, branch).map_err(|error| {
        let fix = remedy(&error).map(|it| format!("{it} · ")).unwrap_or_default();
        let how = "commit the fix there, or merge it with `jarvis merge --accept-policy`";
        problem(format!("the policy of {branch} cannot be used: {error:#}"), format!("{fix}{how}"))
    })?;
    remember(cx, &policy);
    Ok(policy)
}

/// Shows how the merge result's policy differs from the target's, and offers to approve it.
pub(super) fn of_incoming(
    cx: &Context,
    ui: Ui,
    tip: &Oid,
    tree: &Oid,
    branch: &str,
) -> Result<Policy> {
    let incoming = Policy::at(cx, tree, branch)?;
    let mut files = Policy::at(cx, tip, branch).map(|it| it.files).unwrap_or_default();
    files.extend(incoming.files.iter().cloned());
    let patch = cx.repo.patch_of(tip, tree, &files)?;
    ui::note(if patch.is_empty() {
        "the incoming policy is the target's"
    } else {
        "using the incoming policy:"
    });
    let mut page = Page::default();
    for line in crate::secrets::redact(&patch)
        .lines()
        .filter(|it| !it.starts_with("diff ") && !it.starts_with("index "))
    {
        let style =
            [('+', GOOD), ('-', BAD), ('@', DIM)].into_iter().find(|it| line.starts_with(it.0));
        page.styled(style.map_or(PLAIN, |it| it.1), line);
    }
    ui::aside(&page);
    for entry in &incoming.unapproved {
        if ui.confirm(&format!("{}\n{}\nApprove it?", entry.name, entry.content)) {
            cx.approve(entry)?;
        }
    }
    let policy = Policy::at(cx, tree, branch)?;
    remember(cx, &policy);
    Ok(policy)
}

/// After a refusal, says so if the branch brings a policy of its own, which played no part.
pub(super) fn mention_incoming(cx: &Context, policy: &Policy, tip: &Oid, tree: &Oid) -> Result<()> {
    let file = |source: &Oid| cx.repo.resolve(&format!("{source}:{PROJECT_FILE}"));
    let targets = file(tip)?;
    if targets.is_some() && targets != file(tree)? {
        ui::note(&format!(
            "this merge changes {PROJECT_FILE}, but the policy of {} applies; `jarvis merge --accept-policy` uses the incoming one",
            policy.branch
        ));
    }
    Ok(())
}
