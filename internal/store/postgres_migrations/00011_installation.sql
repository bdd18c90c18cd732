-- +goose Up
CREATE TABLE installation (
    id    TEXT COLLATE "C" PRIMARY KEY,
    blobs TEXT COLLATE "C" NOT NULL,
    moved BOOLEAN NOT NULL
);
INSERT INTO installation VALUES (replace(gen_random_uuid()::text, '-', ''), '', FALSE);
