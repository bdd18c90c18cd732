package runui

import (
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/metrics/explore"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
)

const examplesPerPage = 25

// exampleRows is a table of pairs. The outcome decides which of their scores stand out.
type exampleRows struct {
	Outcome string
	Rows    []explore.Row
	PinsTo  string // the run's id, if its pairs can be pinned
}

// Identical says whether each row is a sentence with itself.
func (e exampleRows) Identical() bool { return strings.HasPrefix(e.Outcome, "identical") }

// Gaps says whether the rows are about outscoring the identical pair.
func (e exampleRows) Gaps() bool { return strings.HasSuffix(e.Outcome, "over_identical") }

// Flips says whether the rows are about the two orders.
func (e exampleRows) Flips() bool { return strings.Contains(e.Outcome, "flip") }

type examplesPage struct {
	runFrame
	site.Feedback
	Description             string
	Rows                    exampleRows
	Pager                   site.Pager
	Against                 *analysis.View
	Facets                  []explore.Facet
	Outcomes, Sorts, Labels []explore.Choice
}

// InSlice says whether the URL asks for a slice.
func (p examplesPage) InSlice(filter string) bool { return slices.Contains(p.Query["slice"], filter) }

func (ui *Pages) showExamples(c *gin.Context, frame runFrame) error {
	ctx := c.Request.Context()
	loaded, err := frame.Load(ctx)
	if err != nil {
		return err
	}
	page := examplesPage{runFrame: frame, Facets: loaded.Index.Facets(), Labels: explore.Labels}
	page.Rows.PinsTo = frame.PinsTo()
	search, err := frame.SearchPairs(ctx, frame.Query)
	if page.Against = search.Against; err == nil {
		page.Description, page.Rows.Outcome = search.Query.Describe(), search.Query.Outcome
		page.Pager, err = site.FetchPage(c, examplesPerPage, func(offset int) (int, error) {
			found, err := search.Find(offset, examplesPerPage)
			page.Rows.Rows = found.Rows
			return found.Total, err
		})
	}
	unusable := func(choice explore.Choice) bool { return choice.NeedsSecondRun && page.Against == nil }
	page.Outcomes = slices.DeleteFunc(slices.Clone(explore.Outcomes), unusable)
	page.Sorts = slices.DeleteFunc(slices.Clone(explore.Sorts), unusable)
	page.Feedback = ui.TurnBack(err)
	return ui.Page(c, "examples", page)
}

func (ui *Pages) showSlices(c *gin.Context, frame runFrame) error {
	loaded, err := frame.Load(c.Request.Context())
	if err != nil {
		return err
	}
	return ui.Page(c, "slices", struct {
		runFrame
		Found    explore.Slices
		Mistaken []explore.Mistake
	}{frame, loaded.Index.Slices(loaded.Side), loaded.Index.Mistakes(loaded.Side)})
}
