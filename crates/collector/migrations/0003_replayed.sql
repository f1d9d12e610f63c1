-- This SQL runs on both SQLite and PostgreSQL.

-- 1 for a record that was played from a table.
ALTER TABLE records ADD COLUMN replayed BIGINT NOT NULL DEFAULT 0;

-- PostgreSQL fixes a view's columns when it is made.
DROP VIEW latest;

CREATE VIEW latest AS
SELECT * FROM records AS r
WHERE NOT EXISTS (
    SELECT 1 FROM records AS o
    WHERE o.id = r.id
      AND ((o.finished, o.revision) > (r.finished, r.revision)
        OR (o.finished = r.finished AND o.revision = r.revision AND o.digest <> r.digest
            AND (o.received, o.digest) < (r.received, r.digest)))
);
