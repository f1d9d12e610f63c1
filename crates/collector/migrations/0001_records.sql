-- This SQL runs on both SQLite and PostgreSQL.

-- Append-only. Two contents under one id and revision are both kept.
CREATE TABLE records (
    id TEXT NOT NULL,
    finished BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    digest TEXT NOT NULL,
    received BIGINT NOT NULL,
    version TEXT NOT NULL,
    screened_out BIGINT NOT NULL,
    preview BIGINT NOT NULL,
    answers BIGINT NOT NULL,
    late BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (id, finished, revision, digest)
);

CREATE INDEX records_by_arrival ON records (received, version);

-- Each interview's last word: finished before unfinished, then the highest revision, then the first to arrive.
CREATE VIEW latest AS
SELECT * FROM records AS r
WHERE NOT EXISTS (
    SELECT 1 FROM records AS o
    WHERE o.id = r.id
      AND ((o.finished, o.revision) > (r.finished, r.revision)
        OR (o.finished = r.finished AND o.revision = r.revision AND o.digest <> r.digest
            AND (o.received, o.digest) < (r.received, r.digest)))
);

-- Erased interviews' ids, and digests of the keys that outside tables knew them by.
CREATE TABLE erased (id TEXT PRIMARY KEY);

-- Outside tables' cells, for the interviews whose variable `variable` has the value `id`.
CREATE TABLE attributes (
    variable TEXT NOT NULL,
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (variable, id, name)
);

CREATE TABLE versions (id TEXT PRIMARY KEY, json TEXT NOT NULL);

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
