-- +goose Up
-- One row. A bucket and a data directory bear the id, so that no other database takes their files for orphans.
-- blobs names the bucket in use, if there is one. moved says that the rows came from SQLite.
CREATE TABLE installation (
    id    TEXT PRIMARY KEY,
    blobs TEXT NOT NULL,
    moved BOOLEAN NOT NULL
);
INSERT INTO installation VALUES (lower(hex(randomblob(16))), '', FALSE);
