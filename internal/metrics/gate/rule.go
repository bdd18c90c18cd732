// Package gate reads rules such as "reverse_flips <= 2%", checks them against a run's figures, and writes the
// results for CI. It knows nothing of SQL, HTTP or files.
package gate

import (
	"strconv"

	"parascope/internal/metrics"
)

// Rule is a condition on one figure of a run.
type Rule struct {
	Text string // as written, with its spacing tidied
	Key  metrics.Key
	// AtPrecision, in percent as it was typed, makes the figure the highest recall at that precision.
	AtPrecision string
	// Slice, if set, narrows the rule to some of the pairs.
	Slice *Slice
	// BeatsMajority asks only that the accuracy be clearly above that of always giving the commoner label.
	BeatsMajority bool
	// Against is the run that a relative rule compares with, and nil for an absolute rule.
	Against *Reference
	// Operator is set for an absolute rule.
	Operator Operator
	// Limit is a fraction: the bound of an absolute rule, or the loss that a relative rule allows.
	Limit float64
}

// Slice is the pairs that have one value in a column, or in another way of slicing.
type Slice struct{ Key, Value string }

// Subject names the figure that the rule is about.
func (r Rule) Subject() string {
	text := string(r.Key)
	if r.AtPrecision != "" {
		text += " at precision " + r.AtPrecision + "%"
	}
	if r.Slice != nil {
		text += " on " + r.Slice.Key + "=" + r.Slice.Value
	}
	return text
}

// CountsVerdicts says whether the threshold bears on the rule.
func (r Rule) CountsVerdicts() bool { return r.Key.Metric().NeedsThreshold && r.AtPrecision == "" }

// Operator compares a figure with a limit.
type Operator string

// The operators.
const (
	AtMost  Operator = "<="
	Below   Operator = "<"
	AtLeast Operator = ">="
	Above   Operator = ">"
)

var operatorWords = map[Operator]string{AtMost: "at most", Below: "below", AtLeast: "at least", Above: "above"}

func (o Operator) holds(value, limit float64) bool {
	switch o {
	case AtMost:
		return value <= limit
	case Below:
		return value < limit
	case AtLeast:
		return value >= limit
	}
	return value > limit
}

// Kind says how a Reference finds its run.
type Kind string

// The kinds of reference. All but Run name a version of the same model, whose run on the same dataset is meant.
const (
	Version  Kind = "version"
	Baseline Kind = "baseline" // the version chosen as the model's baseline
	Previous Kind = "previous" // the version before the run's own
	Run      Kind = "run"
)

// Reference names the run that a relative rule compares with.
type Reference struct {
	Kind   Kind
	Number int    // of a Version
	RunID  string // of a Run
}

// String names the reference as a sentence would.
func (r Reference) String() string {
	switch r.Kind {
	case Version:
		return "version " + strconv.Itoa(r.Number)
	case Run:
		return "run " + r.RunID
	}
	return "the " + string(r.Kind) + " version"
}

// Precision is AtPrecision as a fraction.
func (r Rule) Precision() float64 {
	precision, _ := strconv.ParseFloat(r.AtPrecision+"e-2", 64)
	return precision
}

// Texts returns the rules as they were written.
func Texts(rules []Rule) (texts []string) {
	for _, rule := range rules {
		texts = append(texts, rule.Text)
	}
	return texts
}
