package crowd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"gorm.io/gorm/clause"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowd/studydata"
	"parascope/internal/runs"
	"parascope/internal/scorer"
)

// chunkSize paraphrases are scored and stored together. It bounds the work that a restart loses.
const chunkSize = 256

// Estimator scores studies with stored models, so that the likely wrong paraphrases can be read first. It works in the
// background, on one study at a time. It writes no judgment, and no figure of a study depends on its scores.
type Estimator struct {
	catalog *runs.Catalog
	studies *studies.Catalog
	scoring scorer.Config

	ctx   context.Context
	stop  context.CancelFunc
	turn  chan struct{}
	tasks sync.WaitGroup
	mu    sync.Mutex
	jobs  map[jobKey]*job // those under way, and those that failed
}

// jobKey is also the stored record of scoring that was asked for and has not ended.
type jobKey struct {
	StudyID   string `gorm:"primaryKey"`
	VersionID string `gorm:"primaryKey"`
}

func (jobKey) TableName() string { return "study_estimate_jobs" }

type job struct {
	cancel context.CancelFunc
	began  time.Time // zero until the model is loaded
	scored int       // since then
	err    error
	ending bool // since it was stopped
}

// newEstimator returns an estimator, which must be closed.
func newEstimator(catalog *runs.Catalog, all *studies.Catalog, scoring scorer.Config) *Estimator {
	e := &Estimator{
		catalog: catalog, studies: all, scoring: scoring, turn: make(chan struct{}, 1), jobs: map[jobKey]*job{},
	}
	e.ctx, e.stop = context.WithCancel(context.Background())
	return e
}

// Close stops all scoring. What was scored stays, and Resume scores the rest.
func (e *Estimator) Close() {
	e.stop()
	e.tasks.Wait()
}

// Start scores those of a study's paraphrases that the version has not scored yet, unless it is at that already.
func (e *Estimator) Start(ctx context.Context, studyID, versionID string) error {
	version, err := e.catalog.FindVersion(ctx, versionID)
	if err != nil {
		return err
	}
	if version.Scorer().ScoredElsewhere {
		return fault.Invalid.Errorf("%s is scored elsewhere, so it cannot score a study here", version.Label())
	}
	rows, err := e.studies.Load(ctx, studyID)
	if err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	key := jobKey{studyID, versionID}
	if earlier := e.jobs[key]; earlier != nil && earlier.err == nil && !earlier.ending {
		return nil
	}
	writer := e.catalog.Store().Writer
	if err := writer.WithContext(ctx).Clauses(clause.OnConflict{DoNothing: true}).Create(&key).Error; err != nil {
		return err
	}
	jobCtx, cancel := context.WithCancel(e.ctx)
	j := &job{cancel: cancel}
	e.jobs[key] = j
	e.tasks.Go(func() {
		defer cancel()
		err := e.score(jobCtx, j, studyID, version, rows.Paraphrases)
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.jobs[key] != j {
			return // it was stopped, and a newer job has its place
		}
		if e.ctx.Err() == nil { // or else the next start goes on with it
			err = errors.Join(err, writer.Delete(&key).Error)
		}
		if j.err = err; err == nil || jobCtx.Err() != nil {
			delete(e.jobs, key)
		}
	})
	return nil
}

// Resume goes on with the scoring that was under way when the server last stopped.
func (e *Estimator) Resume(ctx context.Context) error {
	var unfinished []jobKey
	err := e.studies.Reader(ctx).Order("study_id, version_id").Find(&unfinished).Error
	for _, row := range unfinished {
		err = errors.Join(err, e.Start(ctx, row.StudyID, row.VersionID))
	}
	return err
}

// Stop ends the scoring of a study by one version, or by all when versionID is empty.
func (e *Estimator) Stop(studyID, versionID string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for key, j := range e.jobs {
		if key.StudyID == studyID && (versionID == "" || key.VersionID == versionID) {
			j.ending = true
			j.cancel()
		}
	}
}

func (e *Estimator) score(
	ctx context.Context, j *job, studyID string, version *runs.Version, paraphrases []studydata.Paraphrase,
) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("scoring panicked: %v", cause)
		}
	}()
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	stored, err := e.scores(ctx, studyID, version)
	unscored := slices.DeleteFunc(slices.Clone(paraphrases), func(p studydata.Paraphrase) bool {
		return stored.has(p.Number)
	})
	if err != nil || len(unscored) == 0 {
		return err
	}
	engine, err := e.catalog.StartVersion(ctx, version, e.scoring)
	if err != nil {
		return err
	}
	defer engine.Close()
	e.locked(func() { j.began = time.Now() })
	for chunk := range slices.Chunk(unscored, chunkSize) {
		sentences, inputs := inputsOf(chunk)
		scores, err := engine.Score(ctx, sentences, inputs)
		if err != nil {
			return err
		}
		if err := e.store(ctx, studyID, version, chunk, scores); err != nil {
			return err
		}
		e.locked(func() { j.scored += len(chunk) })
	}
	return nil
}

func (e *Estimator) locked(change func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change()
}

// inputsOf pairs each paraphrase with its original, which is what "correct" is about, and not with its prompt.
func inputsOf(paraphrases []studydata.Paraphrase) (sentences []string, inputs []scorer.Input) {
	places := map[string]int32{}
	place := func(sentence string) int32 {
		if _, known := places[sentence]; !known {
			places[sentence], sentences = int32(len(sentences)), append(sentences, sentence)
		}
		return places[sentence]
	}
	for _, p := range paraphrases {
		inputs = append(inputs, scorer.Input{A: place(p.Original), B: place(p.Text)})
	}
	return sentences, inputs
}
