package pay

import (
	"math"
	"slices"
)

// Wage is what the median time of one condition's workers comes to in an hour.
type Wage struct {
	Condition     string  `json:"condition"`
	Workers       int     `json:"workers" doc:"Those who finished"`
	MedianSeconds float64 `json:"median_seconds" doc:"A worker's whole time, reading included"`
	HourlyCents   int     `json:"hourly_cents" doc:"Without bonuses, which nobody can count on"`
}

// WageOf returns nil until a worker of the condition has finished. Workers do different amounts of work, so it
// takes the median time for a cent; where all earn the same, that gives their pay over their median time.
func WageOf(condition string, payees []Payee) *Wage {
	var seconds, secondsPerCent []float64
	for _, payee := range payees {
		if payee.Condition == condition && payee.Finished && payee.Paraphrases > 0 && payee.Seconds > 0 {
			seconds = append(seconds, payee.Seconds)
			secondsPerCent = append(secondsPerCent, payee.Seconds/float64(payee.PayCents))
		}
	}
	if len(seconds) == 0 {
		return nil
	}
	return &Wage{condition, len(seconds), median(seconds), int(math.Round(3600 / median(secondsPerCent)))}
}

// median is not stats.Quantile, which cannot interpolate between the infinite times of unpaid work.
func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
