package audit

import (
	"fmt"
	"slices"
	"strconv"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
)

// bandStarts cuts counts into ranges that widen, since a few sentences are repeated far more than the rest.
var bandStarts = [...]int32{0, 1, 2, 3, 5, 10, 30, 100}

// Band is the share of some outcome among the pairs whose count lies in a range.
type Band struct {
	Name  string          `json:"band"` // such as "2", "3-4" or "100+"
	Share *metrics.Figure `json:"share"`
}

func bandOf(count int32) (band int) {
	for band+1 < len(bandStarts) && count >= bandStarts[band+1] {
		band++
	}
	return band
}

func bandName(band int) string {
	from := bandStarts[band]
	switch {
	case band+1 == len(bandStarts):
		return fmt.Sprintf("%d+", from)
	case bandStarts[band+1] == from+1:
		return strconv.Itoa(int(from))
	}
	return fmt.Sprintf("%d-%d", from, bandStarts[band+1]-1)
}

// inBand returns a test for the band of this name. An empty name takes every count.
func inBand(name string) (func(count int32) bool, error) {
	var names []string
	for band := range bandStarts {
		names = append(names, bandName(band))
	}
	wanted := slices.Index(names, name)
	if wanted < 0 && name != "" {
		return nil, fault.Invalid.Errorf("there is no band %.60q: choose one of %q", name, names)
	}
	return func(count int32) bool { return name == "" || bandOf(count) == wanted }, nil
}

// tally counts cases, and those among them that have the outcome.
type tally struct{ hits, cases int }

func (t *tally) add(hit bool) { t.hits, t.cases = t.hits+countIf(hit), t.cases+1 }

type bandTally [len(bandStarts)]tally

// bands leaves out the ranges that have no cases.
func (t *bandTally) bands() []Band {
	bands := []Band{}
	for band, counted := range t {
		if counted.cases > 0 {
			bands = append(bands, Band{bandName(band), metrics.Share(counted.hits, counted.cases)})
		}
	}
	return bands
}
