package report

import (
	"fmt"
	"slices"
	"strings"

	"parascope/internal/base/prose"
	"parascope/internal/metrics"
)

// invertedBelow is the AUC under which a model is taken to rank the wrong way round.
const invertedBelow = 0.4

const toleranceWarning = "Scores on this device can move by "

// LooksInverted says whether the model ranks non-paraphrases above paraphrases by more than chance explains,
// in a way that a wrong choice of positive label, on the model or in the dataset, could cause.
func (r *Report) LooksInverted() bool {
	auc := r.Metrics[metrics.AUC]
	return auc != nil && auc.Value < invertedBelow && (auc.High == nil || *auc.High < 0.5)
}

func warnings(r *Report, source Source) []string {
	list := append([]string{}, source.Data.Warnings...)
	if description := r.Provenance.Model; description != nil {
		list = append(list, description.Warnings...)
	}
	list = append(list, r.warningsOfFigures()...)
	if source.RecheckFailure != nil {
		list = append(list, fmt.Sprintf("The sample could not be scored in fp32: %v", source.RecheckFailure))
	}
	if tolerance := r.Provenance.Tolerance; tolerance > 0 {
		if doubtful := metrics.WithinTolerance(source.Scores, source.Threshold.Value, tolerance); doubtful > 0 {
			list = append(list,
				fmt.Sprintf(toleranceWarning+"%g, which could explain %s in Tables 3 and 4. Run on a CPU to be sure.",
					tolerance, prose.Plural(doubtful, "violation")))
		}
	}
	return list
}

// Shared returns the report as an outsider may see it. It names no file, and quotes the dataset only if told to.
func (r *Report) Shared(sentences bool) *Report {
	shared := *r
	shared.Provenance.Options.Examples = nil
	shared.Provenance.DeviceReason, shared.Warnings = "", r.warningsOfFigures()
	for _, warning := range r.Warnings {
		if strings.HasPrefix(warning, toleranceWarning) {
			shared.Warnings = append(shared.Warnings, warning)
		}
	}
	if !sentences {
		shared.Examples, shared.ClosestStrangers, shared.WorstCases = nil, nil, nil
	}
	if r.Search != nil {
		shared.Search = new(*r.Search)
		if shared.Search.Corpus = ""; !sentences {
			shared.Search.Attractors = nil
		}
	}
	return &shared
}

// warningsOfFigures are those that follow from the report alone.
func (r *Report) warningsOfFigures() (list []string) {
	description := r.Provenance.Model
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
			prose.Count(cut.Pairs), prose.Plural(r.Dataset.Pairs, "pair"),
			prose.Count(cut.Identical), prose.Plural(r.Dataset.Sentences, "identical pair"), description.MaxLength))
	}
	if hidden := r.Truncated.Hidden; hidden > 0 {
		list = append(list, fmt.Sprintf("In %s of %s the whole difference lies past the length limit, so the model "+
			"saw the same text twice. Raise the limit, or use a model that reads longer inputs.",
			prose.Count(hidden), prose.Plural(r.Dataset.Pairs, "pair")))
	}
	if r.Dataset.Lone == r.Dataset.Pairs && r.Dataset.Lone > 1 && r.Search == nil {
		list = append(list, "The dataset is a list of sentences, without pairs. Run it with a search to find its duplicates.")
	}
	return slices.Concat(list, strangersWarning(r.Ranking), r.Provenance.Service.Doubts(), r.PrecisionWarnings())
}

// Doubts lists all that a verdict on this report must be read with: its warnings, and the lines that were lost.
func (r *Report) Doubts() (list []string) {
	if lost := r.Dataset.Skipped; lost > 0 {
		list = append(list, fmt.Sprintf("%s of the dataset’s files could not be read, so the figures are of the other %s.",
			prose.Plural(lost, "line"), prose.Plural(r.Dataset.Pairs, "pair")))
	}
	return append(list, r.Warnings...)
}

// Caveat says how far the threshold lets the figures be trusted, unless a finding says so already.
func (r *Report) Caveat() string {
	if r.Refusal != "" {
		return ""
	}
	return r.Point().Caveat(r.Provenance.DatasetHash)
}
