-- +goose Up
CREATE TABLE connections (
    id         TEXT COLLATE "C" PRIMARY KEY,
    name       TEXT COLLATE "C" NOT NULL UNIQUE,
    url        TEXT COLLATE "C" NOT NULL,
    sealed_key BYTEA,
    models     TEXT COLLATE "C" NOT NULL,
    terms      TEXT COLLATE "C" NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    created_by TEXT COLLATE "C" NOT NULL
);

CREATE TABLE kept_answers (
    connection_id TEXT COLLATE "C" NOT NULL REFERENCES connections (id) ON DELETE CASCADE,
    question      TEXT COLLATE "C" NOT NULL,
    answer        BYTEA NOT NULL,
    PRIMARY KEY (connection_id, question)
);

CREATE TABLE spending (
    run_id        TEXT COLLATE "C" PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    requests      BIGINT NOT NULL,
    input_tokens  BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    dollars       DOUBLE PRECISION NOT NULL
);
