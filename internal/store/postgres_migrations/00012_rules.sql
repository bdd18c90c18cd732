-- +goose Up
ALTER TABLE models ADD COLUMN rules TEXT COLLATE "C";

CREATE TABLE study_estimate_jobs (
    study_id   TEXT COLLATE "C" NOT NULL REFERENCES studies (id) ON DELETE CASCADE,
    version_id TEXT COLLATE "C" NOT NULL REFERENCES versions (id) ON DELETE CASCADE,
    PRIMARY KEY (study_id, version_id)
);
CREATE INDEX study_estimate_jobs_by_version ON study_estimate_jobs (version_id);
