-- +goose Up
-- A service that members may score with. Its key is encrypted under a secret that no database holds.
CREATE TABLE connections (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    url        TEXT NOT NULL,
    sealed_key BLOB,
    models     TEXT NOT NULL,
    terms      TEXT NOT NULL,
    created_at DATETIME NOT NULL,
    created_by TEXT NOT NULL
);

-- question is a hash of what was asked of which model.
CREATE TABLE kept_answers (
    connection_id TEXT NOT NULL REFERENCES connections (id) ON DELETE CASCADE,
    question      TEXT NOT NULL,
    answer        BLOB NOT NULL,
    PRIMARY KEY (connection_id, question)
);

-- What a run has paid for, over all its attempts and workers.
CREATE TABLE spending (
    run_id        TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    requests      INTEGER NOT NULL,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    dollars       REAL NOT NULL
);
