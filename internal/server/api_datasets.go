package server

import (
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"parascope/internal/dataset"
	"parascope/internal/evaluator"
	"parascope/internal/report"
	"parascope/internal/runs"
)

// DatasetAnswer is a dataset with how its file was read.
type DatasetAnswer struct {
	runs.Dataset
	Layout       dataset.Layout `json:"layout"`
	Parts        []dataset.Part `json:"parts"`
	SkippedLines []dataset.Skip `json:"skipped_lines"`
	Warnings     []string       `json:"warnings"`
}

// DatasetList is every dataset, the newest first.
type DatasetList struct {
	Datasets []runs.Dataset `json:"datasets"`
}

// Concatenation asks for several datasets as one.
type Concatenation struct {
	Datasets []string `json:"datasets" doc:"Their ids, in order"`
	Name     string   `json:"name,omitempty"`
}

func (s *Server) routeDatasetAPI(api huma.API) {
	register(s, api, call{method: http.MethodPost, path: "/datasets", summary: "Add a dataset", creates: true, fields: map[string]string{
		"source":        "hf://datasets/owner/name/path, in place of a file",
		"name":          "Default: the file's name",
		"family":        "Default: suggested from the file",
		"columns":       "A,B,LABEL by name or number; or one part for each",
		"positive":      "A label that means a paraphrase; repeat the part for several",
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

	register(s, api, call{method: http.MethodGet, path: "/datasets", summary: "List datasets"},
		func(ctx context.Context, _ *struct{}) (*answer[DatasetList], error) {
			records, err := s.Catalog.FindDatasets(ctx)
			return respond(DatasetList{records}, err)
		})

	register(s, api, call{method: http.MethodGet, path: "/datasets/{id}", summary: "Get a dataset"}, s.describeDataset)

	register(s, api, call{method: http.MethodGet, path: "/datasets/{id}/pairs", summary: "Download the pairs of a dataset"},
		func(ctx context.Context, in *Download) (*huma.StreamResponse, error) {
			record, data, err := s.loadDataset(ctx, in.ID)
			if err != nil {
				return nil, err
			}
			return s.download(record.Name, in.Format, func(w io.Writer) error { return report.WritePairs(w, in.Format, data) }), nil
		})

	register(s, api, call{method: http.MethodGet, path: "/datasets/{id}/inputs", summary: "Download the inputs to score elsewhere"},
		func(ctx context.Context, in *Download) (*huma.StreamResponse, error) {
			record, data, err := s.loadDataset(ctx, in.ID)
			if err != nil {
				return nil, err
			}
			return s.download(record.Name+" inputs", in.Format, func(w io.Writer) error { return evaluator.WriteInputs(w, in.Format, data) }), nil
		})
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
	if len(opts.Columns) == 1 {
		opts.Columns = strings.Split(opts.Columns[0], ",")
	}
	file, err := s.datasetFile(ctx, form, nil)
	if err != nil {
		return nil, err
	}
	data, err := s.Intake.ReadDataset(file, opts)
	if err != nil {
		return nil, err
	}
	record, err := s.Catalog.CreateDataset(ctx, datasetDetails(form.Fields, file, data), file.Source, data)
	if err != nil {
		return nil, err
	}
	return datasetAnswer(record, data), nil
}

func (s *Server) describeDataset(ctx context.Context, in *ByID) (*answer[DatasetAnswer], error) {
	record, data, err := s.loadDataset(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return datasetAnswer(record, data), nil
}

func datasetAnswer(record *runs.Dataset, data *dataset.Dataset) *answer[DatasetAnswer] {
	return &answer[DatasetAnswer]{DatasetAnswer{
		Dataset: *record, Layout: data.Layout, Parts: data.Parts,
		SkippedLines: append([]dataset.Skip{}, data.Skipped...), Warnings: append([]string{}, data.Warnings...),
	}}
}
