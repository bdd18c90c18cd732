-- +goose Up
-- No table names a condition, a metric or a kind of scorer, so that adding one needs no migration.

-- The amount of each optional condition, as JSON.
ALTER TABLE runs ADD COLUMN conditions TEXT NOT NULL DEFAULT '{}';
UPDATE runs SET conditions = '{"strangers":' || strangers || '}' WHERE strangers > 0;
ALTER TABLE runs DROP COLUMN strangers;
ALTER TABLE runs DROP COLUMN next_shard;

CREATE TABLE generated_cases (
    run_id TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    cases  TEXT NOT NULL
);

-- The check on its values goes with the old column.
ALTER TABLE versions RENAME COLUMN runner TO checked_runner;
ALTER TABLE versions ADD COLUMN runner TEXT NOT NULL DEFAULT '';
UPDATE versions SET runner = checked_runner;
ALTER TABLE versions DROP COLUMN checked_runner;

-- The values of each run's summary again, to sort and filter by. The server adds the rows that a run lacks when it
-- starts, and works their figures out from the stored scores.
CREATE TABLE figures (
    run_id     TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    metric     TEXT NOT NULL,
    value      REAL,
    archived   BOOLEAN NOT NULL,
    created_at DATETIME NOT NULL,
    PRIMARY KEY (run_id, metric)
);
INSERT INTO figures SELECT id, 'accuracy', figure_accuracy, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'f1', figure_f1, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'precision', figure_precision, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'recall', figure_recall, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'auc', figure_auc, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'reverse_flips', figure_reverse_flips, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'identical_rejected', figure_identical_rejected, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'paraphrase_over_identical', figure_paraphrase_over_identical, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'paraphrase_over_identical_gap', figure_paraphrase_over_identical_gap, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'non_paraphrase_over_identical', figure_non_paraphrase_over_identical, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'non_paraphrase_over_identical_gap', figure_non_paraphrase_over_identical_gap, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'pairwise_accuracy', figure_pairwise_accuracy, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'mrr', figure_mrr, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'map', figure_map, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'ndcg', figure_ndcg, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'p_at_1', figure_p_at_1, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'self_first', figure_self_first, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'stranger_accepted', figure_stranger_accepted, archived, created_at FROM runs;
INSERT INTO figures SELECT id, 'stranger_over_identical', figure_stranger_over_identical, archived, created_at FROM runs;
CREATE INDEX figures_by_value ON figures (metric, archived, value, created_at, run_id);

-- Reports and comparisons of the first release have no ranking, so they are worked out again.
DELETE FROM figures WHERE metric IN (
    'pairwise_accuracy', 'mrr', 'map', 'ndcg', 'p_at_1', 'self_first', 'stranger_accepted', 'stranger_over_identical'
) AND run_id IN (SELECT run_id FROM reports WHERE report NOT LIKE '%"self_first":%');
DELETE FROM comparisons WHERE comparison NOT LIKE '%"self_first":%';

DROP INDEX runs_by_accuracy;
ALTER TABLE runs DROP COLUMN figure_accuracy;
DROP INDEX runs_by_f1;
ALTER TABLE runs DROP COLUMN figure_f1;
DROP INDEX runs_by_precision;
ALTER TABLE runs DROP COLUMN figure_precision;
DROP INDEX runs_by_recall;
ALTER TABLE runs DROP COLUMN figure_recall;
DROP INDEX runs_by_auc;
ALTER TABLE runs DROP COLUMN figure_auc;
DROP INDEX runs_by_reverse_flips;
ALTER TABLE runs DROP COLUMN figure_reverse_flips;
DROP INDEX runs_by_identical_rejected;
ALTER TABLE runs DROP COLUMN figure_identical_rejected;
DROP INDEX runs_by_paraphrase_over_identical;
ALTER TABLE runs DROP COLUMN figure_paraphrase_over_identical;
DROP INDEX runs_by_paraphrase_over_identical_gap;
ALTER TABLE runs DROP COLUMN figure_paraphrase_over_identical_gap;
DROP INDEX runs_by_non_paraphrase_over_identical;
ALTER TABLE runs DROP COLUMN figure_non_paraphrase_over_identical;
DROP INDEX runs_by_non_paraphrase_over_identical_gap;
ALTER TABLE runs DROP COLUMN figure_non_paraphrase_over_identical_gap;
DROP INDEX runs_by_pairwise_accuracy;
ALTER TABLE runs DROP COLUMN figure_pairwise_accuracy;
DROP INDEX runs_by_mrr;
ALTER TABLE runs DROP COLUMN figure_mrr;
DROP INDEX runs_by_map;
ALTER TABLE runs DROP COLUMN figure_map;
DROP INDEX runs_by_ndcg;
ALTER TABLE runs DROP COLUMN figure_ndcg;
DROP INDEX runs_by_p_at_1;
ALTER TABLE runs DROP COLUMN figure_p_at_1;
DROP INDEX runs_by_self_first;
ALTER TABLE runs DROP COLUMN figure_self_first;
DROP INDEX runs_by_stranger_accepted;
ALTER TABLE runs DROP COLUMN figure_stranger_accepted;
DROP INDEX runs_by_stranger_over_identical;
ALTER TABLE runs DROP COLUMN figure_stranger_over_identical;
