//! Which documents await review, and how each change is classed.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::checks;
use super::document::{self, Document, SIZE_LIMIT};
use crate::config::notes::{OnNew, Route};
use crate::context::Context;
use crate::data::wikilinks::Names;
use crate::git::{Blob, Delta, Hidden, WorkStatus};
use crate::journal::notes::{QueuedDocument, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    AutoApprove,
    RoleReview,
    Escalate,
}

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Self::AutoApprove => "auto-approve",
            Self::RoleReview => "role-review",
            Self::Escalate => "escalate",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Edit {
    /// Nothing but spacing or frontmatter differs.
    Outside,
    Content,
    New {
        blank: bool,
    },
    Deleted,
}

fn classify(edit: Edit, on_new: OnNew, passes: bool) -> (Class, &'static str) {
    match edit {
        Edit::Deleted => (Class::Escalate, "deleted"),
        Edit::New { .. } if on_new == OnNew::Escalate => {
            (Class::Escalate, "new, and for its owner to see")
        }
        _ if !passes => (Class::Escalate, "a check failed"),
        Edit::New { blank: true } => (Class::AutoApprove, "empty"),
        Edit::Outside => (Class::AutoApprove, "only whitespace or frontmatter changed"),
        Edit::New { blank: false } => (Class::RoleReview, "new"),
        Edit::Content => (Class::RoleReview, "content changed"),
    }
}

#[derive(Debug, Serialize)]
pub struct Pending {
    pub path: String,
    pub role: String,
    pub class: Class,
    pub reason: String,
    /// The checks that failed.
    pub faults: Vec<String>,
    #[serde(skip)]
    pub(super) content: Content,
    #[serde(skip)]
    pub(super) instruction: Option<String>,
}

#[derive(Debug)]
pub(super) enum Content {
    Present {
        bytes: Vec<u8>,
        shape: Shape,
    },
    Deleted,
    /// It is reported, left alone and stays pending.
    Unreadable,
}

/// Queues the routed documents that a commit made in this clone has changed.
pub fn note_commit(cx: &Context, deltas: &[Delta]) -> Result<()> {
    let Some(notes) = &cx.config_or_default().notes else { return Ok(()) };
    for delta in deltas {
        let before = delta.old.as_ref().filter(|old| super::route(notes, &old.path).is_some());
        // A document that moves from one route to another is not deleted; one that leaves them is.
        let after = delta.new.as_ref().filter(|new| super::route(notes, &new.path).is_some());
        if let Some(entry) = after.or(before) {
            let (path, before) = (entry.path.clone(), before.map(|old| old.id.clone()));
            cx.journal()?.queue_document(&QueuedDocument {
                path,
                before,
                deleted: after.is_none(),
            })?;
        }
    }
    Ok(())
}

/// The committed and uncommitted changes that `process` has not been through, by path.
pub fn pending(cx: &Context, status: &WorkStatus) -> Result<Vec<Pending>> {
    let (notes, journal) = (super::configured(cx)?, cx.journal()?);
    let mut changes: BTreeMap<String, QueuedDocument> = BTreeMap::new();
    let dirty = status.files.iter().map(|file| (file.path.clone(), true));
    for (path, is_dirty) in
        journal.unsettled_documents()?.into_iter().map(|it| (it, false)).chain(dirty)
    {
        if super::route(notes, &path).is_some() && !path.contains('\n') {
            let before = cx.repo.resolve(&format!("HEAD:{path}"))?;
            changes.insert(path.clone(), QueuedDocument { path, before, deleted: is_dirty });
        }
    }
    for queued in journal.queued_documents()? {
        let deleted = queued.deleted || changes.get(&queued.path).is_some_and(|it| it.deleted);
        changes.insert(queued.path.clone(), QueuedDocument { deleted, ..queued });
    }
    let names = LazyCell::new(|| {
        let mut names = Names::default();
        for path in cx.repo.visible_files().unwrap_or_default() {
            names.add(&path);
        }
        names
    });
    let (hidden, mut pending) = (cx.repo.hidden()?, Vec::new());
    // A document that was queued and has since left the index is on disk, and hidden.
    changes.retain(|path, _| !(hidden.hides(path) && cx.repo.root().join(path).exists()));
    for change in changes.values() {
        if let Some(route) = super::route(notes, &change.path) {
            pending.extend(examine(cx, route, change, &names, &hidden)?);
        }
    }
    Ok(pending)
}

fn examine(
    cx: &Context,
    route: &Route,
    change: &QueuedDocument,
    names: &Names,
    hidden: &Hidden,
) -> Result<Option<Pending>> {
    let (journal, root, path) = (cx.journal()?, cx.repo.root(), &change.path);
    let pending = |(class, reason): (Class, &str), faults, content| {
        let (role, instruction) = (route.role.clone(), route.instruction.clone());
        Ok(Some(Pending {
            path: path.clone(),
            role,
            class,
            reason: reason.to_owned(),
            faults,
            content,
            instruction,
        }))
    };
    let last = journal.document_review(path)?;
    let was_deleted = last.as_ref().is_some_and(|last| last.shape.is_none());
    let read = document::read_bytes(&root.join(path))
        .and_then(|bytes| bytes.map(|it| Ok((Document::parse(&it)?, it))).transpose());
    let (document, bytes) = match read {
        Ok(Some(read)) => read,
        Err(error) => {
            return pending(
                (Class::Escalate, "it cannot be read"),
                vec![format!("{error:#}")],
                Content::Unreadable,
            );
        }
        // Unless it was deleted here, it is on another branch, and keeps its place in the queue.
        Ok(None) if !change.deleted => return Ok(None),
        Ok(None) if was_deleted || (change.before.is_none() && last.is_none()) => {
            return journal.unqueue_document(path).map(|()| None);
        }
        Ok(None) => {
            return pending(classify(Edit::Deleted, route.new, true), Vec::new(), Content::Deleted);
        }
    };
    if was_deleted {
        journal.forget_document_review(path)?;
        journal.resolve(&alert_cause(path))?;
    }
    let committed =
        change.before.as_ref().map(|blob| cx.repo.blob(blob.as_str(), SIZE_LIMIT)).transpose()?;
    let committed = if let Some(Blob::Bytes(bytes)) = committed {
        Document::parse(&bytes).ok().map(|it| it.shape)
    } else {
        None
    };
    let had_failed = last.as_ref().is_some_and(|last| last.unsettled && !was_deleted);
    let reviewed = last.and_then(|last| last.shape);
    let earlier: Vec<&Shape> =
        reviewed.iter().chain(committed.iter().filter(|_| !had_failed)).collect();
    let faults = checks::faults(route, root, path, &document, names, hidden);
    if earlier.contains(&&document.shape) && !(had_failed && faults.is_empty()) {
        return journal.unqueue_document(path).map(|()| None);
    }
    let edit = if change.before.is_none() && reviewed.is_none() {
        Edit::New { blank: document.is_blank() && document.keys.is_empty() }
    } else if !had_failed && earlier.iter().any(|shape| shape.words == document.shape.words) {
        Edit::Outside
    } else {
        // What failed its checks has never had its role's review, whatever fixed it.
        Edit::Content
    };
    pending(
        classify(edit, route.new, faults.is_empty()),
        faults,
        Content::Present { bytes, shape: document.shape },
    )
}

/// How many documents are pending for each role. `None` where notes are not configured.
pub fn count_by_role(
    cx: &Context,
    status: Option<&WorkStatus>,
) -> Result<Option<BTreeMap<String, usize>>> {
    if cx.config()?.notes.is_none() {
        return Ok(None);
    }
    let pending = match status {
        Some(status) => pending(cx, status)?,
        None => pending(cx, &cx.repo.status()?)?,
    };
    let mut counts = BTreeMap::new();
    for document in pending {
        *counts.entry(document.role).or_default() += 1;
    }
    Ok(Some(counts))
}

pub(super) fn alert_cause(path: &str) -> String {
    format!("document:{path}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_harmless_edit_that_passes_is_approved_unread() {
        let class = |edit, on_new, passes| classify(edit, on_new, passes).0;
        assert_eq!(class(Edit::Outside, OnNew::Escalate, true), Class::AutoApprove);
        assert_eq!(class(Edit::Outside, OnNew::Review, false), Class::Escalate);
        assert_eq!(class(Edit::New { blank: true }, OnNew::Review, true), Class::AutoApprove);
        assert_eq!(class(Edit::New { blank: true }, OnNew::Escalate, true), Class::Escalate);
        assert_eq!(class(Edit::New { blank: false }, OnNew::Review, true), Class::RoleReview);
        assert_eq!(class(Edit::Deleted, OnNew::Review, true), Class::Escalate);
    }
}
