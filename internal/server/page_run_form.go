package server

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/runs"
	"parascope/internal/scorer"
)

type runFormPage struct {
	feedback
	Versions []runs.Version
	Datasets []runs.Dataset
	Fields   url.Values
	// Usual is the server's precision, and GPU says whether there is one to choose.
	Usual string
	GPU   bool
}

// Chosen says whether a checkbox was ticked, or asked for in the URL.
func (p runFormPage) Chosen(field, id string) bool { return slices.Contains(p.Fields[field], id) }

// precisionChoice is a radio button. The server's own precision has no value, so that it gives way for a model that cannot take it.
type precisionChoice struct {
	Name, Value, Meaning string
	Checked              bool
}

// Precisions lists those that can be chosen here.
func (p runFormPage) Precisions() (choices []precisionChoice) {
	for _, each := range [][2]string{
		{scorer.PrecisionFP32, "The model as it is. Use it for figures that you publish or gate on."},
		{scorer.PrecisionInt8, "Faster on a CPU, by rounding to 8 bits. Scores move a little."},
		{scorer.PrecisionFP16, "Faster on a GPU, by rounding to 16 bits. Scores move a little."},
	} {
		choice := precisionChoice{Name: each[0], Value: each[0], Meaning: each[1], Checked: each[0] == cmp.Or(p.Fields.Get("precision"), p.Usual)}
		if choice.Name == p.Usual {
			choice.Value = ""
		}
		if choice.Name != scorer.PrecisionFP16 || p.GPU || choice.Checked {
			choices = append(choices, choice)
		}
	}
	return choices
}

func (s *Server) showRunForm(c *gin.Context) error { return s.runForm(c, c.Request.URL.Query(), nil) }

func (s *Server) runForm(c *gin.Context, fields url.Values, problem error) (err error) {
	page := runFormPage{feedback: s.turnBack(problem), Fields: fields, Usual: s.Queue.DefaultPrecision()}
	if page.Versions, err = s.runnableVersions(c.Request.Context()); err != nil {
		return err
	}
	if page.Datasets, err = s.Catalog.FindDatasets(c.Request.Context()); err != nil {
		return err
	}
	if page.GPU, err = s.Queue.HasGPU(c.Request.Context()); err != nil {
		return err
	}
	if len(page.Datasets) == 1 && problem == nil {
		fields.Add("dataset", page.Datasets[0].ID)
	}
	return s.form(c, "run_form", page, page.feedback)
}

func (s *Server) runnableVersions(ctx context.Context) ([]runs.Version, error) {
	versions, err := s.Catalog.FindVersions(ctx, runs.VersionFilter{})
	return slices.DeleteFunc(versions, func(version runs.Version) bool { return version.Runner == runs.RunnerExternal }), err
}

func (s *Server) startRuns(c *gin.Context) error {
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	threshold, err := parseThreshold(fields.Get("threshold"))
	if err != nil {
		return s.runForm(c, fields, err)
	}
	strangers, err := parseStrangers(fields.Get("strangers"))
	if err != nil {
		return s.runForm(c, fields, err)
	}
	started, err := s.Queue.SubmitWith(c.Request.Context(), fields["model"], fields["dataset"],
		runs.Settings{Threshold: threshold, Strangers: strangers, Precision: fields.Get("precision"), Device: fields.Get("device")})
	switch {
	case err != nil:
		return s.runForm(c, fields, err)
	case len(started) == 1:
		return redirect(c, "/runs/"+started[0].ID)
	}
	return redirect(c, "/runs")
}

func (s *Server) changeRun(change func(ctx context.Context, id string) error) func(*gin.Context) error {
	return func(c *gin.Context) error {
		// A conflict means that the run moved on while its page was open, and the page will show how.
		if err := change(c.Request.Context(), c.Param("id")); err != nil && fault.KindOf(err) != fault.Conflict {
			return err
		}
		return redirect(c, "/runs/"+c.Param("id"))
	}
}
