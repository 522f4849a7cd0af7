-- Committed changes that await review. `before` is the blob from before the first of them.
CREATE TABLE document_queue (
    path TEXT PRIMARY KEY,
    before TEXT,
    deleted INTEGER NOT NULL
) WITHOUT ROWID;

-- `shape` is NULL for a deletion. `unsettled` marks what may come right with no edit to the file.
CREATE TABLE document_reviews (
    path TEXT PRIMARY KEY,
    shape TEXT,
    unsettled INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE note_index (
    worktree TEXT NOT NULL,
    path TEXT NOT NULL,
    stamp TEXT NOT NULL,
    facts TEXT NOT NULL,
    frontmatter TEXT NOT NULL,
    enrichment TEXT,
    PRIMARY KEY (worktree, path)
);
