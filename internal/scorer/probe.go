package scorer

import "context"

// Probe is a pair whose answer is plain, with the score that a model gave it.
type Probe struct {
	A      string  `json:"a"`
	B      string  `json:"b"`
	Expect string  `json:"expect"` // "paraphrase", "identical" or "different"
	Score  float64 `json:"score"`
}

// Inverted reports whether every pair of different sentences outscores every other probe.
func Inverted(probes []Probe) bool {
	for _, different := range probes {
		for _, same := range probes {
			if different.Expect == "different" && same.Expect != "different" && different.Score <= same.Score {
				return false
			}
		}
	}
	return true
}

// TryPairs scores a few plain pairs, so that a broken model fails when it is added and an inverted label shows.
func TryPairs(ctx context.Context, s Scorer) ([]Probe, error) {
	probes := []Probe{
		{A: "How can I learn to cook rice?", B: "What is a good way to learn to cook rice?", Expect: "paraphrase"},
		{
			A: "The council approved the new bridge on Monday.", B: "On Monday the new bridge was approved by the council.",
			Expect: "paraphrase",
		},
		{A: "The library closes at six.", B: "The library closes at six.", Expect: "identical"},
		{A: "How can I learn to cook rice?", B: "Which planet has the most moons?", Expect: "different"},
		{A: "The council approved the new bridge on Monday.", B: "Her dog is afraid of thunder.", Expect: "different"},
	}
	var sentences []string
	inputs := make([]Input, len(probes))
	for i, p := range probes {
		inputs[i] = Input{int32(2 * i), int32(2*i + 1)}
		sentences = append(sentences, p.A, p.B)
	}
	scores, err := s.Score(ctx, sentences, inputs)
	if err != nil {
		return nil, err
	}
	for i := range probes {
		probes[i].Score = scores[i]
	}
	return probes, nil
}
