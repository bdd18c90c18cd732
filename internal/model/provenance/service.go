package provenance

import (
	"fmt"
	"math"

	"parascope/internal/base/prose"
)

// Example is a labelled pair that a judge is shown before each question.
type Example struct {
	Sentence1  string `json:"sentence1"`
	Sentence2  string `json:"sentence2"`
	Paraphrase bool   `json:"paraphrase"`
}

// Usage is what a service was asked for.
type Usage struct {
	Requests     int     `json:"requests"`
	InputTokens  int     `json:"input_tokens"`
	OutputTokens int     `json:"output_tokens"`
	Dollars      float64 `json:"dollars" doc:"At the prices given, and 0 without any"`
}

// Plus adds two usages.
func (u Usage) Plus(other Usage) Usage {
	return Usage{
		u.Requests + other.Requests, u.InputTokens + other.InputTokens, u.OutputTokens + other.OutputTokens,
		u.Dollars + other.Dollars,
	}
}

func (u Usage) String() string {
	parts := []string{prose.Plural(u.Requests, "request"), prose.Plural(u.InputTokens+u.OutputTokens, "token")}
	if u.Dollars > 0 {
		parts = append(parts, Dollars(u.Dollars))
	}
	return prose.And(parts)
}

// Dollars writes an amount, which may be far under a cent.
func Dollars(amount float64) string {
	decimals := 2
	if amount > 0 && amount < 0.1 {
		decimals = 1 - int(math.Floor(math.Log10(amount))) // two digits that count
	}
	return fmt.Sprintf("$%.*f", decimals, amount)
}

// Service records what came of scoring at a service.
type Service struct {
	Usage     Usage  `json:"usage"`
	ScoreRule string `json:"score_rule"`
	Sample    int    `json:"sample"     doc:"The inputs that were asked twice"`
	Changed   int    `json:"changed"    doc:"Those of them whose score changed"`
	// Latency includes any wait before a retry.
	Latency float64 `json:"latency_seconds,omitempty" doc:"The mean time of a request"`
	// Noise leaves out a change from yes to no, or back.
	Noise        float64 `json:"noise"          doc:"Differences up to this size count as ties"`
	Tied         int     `json:"tied"           doc:"The differences that did"`
	Unclear      int     `json:"unclear"        doc:"The answers that were neither yes nor no"`
	PairsLeftOut int     `json:"pairs_left_out" doc:"The pairs that those answers took out of every figure"`
}

// Doubts are what a reader of the figures must know. They quote no sentence.
func (s *Service) Doubts() (list []string) {
	if s == nil {
		return nil
	}
	if s.Unclear > 0 {
		list = append(list, fmt.Sprintf("The judge gave %s with neither yes nor no, so the figures leave out %s.",
			prose.Plural(s.Unclear, "answer"), prose.Plural(s.PairsLeftOut, "pair")))
	}
	if s.Tied > 0 {
		list = append(list, fmt.Sprintf("Asked twice, the service changed %d of %s. Its noise could explain %s "+
			"from the other order or from the identical pair, which Tables 3 and 4 count as ties.",
			s.Changed, prose.Plural(s.Sample, "score"), prose.Plural(s.Tied, "difference")))
	}
	return list
}
