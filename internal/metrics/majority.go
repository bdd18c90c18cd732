package metrics

// Majority is the accuracy of giving every labelled pair the commoner label, and 0 without labels.
func (c Confusion) Majority() float64 {
	paraphrases, others := c.TruePositives+c.FalseNegatives, c.FalsePositives+c.TrueNegatives
	return float64(max(paraphrases, others)) / float64(max(paraphrases+others, 1))
}

// MostlyParaphrases says whether that label is "paraphrase".
func (c Confusion) MostlyParaphrases() bool {
	return c.TruePositives+c.FalseNegatives > c.FalsePositives+c.TrueNegatives
}

// BelowMajority says whether the accuracy's whole interval lies under that of one verdict for all pairs.
// With only one label among the pairs, where any mistake would do that, it is false.
func (s Summary) BelowMajority() bool {
	accuracy, majority := s.Metrics[Accuracy], s.Confusion.Majority()
	return accuracy != nil && accuracy.High != nil && *accuracy.High < majority && majority < 1
}
