package endpoint

import (
	"cmp"
	"context"
	"math"
	"slices"

	"parascope/internal/model/provenance"
	"parascope/internal/scorer"
)

const (
	// The inputs that are asked twice are of three sorts: flipped, doubtful, and spread over the rest.
	sampleThird = 16
	// noiseMargin allows for the noise that a small sample does not show.
	noiseMargin = 1.5
	// confirmations is how often a doubtful flip must repeat.
	confirmations = 2
)

// Review checks that one model gave all the answers, and takes the service's noise out of Tables 3 and 4.
// It starts from the kept answers, so a second review gives the same scores and asks nothing more.
func (e *engine) Review(
	ctx context.Context, sentences []string, inputs []scorer.Input, scores []float64,
) (review scorer.Review, err error) {
	review.ScoreRule = "the cosine of the two embeddings" // each asked once, so that noise cannot tell the orders apart
	if !e.embeds {
		s := sheet{engine: e, sentences: sentences, inputs: inputs, scores: scores, review: &review}
		if err := s.settle(ctx); err != nil {
			return review, err
		}
	}
	if e.paid.Swap(false) {
		if _, same, err := e.compare(ctx, e.known); err != nil || !same {
			return review, cmp.Or(err, errChanged)
		}
	}
	review.Latency = float64(e.waited.Load()) / 1e9 / float64(max(e.replies.Load(), 1))
	review.Usage, err = e.Ledger.Keep(ctx, nil, provenance.Usage{})
	return review, err
}

// sheet is a run's scores under review.
type sheet struct {
	*engine
	sentences []string
	inputs    []scorer.Input
	scores    []float64
	review    *scorer.Review
	place     map[scorer.Input]int
}

func (s *sheet) settle(ctx context.Context) error {
	s.place, s.review.Unanswered = make(map[scorer.Input]int, len(s.inputs)), map[scorer.Input]string{}
	all := make([]int, len(s.inputs))
	for at, input := range s.inputs {
		s.place[input], all[at] = at, at
	}
	for some := range slices.Chunk(all, keysAtOnce) {
		answers, err := s.answers(ctx, some, 0)
		if err != nil {
			return err
		}
		for i, at := range some {
			if s.scores[at] = s.known.score(answers[i]); math.IsNaN(s.scores[at]) {
				s.review.Unanswered[s.inputs[at]] = answers[i].said
			}
		}
	}
	if s.review.ScoreRule = s.rule(); len(s.review.Unanswered) > 0 {
		return nil
	}
	jumps, err := s.measureNoise(ctx, all)
	if err != nil || s.review.Changed == 0 {
		return err
	}
	if err := s.tieOrders(ctx, jumps); err != nil {
		return err
	}
	s.tieWithIdentical()
	return nil
}

func (s *sheet) rule() string {
	_, judges := s.protocol.(*judge)
	switch {
	case s.known.logits:
		return "the sigmoid of the relevance score"
	case !judges:
		return "the relevance score"
	case slices.ContainsFunc(s.scores, func(score float64) bool { return score > 0 && score < 1 }):
		return "the probability of yes"
	}
	return "1 for yes and 0 for no"
}

func (s *sheet) answers(ctx context.Context, places []int, round int) ([]answer, error) {
	inputs := make([]scorer.Input, len(places))
	for i, at := range places {
		inputs[i] = s.inputs[at]
	}
	return s.fetch(ctx, s.questions(s.sentences, inputs), round)
}

// again returns the scores of a later round, with the first one for any that is neither yes nor no.
func (s *sheet) again(ctx context.Context, places []int, round int) ([]float64, error) {
	answers, err := s.answers(ctx, places, round)
	scores := make([]float64, len(answers))
	for i, each := range answers {
		if scores[i] = s.known.score(each); math.IsNaN(scores[i]) {
			scores[i] = s.scores[places[i]]
		}
	}
	return scores, err
}

// orders lists the places of the two orders of each pair whose scores differ.
func (s *sheet) orders() (pairs [][2]int) {
	for at, input := range s.inputs {
		if other, found := s.place[scorer.Input{A: input.B, B: input.A}]; found && at < other &&
			s.scores[at] != s.scores[other] {
			pairs = append(pairs, [2]int{at, other})
		}
	}
	return pairs
}

func isYes(score float64) bool { return score > 0.5 }

func (s *sheet) flips(pair [2]int) bool { return isYes(s.scores[pair[0]]) != isYes(s.scores[pair[1]]) }

func (s *sheet) certainty(at int) float64 { return math.Abs(s.scores[at] - 0.5) }

// measureNoise asks a sample again, and says whether any score jumped from one end to the other.
func (s *sheet) measureNoise(ctx context.Context, all []int) (jumps bool, err error) {
	var sample []int
	for _, pair := range s.orders() {
		if s.flips(pair) && len(sample) < sampleThird {
			sample = append(sample, pair[:]...)
		}
	}
	slices.SortStableFunc(all, func(a, b int) int { return cmp.Compare(s.certainty(a), s.certainty(b)) })
	for i := range min(sampleThird, len(all)) {
		sample = append(sample, all[i], i*len(all)/sampleThird)
	}
	sample = slices.Compact(slices.Sorted(slices.Values(sample)))
	second, err := s.again(ctx, sample, 1)
	s.review.Sample = len(sample)
	for i, score := range second {
		change := math.Abs(score - s.scores[sample[i]])
		if change > 0 {
			s.review.Changed++
		}
		if jumps = jumps || change >= 0.5; change < 0.5 {
			s.review.Noise = max(s.review.Noise, noiseMargin*change)
		}
	}
	return jumps, err
}

// tieOrders gives both orders their mean if noise could explain their difference, or if their flip does not repeat.
func (s *sheet) tieOrders(ctx context.Context, jumps bool) error {
	tie := func(pair [2]int, mean float64) {
		s.scores[pair[0]], s.scores[pair[1]] = mean, mean
		s.review.Tied++
	}
	var doubtful []int // both orders of each pair, side by side
	for _, pair := range s.orders() {
		a, b := s.scores[pair[0]], s.scores[pair[1]]
		if math.Abs(a-b) <= s.review.Noise {
			tie(pair, (a+b)/2)
		} else if s.flips(pair) && (jumps || min(s.certainty(pair[0]), s.certainty(pair[1])) <= s.review.Noise) {
			doubtful = append(doubtful, pair[:]...)
		}
	}
	for round := 1; round <= confirmations; round++ {
		later, err := s.again(ctx, doubtful, round)
		if err != nil {
			return err
		}
		var repeated []int
		for i := 0; i < len(doubtful); i += 2 {
			pair := [2]int(doubtful[i:])
			a, b := s.scores[pair[0]], s.scores[pair[1]]
			switch {
			case isYes(later[i]) == isYes(a) && isYes(later[i+1]) == isYes(b):
				repeated = append(repeated, pair[:]...)
			case isYes(later[i]) == isYes(later[i+1]):
				tie(pair, (later[i]+later[i+1])/2)
			default:
				tie(pair, a)
			}
		}
		doubtful = repeated
	}
	return nil
}

// tieWithIdentical raises the score of a sentence with itself to that of a pair which is above it by no more than
// noise.
func (s *sheet) tieWithIdentical() {
	before := slices.Clone(s.scores)
	for at, input := range s.inputs {
		self, found := s.place[scorer.Input{A: input.A, B: input.A}]
		if margin := before[at] - before[self]; found && margin > 0 && margin <= s.review.Noise {
			s.scores[self] = max(s.scores[self], before[at])
			s.review.Tied++
		}
	}
}
