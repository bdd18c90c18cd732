package report

import (
	"fmt"
	"slices"

	"parascope/internal/metrics"
)

// Finding is one result in a sentence.
type Finding struct {
	Key    metrics.Key
	Text   string
	Fault  bool // the model is inconsistent with itself, takes a stranger for a paraphrase, or loses to a constant verdict
	Passed bool // a check found no fault
}

// Findings states the results, starting with accuracy where there are labels.
func (r *Report) Findings() []Finding {
	var findings []Finding
	if accuracy := r.Metrics[metrics.Accuracy]; accuracy != nil {
		text := fmt.Sprintf("The verdict is right on %s of %s (%s%%)",
			Count(*accuracy.Count), Plural(accuracy.Total, "labelled pair"), Value(accuracy))
		if !r.IsBaseline {
			text += fmt.Sprintf("; bag of words gets %s%%", Value(r.Baseline.Metrics[metrics.Accuracy]))
		}
		if r.BelowMajority() {
			text += ". " + r.majorityNote()
		}
		findings = append(findings, Finding{Key: metrics.Accuracy, Text: text + ".", Fault: r.BelowMajority()})
	}
	return slices.Concat(findings, r.check(consistencyChecks), r.rankingFindings())
}

func (r *Report) majorityNote() string {
	which := "no"
	if r.Confusion.MostlyParaphrases() {
		which = "every"
	}
	return fmt.Sprintf("Calling %s pair a paraphrase would get %s%%", which, Percent(r.Confusion.Majority()))
}

func (r *Report) check(checks []check) (findings []Finding) {
	for _, check := range checks {
		figure := r.Metrics[check.key]
		switch {
		case figure == nil:
		case *figure.Count == 0:
			findings = append(findings, Finding{Key: check.key, Text: check.passed, Passed: true})
		default:
			text := fmt.Sprintf(check.failed, Count(*figure.Count), Plural(figure.Total, check.unit), Value(figure))
			if r.WithinNoise(check.key) {
				text += " That is within the noise of " + r.Provenance.Precision + "."
			}
			findings = append(findings, Finding{Key: check.key, Text: text, Fault: true})
		}
	}
	return findings
}

// Headline is the one finding to lead with: the first fault, or that there is none.
func (r *Report) Headline() Finding {
	for _, finding := range r.Findings() {
		if finding.Fault {
			return finding
		}
	}
	return Finding{Text: "The verdict holds when sentences swap places, and every sentence matches itself."}
}

// check words a figure that counts faults.
type check struct {
	key                  metrics.Key
	unit, failed, passed string
}

var consistencyChecks = []check{
	{
		metrics.ReverseFlips, "pair",
		"Swapping the sentences changes the verdict on %s of %s (%s%%).",
		"Swapping the sentences never changes the verdict.",
	},
	{
		metrics.IdenticalRejected, "sentence",
		"The model denies that a sentence means the same as itself for %s of %s (%s%%).",
		"Every sentence is called a paraphrase of itself.",
	},
	{
		metrics.ParaphraseOverIdentical, "comparison",
		"A paraphrase outscores the sentence itself in %s of %s (%s%%).",
		"No paraphrase outscores the sentence itself.",
	},
	{
		metrics.NonParaphraseOverIdentical, "comparison",
		"A non-paraphrase outscores the sentence itself in %s of %s (%s%%).",
		"No non-paraphrase outscores the sentence itself.",
	},
}
