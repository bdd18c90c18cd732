package server

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"parascope/internal/dataset"
	"parascope/internal/metrics/explore"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
)

// DatasetAnswer is a dataset with how its file was read.
type DatasetAnswer struct {
	runs.Dataset
	Layout       dataset.Layout `json:"layout"`
	Parts        []dataset.Part `json:"parts"`
	SkippedLines []dataset.Skip `json:"skipped_lines"`
	Warnings     []string       `json:"warnings"`
	Origin       *runs.Origin   `json:"origin,omitempty" doc:"How it was made, if from other datasets"`
}

// DatasetList is a page of datasets, the newest first.
type DatasetList struct {
	Total    int            `json:"total"`
	Datasets []runs.Dataset `json:"datasets"`
}

// Concatenation asks for several datasets as one.
type Concatenation struct {
	Datasets []string `json:"datasets" doc:"Their ids, in order"`
	Name     string   `json:"name,omitempty"`
}

// DatasetEdit changes what it names.
type DatasetEdit struct {
	Name   string `json:"name,omitempty"`
	Family string `json:"family,omitempty"`
}

func (s *Server) routeDatasetAPI(api huma.API) {
	register(s, api, call{method: http.MethodPost, path: "/datasets", summary: "Add a dataset", creates: true, fields: map[string]string{
		"source":        "hf://datasets/owner/name/path, in place of a file",
		"name":          "Default: the file's name",
		"family":        "Default: suggested from the file",
		"columns":       "A,B,LABEL by name or number; or one part for each",
		"positive":      "The labels that mean a paraphrase, with commas between; or one part for each",
		"positive_from": "The lowest graded score that means a paraphrase",
		"sheet":         "The worksheet, archive entry or JSON key to read",
		"encoding":      "The character set, if neither Unicode nor Windows-1252",
	}}, s.createDataset)

	register(s, api, call{method: http.MethodPost, path: "/datasets/concatenate", summary: "Concatenate datasets", creates: true},
		func(ctx context.Context, in *struct{ Body Concatenation }) (*answer[DatasetAnswer], error) {
			joined, err := s.Catalog.ConcatenateDatasets(ctx, in.Body.Name, in.Body.Datasets)
			if err != nil {
				return nil, err
			}
			return s.describeDataset(ctx, &ByID{joined.ID})
		})

	register(s, api, get("/datasets", "List datasets"),
		func(ctx context.Context, in *Named) (*answer[DatasetList], error) {
			records, err := s.Catalog.FindDatasets(ctx)
			page, total := pageNamed(records, in, func(record runs.Dataset) string { return record.Name })
			return respond(DatasetList{total, page}, err)
		})

	register(s, api, call{method: http.MethodPatch, path: "/datasets/{id}", summary: "Edit a dataset"}, s.editDataset)
	s.registerDeletion(api, "/datasets/{id}", "Delete a dataset with its runs", func(id string) runs.Target { return runs.Target{DatasetID: id} })
	register(s, api, get("/datasets/{id}/leaderboard", "Rank the runs on a dataset"), s.rankRuns)
	register(s, api, get("/datasets/{id}/profile", "Get the profile of a dataset"),
		func(ctx context.Context, in *ByID) (*answer[explore.Profile], error) {
			_, data, err := s.loadDataset(ctx, in.ID)
			if err != nil {
				return nil, err
			}
			return respond(data.Index.Profile(), nil)
		})

	register(s, api, get("/datasets/{id}", "Get a dataset"), s.describeDataset)

	register(s, api, get("/datasets/{id}/pairs", "Download the pairs of a dataset"),
		func(ctx context.Context, in *Download) (*huma.StreamResponse, error) {
			record, data, err := s.loadDataset(ctx, in.ID)
			if err != nil {
				return nil, err
			}
			return s.download(record.Name, in.Format, func(w io.Writer) error { return report.WritePairs(w, in.Format, data.Dataset) }), nil
		})

	register(s, api, get("/datasets/{id}/inputs", "Download the inputs to score elsewhere"), s.downloadInputs)
}

func (s *Server) createDataset(ctx context.Context, in *Streamed) (*answer[DatasetAnswer], error) {
	form, err := s.receive(in.request)
	defer form.remove()
	if err != nil {
		return nil, err
	}
	if err := form.checkSource(); err != nil {
		return nil, err
	}
	opts, err := datasetOptions(form.Fields)
	if err != nil {
		return nil, err
	}
	opts.Columns, opts.Positive = splitList(opts.Columns), splitList(opts.Positive)
	file, err := s.datasetFile(ctx, form, nil)
	if err != nil {
		return nil, err
	}
	data, err := s.Intake.ReadDataset(file, opts)
	if err != nil {
		return nil, err
	}
	twins, err := s.Catalog.FindDatasetsByHash(ctx, data.Hash())
	if err != nil {
		return nil, err
	}
	if len(twins) > 0 && form.Fields.Get("name")+form.Fields.Get("family") == "" {
		twins[0].Existing = true
		return datasetAnswer(&twins[0], data), nil
	}
	record, err := s.Catalog.CreateDataset(ctx, datasetDetails(form.Fields, file, data), file.Source, data)
	if err != nil {
		return nil, err
	}
	return datasetAnswer(record, data), nil
}

// splitList reads a list given in one part as its flag would be read.
func splitList(parts []string) []string {
	if len(parts) == 1 {
		if items, err := csv.NewReader(strings.NewReader(parts[0])).Read(); err == nil {
			return items
		}
	}
	return parts
}

func (s *Server) describeDataset(ctx context.Context, in *ByID) (*answer[DatasetAnswer], error) {
	record, data, err := s.loadDataset(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	described := datasetAnswer(record, data.Dataset)
	described.Body.Origin, err = s.Catalog.FindOrigin(ctx, record, data.Parts)
	return described, err
}

func (s *Server) editDataset(ctx context.Context, in *withBody[DatasetEdit]) (*answer[DatasetAnswer], error) {
	record, err := s.Catalog.FindDataset(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	details := runs.DatasetDetails{Name: cmp.Or(in.Body.Name, record.Name), Family: cmp.Or(in.Body.Family, record.Family)}
	if err := s.Catalog.UpdateDataset(ctx, in.ID, details); err != nil {
		return nil, err
	}
	return s.describeDataset(ctx, &in.ByID)
}

func datasetAnswer(record *runs.Dataset, data *dataset.Dataset) *answer[DatasetAnswer] {
	return &answer[DatasetAnswer]{DatasetAnswer{
		Dataset: *record, Layout: data.Layout, Parts: data.Parts,
		SkippedLines: append([]dataset.Skip{}, data.Skipped...), Warnings: append([]string{}, data.Warnings...),
	}}
}
