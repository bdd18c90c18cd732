package runui

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/charts"
	"parascope/internal/metrics"
	"parascope/internal/metrics/explore"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
)

const changesShown, fewRivals = 5, 4

type comparePage struct {
	Runs       analysis.Comparison
	Colours    []int // by place
	Query      url.Values
	Series     metrics.SeriesKey
	Histograms []charts.Chart
	With       int           // the place of the run that is set against the first pair by pair; 0 if none can be
	Forest     *charts.Chart // nil where no run differs
	Curves     *charts.Chart // nil without paraphrases
	Scatter    charts.Chart
	Changes    []change
	Cascade    *cascadeView // nil without pairs of both labels
	// Offline is set for a page with no links to the server, and Unquoted for one without the dataset's sentences.
	Offline, Unquoted bool
}

// change is the pairs on which two runs differ in one way.
type change struct {
	Title, Meaning, Link string
	Total                int
	Rows                 exampleRows
}

// Here leads to this view, with changes.
func (p comparePage) Here(changes ...string) string {
	if p.Offline {
		// Never empty, so it always replaces the query.
		return site.Link("", p.Query, append([]string{"series", string(p.Series)}, changes...)...)
	}
	return site.Link("/compare", p.Query, changes...)
}

// Share leads to the form for a share link.
func (p comparePage) Share() string {
	return site.Link("/shares/new", url.Values{"run": p.Query["run"]})
}

// Matched offers to give a run and the first the same strangers, by repeating the one with fewer. It
// is nil if they have.
func (p comparePage) Matched(place int) *offer {
	fewer, more := p.Runs[0].Run, p.Runs[place].Run
	if fewer.Conditions[metrics.Strangers] > more.Conditions[metrics.Strangers] {
		fewer, more = more, fewer
	}
	wanted := more.Conditions.For(metrics.SelfFirst)
	if p.Offline || p.Runs[place].Tests == nil || fewer.Conditions[wanted.Name] == wanted.Amount {
		return nil
	}
	return &offer{fewer, wanted}
}

// First leads to the comparison with another run as the first.
func (p comparePage) First(place int) string {
	ids := p.Query["run"]
	return site.CompareLink(slices.Concat(ids[place:place+1], ids[:place], ids[place+1:])...)
}

// Export leads to the tables as a file.
func (p comparePage) Export() string {
	return site.Link(site.APIRoot+"/compare/tables", url.Values{"run": p.Query["run"]}) + "&"
}

// SeriesChoices lists what the histograms can show.
func (p comparePage) SeriesChoices() []explore.Choice {
	keys := []metrics.SeriesKey{metrics.AllPairs, metrics.Paraphrases, metrics.NonParaphrases, metrics.IdenticalPairs}
	if slices.ContainsFunc(p.Runs, func(c analysis.Compared) bool { return c.Run.Conditions[metrics.Strangers] > 0 }) {
		keys = append(keys, metrics.StrangerPairs)
	}
	var choices []explore.Choice
	for _, key := range keys {
		choices = append(choices, explore.Choice{Value: string(key), Name: charts.SeriesNames[key]})
	}
	return choices
}

func (ui *Pages) showComparison(c *gin.Context) error {
	var page comparePage
	if err := ui.fillComparison(c, &page, c.QueryArray("run")); err != nil {
		return err
	}
	return ui.Page(c, "compare", page)
}

func (ui *Pages) fillComparison(c *gin.Context, page *comparePage, ids []string) (err error) {
	ctx := c.Request.Context()
	page.Query, page.Series = c.Request.URL.Query(), metrics.SeriesKey(cmp.Or(c.Query("series"), string(metrics.AllPairs)))
	if charts.SeriesNames[page.Series] == "" {
		return fault.Invalid.Errorf("%q is no series: choose all, paraphrase, non_paraphrase, identical or stranger",
			page.Series)
	}
	if page.Runs, err = ui.Analyst.Compare(ctx, ids); err != nil {
		return err
	}
	palette, err := ui.Catalog.Palette(ctx)
	if err != nil {
		return err
	}
	var versions []runs.Version
	for _, compared := range page.Runs {
		versions = append(versions, compared.Run.Version)
	}
	page.Colours = palette.Apart(versions)
	if err := page.overlayHistograms(ctx, c.Query("scale") == "log"); err != nil {
		return err
	}
	for place, other := range page.Runs {
		if other.Tests != nil && (page.With == 0 || other.Run.ID == c.Query("with")) {
			page.With = place
		}
	}
	if page.With == 0 {
		return nil
	}
	if err := page.overlayRivals(ctx); err != nil {
		return err
	}
	if err := ui.fillCascade(ctx, page); err != nil {
		return err
	}
	return page.comparePairs(ctx)
}

// cascadeView is a cascade with the names of its runs.
type cascadeView struct {
	*analysis.Cascade
	CheapName, DearName string
}

func (v cascadeView) Chart() charts.Chart {
	return charts.Cascade(v.DearName, v.Steps, v.CheapCost, v.DearCost)
}

func (ui *Pages) fillCascade(ctx context.Context, p *comparePage) error {
	first, other, cheap := p.Runs[0].Run, p.Runs[p.With].Run, p.Query.Get("cheap")
	if !first.Dataset.HasBothLabels() {
		return nil
	}
	if cheap != first.ID && cheap != other.ID { // it was chosen beside another run
		cheap = ""
	}
	cascade, err := ui.Analyst.Cascade(ctx, []string{first.ID, other.ID}, cheap)
	if err != nil {
		return err
	}
	if p.Cascade = (&cascadeView{cascade, p.Runs.Name(0), p.Runs.Name(p.With)}); cascade.Cheap != first.ID {
		p.Cascade.CheapName, p.Cascade.DearName = p.Cascade.DearName, p.Cascade.CheapName
	}
	return nil
}

// overlayRivals draws the runs that are on the same pairs as the first.
func (p *comparePage) overlayRivals(ctx context.Context) error {
	var rivals []charts.Rival
	for place, compared := range p.Runs {
		if place > 0 && compared.Tests == nil {
			continue
		}
		loaded, err := compared.Load(ctx)
		if err != nil {
			return err
		}
		rivals = append(rivals, charts.Rival{
			Name: p.Runs.Name(place), Colour: charts.RunColour(p.Colours[place]), Tests: compared.Tests,
			Curves: loaded.Curves(), Figures: compared.Run.Summary.Model, Link: func(key metrics.Key) string {
				if p.Offline {
					return ""
				}
				return site.FigureLink(compared.Run.ID, key, "against", p.Runs[0].Run.ID)
			},
		})
	}
	// The gaps are no shares, so they need another axis. Many runs leave room only for the main figures.
	shares := metrics.InPaper().Where(func(m *metrics.Metric) bool {
		if len(rivals) > fewRivals {
			return m.Key == metrics.AveragePrecision || m.Main && m.Table != metrics.OverIdentical
		}
		return m.Table != metrics.OverIdentical || m.Check != nil
	})
	p.Forest, p.Curves = charts.Forest(rivals[0].Name, shares, rivals[1:]), charts.PrecisionRecall(rivals)
	return nil
}

func (p *comparePage) overlayHistograms(ctx context.Context, logScale bool) error {
	margins, scores := charts.Histogram{LogScale: logScale}, charts.Histogram{LogScale: logScale}
	for place, compared := range p.Runs {
		result, err := compared.Report(ctx)
		if err != nil {
			return err
		}
		overlay := func(drawn *charts.Histogram, own metrics.Histogram, quantity string) {
			if place == 0 {
				drawn.Edges = own.Edges
			}
			// Scores on another scale share no axis with the first run's.
			if series := charts.Pick(own, p.Series); series.Total > 0 && slices.Equal(own.Edges, drawn.Edges) {
				bars := charts.Bars{Series: series, Name: p.Runs.Name(place), Colour: charts.RunColour(p.Colours[place])}
				if !p.Offline {
					bars.Link = site.BarLink(compared.Run.ID, nil, quantity)
				}
				drawn.Bars = append(drawn.Bars, bars)
			}
		}
		overlay(&margins, result.Histograms.Margins, "margin")
		overlay(&scores, result.Histograms.Scores, "score")
	}
	if len(margins.Bars) > 0 {
		p.Histograms = append(p.Histograms, margins.Margins())
	}
	if len(scores.Bars) > 0 {
		p.Histograms = append(p.Histograms, scores.Scores(nil))
	}
	return nil
}

func (p *comparePage) comparePairs(ctx context.Context) error {
	base, other := p.Runs[0].View, p.Runs[p.With].View
	own, err := other.Load(ctx)
	if err != nil {
		return err
	}
	against, err := base.Load(ctx)
	if err != nil {
		return err
	}
	quoted := own.Dataset
	if p.Offline { // whose source would hold the text of every dot
		quoted = nil
	}
	p.Scatter = charts.Scatter(quoted, p.Runs.Name(0), p.Runs.Name(p.With), against.Side, own.Side)
	if own.WhyNoThreshold+against.WhyNoThreshold != "" {
		return nil
	}
	kinds := [][3]string{
		{"fixed", "Fixed", "The verdict was wrong, and is now right."},
		{"broken", "Broken", "The verdict was right, and is now wrong."},
		{"flip_fixed", "No longer flips", "The two orders disagreed, and now agree."},
		{"flip_broken", "Flips now", "The two orders agreed, and now disagree."},
	}
	if own.Scores.Lacks(metrics.Reversed) || against.Scores.Lacks(metrics.Reversed) {
		kinds = kinds[:2]
	}
	for _, kind := range kinds {
		query := explore.Query{Outcome: kind[0], Limit: changesShown}
		found, err := own.Index.Find(own.SideFor(kind[0]), new(against.SideFor(kind[0])), query)
		if err != nil {
			return err
		}
		if p.Unquoted {
			found.Rows = nil
		}
		p.Changes = append(p.Changes, change{
			kind[1], kind[2], site.Link(site.ExamplesPath(other.Run.ID), nil, "outcome", kind[0], "against", base.Run.ID),
			found.Total, exampleRows{kind[0], found.Rows, runFrame{View: other, Offline: p.Offline}.PinsTo()},
		})
	}
	return nil
}
