-- +goose Up
-- Where a run's threshold came from, as JSON. The server settles those at 0.5 when it starts, since that depends on the
-- kind of scorer.
ALTER TABLE runs ADD COLUMN threshold_origin TEXT NOT NULL DEFAULT '{}';
UPDATE runs SET threshold_origin = '{"threshold_source":"given"}' WHERE threshold <> 0.5;

ALTER TABLE models ADD COLUMN development_id TEXT REFERENCES datasets (id);
ALTER TABLE models ADD COLUMN target TEXT NOT NULL DEFAULT '';
ALTER TABLE models ADD COLUMN rules_revision BIGINT NOT NULL DEFAULT 0;
ALTER TABLE versions ADD COLUMN shipped TEXT;
ALTER TABLE shares ADD COLUMN threshold REAL;

CREATE TABLE rule_revisions (
    model_id   TEXT NOT NULL REFERENCES models (id) ON DELETE CASCADE,
    number     BIGINT NOT NULL,
    text       TEXT NOT NULL,
    created_by TEXT NOT NULL,
    created_at DATETIME NOT NULL,
    PRIMARY KEY (model_id, number)
);

-- What a version's training set shared with a test set, once the training set has been deleted.
CREATE TABLE leaks (
    version_id   TEXT NOT NULL REFERENCES versions (id) ON DELETE CASCADE,
    dataset_hash TEXT NOT NULL,
    finding      TEXT NOT NULL,
    PRIMARY KEY (version_id, dataset_hash)
);
