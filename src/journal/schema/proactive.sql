-- Every scheduled time up to `counted_until` has been queued.
CREATE TABLE jobs (
    name TEXT PRIMARY KEY,
    schedule TEXT,
    counted_until INTEGER,
    last_run TEXT
) WITHOUT ROWID;

-- Tasks and own work. `origin` names what an item was made from, so that it is made only once.
CREATE TABLE items (
    id TEXT NOT NULL UNIQUE,
    origin TEXT UNIQUE,
    kind TEXT NOT NULL,
    stage TEXT NOT NULL,
    undelivered INTEGER NOT NULL,
    item TEXT NOT NULL
);
CREATE INDEX items_by_stage ON items (stage);

CREATE TABLE questions (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    host TEXT NOT NULL,
    text TEXT NOT NULL,
    loop_name TEXT,
    item TEXT,
    asked_at INTEGER NOT NULL,
    answer TEXT,
    closed_at INTEGER
);
