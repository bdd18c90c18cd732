package api

import (
	"context"

	"parascope/internal/dataset/audit"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
)

// AuditAnswer is a dataset's audit, as `dashboard audit --json` prints it.
type AuditAnswer struct {
	audit.Report
	Against []OverlapAnswer `json:"against"`
}

// OverlapAnswer is what the dataset shares with another.
type OverlapAnswer struct {
	analysis.Shared
	Finding string `json:"finding"`
}

// AuditExamples is a page of the pairs behind a figure of the audit.
type AuditExamples struct {
	Total    int             `json:"total"`
	Examples []audit.Example `json:"examples"`
}

// AugmentAnswer is the new dataset, which after a split is the training side.
type AugmentAnswer struct {
	DatasetAnswer
	HeldOut *DatasetAnswer `json:"held_out"`
}

// TrainingSetChoice names the dataset that a version was trained on.
type TrainingSetChoice struct {
	Dataset string `json:"dataset" doc:"A dataset's id, or empty to go by the version's parameters again"`
}

// TrainingSetAnswer is what is known of a version's training set.
type TrainingSetAnswer struct {
	KnownBy  runs.Basis     `json:"known_by" enum:"chosen,hash,name,family,unknown"`
	Datasets []runs.Dataset `json:"datasets" doc:"The training set or, by family, every dataset that could be it"`
}

// Audited is the input of an operation on a dataset's audit.
type Audited struct {
	ByID
	Against string `query:"against" doc:"The id of a dataset to find shared pairs and sentences with"`
}

func (a *Runs) mountAudit() {
	register(a.API, create("/datasets/augment", "Augment or split datasets"), a.createAugmented)
	register(a.API, get("/datasets/{id}/audit", "Audit a dataset"), a.describeAudit)
	register(a.API, get("/datasets/{id}/audit/examples", "List the pairs behind an audit"), a.listAuditExamples)
	register(a.API, get("/runs/{id}/audit", "Set a run against its training set and repeats"),
		ofView(a, analysis.View.Audit))
	register(a.API, get("/models/{id}/training-set", "Get the training set of a version"), a.describeTrainingSet)
	register(a.API, post("/models/{id}/training-set", "Name the training set of a version"),
		func(ctx context.Context, in *withBody[TrainingSetChoice]) (*answer[TrainingSetAnswer], error) {
			if err := a.Catalog.SetTrainingSet(ctx, in.ID, in.Body.Dataset); err != nil {
				return nil, err
			}
			return a.describeTrainingSet(ctx, &in.ByID)
		})
}

func (a *Runs) createAugmented(
	ctx context.Context, in *struct{ Body runs.Augmentation },
) (*answer[AugmentAnswer], error) {
	training, heldOut, err := a.Catalog.AugmentDatasets(ctx, in.Body)
	if err != nil {
		return nil, err
	}
	made, err := a.describeMade(ctx, training)
	if err != nil {
		return nil, err
	}
	both := AugmentAnswer{DatasetAnswer: *made}
	if heldOut != nil {
		both.HeldOut, err = a.describeMade(ctx, heldOut)
	}
	return respond(both, err)
}

func (a *Runs) describeMade(ctx context.Context, record *runs.Dataset) (*DatasetAnswer, error) {
	described, err := a.describeDataset(ctx, &ByID{record.ID})
	if err != nil {
		return nil, err
	}
	described.Body.Existing = record.Existing
	return &described.Body, nil
}

func (a *Runs) describeAudit(ctx context.Context, in *Audited) (*answer[AuditAnswer], error) {
	view, err := a.Analyst.AuditDataset(ctx, in.ID, in.Against)
	if err != nil {
		return nil, err
	}
	found := AuditAnswer{*view.Report, []OverlapAnswer{}}
	if other := view.Against; other != nil {
		found.Against = append(found.Against, OverlapAnswer{*other, other.Finding(other.DatasetName).Text})
	}
	return respond(found, nil)
}

func (a *Runs) listAuditExamples(ctx context.Context, in *struct {
	Audited
	audit.Query
	Paged
}) (*answer[AuditExamples], error) {
	found, err := a.Analyst.AuditedPairs(ctx, in.ID, in.Against, in.Query)
	if err != nil {
		return nil, err
	}
	return respond(AuditExamples{len(found.Rows), found.Page(in.Offset, in.Limit)}, nil)
}

func (a *Runs) describeTrainingSet(ctx context.Context, in *ByID) (*answer[TrainingSetAnswer], error) {
	version, err := a.Catalog.FindVersion(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	basis, found, err := a.Catalog.FindTrainingSets(ctx, version)
	return respond(TrainingSetAnswer{basis, append([]runs.Dataset{}, found...)}, err)
}
