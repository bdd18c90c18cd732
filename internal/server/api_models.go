package server

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"parascope/internal/runs"
)

// VersionList is every version of every model, the newest first.
type VersionList struct {
	Versions []runs.Version `json:"versions"`
}

func (s *Server) routeModelAPI(api huma.API) {
	register(s, api, call{method: http.MethodPost, path: "/models", summary: "Add a model version", creates: true, fields: map[string]string{
		"source":         "hf:owner/name[@revision], in place of files",
		"name":           "A name in use gets that model's next version. Default: the folder's or archive's name",
		"trained_on":     "Families, such as QQP + PAWS",
		"kind":           "cross-encoder or bi-encoder. Default: as the folder says",
		"positive_label": "The label that means a paraphrase. Default: found by name",
		"score_range":    "LOW,HIGH of a regression head",
		"max_length":     "The tokens at which an input is cut. Default: the model's limit",
	}}, s.createVersion)

	register(s, api, call{method: http.MethodGet, path: "/models", summary: "List model versions"},
		func(ctx context.Context, _ *struct{}) (*answer[VersionList], error) {
			versions, err := s.Catalog.FindVersions(ctx, "")
			return respond(VersionList{versions}, err)
		})

	register(s, api, call{method: http.MethodGet, path: "/models/{id}", summary: "Get a model version"},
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
	return respond(s.addModel(ctx, folder, versionDetails(form.Fields, folder), modelChoices(form.Fields), nil))
}
