-- +goose Up
-- What a run asks for. An empty precision is fp32, and an empty device is whichever is at hand.
ALTER TABLE runs ADD COLUMN precision TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN device TEXT NOT NULL DEFAULT '';

-- The processes that score. One that lets its lease expire counts as dead, and its jobs go to the others.
CREATE TABLE workers (
    id         TEXT PRIMARY KEY,
    expires_at DATETIME NOT NULL,
    status     TEXT NOT NULL
);
