package server

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/metrics/explore"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
)

const examplesPerPage = 25

// exampleRows is a table of pairs. The outcome decides which of their scores stand out.
type exampleRows struct {
	Outcome string
	Rows    []explore.Row
}

// Identical says whether each row is a sentence with itself.
func (e exampleRows) Identical() bool { return strings.HasPrefix(e.Outcome, "identical") }

// Gaps says whether the rows are about outscoring the identical pair.
func (e exampleRows) Gaps() bool { return strings.HasSuffix(e.Outcome, "over_identical") }

// Flips says whether the rows are about the two orders.
func (e exampleRows) Flips() bool { return strings.Contains(e.Outcome, "flip") }

// exampleSearch is a request for a run's pairs, from a page or from the API.
type exampleSearch struct {
	view    analysis.View
	against *analysis.View
	query   explore.Query
}

func (s *Server) parseExampleSearch(ctx context.Context, view analysis.View, values url.Values) (search exampleSearch, err error) {
	switch scores := values.Get("scores"); scores {
	case "":
		search.view = view
	case runs.BagOfWordsID:
		search.view = view.Baseline()
	case "averaged":
		search.view = view.Averaged()
	default:
		return search, fault.Invalid.Errorf("%q cannot follow scores=: leave it out, or give bow or averaged", scores)
	}
	if id := values.Get("against"); id != "" {
		other, err := s.analyst.View(ctx, id, nil)
		if err != nil {
			return search, err
		}
		search.against = &other
	}
	search.query, err = explore.ParseQuery(values)
	return search, err
}

func (e exampleSearch) find(ctx context.Context, offset, limit int) (explore.Page, error) {
	e.query.Offset, e.query.Limit = offset, limit
	return e.view.Examples(ctx, e.query, e.against)
}

type examplesPage struct {
	runFrame
	feedback
	Description             string
	Rows                    exampleRows
	Pager                   pager
	Against                 *analysis.View
	Facets                  []explore.Facet
	Outcomes, Sorts, Labels []explore.Choice
}

// InSlice says whether the URL asks for a slice.
func (p examplesPage) InSlice(filter string) bool { return slices.Contains(p.Query["slice"], filter) }

func (s *Server) showExamples(c *gin.Context, frame runFrame) error {
	ctx := c.Request.Context()
	data, _, err := frame.Load(ctx)
	if err != nil {
		return err
	}
	page := examplesPage{runFrame: frame, Facets: data.Index.Facets(), Labels: explore.Labels}
	search, err := s.parseExampleSearch(ctx, frame.View, frame.Query)
	if page.Against = search.against; err == nil {
		page.Description, page.Rows.Outcome = search.query.Describe(), search.query.Outcome
		page.Pager, err = fetchPage(c, examplesPerPage, func(offset int) (int, error) {
			found, err := search.find(ctx, offset, examplesPerPage)
			page.Rows.Rows = found.Rows
			return found.Total, err
		})
	}
	unusable := func(choice explore.Choice) bool { return choice.NeedsSecondRun && page.Against == nil }
	page.Outcomes, page.Sorts = slices.DeleteFunc(slices.Clone(explore.Outcomes), unusable), slices.DeleteFunc(slices.Clone(explore.Sorts), unusable)
	page.feedback = s.turnBack(err)
	return s.form(c, "examples", page, page.feedback)
}
