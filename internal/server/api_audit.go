package server

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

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

func (s *Server) routeAuditAPI(api huma.API) {
	register(s, api, call{method: http.MethodPost, path: "/datasets/augment", summary: "Augment or split datasets", creates: true}, s.createAugmented)
	register(s, api, get("/datasets/{id}/audit", "Audit a dataset"), s.describeAudit)
	register(s, api, get("/datasets/{id}/audit/examples", "List the pairs behind an audit"), s.listAuditExamples)
	register(s, api, get("/runs/{id}/audit", "Set a run against its training set and repeats"), s.describeRunAudit)
	register(s, api, get("/models/{id}/training-set", "Get the training set of a version"), s.describeTrainingSet)
	register(s, api, call{method: http.MethodPost, path: "/models/{id}/training-set", summary: "Name the training set of a version"},
		func(ctx context.Context, in *withBody[TrainingSetChoice]) (*answer[TrainingSetAnswer], error) {
			if err := s.Catalog.SetTrainingSet(ctx, in.ID, in.Body.Dataset); err != nil {
				return nil, err
			}
			return s.describeTrainingSet(ctx, &in.ByID)
		})
}

func (s *Server) createAugmented(ctx context.Context, in *struct{ Body runs.Augmentation }) (*answer[AugmentAnswer], error) {
	training, heldOut, err := s.Catalog.AugmentDatasets(ctx, in.Body)
	if err != nil {
		return nil, err
	}
	made, err := s.describeMade(ctx, training)
	if err != nil {
		return nil, err
	}
	both := AugmentAnswer{DatasetAnswer: *made}
	if heldOut != nil {
		both.HeldOut, err = s.describeMade(ctx, heldOut)
	}
	return respond(both, err)
}

func (s *Server) describeMade(ctx context.Context, record *runs.Dataset) (*DatasetAnswer, error) {
	described, err := s.describeDataset(ctx, &ByID{record.ID})
	if err != nil {
		return nil, err
	}
	described.Body.Existing = record.Existing
	return &described.Body, nil
}

func (s *Server) describeAudit(ctx context.Context, in *Audited) (*answer[AuditAnswer], error) {
	view, err := s.auditDataset(ctx, in.ID, in.Against)
	if err != nil {
		return nil, err
	}
	found := AuditAnswer{*view.Report, []OverlapAnswer{}}
	if other := view.Against; other != nil {
		found.Against = append(found.Against, OverlapAnswer{*other, other.Finding(other.DatasetName).Text})
	}
	return respond(found, nil)
}

func (s *Server) listAuditExamples(ctx context.Context, in *struct {
	Audited
	audit.Query
	Paged
}) (*answer[AuditExamples], error) {
	found, err := s.selectAuditExamples(ctx, in.ID, in.Against, in.Query)
	if err != nil {
		return nil, err
	}
	return respond(AuditExamples{len(found.Rows), found.Page(in.Offset, in.Limit)}, nil)
}

func (s *Server) describeRunAudit(ctx context.Context, in *AtThreshold) (*answer[*analysis.RunAudit], error) {
	threshold, err := parseThreshold(in.Threshold)
	if err != nil {
		return nil, err
	}
	view, err := s.analyst.View(ctx, in.ID, threshold)
	if err != nil {
		return nil, err
	}
	return respond(s.auditor.Run(ctx, view))
}

func (s *Server) describeTrainingSet(ctx context.Context, in *ByID) (*answer[TrainingSetAnswer], error) {
	version, err := s.Catalog.FindVersion(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	basis, found, err := s.Catalog.FindTrainingSets(ctx, version)
	return respond(TrainingSetAnswer{basis, append([]runs.Dataset{}, found...)}, err)
}
