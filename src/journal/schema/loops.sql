-- `state` is all that a loop needs to resume; the columns before it are for listings.
CREATE TABLE loops (
    name TEXT PRIMARY KEY,
    task TEXT NOT NULL,
    verdict TEXT NOT NULL,
    step TEXT NOT NULL,
    iterations INTEGER NOT NULL,
    cost_usd REAL NOT NULL,
    question TEXT,
    updated_at INTEGER NOT NULL,
    state TEXT NOT NULL,
    cancel_asked INTEGER NOT NULL DEFAULT 0
);
