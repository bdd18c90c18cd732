-- +goose Up
CREATE TABLE datasets (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    family     TEXT NOT NULL,
    source     TEXT NOT NULL,
    hash       TEXT NOT NULL,
    pairs      INTEGER NOT NULL,
    positives  INTEGER NOT NULL,
    unlabelled INTEGER NOT NULL,
    sentences  INTEGER NOT NULL,
    skipped    INTEGER NOT NULL,
    created_at DATETIME NOT NULL
);
CREATE INDEX datasets_by_hash ON datasets (hash);

CREATE TABLE models (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    created_at DATETIME NOT NULL
);

CREATE TABLE versions (
    id          TEXT PRIMARY KEY,
    model_id    TEXT NOT NULL REFERENCES models (id),
    number      INTEGER NOT NULL,
    runner      TEXT NOT NULL CHECK (runner IN ('bow', 'files', 'external')),
    source      TEXT NOT NULL,
    trained_on  TEXT NOT NULL,
    hash        TEXT NOT NULL,
    bytes       INTEGER NOT NULL,
    options     TEXT NOT NULL,
    description TEXT NOT NULL,
    probes      TEXT,
    created_at  DATETIME NOT NULL,
    UNIQUE (model_id, number)
);

INSERT INTO models VALUES ('bow', 'Bag of words', CURRENT_TIMESTAMP);
INSERT INTO versions VALUES ('bow', 'bow', 1, 'bow', 'built in', '', '', 0, '{}', '{}', NULL, CURRENT_TIMESTAMP);

CREATE TABLE runs (
    id             TEXT PRIMARY KEY,
    version_id     TEXT NOT NULL REFERENCES versions (id),
    dataset_id     TEXT NOT NULL REFERENCES datasets (id),
    threshold      REAL NOT NULL,
    status         TEXT NOT NULL CHECK (status IN ('queued', 'running', 'done', 'failed', 'cancelled')),
    error          TEXT NOT NULL,
    attempt        INTEGER NOT NULL,
    scoring        TEXT NOT NULL,
    truncation     TEXT NOT NULL,
    next_shard     INTEGER NOT NULL,
    total_inputs   INTEGER NOT NULL,
    total_work     INTEGER NOT NULL,
    done_inputs    INTEGER NOT NULL,
    done_work      INTEGER NOT NULL,
    resumed_inputs INTEGER NOT NULL,
    resumed_work   INTEGER NOT NULL,
    load_seconds   REAL NOT NULL,
    score_seconds  REAL NOT NULL,
    summary        TEXT,
    created_at     DATETIME NOT NULL,
    resumed_at     DATETIME,
    progress_at    DATETIME,
    finished_at    DATETIME
);
CREATE INDEX runs_by_age ON runs (created_at);
CREATE INDEX runs_by_status ON runs (status, created_at);
CREATE INDEX runs_by_version ON runs (version_id, created_at);
CREATE INDEX runs_by_dataset ON runs (dataset_id, created_at);

-- inputs: pairs of little-endian int32 indexes into the dataset's sentences.
-- scores: a little-endian float64 for each input, or NULL until the shard is scored.
CREATE TABLE shards (
    run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    work   INTEGER NOT NULL,
    inputs BLOB NOT NULL,
    scores BLOB,
    PRIMARY KEY (run_id, number)
);

-- Kept apart from runs, so that a list of runs reads only small rows.
CREATE TABLE reports (
    run_id TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    report TEXT NOT NULL
);
