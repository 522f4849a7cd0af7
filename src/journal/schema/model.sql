-- One row for each call to the model and each turn of the agent.
CREATE TABLE model_usage (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    spender TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    cost_usd REAL NOT NULL
);
CREATE INDEX model_usage_by_time ON model_usage (spender, at);

-- What the model said of a hunk, by a digest of the hunk's lines.
CREATE TABLE model_reads (
    key TEXT PRIMARY KEY,
    at INTEGER NOT NULL,
    said TEXT NOT NULL
) WITHOUT ROWID;

-- Digests of the lines that a coding agent wrote.
CREATE TABLE agent_lines (
    worktree TEXT NOT NULL,
    path TEXT NOT NULL,
    line TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (worktree, path, line)
) WITHOUT ROWID;
CREATE INDEX agent_lines_by_time ON agent_lines (at);
