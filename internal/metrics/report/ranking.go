package report

import (
	"fmt"
	"io"
	"slices"

	"parascope/internal/base/prose"
	"parascope/internal/dataset"
	"parascope/internal/dataset/export"
	"parascope/internal/metrics"
)

var rankingRows = []Row{
	{Key: metrics.PairwiseAccuracy, Name: "Pairwise accuracy", Definition: "Share of a query’s (paraphrase, non-paraphrase) pairs put in the right order; a tie counts half."},
	{Key: metrics.MRR, Name: "MRR", Definition: "Mean reciprocal rank: 1 / the rank of a query’s first paraphrase."},
	{Key: metrics.MAP, Name: "MAP", Definition: "Mean average precision: a query’s precision at the rank of each of its paraphrases."},
	{Key: metrics.NDCG, Name: "nDCG", Definition: "Normalized discounted cumulative gain: 100 for the best order, and less as paraphrases sink."},
	{Key: metrics.PrecisionAt1, Name: "P@1", Definition: "Share of queries whose first candidate is a paraphrase."},
	{Key: metrics.SelfFirst, Name: "Self first", Definition: "Share of all queries for which no candidate scores above (s, s)."},
	{Key: metrics.StrangerAccepted, Name: "Stranger accepted", Definition: "Share of strangers called a paraphrase of their query."},
	{Key: metrics.StrangerOverIdentical, Name: "Stranger > identical", Definition: "Share of strangers that score above (s, s)."},
}

// RankingTable follows the paper's tables, and has no number. It has the shares of strangers if asked to.
func RankingTable(strangers bool) Table {
	rows := rankingRows
	if !strangers {
		rows = rows[:len(rows)-len(metrics.StrangerKeys)]
	}
	return Table{Title: "Ranking", Rows: rows}
}

// RankingTable has the rows that this run has.
func (r *Report) RankingTable() Table { return RankingTable(Strangers(r.Summary) > 0) }

// Strangers is how many a run asked for, for each query.
func Strangers(summary metrics.Summary) int {
	if summary.Ranking == nil {
		return 0
	}
	return summary.Ranking.Strangers
}

// Qualified says in a sentence what the ranking figures were taken over.
func Qualified(summary metrics.Summary) string {
	counts := summary.Ranking
	if counts == nil {
		return ""
	}
	among := "its partners"
	if counts.Short > 0 {
		among += " and up to " + Plural(counts.Strangers, "stranger")
	} else if counts.Strangers > 0 {
		among += " and " + Plural(counts.Strangers, "stranger")
	}
	if counts.Qualified == 0 {
		return fmt.Sprintf("No query qualifies: of %s, none has both a paraphrase and a non-paraphrase among %s.", Plural(counts.Queries, "sentence"), among)
	}
	verb := "qualify"
	if counts.Qualified == 1 {
		verb = "qualifies"
	}
	return fmt.Sprintf("%s of %s queries %s, each with both a paraphrase and a non-paraphrase among %s.", Count(counts.Qualified), Count(counts.Queries), verb, among)
}

// NeedsStrangers says whether hardly any query qualifies, and strangers could change that.
func (r *Report) NeedsStrangers() bool {
	const fewBelow = 0.05
	return r.Ranking != nil && float64(r.Ranking.Qualified) < fewBelow*float64(r.Ranking.Queries) && r.Ranking.Strangers == 0 && r.Dataset.Positives > 0
}

// fewQueries is the count below which a share's 95% interval can be more than a third of the scale wide.
const fewQueries = 30

func (r *Report) rankingFindings() (findings []Finding) {
	if first := r.Metrics[metrics.PrecisionAt1]; first != nil {
		text := fmt.Sprintf("In ranking, a paraphrase comes first for %s%% of %s", Value(first), prose.Counted(first.Total, "query", "queries"))
		if !r.IsBaseline {
			text += fmt.Sprintf("; bag of words gets %s%%", Value(r.Baseline.Metrics[metrics.PrecisionAt1]))
		}
		if first.Total < fewQueries {
			text += ". That is too few queries to judge by"
		}
		findings = append(findings, Finding{Key: metrics.PrecisionAt1, Text: text + "."})
	}
	return append(findings, r.check(strangerChecks)...)
}

var strangerChecks = []check{
	{metrics.StrangerAccepted, "case", "A stranger is called a paraphrase in %s of %s (%s%%).", "No stranger is called a paraphrase."},
	{metrics.StrangerOverIdentical, "case", "A stranger outscores the sentence itself in %s of %s (%s%%).", "No stranger outscores the sentence itself."},
}

// strangersWarning says what a dataset could give, if that was less than was asked for.
func strangersWarning(counts *metrics.QueryCounts) []string {
	if counts == nil || counts.Short == 0 {
		return nil
	}
	can := "It can give every sentence " + Count(counts.Fewest)
	if counts.Fewest == 0 {
		can = "Some have none, since every other sentence is a partner or a known paraphrase"
	}
	return []string{fmt.Sprintf("The dataset is too small for %s each, so %s of its %s got all that it has for them. %s.",
		Plural(counts.Strangers, "stranger"), Count(counts.Short), Plural(counts.Queries, "sentence"), can)}
}

// Stranger is an unrelated sentence with its score.
type Stranger struct {
	Number    int     `json:"number"` // of the query, from 1
	Query     string  `json:"query"`
	Stranger  string  `json:"stranger"`
	Score     float64 `json:"score"`
	Identical float64 `json:"identical"` // the query with itself
}

// NewStranger gives a scored stranger its text.
func NewStranger(data *dataset.Dataset, scores metrics.Scores, s metrics.Stranger) Stranger {
	return Stranger{int(s.Query) + 1, data.Sentences[s.Query], data.Sentences[s.Other], s.Score, scores.Identical[s.Query]}
}

// WithRanking returns the report of a run that is older than ranking, with the figures worked out since.
func (r *Report) WithRanking(own, baseline metrics.Summary) *Report {
	ranked := *r
	ranked.Summary, ranked.Baseline = r.Summary.WithRanking(own), r.Baseline.WithRanking(baseline)
	return &ranked
}

// WriteCandidatesIn writes each query's candidates in the model's order, marked with the run's precision.
func WriteCandidatesIn(w io.Writer, format export.Format, data *dataset.Dataset, scores metrics.Scores, precision string) error {
	table := newMarkedTable(w, format, precision, "query", "candidate", "kind", "label", "score", "identical")
	for query, candidates := range scores.Queries() {
		for _, c := range candidates {
			kind := "partner"
			if c.Stranger {
				kind = "stranger"
			}
			table.Row(data.Sentences[query], data.Sentences[c.Sentence], kind, exportedLabel(c.Label), c.Score, scores.Identical[query])
		}
	}
	return table.Close()
}

// rankingSheet is the ranking table for these columns. Its note says what each was taken over, where they differ.
func rankingSheet(columns []Column) export.Sheet {
	sheet := newSheet(RankingTable(haveStrangers(columns)), columns)
	alike := !slices.ContainsFunc(columns, func(c Column) bool { return Qualified(c.Summary) != Qualified(columns[0].Summary) })
	if alike {
		sheet.Note += " " + Qualified(columns[0].Summary)
		return sheet
	}
	for _, column := range columns {
		sheet.Note += " " + column.Name + ": " + Qualified(column.Summary)
	}
	return sheet
}

func haveStrangers(columns []Column) bool {
	return slices.ContainsFunc(columns, func(c Column) bool { return Strangers(c.Summary) > 0 })
}
