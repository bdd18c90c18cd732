-- +goose Up
-- A model's own behavioural tests, as YAML.
CREATE TABLE model_tests (
    model_id TEXT PRIMARY KEY REFERENCES models (id) ON DELETE CASCADE,
    text     TEXT NOT NULL,
    revision BIGINT NOT NULL
);

-- A model's regression suite. The id of a pair is made from its text.
CREATE TABLE pins (
    model_id   TEXT NOT NULL REFERENCES models (id) ON DELETE CASCADE,
    id         TEXT NOT NULL,
    sentence1  TEXT NOT NULL,
    sentence2  TEXT NOT NULL,
    paraphrase BOOLEAN NOT NULL,
    created_by TEXT NOT NULL,
    created_at DATETIME NOT NULL,
    PRIMARY KEY (model_id, id)
);

-- Generated cases whose label is wrong. They count in no run on these pairs, under any name.
CREATE TABLE struck_cases (
    dataset_hash TEXT NOT NULL,
    id           TEXT NOT NULL,
    sentence1    TEXT NOT NULL,
    sentence2    TEXT NOT NULL,
    created_by   TEXT NOT NULL,
    created_at   DATETIME NOT NULL,
    PRIMARY KEY (dataset_hash, id)
);
