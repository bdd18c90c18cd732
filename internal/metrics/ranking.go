package metrics

import (
	"maps"

	"parascope/internal/base/stats"
)

const noQueries = "no query has both a paraphrase and a non-paraphrase among its candidates"

// Query is a sentence that has both kinds of candidate.
type Query struct {
	Sentence int32
	Values   QueryValues
}

// Ranking is how a model orders each query's candidates.
type Ranking struct {
	Qualified []Query // in order of sentence
	// Outscoring counts, for every sentence, the candidates that score above the sentence itself.
	Outscoring []int32
}

// NewRanking works out every query.
func NewRanking(scores Scores) Ranking {
	r := Ranking{Outscoring: make([]int32, len(scores.Identical))}
	for query, candidates := range scores.Queries() {
		for _, candidate := range candidates {
			r.Outscoring[query] += int32(one(candidate.Score > scores.Identical[query]))
		}
		if values, qualifies := ScoreQuery(candidates); qualifies {
			r.Qualified = append(r.Qualified, Query{query, values})
		}
	}
	return r
}

// means must have a query that qualifies.
func (r Ranking) means() (means QueryValues) {
	for _, query := range r.Qualified {
		for i, value := range query.Values {
			means[i] += value
		}
	}
	for i := range means {
		means[i] /= float64(len(r.Qualified))
	}
	return means
}

// QueryCounts says what the ranking figures were taken over.
type QueryCounts struct {
	Queries   int `json:"queries"`
	Qualified int `json:"qualified"` // those with both kinds of candidate
	Strangers int `json:"strangers"` // as asked for, for each query
	// Short counts the queries that the dataset has fewer strangers for, and Fewest is the least that one got.
	Short  int `json:"queries_short_of_strangers"`
	Fewest int `json:"fewest_strangers"`
}

// SummarizeRanking computes the figures of RankingKeys.
func SummarizeRanking(scores Scores, threshold float64) Summary {
	ranking := NewRanking(scores)
	s := Summary{Metrics: map[Key]*Figure{}, Undefined: map[Key]string{}}
	s.Ranking = &QueryCounts{Queries: len(scores.Identical), Qualified: len(ranking.Qualified), Strangers: scores.StrangersEach}
	s.Ranking.Short, s.Ranking.Fewest = scores.shortOfStrangers()
	s.setQueryMeans(ranking)
	first := 0
	for _, count := range ranking.Outscoring {
		first += one(count == 0)
	}
	s.setShare(SelfFirst, first, len(scores.Identical), noPairs)
	for _, key := range StrangerKeys {
		s.setStrangerShare(key, Side{scores, threshold})
	}
	return s
}

func (s Summary) setQueryMeans(ranking Ranking) {
	count := len(ranking.Qualified)
	if count == 0 {
		s.leaveUndefined(noQueries, QueryKeys...)
		return
	}
	resampled := stats.NewMeans(count)
	var varies [len(QueryValues{})]bool
	for _, query := range ranking.Qualified {
		resampled.Add(query.Values, 1)
		for i, value := range query.Values {
			varies[i] = varies[i] || value != ranking.Qualified[0].Values[i]
		}
	}
	means := ranking.means()
	for i, test := range resampled.Tests() {
		if !varies[i] { // so resampling would claim certainty
			test.Interval = stats.Wilson(means[i], count)
		}
		s.Metrics[QueryKeys[i]] = (&Figure{Value: means[i], Total: count}).within(test.Interval, true)
	}
}

// WithRanking returns these figures together with the ranking figures of another summary.
func (s Summary) WithRanking(from Summary) Summary {
	s.Metrics, s.Undefined, s.Ranking = maps.Clone(s.Metrics), maps.Clone(s.Undefined), from.Ranking
	for _, key := range RankingKeys {
		s.copyFigure(from, key)
	}
	return s
}

// Unranked stands in for ranking figures that cannot be worked out.
func Unranked(reason string) Summary {
	s := Summary{Metrics: map[Key]*Figure{}, Undefined: map[Key]string{}}
	s.leaveUndefined(reason, RankingKeys...)
	return s
}
