package metrics

import "math"

// QueryKeys lists the figures that are means over the queries with both kinds of candidate.
var QueryKeys = []Key{PairwiseAccuracy, MRR, MAP, NDCG, PrecisionAt1}

// The places of those figures in QueryValues.
const (
	pairwiseAt = iota
	reciprocalRankAt
	averagePrecisionAt
	gainAt
	firstAt
)

// QueryValues holds one query's value of each of QueryKeys.
type QueryValues [firstAt + 1]float64

// ScoreQuery measures the order of a query's labelled candidates, which come with the highest score first. Each value
// is the exact mean over all orders of the tied ones. A query qualifies only if it has both kinds of candidate.
func ScoreQuery(candidates []Candidate) (values QueryValues, qualifies bool) {
	paraphrases, others := countLabels(candidates)
	if paraphrases == 0 || others == 0 {
		return values, false
	}
	var above, found int // the labelled candidates, and the paraphrases, before a tie
	for rest := candidates; found < paraphrases; {
		end := 1
		for end < len(rest) && rest[end].Score == rest[0].Score {
			end++
		}
		hits, misses := countLabels(rest[:end])
		if hits > 0 {
			values.addTie(above, found, hits, hits+misses)
			below := others - (above - found) - misses
			values[pairwiseAt] += float64(hits) * (float64(below) + float64(misses)/2)
		}
		rest, above, found = rest[end:], above+hits+misses, found+hits
	}
	ideal := 0.0
	for rank := range paraphrases {
		ideal += discount(rank + 1)
	}
	values[pairwiseAt] /= float64(paraphrases) * float64(others)
	values[averagePrecisionAt] /= float64(paraphrases)
	values[gainAt] /= ideal
	return values, true
}

// addTie counts in candidates of equal score: size of them, of which hits are paraphrases.
func (v *QueryValues) addTie(above, found, hits, size int) {
	chance := float64(hits) / float64(size) // that any one place holds a paraphrase
	if above == 0 {
		v[firstAt] = chance
	}
	fellow := float64(hits-1) / float64(max(size-1, 1)) // that another place does too
	noneYet := float64(one(found == 0))
	for place := range size {
		rank := above + place + 1
		v[gainAt] += chance * discount(rank)
		v[averagePrecisionAt] += chance * (float64(found+1) + float64(place)*fellow) / float64(rank)
		firstHere := noneYet * min(1, float64(hits)/float64(size-place))
		v[reciprocalRankAt] += firstHere / float64(rank)
		noneYet -= firstHere
	}
}

func discount(rank int) float64 { return 1 / math.Log2(float64(rank+1)) }

func countLabels(candidates []Candidate) (paraphrases, others int) {
	for _, candidate := range candidates {
		paraphrases += one(candidate.Label == Paraphrase)
		others += one(candidate.Label == NotParaphrase)
	}
	return paraphrases, others
}
