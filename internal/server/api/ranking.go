package api

import (
	"cmp"
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"parascope/internal/condition"
	"parascope/internal/dataset/export"
	"parascope/internal/evaluator"
	"parascope/internal/metrics"
	"parascope/internal/metrics/explore"
	"parascope/internal/metrics/report"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
)

// RankedScores is the input of an operation on a run's queries or strangers. It describes parameters that are read
// from the URL itself, as the pages do.
type RankedScores struct {
	AtThreshold
	Paged
	Streamed
	Scores string `query:"scores" doc:"bow, for the baseline's in place of the run's own"`
}

type queryListInput struct {
	RankedScores
	Show    string `query:"show" doc:"qualified, the default; outscored, where the sentence itself is not first; or all"`
	Figure  string `query:"figure" doc:"Worst first by pairwise_accuracy, mrr, map, ndcg or p_at_1. Default: map"`
	Search  string `query:"q" doc:"Words that must all occur in the query"`
	Against string `query:"against" doc:"The id of a run with the same pairs and strangers. The queries that lost the most come first"`
}

type queryInput struct {
	RankedScores
	Number  int    `path:"number"`
	Against string `query:"against" doc:"The id of a run with the same pairs and strangers"`
}

type caseListInput struct {
	RankedScores
	Outcome     string `query:"outcome" doc:"A figure that counts them, such as stranger_accepted or stranger_over_identical"`
	Search      string `query:"q" doc:"Words that must all occur"`
	ScoreAbove  string `query:"score_above"`
	ScoreTo     string `query:"score_to"`
	MarginAbove string `query:"margin_above" doc:"Bounds f(s, s') - f(s, s)"`
	MarginTo    string `query:"margin_to"`
}

func (a *Runs) mountRanking() {
	register(a.API, get("/runs/{id}/ranking", "List the queries of a run, worst first"), onView(a, a.findQueries))
	register(a.API, get("/runs/{id}/ranking/{number}", "Get a query with its candidates in order"),
		onView(a, a.describeQuery))
	for _, c := range condition.Judged() {
		if c.Name == metrics.Strangers {
			mountCases(a, c, newStrangerPage)
		} else {
			mountCases(a, c, func(page explore.CasePage) explore.CasePage { return page })
		}
	}
	a.mountSearch()
	register(a.API, get("/runs/{id}/candidates", "Download every query's candidates"),
		a.downloadScores(" candidates", report.WriteCandidates))
}

func mountCases[Page any](a *Runs, c *condition.Condition, publish func(explore.CasePage) Page) {
	register(a.API, get("/runs/{id}/"+c.Name, "Find the "+c.Name+" of a run"),
		onView(a, func(ctx context.Context, view analysis.View, in *caseListInput) (*answer[Page], error) {
			page, err := view.FindCases(ctx, c, in.request.Request.URL.Query(), in.Offset, in.Limit)
			return respond(publish(page), err)
		}))
}

// StrangerPage is a part of the strangers found.
type StrangerPage struct {
	Rows  []report.Stranger `json:"strangers"`
	Total int               `json:"total"`
}

func newStrangerPage(cases explore.CasePage) StrangerPage {
	page := StrangerPage{make([]report.Stranger, len(cases.Rows)), cases.Total}
	for i, row := range cases.Rows {
		page.Rows[i] = report.Stranger(row)
	}
	return page
}

func (a *Runs) findQueries(
	ctx context.Context, view analysis.View, in *queryListInput,
) (*answer[explore.QueryPage], error) {
	values := in.request.Request.URL.Query()
	search, err := explore.ParseQuerySearch(values)
	if err != nil {
		return nil, err
	}
	queries, _, err := view.Queries(ctx, values)
	if err != nil {
		return nil, err
	}
	return respond(queries.Find(search, in.Offset, in.Limit), nil)
}

func (a *Runs) describeQuery(
	ctx context.Context, view analysis.View, in *queryInput,
) (*answer[explore.QueryDetail], error) {
	queries, _, err := view.Queries(ctx, in.request.Request.URL.Query())
	if err != nil {
		return nil, err
	}
	return respond(queries.Candidates(in.Number, in.Offset, in.Limit))
}

// mountInputs adds the list of inputs, which has a parameter for each optional condition.
func (a *Runs) mountInputs(op operation) {
	register(a.API, op, a.downloadInputs)
	described := a.huma.OpenAPI().Paths[site.APIRoot+op.path].Get
	for _, c := range condition.Optional() {
		param := &huma.Param{
			Name: c.Name, In: "query", Schema: &huma.Schema{Type: "integer", Format: "int64"},
			Description: "Also list this many " + c.Name + " for each sentence",
		}
		if c.Name == metrics.Search {
			param.Description = "Also list this many matches by bag of words for each sentence, to be reranked"
		}
		if c.Lists != nil {
			param.Schema = &huma.Schema{Type: "string"}
			param.Description = "default also lists the cases of the behavioural tests"
		}
		described.Parameters = append(described.Parameters, param)
	}
}

func (a *Runs) downloadInputs(ctx context.Context, in *struct {
	ByID
	Streamed
	Format export.Format `query:"format" enum:"jsonl,parquet,csv" default:"jsonl" doc:"CSV is refused if a spreadsheet would take a sentence for a formula"`
}) (*huma.StreamResponse, error) {
	choice, err := condition.ParseChoice(in.request.Query)
	if err != nil {
		return nil, err
	}
	record, data, err := a.Analyst.Dataset(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return a.download(record.Label()+" inputs", in.Format, func(w io.Writer) error {
		return evaluator.WriteInputs(w, in.Format, condition.NewSuite(data.Dataset, choice))
	}), cmp.Or(choice.Check(record.Sentences), in.Format.CheckExact(data.Sentences))
}
