-- This SQL runs on both SQLite and PostgreSQL.

-- Every list of items that an answer has counted towards, as JSON. The highest number is in force.
-- An answer with no row here counts towards the item of its verdict.
CREATE TABLE crowd_placements (
    number BIGINT PRIMARY KEY,
    answer TEXT NOT NULL,
    mentions TEXT NOT NULL,
    by_hand BIGINT NOT NULL
);

CREATE INDEX crowd_placements_by_answer ON crowd_placements (answer, number);

CREATE INDEX crowd_items_by_id ON crowd_items (id, revision);

-- A rating's `scale` is now the id of its version, since the same codes can have other labels.
-- The ratings are taken from their records again.
INSERT INTO crowd_inbox (received, interview)
SELECT MAX(received), id FROM records WHERE id IN (SELECT interview FROM crowd_ratings) GROUP BY id
ON CONFLICT DO NOTHING;

DELETE FROM crowd_ratings;
