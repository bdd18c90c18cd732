package api

import (
	"context"

	"parascope/internal/base/fault"
	"parascope/internal/dataset"
	"parascope/internal/evaluator"
	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
)

// PairEdits asks for a dataset's next version.
type PairEdits struct {
	Edits []PairEdit `json:"edits" doc:"They are made to the newest version, by their text"`
	Note  string     `json:"note,omitempty" doc:"Why, to be shown as the version's source"`
}

// PairEdit holds for every copy of a pair, in either order. A pair that the dataset lacks is added.
type PairEdit struct {
	Sentence1 string            `json:"sentence1"`
	Sentence2 string            `json:"sentence2"`
	Label     *dataset.Label    `json:"label,omitempty" minimum:"-1" maximum:"1" doc:"1, 0, or -1 for no label"`
	Remove    bool              `json:"remove,omitempty" doc:"In place of a label"`
	Columns   map[string]string `json:"columns,omitempty" doc:"Values for your own columns"`
}

// DatasetDiff is a page of the pairs in which two versions differ.
type DatasetDiff struct {
	From runs.Dataset `json:"from"`
	dataset.Tally
	Total   int              `json:"total"`
	Changes []dataset.Change `json:"changes"`
}

// Moving asks for the runs of a dataset's earlier versions.
type Moving struct {
	Services bool `json:"services,omitempty" doc:"Also move runs at services, which sends them any new sentences"`
}

// MovedRuns says what came of each.
type MovedRuns struct {
	Runs []evaluator.Moved `json:"runs"`
}

// TwoVersions is the input of an operation on a version of a dataset and an earlier one.
type TwoVersions struct {
	ByID
	From int `query:"from" minimum:"0" doc:"The number of the other version. Default: the one before"`
}

type diffInput struct {
	TwoVersions
	Paged
}

type shiftInput struct {
	TwoVersions
	Figure string `query:"figure" doc:"Default: as for the leaderboard"`
}

func (a *Runs) mountDatasetVersions() {
	find := a.Catalog.FindDataset
	register(a.API, get("/datasets/{id}/versions", "List the versions of a dataset"), onRecord(find,
		func(ctx context.Context, record *runs.Dataset, in *pagedByID) (*answer[DatasetList], error) {
			all, err := a.Catalog.FindDatasetVersions(ctx, record.SeriesID)
			return respond(DatasetList{len(all), partOf(all, in.Paged)}, err)
		}))
	register(a.API, create("/datasets/{id}/versions", "Edit the pairs of a dataset"), onRecord(find, a.editPairs))
	register(a.API, create("/datasets/{id}/restore", "Restore a version of a dataset"),
		ofRecord(find, a.Catalog.RestoreDataset))
	register(a.API, get("/datasets/{id}/diff", "List what a version of a dataset changed"), onRecord(find,
		func(ctx context.Context, record *runs.Dataset, in *diffInput) (*answer[DatasetDiff], error) {
			from, err := a.otherVersion(ctx, record, in.From)
			if err != nil {
				return nil, err
			}
			changes, err := a.Analyst.Diff(from, record)
			return respond(DatasetDiff{*from, dataset.TallyOf(changes), len(changes), partOf(changes, in.Paged)}, err)
		}))
	register(a.API, post("/datasets/{id}/move-runs", "Move runs to a version of a dataset"), onRecord(find,
		func(ctx context.Context, record *runs.Dataset, in *withBody[Moving]) (*answer[MovedRuns], error) {
			moved, err := a.Queue.MoveRuns(ctx, record, in.Body.Services)
			return respond(MovedRuns{moved}, err)
		}))
	register(a.API, get("/datasets/{id}/leaderboard-change", "See how a version changed the leaderboard"), onRecord(find,
		func(ctx context.Context, record *runs.Dataset, in *shiftInput) (*answer[analysis.Shift], error) {
			from, err := a.otherVersion(ctx, record, in.From)
			if err != nil {
				return nil, err
			}
			return respond(a.Analyst.Shift(ctx, from, record, metrics.Key(in.Figure)))
		}))
}

func (a *Runs) otherVersion(ctx context.Context, record *runs.Dataset, number int) (*runs.Dataset, error) {
	other, err := a.Analyst.EarlierVersion(ctx, record, number)
	if other == nil && err == nil {
		err = fault.NotFound.Errorf("%s has no earlier version", record.Label())
	}
	return other, err
}

func (a *Runs) editPairs(
	ctx context.Context, record *runs.Dataset, in *withBody[PairEdits],
) (*answer[*runs.Dataset], error) {
	var edits []dataset.Edit
	for i, asked := range in.Body.Edits {
		if (asked.Label != nil) == asked.Remove {
			return nil, fault.Invalid.Errorf("edit %d needs either a label or \"remove\": true", i+1)
		}
		edit := dataset.Edit{A: asked.Sentence1, B: asked.Sentence2, Remove: asked.Remove, Columns: asked.Columns}
		if !asked.Remove {
			edit.Label = *asked.Label
		}
		edits = append(edits, edit)
	}
	return respond(a.Catalog.EditPairs(ctx, record.SeriesID, in.Body.Note, edits))
}
