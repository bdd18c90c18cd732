package analysis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"parascope/internal/base/prose"
	"parascope/internal/metrics"
	"parascope/internal/metrics/gate"
	"parascope/internal/runs"
)

// GateReview is a run checked against each of some rules by itself, so that one that cannot be checked hides no other.
type GateReview struct {
	Predecessor *Predecessor
	Rules       []string
	Suggested   bool  // nobody chose the rules
	Unreadable  error // why the typed rules could not be read
	Checks      []RuleCheck
	Warnings    []string
	run         *runs.Run
}

// RuleCheck is a rule's outcome, or in Err why it has none.
type RuleCheck struct {
	gate.Outcome
	Err error
}

// Unchecked says that the rule neither passed nor failed.
func (c RuleCheck) Unchecked() bool { return c.Err != nil }

// ReviewGate checks the typed rules, one a line; or else the model's own; or else suggested ones.
func (v View) ReviewGate(ctx context.Context, typed string) (review GateReview, err error) {
	review = GateReview{Rules: v.Run.Version.Model.Rules, run: v.Run}
	if review.Predecessor, err = v.Predecessor(ctx); err != nil {
		return review, err
	}
	if strings.TrimSpace(typed) != "" {
		review.Rules, review.Unreadable = runs.CleanRules(strings.Split(typed, "\n"))
	} else if review.Suggested = len(review.Rules) == 0; review.Suggested {
		review.Rules = suggestRules(v.Run.Summary.Model, review.Predecessor)
	}
	for _, rule := range review.Rules {
		check := RuleCheck{Outcome: gate.Outcome{Rule: rule}}
		var result gate.Result
		if result, check.Err = v.analyst.Gate(ctx, v.Run.ID, []string{rule}); check.Err == nil {
			check.Outcome, review.Warnings = result.Outcomes[0], result.Warnings
		}
		review.Checks = append(review.Checks, check)
	}
	return review, nil
}

// suggestRules asks a version to be no worse than its predecessor, and a first version to agree with itself.
func suggestRules(figures metrics.Summary, predecessor *Predecessor) (rules []string) {
	if predecessor == nil {
		return []string{"reverse_flips <= 2%", "identical_rejected <= 1%"}
	}
	for _, key := range []metrics.Key{metrics.Accuracy, metrics.F1, metrics.ReverseFlips, metrics.IdenticalRejected} {
		if figures.Metrics[key] != nil {
			rules = append(rules, fmt.Sprintf("%s no worse than %s by more than 1 point", key, predecessor.Kind))
		}
	}
	return rules
}

// Headline never reads as a pass while a rule is unchecked.
func (r GateReview) Headline() string {
	var failed, unchecked int
	for _, check := range r.Checks {
		if check.Unchecked() {
			unchecked++
		} else if !check.Passed {
			failed++
		}
	}
	name, rules := r.run.Label(), prose.Plural(len(r.Checks), "rule")
	switch {
	case failed > 0:
		return fmt.Sprintf("%s fails %d of %s on %s.", name, failed, rules, r.run.Dataset.Name)
	case unchecked > 0:
		return fmt.Sprintf("%d of %s cannot be checked, so %s has not passed.", unchecked, rules, name)
	}
	return fmt.Sprintf("%s passes %d of %s on %s.", name, len(r.Checks), rules, r.run.Dataset.Name)
}

// Kept says whether the rules in view are the model's own.
func (r GateReview) Kept() bool {
	return len(r.Rules) > 0 && slices.Equal(r.Rules, r.run.Version.Model.Rules)
}

// Command checks the model's latest version in the same way.
func (r GateReview) Command() string {
	name := r.run.Version.Model.Name
	if r.run.VersionID == runs.BagOfWordsID {
		name = runs.BagOfWordsID
	}
	command := "dashboard gate --model " + ShellQuote(name) + " --dataset " + ShellQuote(r.run.Dataset.Name)
	if r.Kept() {
		return command
	}
	for _, rule := range r.Rules {
		command += " \\\n  --rule " + ShellQuote(rule)
	}
	return command
}
