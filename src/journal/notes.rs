//! The review queue and index of documents.

use anyhow::Result;
use rusqlite::params;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Journal;
use super::values::Json;
use crate::git::{Oid, WorktreeId};

/// Digests of a document without its review stamp, enough to tell what kind of change it has had.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub whole: String,
    /// The text below the frontmatter, whatever its spacing.
    pub words: String,
}

pub struct QueuedDocument {
    pub path: String,
    pub before: Option<Oid>,
    pub deleted: bool,
}

pub struct DocumentReview {
    pub path: String,
    /// `None` for a deletion.
    pub shape: Option<Shape>,
    /// Whether a check failed or the file was deleted, which may come right without an edit.
    pub unsettled: bool,
}

/// What every index run needs to know of a note, changed or not.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NoteFacts {
    pub title: String,
    pub has_frontmatter: bool,
    pub aliases: Vec<String>,
    pub links: Vec<String>,
    /// Why it could not be read whole.
    pub problem: Option<String>,
    /// Of its text, so that a touched file keeps its enrichment.
    pub digest: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Enrichment {
    pub summary: String,
    pub suggested: Map<String, Value>,
}

#[derive(Serialize)]
pub struct IndexedNote {
    pub path: String,
    #[serde(flatten)]
    pub facts: NoteFacts,
    pub frontmatter: Map<String, Value>,
    #[serde(flatten)]
    pub enrichment: Option<Enrichment>,
}

impl Journal {
    pub fn queue_document(&self, change: &QueuedDocument) -> Result<()> {
        let statement = "INSERT INTO document_queue VALUES (?, ?, ?)
            ON CONFLICT (path) DO UPDATE SET deleted = excluded.deleted";
        self.execute(statement, params![change.path, change.before, change.deleted]).map(drop)
    }

    pub fn queued_documents(&self) -> Result<Vec<QueuedDocument>> {
        self.rows("SELECT path, before, deleted FROM document_queue", [], |row| {
            let (path, before, deleted) = row.try_into()?;
            Ok(QueuedDocument { path, before, deleted })
        })
    }

    pub fn unqueue_document(&self, path: &str) -> Result<()> {
        self.execute("DELETE FROM document_queue WHERE path = ?", [path]).map(drop)
    }

    pub fn save_document_review(&self, review: &DocumentReview) -> Result<()> {
        let values = params![review.path, review.shape.as_ref().map(Json), review.unsettled];
        self.execute("REPLACE INTO document_reviews VALUES (?, ?, ?)", values)?;
        self.unqueue_document(&review.path)
    }

    pub fn document_review(&self, path: &str) -> Result<Option<DocumentReview>> {
        self.row("SELECT shape, unsettled FROM document_reviews WHERE path = ?", [path], |row| {
            let (shape, unsettled): (Option<Json<Shape>>, bool) = row.try_into()?;
            Ok(DocumentReview { path: path.to_owned(), shape: shape.map(|it| it.0), unsettled })
        })
    }

    pub fn unsettled_documents(&self) -> Result<Vec<String>> {
        self.rows("SELECT path FROM document_reviews WHERE unsettled", [], |row| row.get(0))
    }

    pub fn forget_document_review(&self, path: &str) -> Result<()> {
        self.execute("DELETE FROM document_reviews WHERE path = ?", [path]).map(drop)
    }

    /// Each indexed note's path, with the file's stamp when it was read.
    pub fn note_facts(&self, worktree: &WorktreeId) -> Result<Vec<(String, (String, NoteFacts))>> {
        self.rows(
            "SELECT path, stamp, facts FROM note_index WHERE worktree = ?",
            [worktree],
            |row| {
                let (path, stamp, Json(facts)) = row.try_into()?;
                Ok((path, (stamp, facts)))
            },
        )
    }

    pub fn indexed_notes(&self, worktree: &WorktreeId) -> Result<Vec<IndexedNote>> {
        let query = "SELECT path, facts, frontmatter, enrichment FROM note_index WHERE worktree = ? ORDER BY path";
        self.rows(query, [worktree], |row| {
            let (path, Json(facts), Json(frontmatter), enrichment): (_, _, _, Option<Json<_>>) =
                row.try_into()?;
            Ok(IndexedNote { path, facts, frontmatter, enrichment: enrichment.map(|it| it.0) })
        })
    }

    pub fn index_note(&self, worktree: &WorktreeId, note: &IndexedNote, stamp: &str) -> Result<()> {
        let statement = "INSERT INTO note_index VALUES (?, ?, ?, ?, ?, NULL)
            ON CONFLICT (worktree, path) DO UPDATE SET
                enrichment = iif(facts = excluded.facts, enrichment, NULL),
                stamp = excluded.stamp, facts = excluded.facts, frontmatter = excluded.frontmatter";
        self.execute(
            statement,
            params![worktree, note.path, stamp, Json(&note.facts), Json(&note.frontmatter)],
        )
        .map(drop)
    }

    pub fn enrich_note(
        &self,
        worktree: &WorktreeId,
        path: &str,
        enrichment: &Enrichment,
    ) -> Result<()> {
        let statement = "UPDATE note_index SET enrichment = ? WHERE worktree = ? AND path = ?";
        self.execute(statement, params![Json(enrichment), worktree, path]).map(drop)
    }

    pub fn unindex_note(&self, worktree: &WorktreeId, path: &str) -> Result<()> {
        self.execute(
            "DELETE FROM note_index WHERE worktree = ? AND path = ?",
            params![worktree, path],
        )
        .map(drop)
    }
}
