-- This SQL runs on both SQLite and PostgreSQL.

-- Append-only. Every collector serves the highest number.
CREATE TABLE publications (
    number BIGINT PRIMARY KEY,
    published BIGINT NOT NULL,
    version TEXT NOT NULL,
    origin TEXT NOT NULL,
    -- JSON: the digest of each file, by its name.
    manifest TEXT NOT NULL,
    -- JSON: how its model was learned, or null.
    learned TEXT NOT NULL
);

CREATE TABLE published_files (digest TEXT PRIMARY KEY, base64 TEXT NOT NULL);
