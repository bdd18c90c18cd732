package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
)

// Outcome is the answer to one rule.
type Outcome struct {
	Rule   string `json:"rule"`
	Passed bool   `json:"passed"`
	Detail string `json:"detail"` // the figures behind it, in words
}

// Result holds the outcomes of all rules on one run.
type Result struct {
	RunID    string    `json:"run_id"`
	Model    string    `json:"model"`
	Dataset  string    `json:"dataset"`
	Passed   bool      `json:"passed"`
	Outcomes []Outcome `json:"outcomes"`
	// Precision is set for a run in int8 or fp16, with any Warnings from its check against fp32.
	Precision string   `json:"precision,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
	// Error says why the rules could not be checked. The API answers with a problem instead.
	Error string `json:"error,omitempty"`
}

// Add records an outcome, and keeps Passed true only while every rule has passed.
func (r *Result) Add(outcome Outcome) {
	r.Passed = outcome.Passed && (r.Passed || len(r.Outcomes) == 0)
	r.Outcomes = append(r.Outcomes, outcome)
}

// Check applies the rule to a run's figures. A relative rule also needs the run's comparison with its reference,
// the reference being the base. An undefined figure is a fault.Invalid, never a pass.
func (r Rule) Check(own metrics.Summary, against *metrics.Comparison) (Outcome, error) {
	figure := own.Metrics[r.Key]
	if option := r.Key.Metric().Option; figure == nil && option != "" && own.Holds(r.Key) && !own.Has(option) {
		return Outcome{}, fault.Invalid.Errorf("the rule %q cannot be checked: %s is undefined, since %s; "+
			"drop the rule, or start the run with --%s", r.Text, r.Key, own.Undefined[r.Key], option)
	}
	if figure == nil {
		return Outcome{}, r.undefined(string(r.Key), own.Undefined[r.Key])
	}
	if r.Against == nil {
		return r.checkLimit(figure), nil
	}
	if against == nil {
		return Outcome{}, fault.Invalid.Errorf("the rule %q needs the scores of %s: check it on a server that has both runs",
			r.Text, r.Against)
	}
	difference := against.Differences[r.Key]
	if difference == nil {
		return Outcome{}, r.undefined(fmt.Sprintf("the difference in %s from %s", r.Key, r.Against), against.Undefined[r.Key])
	}
	return r.checkLoss(figure, difference), nil
}

func (r Rule) undefined(what, reason string) error {
	return fault.Invalid.Errorf("the rule %q cannot be checked: %s is undefined, since %s; drop the rule, "+
		"or use data that defines it",
		r.Text, what, cmp.Or(reason, "the results do not hold it"))
}

func (r Rule) checkLimit(figure *metrics.Figure) Outcome {
	passed := r.Operator.holds(figure.Value, r.Limit)
	cases := report.Cases(figure)
	if slices.Contains(metrics.QueryKeys, r.Key) {
		cases = "qualifying queries: " + prose.Count(figure.Total)
	}
	if figure.Low != nil && figure.High != nil {
		cases += fmt.Sprintf("; 95%% interval %.2f to %.2f", 100**figure.Low, 100**figure.High)
	}
	verb := "is"
	if !passed {
		verb = "is not"
	}
	return Outcome{r.Text, passed, fmt.Sprintf("%s is %s%% (%s), which %s %s %s%%.",
		r.Key, hundredthsBeside(figure.Value, r.Limit), cases, verb, operatorWords[r.Operator], exactHundredths(r.Limit))}
}

// checkLoss passes only when the whole paired interval lies within the loss allowed.
func (r Rule) checkLoss(figure *metrics.Figure, difference *metrics.Difference) Outcome {
	facts := fmt.Sprintf("%s is %.2f%% against %.2f%% for %s, a change of %+.2f points",
		r.Key, 100*figure.Value, math.Abs(100*(figure.Value-difference.Value)), r.Against, 100*difference.Value)
	if difference.Low == nil || difference.High == nil {
		return Outcome{r.Text, false, facts +
			". The cases are too few to give an interval, and too little data cannot pass: check on more pairs."}
	}
	facts += fmt.Sprintf(" (95%% interval %+.2f to %+.2f).", 100**difference.Low, 100**difference.High)

	least, seen, most := *difference.Low, difference.Value, *difference.High // as losses
	if r.Key.HigherIsBetter() {
		least, seen, most = -most, -seen, -least
	}
	allowed := exactHundredths(r.Limit) + " points"
	if allowed == "1 points" {
		allowed = "1 point"
	}
	var finding string
	switch {
	case most <= r.Limit:
		finding = fmt.Sprintf("That rules out a loss of more than %s.", allowed)
	case least > r.Limit:
		finding = fmt.Sprintf("The loss is clearly more than %s.", allowed)
	case seen > r.Limit:
		finding = fmt.Sprintf("The loss seen is more than %s, and the true one may be as much as %s.",
			allowed, hundredthsBeside(most, r.Limit))
	default:
		finding = fmt.Sprintf("A loss of up to %s points cannot be ruled out, and the rule allows %s. "+
			"Too little data cannot pass: check on more pairs, or allow more.",
			hundredthsBeside(most, r.Limit), allowed)
	}
	return Outcome{r.Text, most <= r.Limit, facts + " " + finding}
}

// hundredthsBeside shows a fraction times 100 with two decimals, or as many more as tell it from the limit.
func hundredthsBeside(fraction, limit float64) string {
	show := func(value float64, decimals int) string { return strconv.FormatFloat(100*value, 'f', decimals, 64) }
	decimals := 2
	for fraction != limit && decimals < 15 && show(fraction, decimals) == show(limit, decimals) {
		decimals++
	}
	return show(fraction, decimals)
}

// exactHundredths shows a limit as it was typed, without the noise of multiplying it by 100.
func exactHundredths(fraction float64) string {
	return strconv.FormatFloat(math.Round(fraction*1e14)/1e12, 'f', -1, 64)
}
