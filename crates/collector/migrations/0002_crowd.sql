-- This SQL runs on both SQLite and PostgreSQL. An empty text stands for none.

-- Every state that an item has had. The highest revision is in force.
CREATE TABLE crowd_items (
    revision BIGINT NOT NULL,
    id TEXT NOT NULL,
    text TEXT NOT NULL,
    state TEXT NOT NULL,
    origin TEXT NOT NULL,
    reason TEXT NOT NULL,
    successor TEXT NOT NULL,
    author TEXT NOT NULL,
    PRIMARY KEY (revision, id)
);

-- Interviews with a record whose texts and ratings have not been taken in yet.
CREATE TABLE crowd_inbox (received BIGINT NOT NULL, interview TEXT NOT NULL, PRIMARY KEY (received, interview));

-- Answers to the open questions. The id is a digest of the next three columns.
CREATE TABLE crowd_texts (
    id TEXT PRIMARY KEY,
    interview TEXT NOT NULL,
    question TEXT NOT NULL,
    text TEXT NOT NULL,
    received BIGINT NOT NULL
);

CREATE INDEX crowd_texts_by_interview ON crowd_texts (interview);

CREATE INDEX crowd_texts_by_arrival ON crowd_texts (received);

-- Texts with no verdict yet. A worker holds one until `lease`, and the lowest `turn` goes first.
CREATE TABLE crowd_queue (id TEXT PRIMARY KEY, turn BIGINT NOT NULL, lease BIGINT NOT NULL, attempts BIGINT NOT NULL);

CREATE INDEX crowd_queue_by_turn ON crowd_queue (turn);

CREATE TABLE crowd_verdicts (
    id TEXT PRIMARY KEY,
    verdict TEXT NOT NULL,
    reason TEXT NOT NULL,
    wording TEXT NOT NULL,
    item TEXT NOT NULL
);

CREATE INDEX crowd_verdicts_by_item ON crowd_verdicts (item);

-- The ratings that count, from each interview's last record, for the sampler and the live ranking.
CREATE TABLE crowd_ratings (
    interview TEXT NOT NULL,
    item TEXT NOT NULL,
    scale TEXT NOT NULL,
    value DOUBLE PRECISION NOT NULL,
    chance DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (interview, item)
);

-- Every set of chances that a page may have drawn from, as a JSON list of item ids and chances.
CREATE TABLE crowd_snapshots (number BIGINT PRIMARY KEY, chances TEXT NOT NULL);
