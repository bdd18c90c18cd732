package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"parascope/internal/metrics"
	"parascope/internal/metrics/gate"
	"parascope/internal/metrics/report"
	"parascope/internal/metrics/threshold"
	"parascope/internal/runs"
)

// Wait asks often at first, since many runs take a moment, and then settles at the longest pause.
const (
	firstPause   = 20 * time.Millisecond
	longestPause = time.Second
)

// Run is a run as the server reports it.
type Run struct {
	ID          string      `json:"id"`
	Link        string      `json:"link"` // to its page
	Status      runs.Status `json:"status"`
	Error       string      `json:"error,omitempty"`
	ModelName   string      `json:"model_name"`
	DatasetName string      `json:"dataset_name"`
	Threshold   *float64    `json:"threshold"`
	threshold.Origin
	Precision string                          `json:"precision,omitempty"`
	Progress  runs.Progress                   `json:"progress"`
	Metrics   map[metrics.Key]*metrics.Figure `json:"metrics,omitempty"` // once it is done
	Warnings  []string                        `json:"warnings,omitempty"`
}

// Label names the run's version, with the mark of int8 or fp16.
func (r Run) Label() string { return r.ModelName + report.PrecisionNote(r.Precision) }

// Point is the run's threshold, with its origin.
func (r Run) Point() threshold.Point {
	return threshold.FromNumber(r.Threshold, r.Origin)
}

// Failure says why a run that has ended has no results. It is nil for any other run.
func (r Run) Failure() error {
	switch {
	case r.Status == runs.Done || r.Status.Active():
		return nil
	case r.Status == runs.Cancelled:
		return fmt.Errorf("the run of %s on %s was cancelled: retry it at %s", r.Label(), r.DatasetName, r.Link)
	}
	return fmt.Errorf("the run of %s on %s failed: %s (see %s)", r.Label(), r.DatasetName, r.Error, r.Link)
}

var (
	runID   = regexp.MustCompile(`^[\w-]+$`)
	runLink = regexp.MustCompile(`^(https?://[^?#]+?)/runs/([\w-]+)(?:[/?#].*)?$`)
)

// LocateRun reads a run's id or link. A link names its own server, which gets the token only if it is this one.
func (c *Client) LocateRun(text string) (server *Client, id string, err error) {
	if runID.MatchString(text) {
		return c, text, nil
	}
	parts := runLink.FindStringSubmatch(text)
	if parts == nil {
		return nil, "", fmt.Errorf("%q is neither a run's id nor its link, which looks like %s", text, c.link("ID"))
	}
	if address, err := url.Parse(text); err == nil && address.Query().Has("threshold") {
		return nil, "", fmt.Errorf("%s shows the run at another threshold, but a gate takes the one that would ship: "+
			"leave that part out, or keep the threshold with the version", text)
	}
	if server, err = New(parts[1], ""); err == nil && c.isAt(server.server) {
		server = c
	}
	return server, parts[2], err
}

func (c *Client) link(id string) string { return c.server + runPath(id) }

// runPath is the same for the page and under the API's root.
func runPath(id string) string { return "/runs/" + url.PathEscape(id) }

// StartRun queues a run at the version's own threshold.
func (c *Client) StartRun(
	ctx context.Context, version runs.Version, dataset runs.Dataset, settings runs.Settings,
) (run Run, err error) {
	request := map[string]any{
		"model": version.ID, "dataset": dataset.ID,
		"precision": settings.Precision, "device": settings.Device,
	}
	if len(settings.Conditions) > 0 {
		request["conditions"] = settings.Conditions
	}
	if lookup := settings.Lookup; lookup != (runs.Lookup{}) {
		request["corpus"], request["first_stage"] = lookup.Corpus, lookup.FirstStage
	}
	err = c.post(ctx, "/runs", request, &run)
	run.Link = c.link(run.ID)
	return run, err
}

// FindRun returns the run with this id.
func (c *Client) FindRun(ctx context.Context, id string) (run Run, err error) {
	err = c.get(ctx, runPath(id), nil, &run)
	if problem, ok := errors.AsType[*Problem](err); ok && problem.Status == http.StatusNotFound {
		err = fmt.Errorf("%w: the runs are listed at %s/runs", err, c.server)
	}
	run.Link = c.link(id)
	return run, err
}

// FindNewestRun returns a version's newest run on a dataset in one precision, whatever its status,
// so that an older one never hides a failure.
func (c *Client) FindNewestRun(
	ctx context.Context, version runs.Version, dataset runs.Dataset, precision string,
) (Run, error) {
	var list struct {
		Runs []Run `json:"runs"`
	}
	query := url.Values{"model": {version.ID}, "dataset": {dataset.ID}, "q": {"precision:" + precision}, "limit": {"1"}}
	if err := c.get(ctx, "/runs", query, &list); err != nil {
		return Run{}, err
	}
	if len(list.Runs) > 0 {
		list.Runs[0].Link = c.link(list.Runs[0].ID)
		return list.Runs[0], nil
	}
	query.Del("q") // to offer a run in another precision
	if err := c.get(ctx, "/runs", query, &list); err != nil {
		return Run{}, err
	}
	if len(list.Runs) == 0 {
		return Run{}, fmt.Errorf("%s has no run on %s: start one with 'dashboard push --dataset', or at %s/runs",
			version.Label(), dataset.Label(), c.server)
	}
	return Run{}, fmt.Errorf("%s has no run in %s on %s: start one, or take its run in %s with --precision %[4]s",
		version.Label(), precision, dataset.Label(), report.NamePrecision(list.Runs[0].Precision))
}

// Wait returns a run once it has ended, however it did, and reports its progress until then.
func (c *Client) Wait(ctx context.Context, run Run, progress func(Run)) (Run, error) {
	answered := time.Now()
	for pause := firstPause; run.Status.Active(); pause = min(2*pause, longestPause) {
		progress(run)
		select {
		case <-ctx.Done():
			return run, ctx.Err()
		case <-time.After(pause):
		}
		switch latest, err := c.FindRun(ctx, run.ID); {
		case err == nil:
			run, answered = latest, time.Now()
		case !errors.Is(err, errNoAnswer) || time.Since(answered) >= c.outage:
			return run, err
		}
	}
	return run, nil
}

// Gate has the server check rules on a run that is done. A rule that cannot be checked is among the outcomes.
// ofVersion passes over a run that is a trial of another threshold.
func (c *Client) Gate(ctx context.Context, id string, rules []gate.Rule, ofVersion bool) (gate.Result, error) {
	var result gate.Result
	err := c.post(ctx, runPath(id)+"/gate", map[string]any{"rules": gate.Texts(rules), "of_version": ofVersion}, &result)
	if problem, ok := errors.AsType[*Problem](err); ok && problem.Gate != nil {
		result = *problem.Gate
	} else if err != nil {
		return gate.Result{}, err
	}
	if len(result.Outcomes) < len(rules) { // it adds one for pinned pairs
		return gate.Result{}, fmt.Errorf("%s checked %d of the %d rules: use the same version of Parascope on both sides",
			c.server, len(result.Outcomes), len(rules))
	}
	return result, nil
}

// KeptRules returns the rules that were kept with a run's model. Having none is an error.
func (c *Client) KeptRules(ctx context.Context, run Run) ([]gate.Rule, error) {
	var owner struct {
		VersionID string `json:"model_id"`
	}
	if err := c.get(ctx, runPath(run.ID), nil, &owner); err != nil {
		return nil, err
	}
	var version runs.Version
	if err := c.get(ctx, "/models/"+url.PathEscape(owner.VersionID), nil, &version); err != nil {
		return nil, err
	}
	if len(version.Model.Rules) == 0 {
		return nil, fmt.Errorf("%s has no rules of its own: give a rule, such as --rule 'reverse_flips <= 2%%', "+
			"or keep some at %s/gate", version.Model.Name, run.Link)
	}
	return gate.ParseFile("the rules of "+version.Model.Name, strings.Join(version.Model.Rules, "\n"))
}

// SaveTests sets the own tests of a version's model.
func (c *Client) SaveTests(ctx context.Context, version runs.Version, yaml string) error {
	return c.sendJSON(ctx, http.MethodPut, "/models/"+url.PathEscape(version.ID)+"/tests", runs.ModelTests{Text: yaml},
		new(any))
}

// Moved is what came of repeating a run on a later version of its dataset.
type Moved struct {
	Model   string `json:"model_name"`
	Run     string `json:"run"`
	Problem string `json:"problem"`
}

// MoveRuns gives a version of a dataset the runs of its earlier ones.
func (c *Client) MoveRuns(ctx context.Context, datasetID string) ([]Moved, error) {
	var answer struct{ Runs []Moved }
	err := c.post(ctx, "/datasets/"+url.PathEscape(datasetID)+"/move-runs", struct{}{}, &answer)
	return answer.Runs, err
}
