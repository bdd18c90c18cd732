package metrics

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parascope/internal/testenv"
)

func init() { testenv.SeedProperties() }

// drawScores makes small runs in which ties, repeats and conflicts are common, and an input has one score.
func drawScores(t *rapid.T) Scores {
	n := rapid.IntRange(1, 7).Draw(t, "sentences")
	quarters := rapid.SliceOfN(rapid.IntRange(0, 4), n*n, n*n).Draw(t, "scores")
	f := func(a, b int32) float64 { return float64(quarters[int(a)*n+int(b)]) / 4 }
	var scores Scores
	for s := range int32(n) {
		scores.Identical = append(scores.Identical, f(s, s))
	}
	sentence := rapid.Int32Range(0, int32(n-1))
	for range rapid.IntRange(1, 20).Draw(t, "pairs") {
		a, b := sentence.Draw(t, "a"), sentence.Draw(t, "b")
		scores.Pairs = append(scores.Pairs,
			Pair{a, b, Label(rapid.IntRange(-1, 1).Draw(t, "label")), false, f(a, b), f(b, a)})
	}
	return scores
}

// eachOrder calls visit with every permutation.
func eachOrder(candidates []Candidate, fixed int, visit func()) {
	if fixed == len(candidates) {
		visit()
	}
	for i := fixed; i < len(candidates); i++ {
		candidates[fixed], candidates[i] = candidates[i], candidates[fixed]
		eachOrder(candidates, fixed+1, visit)
		candidates[fixed], candidates[i] = candidates[i], candidates[fixed]
	}
}

func TestTiesGiveTheMeanOverEveryOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, candidates := range drawScores(t).Queries() {
			got, _ := ScoreQuery(candidates)
			var sum QueryValues
			orders := 0.0
			eachOrder(candidates, 0, func() {
				untied := slices.Clone(candidates)
				for i := range untied {
					if untied[i].Score = -float64(i); i > 0 && candidates[i].Score > candidates[i-1].Score {
						return
					}
				}
				values, _ := ScoreQuery(untied)
				sum, orders = sum.minus(QueryValues{}.minus(values)), orders+1
			})
			for i, key := range QueryKeys {
				if math.Abs(got[i]-sum[i]/orders) > 1e-12 || got[i] < 0 || got[i] > 1 {
					t.Fatalf("%s of %v = %g, but the mean over %g orders is %g", key, candidates, got[i], orders, sum[i]/orders)
				}
			}
		}
	})
}

func TestRankingIgnoresRowsAndScale(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := drawScores(t)
		other := Scores{Pairs: rapid.Permutation(slices.Concat(scores.Pairs, scores.Pairs)).Draw(t, "rows")}
		for i, p := range other.Pairs {
			other.Pairs[i] = Pair{
				A:        p.B,
				B:        p.A,
				Label:    p.Label,
				Original: math.Sqrt(p.Reversed),
				Reversed: math.Sqrt(p.Original),
			}
		}
		for _, score := range scores.Identical {
			other.Identical = append(other.Identical, math.Sqrt(score))
		}
		if before, after := NewRanking(scores), NewRanking(other); !reflect.DeepEqual(before, after) {
			t.Fatalf("repeating, shuffling and turning the rows, and rescaling the scores, changed %+v to %+v", before, after)
		}
		for query, candidates := range scores.Queries() {
			if alone := scores.Candidates(query); !slices.Equal(alone, candidates) {
				t.Fatalf("query %d has %v alone, and %v among all", query, alone, candidates)
			}
		}
	})
}

func TestEveryRankingFigureHasAnIntervalOrAReason(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		summary := In(RankingTable).Summarize(Side{Scores: drawScores(t), Threshold: DefaultThreshold})
		for _, key := range In(RankingTable).Keys() {
			switch figure := summary.Metrics[key]; {
			case (figure == nil) != (summary.Undefined[key] != ""):
				t.Fatalf("%s = %v with the reason %q", key, figure, summary.Undefined[key])
			case figure == nil:
			case !(0 <= *figure.Low && *figure.Low <= figure.Value+1e-12 && figure.Value <= *figure.High+1e-12 &&
				*figure.High <= 1 && *figure.Low+1e-9 < *figure.High):
				t.Fatalf("%s = %g in [%g, %g]", key, figure.Value, *figure.Low, *figure.High)
			}
		}
	})
}

// newSearch makes queries of so many partners each, and first one of hub partners. Its models share the labels.
func newSearch(seed uint64, pairs, partners, hub int) func(skill float64, strangers int) Side {
	random := rand.New(rand.NewPCG(seed, 1))
	var rows []Pair
	var query, next int32
	for i := range pairs {
		if i == 0 || i >= hub && (i-hub)%partners == 0 {
			query, next = next, next+1
		}
		rows, next = append(rows, Pair{A: query, B: next, Label: Label(random.IntN(2))}), next+1
	}
	return func(skill float64, strangers int) Side {
		score := func(truth float64) float64 { return 1 / (1 + math.Exp(-skill*truth-random.NormFloat64())) }
		scores, drawn := Scores{Pairs: slices.Clone(rows)}, CaseList{Amount: strangers}
		for i, pair := range rows {
			scores.Pairs[i].Original, scores.Pairs[i].Reversed = score(float64(pair.Label)-0.5), score(float64(pair.Label)-0.5)
		}
		for query := range next {
			scores.Identical = append(scores.Identical, score(2))
			for i := range int32(strangers) {
				drawn.Cases = append(drawn.Cases, Case{query, (query + next/2 + i) % next, score(-1)})
			}
		}
		scores.Cases = map[string]CaseList{Strangers: drawn}
		return Side{Scores: scores, Threshold: DefaultThreshold}
	}
}

func TestEqualRankersAreSeldomCalledDifferent(t *testing.T) {
	for _, pairs := range []int{24, 240} {
		different, apart := 0, 0
		for trial := range *trials {
			model := newSearch(uint64(trial), pairs, 4, 0)
			a, b, found := model(1, 1), model(1, 1), false
			for _, difference := range In(RankingTable).Compare(a, b).Differences {
				found = found || difference.Verdict != NoClearDifference
			}
			different, apart = different+one(found), apart+one(Leaderboard([]Side{a, b}, MRR)[0].Worst == 1)
		}
		if tooMany(different, *trials, 0.05) || tooMany(apart, *trials, 0.05) {
			t.Errorf("%d pairs: of %d trials, %d comparisons and %d leaderboards told equal models apart",
				pairs, *trials, different, apart)
		}
	}
}

func TestABetterRankerIsFoundOnlyAmongTheSameStrangers(t *testing.T) {
	model := newSearch(1, 1000, 4, 0)
	weak, strong, other := model(1, 2), model(2, 2), model(3, 1)
	same, unlike := In(RankingTable).Compare(weak, strong), In(RankingTable).Compare(weak, other)
	for _, key := range In(RankingTable).Keys() {
		if verdict := same.Differences[key].Verdict; verdict != Better {
			t.Errorf("%s: %s, want better", key, verdict)
		}
		if unlike.Differences[key] != nil || !strings.Contains(unlike.Undefined[key], "2 and 1") {
			t.Errorf("%s was compared across 2 and 1 strangers: %+v", key, unlike.Differences[key])
		}
	}
	for _, key := range []Key{NDCG, SelfFirst} {
		if got, want := Leaderboard([]Side{weak, other, strong}, key),
			[]Rank{{2, 1, 1, 1}, {0, 2, 2, 2}}; !slices.Equal(got, want) {
			t.Errorf("the leaderboard by %s = %v, want %v", key, got, want)
		}
	}
}

// So many queries are resampled in groups. The normal interval is then as good as exact.
func TestManyQueriesGetTheNormalInterval(t *testing.T) {
	scores := newSearch(1, 120_000, 4, 0)(1, 0).Scores
	figure, squares := In(RankingTable).Summarize(Side{Scores: scores, Threshold: DefaultThreshold}).Metrics[MAP], 0.0
	for _, query := range NewRanking(scores).Qualified {
		away := query.Values[averagePrecisionAt] - figure.Value
		squares += away * away
	}
	half := 1.96 * math.Sqrt(squares) / float64(figure.Total)
	if figure.Total < 20_000 || math.Abs(figure.Value-half-*figure.Low) > 0.1*half ||
		math.Abs(figure.Value+half-*figure.High) > 0.1*half {
		t.Errorf("%d queries give [%g, %g], want about %g ± %g", figure.Total, *figure.Low, *figure.High, figure.Value, half)
	}
}
