package server

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
)

// VersionList is a page of model versions, the newest first.
type VersionList struct {
	Total    int            `json:"total"`
	Versions []runs.Version `json:"versions"`
}

// HistoryAnswer is the newest run of each version of a model on one dataset.
type HistoryAnswer struct {
	Dataset    *runs.Dataset        `json:"dataset"`
	Runs       []RunRow             `json:"runs"`
	SeedGroups []analysis.SeedGroup `json:"seed_groups"`
}

// TrainingAnswer holds what trainer_state.json logged.
type TrainingAnswer struct {
	Curves []analysis.Curve `json:"curves"`
}

func (s *Server) routeModelAPI(api huma.API) {
	register(s, api, call{method: http.MethodPost, path: "/models", summary: "Add a model version", creates: true, fields: map[string]string{
		"source":         "hf:owner/name[@revision], in place of files",
		"name":           "A name in use gets that model's next version. Default: the folder's or archive's name",
		"trained_on":     "Families, such as QQP + PAWS, or empty for none. Default: those of the model's latest version",
		"notes":          "Free text",
		"param":          "NAME=VALUE; repeat the part for several. Versions that differ only by seed are grouped",
		"kind":           "cross-encoder or bi-encoder. Default: as the folder says",
		"positive_label": "The label that means a paraphrase. Default: found by name",
		"score_range":    "LOW,HIGH of a regression head",
		"max_length":     "The tokens at which an input is cut. Default: the model's limit",
	}}, s.createVersion)

	register(s, api, get("/models", "List model versions"),
		func(ctx context.Context, in *Named) (*answer[VersionList], error) {
			versions, err := s.Catalog.FindVersions(ctx, runs.VersionFilter{})
			page, total := pageNamed(versions, in, func(version runs.Version) string { return version.Model.Name })
			return respond(VersionList{total, page}, err)
		})

	register(s, api, call{method: http.MethodPatch, path: "/models/{id}", summary: "Edit a model version"},
		func(ctx context.Context, in *withBody[runs.VersionUpdate]) (*answer[*runs.Version], error) {
			if err := s.Catalog.UpdateVersion(ctx, in.ID, in.Body); err != nil {
				return nil, err
			}
			return respond(s.Catalog.FindVersion(ctx, in.ID))
		})

	s.registerDeletion(api, "/models/{id}", "Delete a model version with its runs", func(id string) runs.Target { return runs.Target{VersionID: id} })
	register(s, api, get("/models/{id}/history", "Follow a model across its versions"), s.describeHistory)
	register(s, api, get("/models/{id}/training", "Get the training curves of a version"),
		func(ctx context.Context, in *ByID) (*answer[TrainingAnswer], error) {
			version, err := s.Catalog.FindVersion(ctx, in.ID)
			if err != nil {
				return nil, err
			}
			curves, err := s.analyst.Training(version)
			return respond(TrainingAnswer{curves}, err)
		})

	register(s, api, get("/models/{id}", "Get a model version"),
		func(ctx context.Context, in *ByID) (*answer[*runs.Version], error) {
			return respond(s.Catalog.FindVersion(ctx, in.ID))
		})
}

func (s *Server) createVersion(ctx context.Context, in *Streamed) (*answer[*runs.Version], error) {
	form, err := s.receive(in.request)
	defer form.remove()
	if err != nil {
		return nil, err
	}
	if err := checkModelForm(form); err != nil {
		return nil, err
	}
	folder, err := s.modelFolder(ctx, form, nil)
	if err != nil {
		return nil, err
	}
	version, err := s.addModel(ctx, folder, form.Fields, modelChoices(form.Fields), nil)
	visitOf(ctx).unchanged = err == nil && version.Existing
	return respond(version, err)
}

func (s *Server) describeHistory(ctx context.Context, in *struct {
	ByID
	Dataset string `query:"dataset" doc:"A dataset's id. Default: the one that most versions were run on"`
}) (*answer[HistoryAnswer], error) {
	version, err := s.Catalog.FindVersion(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	history, err := s.analyst.History(ctx, version.ModelID, in.Dataset)
	return respond(HistoryAnswer{history.Dataset, newRunRows(history.Runs), append([]analysis.SeedGroup{}, history.Groups...)}, err)
}
