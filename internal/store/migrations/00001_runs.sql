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

-- The hash of a dataset and of each of its parts. Datasets that share one can share scores.
CREATE TABLE dataset_parts (
    hash       TEXT NOT NULL,
    dataset_id TEXT NOT NULL REFERENCES datasets (id) ON DELETE CASCADE,
    PRIMARY KEY (hash, dataset_id)
);
CREATE INDEX dataset_parts_by_dataset ON dataset_parts (dataset_id);

CREATE TABLE models (
    id          TEXT PRIMARY KEY,
    name        TEXT NOT NULL UNIQUE,
    last_number INTEGER NOT NULL,
    baseline_id TEXT REFERENCES versions (id) ON DELETE SET NULL,
    created_at  DATETIME NOT NULL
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
    params      TEXT,
    notes       TEXT NOT NULL,
    threshold   TEXT,
    created_at  DATETIME NOT NULL,
    UNIQUE (model_id, number)
);

INSERT INTO models (id, name, last_number, created_at) VALUES ('bow', 'Bag of words', 1, CURRENT_TIMESTAMP);
INSERT INTO versions (id, model_id, number, runner, source, trained_on, hash, bytes, options, description, notes, created_at)
VALUES ('bow', 'bow', 1, 'bow', 'built in', '', '', 0, '{}', '{}', '', CURRENT_TIMESTAMP);

CREATE TABLE runs (
    id             TEXT PRIMARY KEY,
    version_id     TEXT NOT NULL REFERENCES versions (id),
    dataset_id     TEXT NOT NULL REFERENCES datasets (id),
    threshold      REAL NOT NULL,
    status         TEXT NOT NULL CHECK (status IN ('queued', 'running', 'done', 'failed', 'cancelled')),
    error          TEXT NOT NULL,
    name           TEXT NOT NULL,
    tags           TEXT,
    archived       BOOLEAN NOT NULL,
    search         TEXT NOT NULL,
    attempt        INTEGER NOT NULL,
    scoring_key    TEXT NOT NULL,
    reused_inputs  INTEGER NOT NULL,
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
    created_at     DATETIME NOT NULL,
    resumed_at     DATETIME,
    progress_at    DATETIME,
    finished_at    DATETIME,
    -- The values of the summary again, to sort and filter by.
    figure_accuracy REAL,
    figure_f1 REAL,
    figure_precision REAL,
    figure_recall REAL,
    figure_auc REAL,
    figure_reverse_flips REAL,
    figure_identical_rejected REAL,
    figure_paraphrase_over_identical REAL,
    figure_paraphrase_over_identical_gap REAL,
    figure_non_paraphrase_over_identical REAL,
    figure_non_paraphrase_over_identical_gap REAL,
    -- The long columns come last, so that a scan can stop before them.
    notes          TEXT NOT NULL,
    summary        TEXT
);
CREATE INDEX runs_by_age ON runs (archived, created_at, id, version_id, dataset_id, search);
CREATE INDEX runs_by_status ON runs (status, created_at);
CREATE INDEX runs_by_version ON runs (version_id, archived, created_at);
CREATE INDEX runs_by_dataset ON runs (dataset_id, scoring_key, status);
CREATE INDEX runs_by_accuracy ON runs (archived, figure_accuracy, created_at, id);
CREATE INDEX runs_by_f1 ON runs (archived, figure_f1, created_at, id);
CREATE INDEX runs_by_precision ON runs (archived, figure_precision, created_at, id);
CREATE INDEX runs_by_recall ON runs (archived, figure_recall, created_at, id);
CREATE INDEX runs_by_auc ON runs (archived, figure_auc, created_at, id);
CREATE INDEX runs_by_reverse_flips ON runs (archived, figure_reverse_flips, created_at, id);
CREATE INDEX runs_by_identical_rejected ON runs (archived, figure_identical_rejected, created_at, id);
CREATE INDEX runs_by_paraphrase_over_identical ON runs (archived, figure_paraphrase_over_identical, created_at, id);
CREATE INDEX runs_by_paraphrase_over_identical_gap ON runs (archived, figure_paraphrase_over_identical_gap, created_at, id);
CREATE INDEX runs_by_non_paraphrase_over_identical ON runs (archived, figure_non_paraphrase_over_identical, created_at, id);
CREATE INDEX runs_by_non_paraphrase_over_identical_gap ON runs (archived, figure_non_paraphrase_over_identical_gap, created_at, id);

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

-- Paired tests resample every pair, so each comparison is made once.
CREATE TABLE comparisons (
    base_id    TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    other_id   TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    comparison TEXT NOT NULL,
    PRIMARY KEY (base_id, other_id)
);
CREATE INDEX comparisons_by_other ON comparisons (other_id);
