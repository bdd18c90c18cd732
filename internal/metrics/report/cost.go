package report

import (
	"fmt"
	"strconv"

	"parascope/internal/base/prose"
	"parascope/internal/model/provenance"
)

// Cost is the time and money that a run took for what it scored afresh. Loading the model is left out.
type Cost struct {
	PerSecond float64 `json:"inputs_per_second"`
	// Latency is zero for a run at a service that did not record it.
	Latency float64  `json:"latency_seconds,omitempty" doc:"The mean time of a request to a service, or else of an input within its batch"`
	Dollars *float64 `json:"dollars_per_1000_inputs" doc:"Null unless a service with prices did the scoring"`

	atService bool
}

// Cost is nil where nothing was timed, or every score or answer came from earlier runs.
func (p Provenance) Cost() *Cost {
	fresh, seconds := float64(p.Inputs-p.ReusedInputs)*(1-p.KeptShare), p.Timings.ScoreSeconds
	if fresh <= 0 || seconds <= 0 {
		return nil
	}
	cost := &Cost{PerSecond: fresh / seconds, Latency: seconds / fresh}
	if service := p.Service; service != nil {
		if cost.Latency, cost.atService = service.Latency, true; service.Usage.Dollars > 0 {
			cost.Dollars = new(1000 * service.Usage.Dollars / fresh)
		}
	}
	return cost
}

// Seconds is the time for 1,000 inputs.
func (c *Cost) Seconds() float64 { return 1000 / c.PerSecond }

// Price is the dollars for 1,000 inputs, and 0 without a price.
func (c *Cost) Price() float64 {
	if c.Dollars == nil {
		return 0
	}
	return *c.Dollars
}

// Below says whether a cost is the lower: by price, and at equal prices by time.
func (c *Cost) Below(other *Cost) bool {
	return c.Price() < other.Price() || c.Price() == other.Price() && c.PerSecond > other.PerSecond
}

func (c *Cost) String() string {
	parts := []string{Rounded(c.PerSecond) + " inputs a second"}
	if !c.atService {
		parts = append(parts, Rounded(1000*c.Latency)+" ms an input")
	} else if c.Latency > 0 {
		parts = append(parts, Rounded(1000*c.Latency)+" ms a request")
	}
	if c.Dollars != nil {
		parts = append(parts, provenance.Dollars(*c.Dollars)+" for 1,000 inputs")
	}
	return prose.And(parts)
}

// Rounded writes a measurement to three digits, with no exponent.
func Rounded(value float64) string {
	if value, _ = strconv.ParseFloat(fmt.Sprintf("%.3g", value), 64); value >= 1000 {
		return prose.Count(int(value))
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}
