-- +goose Up
-- The rules of the model's gate, as a JSON list.
ALTER TABLE models ADD COLUMN rules TEXT;

-- Scoring of a study that was asked for and has not ended, so that it goes on after a restart.
CREATE TABLE study_estimate_jobs (
    study_id   TEXT NOT NULL REFERENCES studies (id) ON DELETE CASCADE,
    version_id TEXT NOT NULL REFERENCES versions (id) ON DELETE CASCADE,
    PRIMARY KEY (study_id, version_id)
);
CREATE INDEX study_estimate_jobs_by_version ON study_estimate_jobs (version_id);
