package server

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/charts"
	"parascope/internal/runs"
	"parascope/internal/runs/intake"
	"parascope/internal/scorer"
)

func (s *Server) showModels(c *gin.Context) error {
	versions, err := s.Catalog.FindVersions(c.Request.Context(), runs.VersionFilter{})
	if err != nil {
		return err
	}
	// Each model's versions stand together, at the place of its newest.
	place := map[string]int{}
	for i, version := range slices.Backward(versions) {
		place[version.ModelID] = i
	}
	slices.SortStableFunc(versions, func(a, b runs.Version) int { return place[a.ModelID] - place[b.ModelID] })
	return s.page(c, "models", versions)
}

type versionPage struct {
	feedback
	Version       *runs.Version
	Siblings      []runs.Version
	Runs          runList
	Datasets      []runs.Dataset
	Fields        url.Values     // of the form that edits the details
	Twins         []runs.Version // others with the same files
	Training      []charts.Chart
	TrainingError string
	Recognised    bool // the user has just uploaded it again
	Choices       intake.ModelChoices
	Trial         *trial
}

// ProbesLookInverted says whether the different pairs score higher, on average, than the others.
func (p versionPage) ProbesLookInverted() bool {
	mean := func(different bool) float64 {
		matching := slices.DeleteFunc(slices.Clone(p.Version.Probes), func(probe scorer.Probe) bool {
			return (probe.Expect == "different") != different
		})
		var sum float64
		for _, probe := range matching {
			sum += probe.Score
		}
		return sum / float64(len(matching))
	}
	return mean(true) > mean(false)
}

func (s *Server) showVersion(c *gin.Context) error { return s.versionPage(c, nil, nil) }

// versionPage shows a version. After a failed form, keepTyped puts back what was typed.
func (s *Server) versionPage(c *gin.Context, problem error, keepTyped func(*versionPage)) error {
	ctx := c.Request.Context()
	version, err := s.Catalog.FindVersion(ctx, c.Param("id"))
	if err != nil {
		return err
	}
	page := versionPage{feedback: s.turnBack(problem), Version: version, Fields: storedDetails(version), Choices: storedChoices(version)}
	page.Recognised = c.Query("uploaded") == "again"
	if version.Runner == runs.RunnerFiles {
		if page.Twins, err = s.Catalog.FindVersions(ctx, runs.VersionFilter{Hash: version.Hash}); err != nil {
			return err
		}
		page.Twins = slices.DeleteFunc(page.Twins, func(twin runs.Version) bool { return twin.ID == version.ID })
	}
	curves, err := s.analyst.Training(version)
	page.TrainingError = s.turnBack(err).Error
	for _, curve := range curves {
		page.Training = append(page.Training, charts.Training(curve.Name, curve.Points))
	}
	if page.Siblings, err = s.Catalog.FindVersions(ctx, runs.VersionFilter{ModelID: version.ModelID}); err != nil {
		return err
	}
	if page.Runs, err = s.recentRuns(ctx, runs.RunFilter{VersionID: version.ID, Limit: ownRunsShown}); err != nil {
		return err
	}
	if page.Datasets, err = s.Catalog.FindDatasets(ctx); err != nil {
		return err
	}
	if page.Runs.Total == 0 {
		if page.Trial, err = s.trialOf(ctx, version); err != nil {
			return err
		}
	}
	if keepTyped != nil {
		keepTyped(&page)
	}
	return s.form(c, "version", page, page.feedback)
}

func storedChoices(version *runs.Version) intake.ModelChoices {
	opts := version.Options
	choices := intake.ModelChoices{Kind: string(opts.Kind), PositiveLabel: opts.PositiveLabel}
	if opts.MaxLength > 0 {
		choices.MaxLength = strconv.Itoa(opts.MaxLength)
	}
	if opts.ScoreRange != nil {
		choices.ScoreRange = fmt.Sprintf("%g,%g", opts.ScoreRange[0], opts.ScoreRange[1])
	}
	return choices
}

func storedDetails(version *runs.Version) url.Values {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(version.Params)) {
		lines = append(lines, name+"="+version.Params[name])
	}
	return url.Values{"trained_on": {version.TrainedOn}, "notes": {version.Notes}, "param": {strings.Join(lines, "\n")}}
}

// updateVersion takes the form of details, or one of the buttons that change a single thing.
func (s *Server) updateVersion(c *gin.Context) error {
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	update := runs.VersionUpdate{ForgetThreshold: fields.Has("forget_threshold")}
	if fields.Has("baseline") {
		update.Baseline = new(fields.Get("baseline") == "true")
	}
	if fields.Has("notes") {
		var params map[string]string
		params, err = typedParams(fields)
		update.TrainedOn, update.Notes, update.Params = new(fields.Get("trained_on")), new(fields.Get("notes")), &params
	}
	if err == nil {
		err = s.Catalog.UpdateVersion(c.Request.Context(), c.Param("id"), update)
	}
	if err != nil {
		return s.versionPage(c, err, func(page *versionPage) { maps.Copy(page.Fields, fields) })
	}
	return redirect(c, "/models/"+c.Param("id"))
}

func (s *Server) rereadVersion(c *gin.Context) error {
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	choices := modelChoices(fields)
	version, err := s.rereadModel(c.Request.Context(), c.Param("id"), choices)
	if err != nil {
		return s.versionPage(c, err, func(page *versionPage) { page.Choices = choices })
	}
	return redirect(c, "/models/"+version.ID)
}
