package evaluator

import (
	"context"
	"errors"
	"io"

	"parascope/internal/base/fault"
	"parascope/internal/condition"
	"parascope/internal/dataset"
	"parascope/internal/dataset/export"
	"parascope/internal/metrics"
	"parascope/internal/metrics/threshold"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/scorer/uploaded"
)

// WriteInputs lists what a model that runs elsewhere must score.
func WriteInputs(w io.Writer, format export.Format, suite condition.Suite) error {
	inputs := suite.Inputs()
	return uploaded.WriteInputs(w, format, inputs.Sentences, inputs.List)
}

// Upload is a file of scores for the inputs that WriteInputs listed.
type Upload struct {
	File      scorer.Source
	DatasetID string
	Settings  runs.Settings
	// VersionID is a version that is scored elsewhere. If it is empty, NewVersion describes one to add.
	VersionID  string
	NewVersion runs.NewVersion
	scores     *scorer.Model // in place of the file
}

// SubmitScores stores uploaded scores as a finished run.
func (q *Queue) SubmitScores(ctx context.Context, upload Upload, data *dataset.Dataset) (run *runs.Run, err error) {
	version := &runs.Version{Runner: uploaded.Kind.Name}
	if upload.VersionID == "" {
		if version.Model, err = q.catalog.FindModelNamed(ctx, upload.NewVersion.Name); err != nil {
			return nil, err
		}
		version.Number = version.Model.LastNumber + 1
	} else {
		if version, err = q.catalog.FindVersion(ctx, upload.VersionID); err != nil {
			return nil, err
		}
		if !version.Scorer().ScoredElsewhere {
			return nil, fault.Invalid.Errorf(
				"%s is scored here: start a run of it, or give these scores another model's name", version.Label())
		}
	}
	task := Task{
		Data: data, Conditions: upload.Settings.Conditions, Kind: uploaded.Kind,
		Decide: func(scores metrics.Scores) (threshold.Point, error) {
			if given := upload.Settings.Threshold; given != nil {
				return threshold.At(*given), nil
			}
			return q.catalog.DecideThreshold(ctx, version, data.Hash(), scores, upload.Settings.Fit)
		},
	}
	if task.Model = upload.scores; task.Model == nil {
		if task.Model, err = task.Kind.Open(upload.File); err != nil {
			return nil, err
		}
	}
	result, err := Evaluate(ctx, task)
	if err != nil {
		return nil, err
	}
	err = q.catalog.Change(ctx, func(tx runs.Tx) error {
		if upload.VersionID == "" {
			if version, err = tx.CreateVersion(task.Kind, upload.NewVersion); err != nil {
				return err
			}
		}
		if run, err = tx.CreateRun(version, upload.DatasetID, upload.Settings); err != nil {
			return err
		}
		if err := result.store(tx, run); err != nil {
			return err
		}
		return q.announce(ctx, tx, run)
	})
	return run, err
}

func (r *Result) store(tx runs.Tx, run *runs.Run) error {
	all := scorer.Shard{Inputs: r.inputs.List, Work: int64(len(r.inputs.List))}
	if err := errors.Join(tx.StoreSuite(run, r.suite), tx.ReplaceShards(run, []scorer.Shard{all})); err != nil {
		return err
	}
	if _, err := tx.StoreScores(run, 0, all, r.inputs.Scores); err != nil {
		return err
	}
	run.Scoring = r.Report.Provenance.Info
	if err := tx.Complete(run, r.Report); err != nil {
		return err
	}
	return tx.SaveRun(run)
}
