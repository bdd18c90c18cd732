package report

import (
	"fmt"

	"parascope/internal/metrics"
)

// invertedBelow is the AUC under which a model is taken to rank the wrong way round.
const invertedBelow = 0.4

// LooksInverted says whether the model ranks non-paraphrases above paraphrases by more than chance explains,
// in a way that a wrong choice of positive label, on the model or in the dataset, could cause.
func (r *Report) LooksInverted() bool {
	auc := r.Metrics[metrics.AUC]
	return auc != nil && auc.Value < invertedBelow && (auc.High == nil || *auc.High < 0.5)
}

func warnings(r *Report, source Source) []string {
	list := append([]string{}, source.Data.Warnings...)
	description := r.Provenance.Model
	if description != nil {
		list = append(list, description.Warnings...)
	}
	if r.LooksInverted() {
		suspect := "the dataset's positive label"
		if description != nil && description.PositiveLabel != "" {
			suspect = fmt.Sprintf("the model's positive label (%q) or the dataset's", description.PositiveLabel)
		}
		list = append(list, fmt.Sprintf("The AUC is %s, well below the 50 of a coin toss. Is %s inverted?",
			Percent(r.Metrics[metrics.AUC].Value), suspect))
	}
	if cut := r.Truncated; description != nil && cut != (Truncation{}) {
		list = append(list, fmt.Sprintf("%s of %s and %s of %s were cut to the model's limit of %d tokens.",
			Count(cut.Pairs), Plural(r.Dataset.Pairs, "pair"),
			Count(cut.Identical), Plural(r.Dataset.Sentences, "identical pair"), description.MaxLength))
	}
	if tolerance := r.Provenance.Tolerance; tolerance > 0 {
		if doubtful := metrics.WithinTolerance(source.Scores, r.Threshold, tolerance); doubtful > 0 {
			list = append(list, fmt.Sprintf("Scores on this device can move by %g, which could explain %s in Tables 3 and 4. Run on a CPU to be sure.",
				tolerance, Plural(doubtful, "violation")))
		}
	}
	return list
}
