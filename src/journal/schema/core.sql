CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE kept_files (
    worktree TEXT NOT NULL,
    name TEXT NOT NULL,
    stamp TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (worktree, name)
);

-- An id is never used twice, so finishing an item cannot remove the one that replaced it.
CREATE TABLE queue (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    lane TEXT NOT NULL,
    key TEXT NOT NULL,
    worktree TEXT NOT NULL,
    payload TEXT NOT NULL,
    put_at INTEGER NOT NULL,
    not_before INTEGER NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0,
    heavy INTEGER NOT NULL,
    held TEXT,
    UNIQUE (lane, key)
);
