CREATE TABLE gate_runs (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    tree TEXT NOT NULL,
    definition TEXT NOT NULL,
    name TEXT NOT NULL,
    outcome TEXT NOT NULL,
    millis INTEGER NOT NULL,
    flaky INTEGER NOT NULL,
    log TEXT
);
CREATE INDEX gate_runs_by_tree ON gate_runs (tree, definition);

CREATE TABLE branch_gates (branch TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE branch_deploys (branch TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
