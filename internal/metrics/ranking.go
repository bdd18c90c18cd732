package metrics

// Strangers names the condition whose cases join each query's candidates, as non-paraphrases.
const Strangers = "strangers"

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

func countQueries(scores Scores, ranking Ranking) *QueryCounts {
	strangers := scores.Cases[Strangers]
	c := &QueryCounts{
		Queries: len(scores.Identical), Qualified: len(ranking.Qualified),
		Strangers: strangers.Amount, Fewest: strangers.Amount,
	}
	served := 0
	for from, to := range strangers.byQuery() {
		served, c.Short, c.Fewest = served+1, c.Short+one(to-from < strangers.Amount), min(c.Fewest, to-from)
	}
	if strangers.Amount > 0 && served < c.Queries {
		c.Short, c.Fewest = c.Short+c.Queries-served, 0
	}
	return c
}
