package explore

import (
	"parascope/internal/base/fault"
	"parascope/internal/metrics"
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
func (q Queries) Candidates(number, offset, limit int) (QueryDetail, error) {
	if count := len(q.Own.Identical); number < 1 || number > count {
		return QueryDetail{}, fault.NotFound.Errorf("there is no query %d: they are numbered from 1 to %d", number, count)
	}
	sentence := int32(number - 1)
	rows := q.Index.candidateRows(q.Own.Candidates(sentence))
	detail := QueryDetail{q.row(sentence), rows[min(offset, len(rows)):min(offset+limit, len(rows))], len(rows)}
	if q.Against != nil {
		ranks := map[int]int{}
		for _, row := range q.Index.candidateRows(q.Against.Candidates(sentence)) {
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
		rows[i] = CandidateRow{
			Rank: i + 1, Number: int(c.Sentence) + 1, Sentence: ix.data.Sentences[c.Sentence], Kind: kinds[c.Label],
			Score: c.Score,
		}
		if c.Stranger {
			rows[i].Kind = metrics.StrangerPairs
		}
		if i > 0 && c.Score == rows[i-1].Score {
			rows[i].Rank, rows[i].Tied, rows[i-1].Tied = rows[i-1].Rank, true, true
		}
	}
	return rows
}
