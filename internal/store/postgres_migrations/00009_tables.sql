-- +goose Up
-- The tables as SQLite has them after its ninth migration, whose comments explain the columns. Text has the collation
-- "C", so that it sorts and folds its case as in SQLite, whatever the locale of the database.
CREATE TABLE datasets (
    id         TEXT COLLATE "C" PRIMARY KEY,
    name       TEXT COLLATE "C" NOT NULL UNIQUE,
    family     TEXT COLLATE "C" NOT NULL,
    source     TEXT COLLATE "C" NOT NULL,
    hash       TEXT COLLATE "C" NOT NULL,
    pairs      BIGINT NOT NULL,
    positives  BIGINT NOT NULL,
    unlabelled BIGINT NOT NULL,
    sentences  BIGINT NOT NULL,
    skipped    BIGINT NOT NULL,
    created_at TIMESTAMPTZ NOT NULL
);
CREATE INDEX datasets_by_hash ON datasets (hash);
CREATE TABLE dataset_parts (
    hash       TEXT COLLATE "C" NOT NULL,
    dataset_id TEXT COLLATE "C" NOT NULL REFERENCES datasets (id) ON DELETE CASCADE,
    PRIMARY KEY (hash, dataset_id)
);
CREATE INDEX dataset_parts_by_dataset ON dataset_parts (dataset_id);

CREATE TABLE models (
    id          TEXT COLLATE "C" PRIMARY KEY,
    name        TEXT COLLATE "C" NOT NULL UNIQUE,
    last_number BIGINT NOT NULL,
    baseline_id TEXT COLLATE "C",
    created_at  TIMESTAMPTZ NOT NULL
);

CREATE TABLE versions (
    id          TEXT COLLATE "C" PRIMARY KEY,
    model_id    TEXT COLLATE "C" NOT NULL REFERENCES models (id),
    number      BIGINT NOT NULL,
    runner      TEXT COLLATE "C" NOT NULL CHECK (runner IN ('bow', 'files', 'external')),
    source      TEXT COLLATE "C" NOT NULL,
    trained_on  TEXT COLLATE "C" NOT NULL,
    hash        TEXT COLLATE "C" NOT NULL,
    bytes       BIGINT NOT NULL,
    options     TEXT COLLATE "C" NOT NULL,
    description TEXT COLLATE "C" NOT NULL,
    probes      TEXT COLLATE "C",
    params      TEXT COLLATE "C",
    notes       TEXT COLLATE "C" NOT NULL,
    threshold   TEXT COLLATE "C",
    created_at  TIMESTAMPTZ NOT NULL,
    UNIQUE (model_id, number)
);
ALTER TABLE models ADD FOREIGN KEY (baseline_id) REFERENCES versions (id) ON DELETE SET NULL DEFERRABLE;

INSERT INTO models (id, name, last_number, created_at) VALUES ('bow', 'Bag of words', 1, CURRENT_TIMESTAMP);
INSERT INTO versions (id, model_id, number, runner, source, trained_on, hash, bytes, options, description, notes, created_at)
VALUES ('bow', 'bow', 1, 'bow', 'built in', '', '', 0, '{}', '{}', '', CURRENT_TIMESTAMP);

CREATE TABLE runs (
    id             TEXT COLLATE "C" PRIMARY KEY,
    version_id     TEXT COLLATE "C" NOT NULL REFERENCES versions (id),
    dataset_id     TEXT COLLATE "C" NOT NULL REFERENCES datasets (id),
    threshold      DOUBLE PRECISION NOT NULL,
    status         TEXT COLLATE "C" NOT NULL CHECK (status IN ('queued', 'running', 'done', 'failed', 'cancelled')),
    error          TEXT COLLATE "C" NOT NULL,
    name           TEXT COLLATE "C" NOT NULL,
    tags           TEXT COLLATE "C",
    archived       BOOLEAN NOT NULL,
    search         TEXT COLLATE "C" NOT NULL,
    attempt        BIGINT NOT NULL,
    scoring_key    TEXT COLLATE "C" NOT NULL,
    reused_inputs  BIGINT NOT NULL,
    scoring        TEXT COLLATE "C" NOT NULL,
    truncation     TEXT COLLATE "C" NOT NULL,
    next_shard     BIGINT NOT NULL,
    total_inputs   BIGINT NOT NULL,
    total_work     BIGINT NOT NULL,
    done_inputs    BIGINT NOT NULL,
    done_work      BIGINT NOT NULL,
    resumed_inputs BIGINT NOT NULL,
    resumed_work   BIGINT NOT NULL,
    load_seconds   DOUBLE PRECISION NOT NULL,
    score_seconds  DOUBLE PRECISION NOT NULL,
    created_at     TIMESTAMPTZ NOT NULL,
    resumed_at     TIMESTAMPTZ,
    progress_at    TIMESTAMPTZ,
    finished_at    TIMESTAMPTZ,
    figure_accuracy DOUBLE PRECISION,
    figure_f1 DOUBLE PRECISION,
    figure_precision DOUBLE PRECISION,
    figure_recall DOUBLE PRECISION,
    figure_auc DOUBLE PRECISION,
    figure_reverse_flips DOUBLE PRECISION,
    figure_identical_rejected DOUBLE PRECISION,
    figure_paraphrase_over_identical DOUBLE PRECISION,
    figure_paraphrase_over_identical_gap DOUBLE PRECISION,
    figure_non_paraphrase_over_identical DOUBLE PRECISION,
    figure_non_paraphrase_over_identical_gap DOUBLE PRECISION,
    notes          TEXT COLLATE "C" NOT NULL,
    summary        TEXT COLLATE "C"
);
-- Without search, since an entry of an index holds at most 2,704 bytes.
CREATE INDEX runs_by_age ON runs (archived, created_at, id, version_id, dataset_id);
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
CREATE TABLE shards (
    run_id TEXT COLLATE "C" NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    work   BIGINT NOT NULL,
    inputs BYTEA NOT NULL,
    scores BYTEA,
    PRIMARY KEY (run_id, number)
);
-- Packed numbers do not compress, and trying would hold up other writers.
ALTER TABLE shards ALTER inputs SET STORAGE EXTERNAL, ALTER scores SET STORAGE EXTERNAL;

CREATE TABLE reports (
    run_id TEXT COLLATE "C" PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    report TEXT COLLATE "C" NOT NULL
);
CREATE TABLE comparisons (
    base_id    TEXT COLLATE "C" NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    other_id   TEXT COLLATE "C" NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    comparison TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (base_id, other_id)
);
CREATE INDEX comparisons_by_other ON comparisons (other_id);

ALTER TABLE datasets ADD COLUMN created_by TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE versions ADD COLUMN created_by TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN created_by TEXT COLLATE "C" NOT NULL DEFAULT '';

CREATE TABLE studies (
    id               TEXT COLLATE "C" PRIMARY KEY,
    name             TEXT COLLATE "C" NOT NULL UNIQUE,
    notes            TEXT COLLATE "C" NOT NULL,
    origin           TEXT COLLATE "C" NOT NULL CHECK (origin IN ('imported', 'collected')),
    source           TEXT COLLATE "C" NOT NULL,
    simulated        BOOLEAN NOT NULL,
    baseline         TEXT COLLATE "C" NOT NULL,
    excluded_workers TEXT COLLATE "C",
    remarks          TEXT COLLATE "C",
    revision         BIGINT NOT NULL,
    last_number      BIGINT NOT NULL DEFAULT 0,
    created_by       TEXT COLLATE "C" NOT NULL,
    created_at       TIMESTAMPTZ NOT NULL
);

CREATE TABLE study_conditions (
    study_id    TEXT COLLATE "C" NOT NULL REFERENCES studies (id) ON DELETE CASCADE,
    name        TEXT COLLATE "C" NOT NULL,
    position    BIGINT NOT NULL,
    factor      TEXT COLLATE "C" NOT NULL,
    description TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (study_id, name)
);
CREATE TABLE paraphrases (
    study_id     TEXT COLLATE "C" NOT NULL REFERENCES studies (id) ON DELETE CASCADE,
    number       BIGINT NOT NULL,
    condition    TEXT COLLATE "C" NOT NULL,
    original     TEXT COLLATE "C" NOT NULL,
    prompt       TEXT COLLATE "C" NOT NULL,
    text         TEXT COLLATE "C" NOT NULL,
    answer       TEXT COLLATE "C" NOT NULL,
    worker       TEXT COLLATE "C" NOT NULL,
    submission   TEXT COLLATE "C" NOT NULL,
    submitted_at TIMESTAMPTZ,
    seconds      DOUBLE PRECISION,
    depth        BIGINT NOT NULL,
    parent       BIGINT NOT NULL,
    correct      BIGINT NOT NULL,
    grammatical  BIGINT NOT NULL,
    flags        TEXT COLLATE "C",
    PRIMARY KEY (study_id, number)
);
CREATE TABLE ratings (
    study_id    TEXT COLLATE "C" NOT NULL,
    paraphrase  BIGINT NOT NULL,
    place       BIGINT NOT NULL,
    judge       TEXT COLLATE "C" NOT NULL,
    correct     BIGINT NOT NULL,
    grammatical BIGINT NOT NULL,
    PRIMARY KEY (study_id, paraphrase, place),
    FOREIGN KEY (study_id, paraphrase) REFERENCES paraphrases (study_id, number) ON DELETE CASCADE
);

CREATE TABLE stints (
    study_id    TEXT COLLATE "C" NOT NULL REFERENCES studies (id) ON DELETE CASCADE,
    condition   TEXT COLLATE "C" NOT NULL,
    worker      TEXT COLLATE "C" NOT NULL,
    seconds     DOUBLE PRECISION,
    pay_cents   BIGINT,
    bonus_cents BIGINT,
    PRIMARY KEY (study_id, condition, worker)
);
CREATE TABLE study_skipped_rows (
    study_id TEXT COLLATE "C" NOT NULL REFERENCES studies (id) ON DELETE CASCADE,
    position BIGINT NOT NULL,
    file     TEXT COLLATE "C" NOT NULL,
    line     BIGINT NOT NULL,
    reason   TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (study_id, position)
);
CREATE TABLE study_estimates (
    study_id   TEXT COLLATE "C" NOT NULL REFERENCES studies (id) ON DELETE CASCADE,
    version_id TEXT COLLATE "C" NOT NULL REFERENCES versions (id) ON DELETE CASCADE,
    reading    TEXT COLLATE "C" NOT NULL,
    start      BIGINT NOT NULL,
    scores     BYTEA NOT NULL,
    PRIMARY KEY (study_id, version_id, reading, start)
);
CREATE INDEX study_estimates_by_version ON study_estimates (version_id);

CREATE TABLE fieldwork (
    study_id  TEXT COLLATE "C" PRIMARY KEY REFERENCES studies (id) ON DELETE CASCADE,
    code      TEXT COLLATE "C" NOT NULL UNIQUE,
    state     TEXT COLLATE "C" NOT NULL CHECK (state IN ('draft', 'open', 'paused', 'closed')),
    design    TEXT COLLATE "C" NOT NULL,
    opened_at TIMESTAMPTZ,
    closed_at TIMESTAMPTZ
);
CREATE TABLE participants (
    study_id    TEXT COLLATE "C" NOT NULL REFERENCES studies (id) ON DELETE CASCADE,
    worker      TEXT COLLATE "C" NOT NULL,
    folded      TEXT COLLATE "C" NOT NULL,
    token       TEXT COLLATE "C" NOT NULL UNIQUE,
    condition   TEXT COLLATE "C" NOT NULL,
    platform    TEXT COLLATE "C" NOT NULL,
    assignment  TEXT COLLATE "C" NOT NULL,
    listing     TEXT COLLATE "C" NOT NULL,
    submit_to   TEXT COLLATE "C" NOT NULL,
    browser     TEXT COLLATE "C" NOT NULL,
    answered    BIGINT NOT NULL,
    seconds     DOUBLE PRECISION NOT NULL,
    flags       TEXT COLLATE "C",
    accepted_at TIMESTAMPTZ NOT NULL,
    finished_at TIMESTAMPTZ,
    PRIMARY KEY (study_id, worker),
    UNIQUE (study_id, folded)
);
CREATE TABLE leases (
    id           TEXT COLLATE "C" PRIMARY KEY,
    study_id     TEXT COLLATE "C" NOT NULL,
    worker       TEXT COLLATE "C" NOT NULL,
    position     BIGINT NOT NULL,
    condition    TEXT COLLATE "C" NOT NULL,
    prompt       BIGINT NOT NULL,
    shown        TEXT COLLATE "C" NOT NULL,
    parent       BIGINT NOT NULL,
    depth        BIGINT NOT NULL,
    leased_at    TIMESTAMPTZ NOT NULL,
    expires_at   TIMESTAMPTZ NOT NULL,
    answered_at  TIMESTAMPTZ,
    first_number BIGINT NOT NULL,
    last_number  BIGINT NOT NULL,
    UNIQUE (study_id, worker, position),
    FOREIGN KEY (study_id, worker) REFERENCES participants (study_id, worker) ON DELETE CASCADE
);
CREATE INDEX leases_by_prompt ON leases (study_id, condition, prompt);
CREATE TABLE erased_participants (
    study_id TEXT COLLATE "C" NOT NULL REFERENCES studies (id) ON DELETE CASCADE,
    digest   TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (study_id, digest)
);

CREATE TABLE judges (
    id          TEXT COLLATE "C" PRIMARY KEY,
    study_id    TEXT COLLATE "C" NOT NULL REFERENCES studies (id) ON DELETE CASCADE,
    name        TEXT COLLATE "C" NOT NULL,
    secret_hash TEXT COLLATE "C" UNIQUE,
    account     TEXT COLLATE "C",
    active      BOOLEAN NOT NULL,
    created_by  TEXT COLLATE "C" NOT NULL,
    created_at  TIMESTAMPTZ NOT NULL,
    UNIQUE (study_id, name),
    UNIQUE (study_id, account)
);
CREATE TABLE judging_items (
    study_id        TEXT COLLATE "C" NOT NULL,
    paraphrase      BIGINT NOT NULL,
    handle          TEXT COLLATE "C" NOT NULL UNIQUE,
    batch           BIGINT NOT NULL,
    settled_at      TIMESTAMPTZ,
    settled_by      TEXT COLLATE "C" NOT NULL DEFAULT '',
    was_correct     BIGINT NOT NULL DEFAULT 0,
    was_grammatical BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (study_id, paraphrase),
    FOREIGN KEY (study_id, paraphrase) REFERENCES paraphrases (study_id, number) ON DELETE CASCADE
);
CREATE TABLE judge_turns (
    judge_id   TEXT COLLATE "C" NOT NULL REFERENCES judges (id) ON DELETE CASCADE,
    study_id   TEXT COLLATE "C" NOT NULL,
    paraphrase BIGINT NOT NULL,
    batch      BIGINT NOT NULL,
    lot        DOUBLE PRECISION NOT NULL,
    rated_at   TIMESTAMPTZ,
    final      BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (judge_id, paraphrase),
    FOREIGN KEY (study_id, paraphrase) REFERENCES judging_items (study_id, paraphrase) ON DELETE CASCADE
);
CREATE INDEX judge_turns_in_order ON judge_turns (judge_id, rated_at, batch, lot);
CREATE INDEX judge_turns_by_item ON judge_turns (study_id, paraphrase);

CREATE TABLE accounts (
    id         TEXT COLLATE "C" PRIMARY KEY,
    name       TEXT COLLATE "C" NOT NULL,
    name_key   TEXT COLLATE "C" NOT NULL UNIQUE,
    role       TEXT COLLATE "C" NOT NULL CHECK (role IN ('viewer', 'member', 'admin')),
    password   TEXT COLLATE "C" NOT NULL,
    identity   TEXT COLLATE "C" UNIQUE,
    created_at TIMESTAMPTZ NOT NULL
);

CREATE TABLE sessions (
    hash       TEXT COLLATE "C" PRIMARY KEY,
    account_id TEXT COLLATE "C" NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    expires_at TIMESTAMPTZ NOT NULL
);

CREATE TABLE tokens (
    id         TEXT COLLATE "C" PRIMARY KEY,
    hash       TEXT COLLATE "C" NOT NULL UNIQUE,
    account_id TEXT COLLATE "C" NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    label      TEXT COLLATE "C" NOT NULL,
    role       TEXT COLLATE "C" NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    expires_at TIMESTAMPTZ,
    used_at    TIMESTAMPTZ
);

CREATE TABLE invitations (
    id         TEXT COLLATE "C" PRIMARY KEY,
    hash       TEXT COLLATE "C" NOT NULL UNIQUE,
    purpose    TEXT COLLATE "C" NOT NULL CHECK (purpose IN ('setup', 'join', 'reset')),
    role       TEXT COLLATE "C" NOT NULL,
    label      TEXT COLLATE "C" NOT NULL,
    account_id TEXT COLLATE "C" REFERENCES accounts (id) ON DELETE CASCADE,
    created_by TEXT COLLATE "C" NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    expires_at TIMESTAMPTZ NOT NULL
);

CREATE TABLE shares (
    id         TEXT COLLATE "C" PRIMARY KEY,
    hash       TEXT COLLATE "C" NOT NULL UNIQUE,
    study_id   TEXT COLLATE "C" NOT NULL,
    run_ids    TEXT COLLATE "C",
    sentences  BOOLEAN NOT NULL,
    label      TEXT COLLATE "C" NOT NULL,
    created_by TEXT COLLATE "C" NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    expires_at TIMESTAMPTZ
);
CREATE TABLE changes (
    id         TEXT COLLATE "C" PRIMARY KEY,
    actor      TEXT COLLATE "C" NOT NULL,
    via        TEXT COLLATE "C" NOT NULL,
    action     TEXT COLLATE "C" NOT NULL,
    subject    TEXT COLLATE "C" NOT NULL,
    link       TEXT COLLATE "C" NOT NULL,
    for_admins BOOLEAN NOT NULL,
    created_at TIMESTAMPTZ NOT NULL
);
CREATE INDEX changes_by_time ON changes (created_at);

ALTER TABLE runs ADD COLUMN strangers BIGINT NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN figure_pairwise_accuracy DOUBLE PRECISION;
ALTER TABLE runs ADD COLUMN figure_mrr DOUBLE PRECISION;
ALTER TABLE runs ADD COLUMN figure_map DOUBLE PRECISION;
ALTER TABLE runs ADD COLUMN figure_ndcg DOUBLE PRECISION;
ALTER TABLE runs ADD COLUMN figure_p_at_1 DOUBLE PRECISION;
ALTER TABLE runs ADD COLUMN figure_self_first DOUBLE PRECISION;
ALTER TABLE runs ADD COLUMN figure_stranger_accepted DOUBLE PRECISION;
ALTER TABLE runs ADD COLUMN figure_stranger_over_identical DOUBLE PRECISION;
CREATE INDEX runs_by_pairwise_accuracy ON runs (archived, figure_pairwise_accuracy, created_at, id);
CREATE INDEX runs_by_mrr ON runs (archived, figure_mrr, created_at, id);
CREATE INDEX runs_by_map ON runs (archived, figure_map, created_at, id);
CREATE INDEX runs_by_ndcg ON runs (archived, figure_ndcg, created_at, id);
CREATE INDEX runs_by_p_at_1 ON runs (archived, figure_p_at_1, created_at, id);
CREATE INDEX runs_by_self_first ON runs (archived, figure_self_first, created_at, id);
CREATE INDEX runs_by_stranger_accepted ON runs (archived, figure_stranger_accepted, created_at, id);
CREATE INDEX runs_by_stranger_over_identical ON runs (archived, figure_stranger_over_identical, created_at, id);

CREATE TABLE dataset_origins (
    dataset_id TEXT COLLATE "C" PRIMARY KEY REFERENCES datasets (id) ON DELETE CASCADE,
    origin     TEXT COLLATE "C" NOT NULL
);
CREATE TABLE training_sets (
    version_id TEXT COLLATE "C" PRIMARY KEY REFERENCES versions (id) ON DELETE CASCADE,
    dataset_id TEXT COLLATE "C" NOT NULL REFERENCES datasets (id) ON DELETE CASCADE
);
CREATE INDEX training_sets_by_dataset ON training_sets (dataset_id);
CREATE TABLE dataset_overlaps (
    dataset_id TEXT COLLATE "C" NOT NULL REFERENCES datasets (id) ON DELETE CASCADE,
    other_id   TEXT COLLATE "C" NOT NULL REFERENCES datasets (id) ON DELETE CASCADE,
    overlap    TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (dataset_id, other_id)
);
CREATE INDEX dataset_overlaps_by_other ON dataset_overlaps (other_id);

CREATE TABLE run_tries (
    run_id      TEXT COLLATE "C" PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    attempt     BIGINT NOT NULL,
    tries       BIGINT NOT NULL,
    done_inputs BIGINT NOT NULL
);
