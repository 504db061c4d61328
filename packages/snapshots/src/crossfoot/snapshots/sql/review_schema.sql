CREATE TABLE administrators (
    id TEXT PRIMARY KEY,
    active BOOLEAN NOT NULL
);

CREATE TABLE supplier_reviews (
    id TEXT PRIMARY KEY,
    version INTEGER NOT NULL DEFAULT 1,
    conversation TEXT NOT NULL,
    partition TEXT NOT NULL CHECK (partition IN ('teaching', 'holdout')),
    excerpt TEXT NOT NULL,
    items JSON,
    reviewed_by TEXT REFERENCES administrators (id)
);
