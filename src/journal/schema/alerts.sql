CREATE TABLE alerts (
    cause TEXT PRIMARY KEY,
    id TEXT NOT NULL,
    priority TEXT NOT NULL,
    message TEXT NOT NULL,
    fix TEXT NOT NULL,
    rises INTEGER NOT NULL,
    raised_at INTEGER NOT NULL,
    -- When it reached its present priority.
    ranked_at INTEGER NOT NULL,
    count INTEGER NOT NULL DEFAULT 1,
    shown INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
