package metrics

import (
	"encoding/json"
	"math"
)

// Score is a score as it is shown. It is NaN, and null in JSON, where a file of scores left the input out.
type Score float64

// Number is nil for a missing score.
func (s Score) Number() *float64 {
	if math.IsNaN(float64(s)) {
		return nil
	}
	return new(float64(s))
}

// MarshalJSON writes null for a missing score.
func (s Score) MarshalJSON() ([]byte, error) { return json.Marshal(s.Number()) }

// UnmarshalJSON reads it back.
func (s *Score) UnmarshalJSON(text []byte) error {
	*s = Score(math.NaN())
	return json.Unmarshal(text, (*float64)(s))
}

// Scale is the range of a run's scores. It is from 0 to 1, unless a score lies outside that.
type Scale struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// UnitScale is that of probabilities.
var UnitScale = Scale{0, 1}

// OrUnit takes the zero Scale for UnitScale.
func (s Scale) OrUnit() Scale {
	if s == (Scale{}) {
		return UnitScale
	}
	return s
}

// Width is the distance between its ends.
func (s Scale) Width() float64 { return s.High - s.Low }

// Scale returns the narrowest range between round numbers that holds 0, 1 and every score.
func (s Scores) Scale() Scale {
	scale := UnitScale
	s.each(func(score float64) {
		if !math.IsNaN(score) {
			scale = Scale{min(scale.Low, score), max(scale.High, score)}
		}
	})
	step := max(1, math.Pow(10, math.Floor(math.Log10(scale.Width()/2))))
	return Scale{step * math.Floor(scale.Low/step), step * math.Ceil(scale.High/step)}
}

// AreVerdicts says whether every score is 0 or 1.
func (s Scores) AreVerdicts() bool {
	all := true
	s.each(func(score float64) { all = all && (score == 0 || score == 1 || math.IsNaN(score)) })
	return all
}

func (s Scores) each(use func(float64)) {
	for _, pair := range s.Pairs {
		use(pair.Original)
		use(pair.Reversed)
	}
	for _, score := range s.Identical {
		use(score)
	}
	for _, list := range s.Cases {
		for _, c := range list.Cases {
			use(c.Score)
		}
	}
}
