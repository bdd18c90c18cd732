package api

import (
	"cmp"
	"context"
	"io"
	"net/url"

	"github.com/danielgtaylor/huma/v2"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/metrics/explore"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
	"parascope/internal/server/uploads"
)

// registerDeletion takes the kind of record as site.RemovalTarget names it.
func (a *Runs) registerDeletion(path, summary, kind string) {
	register(a.API, remove(path, summary), func(ctx context.Context, in *Deletion) (*answer[*runs.Removal], error) {
		return a.delete(ctx, site.RemovalTarget(url.Values{kind: {in.ID}}), in.DryRun)
	})
}

func (a *Runs) delete(ctx context.Context, target runs.Target, dryRun bool) (*answer[*runs.Removal], error) {
	target, err := a.Analyst.FindLeaks(ctx, target)
	if err != nil {
		return nil, err
	}
	if dryRun {
		site.VisitOf(ctx).Unchanged = true
		return respond(a.Catalog.PlanRemoval(ctx, target))
	}
	return respond(a.Queue.Remove(ctx, target))
}

type datasetDeletion struct {
	Deletion
	AllVersions bool `query:"all_versions" doc:"Delete its other versions too"`
}

// DatasetAnswer is a dataset with how its file was read.
type DatasetAnswer struct {
	runs.Dataset
	Layout       dataset.Layout `json:"layout"`
	Parts        []dataset.Part `json:"parts"`
	SkippedLines []dataset.Skip `json:"skipped_lines"`
	Warnings     []string       `json:"warnings"`
	Origin       *runs.Origin   `json:"origin,omitempty" doc:"How it was made, if from other datasets"`
}

// DatasetList is a page of datasets, each in its newest version, the newest first.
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

func (a *Runs) mountDataset() {
	register(a.API, create("/datasets", "Add a dataset").withForm(map[string]string{
		"source":        "hf://datasets/owner/name/path, in place of a file",
		"name":          "Default: the file's name. Under a name in use, a changed file becomes the next version",
		"next_version":  "true makes it that even if it has little in common with the dataset",
		"family":        "Default: suggested from the file",
		"columns":       "A,B,LABEL by name or number; or one part for each",
		"positive":      "The labels that mean a paraphrase, with commas between; or one part for each",
		"positive_from": "The lowest graded score that means a paraphrase",
		"sheet":         "The worksheet, archive entry or JSON key to read",
		"encoding":      "The character set, if it is not UTF-8",
		"header":        "yes or no, for whether the first row names the columns",
		"lines":         "true reads each line of a text file as one sentence of a list",
		"skip_bad_rows": "true goes on even if over 1% of a file's rows cannot be read",
		"negative":      "The labels that mean no paraphrase. Default: the others",
		"unlabelled":    "Labels that mean no label; (empty) is an empty cell",
		"aligned":       "true reads two files line by line as the sentences, and a third as the labels",
		"placeholders":  "keep or skip, for pairs with a sentence such as [deleted]",
	}), onUpload(a.Importer, a.createDataset))

	register(a.API, create("/datasets/concatenate", "Concatenate datasets"),
		func(ctx context.Context, in *struct{ Body Concatenation }) (*answer[DatasetAnswer], error) {
			joined, err := a.Catalog.ConcatenateDatasets(ctx, in.Body.Name, in.Body.Datasets)
			if err != nil {
				return nil, err
			}
			return a.describeDataset(ctx, &ByID{joined.ID})
		})

	register(a.API, get("/datasets", "List datasets"),
		func(ctx context.Context, in *Named) (*answer[DatasetList], error) {
			records, err := a.Catalog.FindDatasets(ctx)
			if in.Name != "" && err == nil {
				var named *runs.Dataset
				records = records[:0]
				if named, err = a.Catalog.FindDatasetNamed(ctx, in.Name); named != nil {
					records = append(records, *named)
				}
			}
			records = runs.OfProject(ctx, records)
			return respond(DatasetList{len(records), partOf(records, in.Paged)}, err)
		})

	register(a.API, patch("/datasets/{id}", "Edit a dataset"), onRecord(a.Catalog.FindDataset, a.editDataset))
	register(a.API, remove("/datasets/{id}", "Delete a dataset with its runs"),
		func(ctx context.Context, in *datasetDeletion) (*answer[*runs.Removal], error) {
			return a.delete(ctx, runs.Target{DatasetID: in.ID, AllVersions: in.AllVersions}, in.DryRun)
		})
	register(a.API, get("/datasets/{id}/leaderboard", "Rank the runs on a dataset"), a.rankRuns)
	register(a.API, get("/datasets/{id}/profile", "Get the profile of a dataset"),
		func(ctx context.Context, in *ByID) (*answer[explore.Profile], error) {
			_, data, err := a.Analyst.Dataset(ctx, in.ID)
			if err != nil {
				return nil, err
			}
			return respond(data.Index.Profile(), nil)
		})

	register(a.API, get("/datasets/{id}", "Get a dataset"), a.describeDataset)

	register(a.API, get("/datasets/{id}/pairs", "Download the pairs of a dataset"),
		func(ctx context.Context, in *Download) (*huma.StreamResponse, error) {
			record, data, err := a.Analyst.Dataset(ctx, in.ID)
			if err != nil {
				return nil, err
			}
			return a.download(record.Label(), in.Format, func(w io.Writer) error {
				return report.WritePairs(w, in.Format, data.Dataset)
			}), nil
		})

	a.mountInputs(get("/datasets/{id}/inputs", "Download the inputs to score elsewhere"))
}

func (a *Runs) createDataset(ctx context.Context, form *uploads.Form, _ *Streamed) (*answer[DatasetAnswer], error) {
	record, data, err := a.Importer.AddDataset(ctx, form)
	if err == nil && record.Edited() { // so it is not the file as it came
		data, err = a.Catalog.LoadDataset(record)
	}
	if err != nil {
		return nil, err
	}
	return datasetAnswer(record, data), nil
}

func (a *Runs) describeDataset(ctx context.Context, in *ByID) (*answer[DatasetAnswer], error) {
	return describeStoredDataset(ctx, a.Catalog, a.Analyst, in.ID)
}

func (a *Runs) editDataset(
	ctx context.Context, record *runs.Dataset, in *withBody[DatasetEdit],
) (*answer[DatasetAnswer], error) {
	details := runs.DatasetDetails{Name: cmp.Or(in.Body.Name, record.Name), Family: cmp.Or(in.Body.Family, record.Family)}
	if err := a.Catalog.UpdateDataset(ctx, in.ID, details); err != nil {
		return nil, err
	}
	return a.describeDataset(ctx, &in.ByID)
}

func datasetAnswer(record *runs.Dataset, data *dataset.Dataset) *answer[DatasetAnswer] {
	return &answer[DatasetAnswer]{DatasetAnswer{
		Dataset: *record, Layout: data.Layout, Parts: data.Parts,
		SkippedLines: append([]dataset.Skip{}, data.Skipped...), Warnings: append([]string{}, data.Warnings...),
	}}
}

// Leaderboard ranks the newest run of each version.
type Leaderboard struct {
	Figure       metrics.Key            `json:"figure"`
	Places       []LeaderboardPlace     `json:"places"`
	LeftOut      int                    `json:"left_out" doc:"Runs below the top 20, or without this figure, or with other strangers"`
	Strangers    *int                   `json:"strangers,omitempty" doc:"For a ranking figure: the number that all of these runs have"`
	Warning      string                 `json:"warning,omitempty" doc:"Set where the runs differ in precision"`
	Disagreement *analysis.Disagreement `json:"disagreement,omitempty" doc:"Set where accuracy and ranking order the versions differently"`
}

// LeaderboardPlace is a run with the range of ranks that the paired tests cannot rule out.
type LeaderboardPlace struct {
	Rank  int          `json:"rank"`
	Best  int          `json:"best"`
	Worst int          `json:"worst"`
	Run   RunRow       `json:"run"`
	Cost  *report.Cost `json:"cost,omitempty" doc:"Of the run that did the scoring. Left out where it was never measured"`
}

func (a *Runs) rankRuns(ctx context.Context, in *struct {
	ByID
	Figure    string `query:"figure" doc:"Default: accuracy, or reverse_flips where there are no labels"`
	Strangers string `query:"strangers" doc:"For ranking figures, take the runs with this many. Default: the number that most versions have"`
}) (*answer[Leaderboard], error) {
	page, err := a.Analyst.Board(ctx, in.ID, metrics.Key(in.Figure), in.Strangers)
	if err != nil {
		return nil, err
	}
	board := Leaderboard{
		Figure: page.Figure.Key, Places: []LeaderboardPlace{}, LeftOut: page.LeftOut, Disagreement: page.Disagreement,
		Warning: page.Caution(),
	}
	if board.Figure.OfRanking() {
		board.Strangers = &page.Strangers
	}
	for _, place := range page.Places {
		board.Places = append(board.Places,
			LeaderboardPlace{place.Rank.Rank, place.Best, place.Worst, newRunRow(&place.Run), place.Cost})
	}
	return respond(board, nil)
}

func describeStoredDataset(
	ctx context.Context, catalog *runs.Catalog, analyst *analysis.Analyst, id string,
) (*answer[DatasetAnswer], error) {
	record, data, err := analyst.Dataset(ctx, id)
	if err != nil {
		return nil, err
	}
	described := datasetAnswer(record, data.Dataset)
	described.Body.Origin, err = catalog.FindOrigin(ctx, record)
	return described, err
}
