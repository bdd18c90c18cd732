package analysis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/metrics/gate"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/webhook"
)

// Gate checks rules on a finished run, at the threshold that would ship. A rule that cannot be checked is never a pass,
// and hides no other. ofVersion judges the run's version even where the run is a trial of another threshold.
func (a *Analyst) Gate(ctx context.Context, runID string, texts []string, ofVersion bool) (gate.Result, error) {
	rules, err := runs.ParseRules(texts)
	if err == nil && len(rules) == 0 {
		err = fault.Invalid.Errorf("give from 1 to %d rules, such as \"reverse_flips <= 2%%\"", runs.MaxRules)
	}
	if err != nil {
		return gate.Result{}, err
	}
	view, err := a.View(ctx, runID, nil)
	if err != nil {
		return gate.Result{}, err
	}
	if ofVersion && view.Run.Origin.IsTrial() {
		if usual, err := a.counterpart(ctx, view.Run, &view.Run.Version, metrics.SelfFirst); err == nil {
			view = a.viewOf(usual)
		}
	}
	result, err := view.check(ctx, rules)
	if err != nil || !slices.ContainsFunc(result.Outcomes, gate.Outcome.Failed) {
		return result, err
	}
	var failed []string
	for _, outcome := range slices.DeleteFunc(slices.Clone(result.Outcomes), func(o gate.Outcome) bool { return !o.Failed() }) {
		failed = append(failed, outcome.Rule)
	}
	// Once for each run, since a viewer may ask for a gate as often as they like.
	return result, webhook.Announce(a.catalog.Store().Writer.WithContext(ctx), webhook.Event{
		Kind: webhook.GateFailed, Key: result.RunID, Page: "/runs/" + result.RunID + "/gate",
		Text: fmt.Sprintf("%s fails its gate on %s: %s.", result.Model, result.Dataset, strings.Join(failed, "; ")),
		Data: map[string]any{"run_id": result.RunID, "model": result.Model, "dataset": result.Dataset, "rules": failed},
	})
}

// GateFinished checks a run against its model's own rules, unless it is on the development or the training set.
func (a *Analyst) GateFinished(ctx context.Context, runID string) error {
	run, err := a.catalog.FindRun(ctx, runID)
	if err != nil {
		return err
	}
	datasets, err := a.testSets(ctx, &run.Version)
	if slices.ContainsFunc(datasets, func(set runs.Dataset) bool {
		return set.SeriesID == run.Dataset.SeriesID || set.Hash == run.Dataset.Hash
	}) {
		_, err = a.Gate(ctx, runID, run.Version.Model.Rules, true)
	}
	return err
}

// Shipping returns the run at the threshold that its version would ship with: the version's operating point; or else
// one that was typed for this run; or else the one that a new run would get.
func (v View) Shipping(ctx context.Context) (View, error) {
	catalog, run := v.analyst.catalog, v.Run
	v = v.analyst.viewOf(run)
	point, err := catalog.OperatingPointFor(ctx, run)
	switch own := run.Origin; {
	case point != nil:
		v.Point = *point
	case err != nil || own.IsTrial():
	case own.Kept || own.WasDefault || own.ChosenHash+own.Refusal != "" || own.Target != run.Version.Model.Target:
		var loaded Loaded
		if loaded, err = v.Load(ctx); err == nil {
			v.Point, err = catalog.DecideThreshold(ctx, &run.Version, run.Dataset.Hash, loaded.Scores, false)
		}
	}
	return v, err
}

func (v View) check(ctx context.Context, rules []gate.Rule) (result gate.Result, err error) {
	if v, err = v.Shipping(ctx); err != nil {
		return result, err
	}
	if rules, err = v.withPinnedRule(ctx, rules); err != nil {
		return result, err
	}
	found, advice, err := v.AdvisedReport(ctx)
	if err != nil {
		return result, err
	}
	result = gate.NewResult(found)
	result.RunID, result.Model, result.Dataset = v.Run.ID, v.Run.Version.Label(), v.Run.Dataset.Label()
	result.Warnings = append(result.Warnings, advice.AddedWarnings()...)
	for _, rule := range rules {
		outcome, err := v.checkRule(ctx, found.Summary, rule)
		if err != nil && fault.KindOf(err) == fault.Internal {
			return result, err
		}
		if err != nil {
			missing := outcome.NoSuchColumn
			outcome = rule.Unchecked(err)
			outcome.NoSuchColumn = missing
		}
		result.Add(outcome)
	}
	return result, nil
}

func (v View) checkRule(ctx context.Context, figures metrics.Summary, rule gate.Rule) (gate.Outcome, error) {
	evidence := gate.Evidence{Summary: figures, Tuned: v.Point.TunedOn(v.Run.Dataset.Hash)}
	if rule.Slice == nil && rule.AtPrecision == "" && rule.Against == nil { // which needs no scores
		return v.annotate(rule.Check(evidence), rule, v), nil
	}
	own, hasColumn, err := v.fairSide(ctx, rule.Slice)
	if err != nil {
		return gate.Outcome{NoSuchColumn: !hasColumn}, err
	}
	if rule.Slice != nil {
		evidence.Summary = metrics.List{rule.Key.Metric()}.Summarize(own)
		if evidence.Metrics[rule.Key] = evidence.Fair(rule.Key); figures.HeldOut == nil {
			evidence.HeldOut = nil
		}
	}
	if rule.AtPrecision != "" {
		if recalls, _ := metrics.RecallAtPrecision(own.Scores, rule.Precision()); recalls != nil {
			evidence.Recall = recalls[0]
		}
	}
	base := v
	if rule.Against != nil {
		if base, err = v.referredView(ctx, rule); err != nil {
			return gate.Outcome{}, err
		}
		if base.Run == nil {
			return gate.Outcome{Rule: rule.Text, Skipped: true,
				Detail: "This version is the baseline, and it replaced no other, so there is nothing to compare it with."}, nil
		}
		theirs, _, err := base.fairSideOn(ctx, v, rule.Slice)
		if err != nil {
			return gate.Outcome{}, err
		}
		evidence.Against = new(metrics.List{rule.Key.Metric()}.Compare(theirs, own))
	}
	return v.annotate(rule.Check(evidence), rule, base), nil
}

func (v View) fairSide(ctx context.Context, slice *gate.Slice) (_ metrics.Side, hasColumn bool, err error) {
	return v.fairSideOn(ctx, v, slice)
}

// fairSideOn returns the scores with held-out verdicts. It cuts a slice by the columns of another view of the same
// pairs.
func (v View) fairSideOn(ctx context.Context, columns View, slice *gate.Slice) (metrics.Side, bool, error) {
	loaded, err := v.Load(ctx)
	if err != nil {
		return metrics.Side{}, true, err
	}
	side := v.Point.FairSide(loaded.Sentences, loaded.Scores)
	if slice == nil {
		return side, true, nil
	}
	data, err := v.analyst.data(&columns.Run.Dataset)
	if err != nil {
		return side, true, err
	}
	pairs, hasColumn, err := data.Index.PairsIn(slice.Key, slice.Value)
	return side.Only(pairs), hasColumn, err
}

// annotate adds what a reader must know of the two sides.
func (v View) annotate(outcome gate.Outcome, rule gate.Rule, base View) gate.Outcome {
	if outcome.Unchecked {
		return outcome
	}
	if rule.Against != nil && rule.Against.Kind == gate.Baseline && v.Run.Version.IsBaseline() {
		outcome.Detail += fmt.Sprintf(" This version is now the baseline, so it is set against v%d, which it replaced.",
			base.Run.Version.Number)
	}
	if rule.Against != nil && rule.CountsVerdicts() && base.Point.Value != v.Point.Value {
		outcome.Detail += fmt.Sprintf(" %s is judged with %s.", base.Run.Label(), base.Point)
	}
	if caution := report.MixedPrecisions(v.Run.Precision, base.Run.Precision); caution != "" {
		outcome.Detail += " " + caution
	}
	if chosen := v.Run.Conditions.For(rule.Key); chosen.Amount > 0 && chosen.Lists == nil {
		outcome.Detail += fmt.Sprintf(" The run has %s for each query.", chosen)
	}
	return outcome
}
