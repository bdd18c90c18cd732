package explore

import (
	"cmp"
	"net/url"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
)

// CandidateRow is a candidate in its place.
type CandidateRow struct {
	Rank     int               `json:"rank"` // candidates with equal scores share one
	Tied     bool              `json:"tied"`
	Number   int               `json:"number"` // of the sentence, which is a query too
	Sentence string            `json:"sentence"`
	Kind     metrics.SeriesKey `json:"kind" enum:"paraphrase,non_paraphrase,unlabelled,stranger"`
	Score    float64           `json:"score"`
	// AgainstRank is its rank in the other run.
	AgainstRank int `json:"against_rank,omitempty"`
}

// QueryDetail is a query with a part of its candidates, in the model's order.
type QueryDetail struct {
	QueryRow
	Candidates []CandidateRow `json:"candidates"`
	Total      int            `json:"total"`
}

// Candidates describes the query of this number.
func (ix *Index) Candidates(own Ranked, against *Ranked, number, offset, limit int) (QueryDetail, error) {
	if number < 1 || number > len(ix.data.Sentences) {
		return QueryDetail{}, fault.NotFound.Errorf("there is no query %d: they are numbered from 1 to %d", number, len(ix.data.Sentences))
	}
	sentence := int32(number - 1)
	rows := ix.candidateRows(own.Candidates(sentence))
	detail := QueryDetail{ix.queryRow(own, against, sentence), rows[min(offset, len(rows)):min(offset+limit, len(rows))], len(rows)}
	if against != nil {
		ranks := map[int]int{}
		for _, row := range ix.candidateRows(against.Candidates(sentence)) {
			ranks[row.Number] = row.Rank
		}
		for i, row := range detail.Candidates {
			detail.Candidates[i].AgainstRank = ranks[row.Number]
		}
	}
	return detail, nil
}

func (ix *Index) candidateRows(candidates []metrics.Candidate) []CandidateRow {
	kinds := map[metrics.Label]metrics.SeriesKey{}
	for kind, label := range labelValues {
		kinds[label] = kind
	}
	rows := make([]CandidateRow, len(candidates))
	for i, c := range candidates {
		rows[i] = CandidateRow{Rank: i + 1, Number: int(c.Sentence) + 1, Sentence: ix.data.Sentences[c.Sentence], Kind: kinds[c.Label], Score: c.Score}
		if c.Stranger {
			rows[i].Kind = metrics.StrangerPairs
		}
		if i > 0 && c.Score == rows[i-1].Score {
			rows[i].Rank, rows[i].Tied, rows[i-1].Tied = rows[i-1].Rank, true, true
		}
	}
	return rows
}

// StrangerSearch chooses strangers, which come with the highest score first.
type StrangerSearch struct {
	Query
	Fault metrics.Key // of metrics.StrangerKeys, or empty for all
}

// ParseStrangerSearch reads outcome, q and the bounds of score and margin from a URL's parameters.
func ParseStrangerSearch(values url.Values) (search StrangerSearch, err error) {
	search.Fault = metrics.Key(values.Get("outcome"))
	if search.Fault != "" && search.Fault != metrics.StrangerAccepted && search.Fault != metrics.StrangerOverIdentical {
		return search, fault.Invalid.Errorf("strangers have no outcome %q: choose one of %v, or leave it out", shorten(string(search.Fault)), metrics.StrangerKeys)
	}
	filters := url.Values{}
	for _, name := range []string{"q", "score_above", "score_to", "margin_above", "margin_to"} {
		filters.Set(name, values.Get(name))
	}
	search.Query, err = ParseQuery(filters)
	return search, err
}

// StrangerPage is a part of the strangers found.
type StrangerPage struct {
	Rows  []report.Stranger `json:"strangers"`
	Total int               `json:"total"`
}

// FindStrangers lists the strangers that a search asks for.
func (ix *Index) FindStrangers(side metrics.Side, search StrangerSearch) StrangerPage {
	scoreAbove, scoreTo := search.Score.bounds(lowestScore)
	marginAbove, marginTo := search.Margin.bounds(lowestMargin)
	switch search.Fault {
	case metrics.StrangerAccepted:
		scoreAbove = max(scoreAbove, side.Threshold)
	case metrics.StrangerOverIdentical:
		marginAbove = max(marginAbove, 0)
	}
	var entries []entry
	scores, matches := side.Scores, ix.matcher(search.Search)
	for i, s := range scores.Strangers {
		margin := scores.StrangerMargin(s)
		if scoreAbove < s.Score && s.Score <= scoreTo && marginAbove < margin && margin <= marginTo && matches(s.Query, s.Other) {
			entries = append(entries, entry{-s.Score, i})
		}
	}
	page := StrangerPage{Rows: []report.Stranger{}, Total: len(entries)}
	for _, e := range window(entries, search.Offset, cmp.Or(search.Limit, DefaultLimit)) {
		page.Rows = append(page.Rows, report.NewStranger(ix.data, scores, scores.Strangers[e.row]))
	}
	return page
}
