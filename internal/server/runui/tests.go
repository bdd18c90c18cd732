package runui

import (
	"net/url"
	"slices"
	"strconv"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/metrics"
	"parascope/internal/metrics/explore"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
)

func (ui *Pages) mountTests() {
	const tab = "/" + metrics.Tests
	ui.Get(site.Viewers, "/runs/:id/tests", ui.onRun(tab, ui.showTests))
	ui.Post(site.Members, "/runs/:id/tests", "Strike out or restore a test case", ui.onRun(tab, ui.strikeCase))
	ui.Post(site.Members, "/runs/:id/pins", "Pin a pair", ui.onRun(tab, ui.pinPair))
	ui.Get(site.Viewers, "/models/:id/tests", func(c *gin.Context) error { return ui.ownTestsPage(c, nil, nil) })
	ui.Post(site.Members, "/models/:id/tests", "Change a model's own tests", ui.changeOwnTests)
}

// testBars is a run's tests as bars.
type testBars struct {
	Own, Baseline metrics.Summary
	frame         runFrame
}

// Bars is for a run's report.
func (p runPage) Bars() testBars {
	if p.Report.IsBaseline {
		return testBars{Own: p.Report.Summary, frame: p.runFrame}
	}
	return testBars{p.Report.Summary, p.Report.Baseline, p.runFrame}
}

// Groups is nil for a run without tests.
func (b testBars) Groups() []report.TestGroup { return report.TestGroups(b.Own) }

// Link leads to a test's cases, or nowhere in a saved report.
func (b testBars) Link(key metrics.Key) string {
	if b.frame.Offline {
		return ""
	}
	if figure := b.Own.Metrics[key]; key.HigherIsBetter() || figure.Value == 0 {
		return b.frame.Pairs(key, "show", "all")
	}
	return b.frame.Pairs(key)
}

type testsPage struct {
	runFrame
	site.Feedback
	Rows    []report.TestCase
	Pager   site.Pager
	Choices []explore.Choice
	Struck  []runs.StruckCase
}

func (ui *Pages) showTests(c *gin.Context, frame runFrame) error {
	ctx, page := c.Request.Context(), testsPage{runFrame: frame}
	all, err := frame.TestCases(ctx)
	if err != nil {
		return err
	}
	if page.Struck, err = ui.Catalog.FindStruck(ctx, frame.Run.Dataset.Hash); err != nil {
		return err
	}
	page.Choices = testChoices(all)
	search := analysis.TestSearch{Test: c.Query("outcome"), Show: c.Query("show"), Words: c.Query("q")}
	found, err := search.Find(all, frame.Point.Value)
	page.Rows, page.Pager = site.Paginate(c, "page", examplesPerPage, found)
	page.Feedback = ui.TurnBack(err)
	return ui.Page(c, "tests", page)
}

// testChoices lists the tests that have cases, each with how many of them fail.
func testChoices(all []report.TestCase) []explore.Choice {
	choices := []explore.Choice{{Name: "All tests"}}
	for len(all) > 0 {
		end := slices.IndexFunc(all, func(c report.TestCase) bool { return c.Test != all[0].Test })
		if end < 0 {
			end = len(all)
		}
		name := all[0].TestName()
		failed := slices.DeleteFunc(slices.Clone(all[:end]), func(c report.TestCase) bool { return !c.Fails() })
		if all[0].Failed != nil {
			name += " (" + report.Cases(metrics.Share(len(failed), end)) + " fail)"
		}
		choices, all = append(choices, explore.Choice{Value: all[0].Test, Name: name}), all[end:]
	}
	return choices
}

func (ui *Pages) strikeCase(c *gin.Context, frame runFrame) (err error) {
	if fields := c.Request.PostForm; fields.Has("restore") {
		err = ui.Catalog.Unstrike(c.Request.Context(), &frame.Run.Dataset, fields.Get("restore"))
	} else if err = frame.StrikeCase(c.Request.Context(), fields.Get("strike")); fault.KindOf(err) == fault.NotFound {
		err = nil // as after a double click
	}
	if err != nil {
		return err
	}
	return site.Redirect(c, site.Link("/runs/"+frame.Run.ID+frame.Tab, frame.Query))
}

func (ui *Pages) pinPair(c *gin.Context, frame runFrame) error {
	if err := frame.Pin(c.Request.Context(), c.Request.PostForm.Get("pair")); err != nil {
		return err
	}
	return site.Redirect(c, "/models/"+frame.Run.VersionID+"/tests#pins")
}

// PinsTo is the id of the run whose failing pairs can be pinned from this page, or nothing.
func (f runFrame) PinsTo() string {
	if f.Offline || !f.Run.Version.TakesOwnTests() || f.Query.Get("scores") != "" {
		return ""
	}
	return f.Run.ID
}

type ownTestsPage struct {
	site.Feedback
	Version *runs.Version
	Stored  runs.ModelTests
	Pins    []runs.Pin
	Text    string
	// Overtaken says that somebody else has saved tests meanwhile.
	Overtaken bool
	Seen      int
}

func (ui *Pages) ownTestsPage(c *gin.Context, typed url.Values, problem error) (err error) {
	page := ownTestsPage{Feedback: ui.TurnBack(problem), Overtaken: fault.KindOf(problem) == fault.Conflict}
	if page.Version, err = ui.Catalog.FindVersion(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	if page.Stored, page.Pins, err = ui.Catalog.FindTests(c.Request.Context(), page.Version.ModelID); err != nil {
		return err
	}
	if page.Text, page.Seen = page.Stored.Text, max(1, page.Stored.Revision); typed.Has("yaml") {
		if page.Text = typed.Get("yaml"); !page.Overtaken {
			page.Seen, _ = strconv.Atoi(typed.Get("revision"))
		}
	}
	return ui.Page(c, "own_tests", page)
}

func (ui *Pages) changeOwnTests(c *gin.Context) (err error) {
	ctx, id, fields := c.Request.Context(), c.Param("id"), c.Request.PostForm
	switch {
	case fields.Has("unpin"):
		err = ui.Catalog.RemovePin(ctx, id, fields.Get("unpin"))
	case fields.Has("paraphrase"):
		pair := runs.TextPair{Sentence1: prose.Typed(fields.Get("a")), Sentence2: prose.Typed(fields.Get("b"))}
		_, err = ui.Catalog.AddPin(ctx, id, runs.Pin{TextPair: pair, Paraphrase: fields.Get("paraphrase") == "true"})
	default:
		revision, _ := strconv.Atoi(fields.Get("revision"))
		err = ui.Catalog.SaveTests(ctx, id, runs.ModelTests{Text: fields.Get("yaml"), Revision: revision})
	}
	if err != nil {
		return ui.ownTestsPage(c, fields, err)
	}
	return site.Redirect(c, "/models/"+id+"/tests")
}
