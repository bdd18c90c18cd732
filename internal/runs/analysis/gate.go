package analysis

import (
	"context"
	"fmt"
	"slices"

	"parascope/internal/base/fault"
	"parascope/internal/condition"
	"parascope/internal/metrics"
	"parascope/internal/metrics/gate"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/scorer"
)

// Gate checks rules on a finished run. A rule that cannot be checked is an error, never a pass.
func (a *Analyst) Gate(ctx context.Context, runID string, rules []string) (result gate.Result, err error) {
	if len(rules) == 0 || len(rules) > runs.MaxRules {
		return result, fault.Invalid.Errorf("give from 1 to %d rules, such as \"reverse_flips <= 2%%\"", runs.MaxRules)
	}
	view, err := a.View(ctx, runID, nil)
	if err != nil {
		return result, err
	}
	run := view.Run
	result = gate.Result{RunID: runID, Model: run.Version.Label(), Dataset: run.Dataset.Name, Precision: run.Reduced()}
	if result.Precision != "" {
		found, err := view.Report(ctx)
		if err != nil {
			return result, err
		}
		result.Warnings = found.PrecisionWarnings()
	}
	for _, text := range rules {
		outcome, err := a.checkRule(ctx, run, text)
		if err != nil {
			return result, err
		}
		result.Add(outcome)
	}
	return result, nil
}

func (a *Analyst) checkRule(ctx context.Context, run *runs.Run, text string) (outcome gate.Outcome, err error) {
	rule, err := gate.Parse(text)
	if err != nil {
		return outcome, err
	}
	var comparison *metrics.Comparison
	base := run
	if rule.Against != nil {
		if base, err = a.referredRun(ctx, run, rule); err == nil {
			comparison, err = a.test(ctx, base, run)
		}
		if err != nil {
			return outcome, fmt.Errorf("cannot check %q: %w", rule.Text, err)
		}
	}
	outcome, err = rule.Check(run.Summary.Model, comparison)
	switch {
	case base.Threshold != run.Threshold:
		outcome.Detail += fmt.Sprintf(" The thresholds differ: %g against %g.", run.Threshold, base.Threshold)
	case run.Threshold != metrics.DefaultThreshold:
		outcome.Detail += fmt.Sprintf(" The threshold is %g.", run.Threshold)
	}
	if caution := report.MixedPrecisions(run.Precision, base.Precision); caution != "" {
		outcome.Detail += " " + caution
	}
	if chosen := run.Conditions.For(rule.Key); chosen.Amount > 0 {
		outcome.Detail += fmt.Sprintf(" The run has %s for each query.", chosen)
	}
	return outcome, err
}

func (a *Analyst) referredRun(ctx context.Context, own *runs.Run, rule gate.Rule) (*runs.Run, error) {
	if rule.Against.Kind == gate.Run {
		base, err := a.View(ctx, rule.Against.RunID, nil)
		if err != nil {
			return nil, err
		}
		return base.Run, checkPaired(own, base.Run)
	}
	version, err := a.referredVersion(ctx, own.Version, *rule.Against)
	if err != nil {
		return nil, err
	}
	return a.counterpart(ctx, own, version, rule.Key)
}

// counterpart finds another version's newest run on the same pairs: in the same precision, or else in fp32.
// A run in int8 never stands in for one in fp32, since the violations that rounding adds to it would lower the bar.
func (a *Analyst) counterpart(
	ctx context.Context, own *runs.Run, version *runs.Version, key metrics.Key,
) (*runs.Run, error) {
	filter := runs.RunFilter{
		VersionID: version.ID, DatasetHash: own.Dataset.Hash, Statuses: []runs.Status{runs.Done}, Limit: 1,
	}
	where := own.Dataset.Name
	if chosen := own.Conditions.For(key); chosen.Condition != nil {
		filter.Amounts, where = condition.Choice{chosen.Name: chosen.Amount}, where+" with "+chosen.String()
	}
	for _, filter.Precision = range []string{report.NamePrecision(own.Precision), scorer.PrecisionFP32, ""} {
		theirs, _, err := a.catalog.FindRuns(ctx, filter)
		switch {
		case err != nil:
			return nil, err
		case len(theirs) == 0:
		case filter.Precision == "":
			return nil, fault.Conflict.Errorf("%s has no finished run in fp32 on %s, only one in %s: run it in fp32 first, "+
				"or write \"run %s\" in the rule to accept that one",
				version.Label(), where, theirs[0].Precision, theirs[0].ID)
		default:
			return &theirs[0], nil
		}
	}
	return nil, fault.Conflict.Errorf("%s has no finished run on %s, archived ones aside: run it there first",
		version.Label(), where)
}

func (a *Analyst) referredVersion(
	ctx context.Context, own runs.Version, reference gate.Reference,
) (*runs.Version, error) {
	newestFirst, err := a.catalog.FindVersions(ctx, runs.VersionFilter{ModelID: own.ModelID})
	if err != nil {
		return nil, err
	}
	matches, lack := runs.Version.IsBaseline, "has no baseline version: choose one on a version's page"
	switch reference.Kind {
	case gate.Version:
		matches = func(v runs.Version) bool { return v.Number == reference.Number }
		lack = fmt.Sprintf("has no version %d", reference.Number)
	case gate.Previous:
		matches = func(v runs.Version) bool { return v.Number < own.Number }
		lack = fmt.Sprintf("has no version before %d", own.Number)
	}
	at := slices.IndexFunc(newestFirst, matches)
	if at < 0 {
		return nil, fault.Conflict.Errorf("%s %s", own.Model.Name, lack)
	}
	return &newestFirst[at], nil
}
