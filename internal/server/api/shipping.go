package api

import (
	"context"

	"parascope/internal/metrics/gate"
	"parascope/internal/runs"
	"parascope/internal/server/site"
)

// GateRequest asks for rules to be checked.
type GateRequest struct {
	Rules     []string `json:"rules" doc:"Such as: reverse_flips <= 2%"`
	OfVersion bool     `json:"of_version,omitempty" doc:"If the run is a trial of another threshold, judge its version's usual run"`
}

// PromiseRequest asks for the threshold at which a run's labelled pairs promise a target, to keep with its version.
type PromiseRequest struct {
	Target string `json:"target" doc:"Such as: precision >= 90%"`
}

// RuleHistory is a model's rules as they were kept, the newest first.
type RuleHistory struct {
	Revisions []runs.RuleRevision `json:"revisions"`
}

// RefitAnswer says which runs were refitted.
type RefitAnswer struct {
	Runs map[string]string `json:"runs" doc:"The id of each new run, by that of the run which it replaces"`
}

func (a *Runs) mountShipping() {
	register(a.API, post("/runs/{id}/gate", "Check rules on a run").openTo(site.Viewers), a.checkRun)
	register(a.API, get("/models/{id}/gate", "Check a version on all its test sets"),
		ofRecord(a.Catalog.FindVersion, a.Analyst.GateVersion))
	register(a.API, get("/models/{id}/rules", "Get the history of a model's rules"),
		onRecord(a.Catalog.FindVersion,
			func(ctx context.Context, version *runs.Version, _ *ByID) (*answer[RuleHistory], error) {
				revisions, err := a.Catalog.FindRuleRevisions(ctx, version.Model)
				return respond(RuleHistory{append([]runs.RuleRevision{}, revisions...)}, err)
			}))
	register(a.API, get("/models/{id}/operating-point", "Get the threshold of a version, for production"),
		ofRecord(a.Catalog.FindVersion, a.Catalog.ExportOperatingPoint))
	register(a.API, post("/runs/{id}/promise", "Keep a threshold that promises a target"),
		func(ctx context.Context, in *withBody[PromiseRequest]) (*answer[*runs.KeptThreshold], error) {
			view, err := a.Analyst.View(ctx, in.ID, nil)
			if err != nil {
				return nil, err
			}
			return respond(view.Promise(ctx, in.Body.Target))
		})
	register(a.API, post("/runs/refit", "Refit the runs that were cut at the old default"),
		func(ctx context.Context, _ *struct{}) (*answer[RefitAnswer], error) {
			replaced, err := a.Catalog.Refit(ctx)
			return respond(RefitAnswer{replaced}, err)
		})
}

// checkRun answers with a problem where a rule cannot be checked, and puts the outcomes of all rules in it.
func (a *Runs) checkRun(ctx context.Context, in *withBody[GateRequest]) (*answer[gate.Result], error) {
	result, err := a.Analyst.Gate(ctx, in.ID, in.Body.Rules, in.Body.OfVersion)
	if err != nil {
		return nil, err
	}
	if err := gate.Problems(result); err != nil {
		problem := a.Explain(err)
		problem.Gate = &result
		return nil, problem
	}
	return respond(result, nil)
}
