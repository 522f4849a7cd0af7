CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    type TEXT NOT NULL,
    status TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX events_by_type ON events (type);

-- The totals outlive the events that they count.
CREATE TABLE event_totals (
    type TEXT NOT NULL,
    status TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (type, status)
) WITHOUT ROWID;

CREATE TABLE policy_totals (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;

-- The findings that are already counted as a warning.
CREATE TABLE warned (finding TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;

-- How many fixed findings of each rule retention has removed.
CREATE TABLE retired_findings (rule TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
