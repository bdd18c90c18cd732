package runui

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
	"parascope/internal/runs/analysis"
	"parascope/internal/runs/intake"
	"parascope/internal/server/site"
	"parascope/internal/server/uploads"
)

func (ui *Pages) showModels(c *gin.Context) error {
	versions, err := ui.Catalog.FindVersions(c.Request.Context(), runs.VersionFilter{})
	if err != nil {
		return err
	}
	// Each model's versions stand together, at the place of its newest.
	place := map[string]int{}
	for i, version := range slices.Backward(versions) {
		place[version.ModelID] = i
	}
	slices.SortStableFunc(versions, func(a, b runs.Version) int { return place[a.ModelID] - place[b.ModelID] })
	return ui.Page(c, "models", versions)
}

type versionPage struct {
	site.Feedback
	Version            *runs.Version
	Siblings           []runs.Version
	Runs               runList
	Datasets           []runs.Dataset
	Fields             url.Values     // of the form that edits the details
	Twins              []runs.Version // others with the same files
	Training           []charts.Chart
	TrainingError      string
	ProbesLookInverted bool
	Recognised         bool // the user has just uploaded it again
	Choices            intake.ModelChoices
	Trial              *analysis.Trial
}

func (ui *Pages) showVersion(c *gin.Context) error { return ui.versionPage(c, nil, nil) }

// versionPage shows a version. After a failed form, keepTyped puts back what was typed.
func (ui *Pages) versionPage(c *gin.Context, problem error, keepTyped func(*versionPage)) error {
	ctx := c.Request.Context()
	version, err := ui.Catalog.FindVersion(ctx, c.Param("id"))
	if err != nil {
		return err
	}
	page := versionPage{
		Feedback: ui.TurnBack(problem), Version: version, Fields: storedDetails(version), Choices: storedChoices(version),
	}
	page.ProbesLookInverted = analysis.ProbesLookInverted(version.Probes)
	page.Recognised = c.Query("uploaded") == "again"
	if version.Scorer().HasWeights {
		if page.Twins, err = ui.Catalog.FindVersions(ctx, runs.VersionFilter{Hash: version.Hash}); err != nil {
			return err
		}
		page.Twins = slices.DeleteFunc(page.Twins, func(twin runs.Version) bool { return twin.ID == version.ID })
	}
	curves, err := ui.Analyst.Training(version)
	page.TrainingError = ui.TurnBack(err).Error
	for _, curve := range curves {
		page.Training = append(page.Training, charts.Training(curve.Name, curve.Points))
	}
	if page.Siblings, err = ui.Catalog.FindVersions(ctx, runs.VersionFilter{ModelID: version.ModelID}); err != nil {
		return err
	}
	if page.Runs, err = ui.recentRuns(ctx, runs.RunFilter{VersionID: version.ID, Limit: ownRunsShown}); err != nil {
		return err
	}
	if page.Datasets, err = ui.Catalog.FindDatasets(ctx); err != nil {
		return err
	}
	if page.Runs.Total == 0 {
		if page.Trial, err = ui.Analyst.Trial(ctx, version); err != nil {
			return err
		}
	}
	if keepTyped != nil {
		keepTyped(&page)
	}
	return ui.Page(c, "version", page)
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
func (ui *Pages) updateVersion(c *gin.Context) error {
	fields := c.Request.PostForm
	update := runs.VersionUpdate{ForgetThreshold: fields.Has("forget_threshold")}
	if fields.Has("baseline") {
		update.Baseline = new(fields.Get("baseline") == "true")
	}
	var err error
	if fields.Has("notes") {
		var params map[string]string
		params, err = uploads.TypedParams(fields)
		update.TrainedOn, update.Notes, update.Params = new(fields.Get("trained_on")), new(fields.Get("notes")), &params
	}
	if err == nil {
		err = ui.Catalog.UpdateVersion(c.Request.Context(), c.Param("id"), update)
	}
	if err != nil {
		return ui.versionPage(c, err, func(page *versionPage) { maps.Copy(page.Fields, fields) })
	}
	return site.Redirect(c, "/models/"+c.Param("id"))
}

func (ui *Pages) rereadVersion(c *gin.Context) error {
	fields := c.Request.PostForm
	choices := uploads.ModelChoices(fields)
	version, err := ui.Importer.RereadModel(c.Request.Context(), c.Param("id"), choices)
	if err != nil {
		return ui.versionPage(c, err, func(page *versionPage) { page.Choices = choices })
	}
	return site.Redirect(c, "/models/"+version.ID)
}
