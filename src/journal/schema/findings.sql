CREATE TABLE findings (
    id TEXT PRIMARY KEY,
    rule TEXT NOT NULL,
    finding TEXT NOT NULL,
    state TEXT NOT NULL,
    worktree TEXT NOT NULL,
    base TEXT,
    commit_id TEXT,
    shown TEXT NOT NULL,
    opened_at INTEGER NOT NULL,
    closed_at INTEGER
);
CREATE INDEX findings_by_state ON findings (state);

-- A key is a patch id or the digest of what pre-commit saw; `findings` is a JSON list of ids.
CREATE TABLE reviewed (
    key TEXT PRIMARY KEY,
    at INTEGER NOT NULL,
    findings TEXT NOT NULL
) WITHOUT ROWID;
