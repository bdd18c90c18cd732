package report

import (
	"fmt"
	"io"
	"math"
	"slices"

	"parascope/internal/base/prose"
	"parascope/internal/dataset"
	"parascope/internal/dataset/export"
	"parascope/internal/metrics"
)

// Qualified says in a sentence what the ranking figures were taken over.
func Qualified(summary metrics.Summary) string {
	counts := summary.Ranking
	if counts == nil {
		return "Ranking needs the scores of both orders."
	}
	among := "its partners"
	if counts.Short > 0 {
		among += " and up to " + prose.Plural(counts.Strangers, "stranger")
	} else if counts.Strangers > 0 {
		among += " and " + prose.Plural(counts.Strangers, "stranger")
	}
	if counts.Qualified == 0 {
		return fmt.Sprintf("No query qualifies: of %s, none has both a paraphrase and a non-paraphrase among %s.",
			prose.Plural(counts.Queries, "sentence"), among)
	}
	verb := "qualify"
	if counts.Qualified == 1 {
		verb = "qualifies"
	}
	return fmt.Sprintf("%s of %s queries %s, each with both a paraphrase and a non-paraphrase among %s.",
		prose.Count(counts.Qualified), prose.Count(counts.Queries), verb, among)
}

// NeedsStrangers says whether hardly any query qualifies, and strangers could change that.
func (r *Report) NeedsStrangers() bool {
	const fewBelow = 0.05
	return r.Ranking != nil && float64(r.Ranking.Qualified) < fewBelow*float64(r.Ranking.Queries) &&
		r.Ranking.Strangers == 0 && r.Dataset.Positives > 0
}

// strangersWarning says what a dataset could give, if that was less than was asked for.
func strangersWarning(counts *metrics.QueryCounts) []string {
	if counts == nil || counts.Short == 0 {
		return nil
	}
	can := "It can give every sentence " + prose.Count(counts.Fewest)
	if counts.Fewest == 0 {
		can = "Some have none, since every other sentence is a partner or a known paraphrase"
	}
	return []string{fmt.Sprintf("The dataset is too small for %s each, so %s of its %s got all that it has for them. %s.",
		prose.Plural(counts.Strangers, "stranger"), prose.Count(counts.Short), prose.Plural(counts.Queries, "sentence"), can)}
}

// WriteCandidates writes each query's candidates in the model's order, marked with the run's precision.
func WriteCandidates(
	w io.Writer, format export.Format, data *dataset.Dataset, scores metrics.Scores, precision string,
) error {
	table := newMarkedTable(w, format, precision, "query", "candidate", "kind", "label", "score", "identical")
	for query, candidates := range scores.Queries() {
		for _, c := range candidates {
			kind := "partner"
			if c.Stranger {
				kind = "stranger"
			}
			if math.IsNaN(c.Score) { // as in the reversed order, if a file of scores lacks that
				continue
			}
			table.Row(data.Sentences[query], data.Sentences[c.Sentence], kind, exportedLabel(c.Label), c.Score,
				metrics.Score(scores.Identical[query]).Number())
		}
	}
	return table.Close()
}

// qualifiedNote says what the ranking figures were taken over, for each column where they differ.
func qualifiedNote(columns []Column) (note string) {
	first := Qualified(columns[0].Summary)
	if !slices.ContainsFunc(columns, func(c Column) bool { return Qualified(c.Summary) != first }) {
		return " " + first
	}
	for _, column := range columns {
		note += " " + column.Name + ": " + Qualified(column.Summary)
	}
	return note
}
