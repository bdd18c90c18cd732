package api

import (
	"cmp"
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"parascope/internal/dataset/export"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
)

// TestCaseRow is a case with the id by which it is struck out.
type TestCaseRow struct {
	ID string `json:"id"`
	report.TestCase
}

// TestCasePage is a part of the cases found, those furthest from the right verdict first.
type TestCasePage struct {
	Cases  []TestCaseRow     `json:"cases"`
	Total  int               `json:"total"`
	Struck []runs.StruckCase `json:"struck" doc:"The cases that count in no run on these pairs"`
}

// TestsAnswer is a model's own tests and its regression suite.
type TestsAnswer struct {
	runs.ModelTests
	Pins []runs.Pin `json:"pins"`
}

type byPair struct {
	ByID
	Pair string `path:"pair"`
}

func (a *Runs) mountTests() {
	register(a.API, get("/runs/{id}/tests", "Find the cases of a run's behavioural tests"), onView(a, a.findTestCases))
	register(a.API, get("/runs/{id}/test-cases", "Download every case of a run's behavioural tests"),
		onView(a, func(ctx context.Context, view analysis.View, in *struct {
			AtThreshold
			Format export.Format `query:"format" enum:"csv,jsonl,parquet" default:"csv"`
		}) (*huma.StreamResponse, error) {
			cases, err := view.TestCases(ctx)
			return a.download(runFileName(view.Run)+" test cases", in.Format, func(w io.Writer) error {
				return report.WriteTestCases(w, in.Format, cases)
			}), err
		}))
	register(a.API, get("/runs/{id}/diagnosis", "Get where a run goes wrong"),
		ofView(a, func(view analysis.View, ctx context.Context) (*analysis.Diagnosis, error) {
			result, err := view.Report(ctx)
			if err != nil {
				return nil, err
			}
			found, err := view.Diagnose(ctx, result.Summary)
			return cmp.Or(found, &analysis.Diagnosis{}), err
		}))
	register(a.API, put("/runs/{id}/struck/{pair}", "Strike out a test case"), a.onPair(analysis.View.StrikeCase))
	register(a.API, remove("/runs/{id}/struck/{pair}", "Restore a test case"),
		a.onPair(func(view analysis.View, ctx context.Context, id string) error {
			return a.Catalog.Unstrike(ctx, &view.Run.Dataset, id)
		}))

	register(a.API, get("/models/{id}/tests", "Get a model's own tests and pinned pairs"), a.describeTests)
	register(a.API, put("/models/{id}/tests", "Set a model's own tests"),
		func(ctx context.Context, in *withBody[runs.ModelTests]) (*answer[TestsAnswer], error) {
			if err := a.Catalog.SaveTests(ctx, in.ID, in.Body); err != nil {
				return nil, err
			}
			return a.describeTests(ctx, &in.ByID)
		})
	register(a.API, post("/models/{id}/pins", "Pin a pair"),
		func(ctx context.Context, in *withBody[runs.Pin]) (*answer[*runs.Pin], error) {
			return respond(a.Catalog.AddPin(ctx, in.ID, in.Body))
		})
	register(a.API, remove("/models/{id}/pins/{pair}", "Unpin a pair"),
		func(ctx context.Context, in *byPair) (*struct{}, error) {
			return nil, a.Catalog.RemovePin(ctx, in.ID, in.Pair)
		})
}

func (a *Runs) onPair(
	change func(analysis.View, context.Context, string) error,
) func(context.Context, *byPair) (*struct{}, error) {
	return func(ctx context.Context, in *byPair) (*struct{}, error) {
		view, err := a.Analyst.View(ctx, in.ID, nil)
		if err != nil {
			return nil, err
		}
		return nil, change(view, ctx, in.Pair)
	}
}

func (a *Runs) findTestCases(ctx context.Context, view analysis.View, in *struct {
	AtThreshold
	Paged
	analysis.TestSearch
}) (*answer[TestCasePage], error) {
	found, err := view.TestCases(ctx)
	if err == nil {
		found, err = in.Find(found, view.Point.Value)
	}
	if err != nil {
		return nil, err
	}
	struck, err := a.Catalog.FindStruck(ctx, view.Run.Dataset.Hash)
	page := TestCasePage{[]TestCaseRow{}, len(found), append([]runs.StruckCase{}, struck...)}
	for _, c := range partOf(found, in.Paged) {
		page.Cases = append(page.Cases, TestCaseRow{runs.PairID(c.Sentence1, c.Sentence2), c})
	}
	return respond(page, err)
}

func (a *Runs) describeTests(ctx context.Context, in *ByID) (*answer[TestsAnswer], error) {
	version, err := a.Catalog.FindVersion(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	tests, pins, err := a.Catalog.FindTests(ctx, version.ModelID)
	return respond(TestsAnswer{tests, append([]runs.Pin{}, pins...)}, err)
}
