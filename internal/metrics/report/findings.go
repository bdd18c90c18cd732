package report

import (
	"fmt"

	"parascope/internal/base/prose"
	"parascope/internal/metrics"
)

// Finding is one result in a sentence.
type Finding struct {
	Key    metrics.Key
	Text   string
	Fault  bool // a check failed, or the model loses to a constant verdict
	Passed bool // a check found no fault
}

// Findings states the results in the order of the tables, starting with accuracy where there are labels.
func (r *Report) Findings() (findings []Finding) {
	for _, metric := range metrics.All() {
		switch figure := r.Metrics[metric.Key]; {
		case figure == nil:
		case metric.Key == metrics.Accuracy:
			findings = append(findings, r.accuracyFinding(figure))
		case metric.Key == metrics.PrecisionAt1:
			findings = append(findings, r.rankingFinding(figure))
		case metric.Check != nil:
			findings = append(findings, r.checkFinding(metric, figure))
		}
	}
	return findings
}

func (r *Report) accuracyFinding(accuracy *metrics.Figure) Finding {
	text := fmt.Sprintf("The verdict is right on %s of %s (%s%%)%s",
		prose.Count(*accuracy.Count), prose.Plural(accuracy.Total, "labelled pair"), Value(accuracy),
		r.baselineNote(metrics.Accuracy))
	if r.BelowMajority() {
		text += ". " + r.majorityNote()
	}
	return Finding{Key: metrics.Accuracy, Text: text + ".", Fault: r.BelowMajority()}
}

// fewQueries is the count below which a share's 95% interval can be more than a third of the scale wide.
const fewQueries = 30

func (r *Report) rankingFinding(first *metrics.Figure) Finding {
	text := fmt.Sprintf("In ranking, a paraphrase comes first for %s%% of %s%s",
		Value(first), prose.Counted(first.Total, "query", "queries"), r.baselineNote(metrics.PrecisionAt1))
	if first.Total < fewQueries {
		text += ". That is too few queries to judge by"
	}
	return Finding{Key: metrics.PrecisionAt1, Text: text + "."}
}

func (r *Report) baselineNote(key metrics.Key) string {
	if r.IsBaseline {
		return ""
	}
	return fmt.Sprintf("; bag of words gets %s%%", Value(r.Baseline.Metrics[key]))
}

func (r *Report) majorityNote() string {
	which := "no"
	if r.Confusion.MostlyParaphrases() {
		which = "every"
	}
	return fmt.Sprintf("Calling %s pair a paraphrase would get %s%%", which, Percent(r.Confusion.Majority()))
}

func (r *Report) checkFinding(metric *metrics.Metric, figure *metrics.Figure) Finding {
	if *figure.Count == 0 {
		return Finding{Key: metric.Key, Text: metric.Check.Passed, Passed: true}
	}
	text := fmt.Sprintf(metric.Check.Failed, prose.Count(*figure.Count), prose.Plural(figure.Total, metric.Check.Unit),
		Value(figure))
	if r.WithinNoise(metric.Key) {
		text += " That is within the noise of " + r.Provenance.Precision + "."
	}
	return Finding{Key: metric.Key, Text: text, Fault: true}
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
