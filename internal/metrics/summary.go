package metrics

import (
	"maps"
	"slices"
)

// Summary holds a run's figures. An undefined one is nil, with its reason in Undefined.
type Summary struct {
	Metrics   map[Key]*Figure `json:"metrics"`
	Undefined map[Key]string  `json:"undefined"`
	Confusion Confusion       `json:"confusion"`
	// Ranking is set when Metrics has the figures of ranking.
	Ranking *QueryCounts `json:"ranking,omitempty"`
}

// Summarize works the metrics out. A pair is called a paraphrase when its score is strictly above the threshold.
func (l List) Summarize(scores Scores, threshold float64) (s Summary) {
	r := newRun(Side{scores, threshold})
	s.Metrics, s.Undefined = eachMetric(l, func(m *Metric) (*Figure, string) { return m.Measure.figure(r) })
	s.Confusion = newConfusion(r.confusion())
	if slices.Contains(l.Keys(), SelfFirst) {
		s.Ranking = countQueries(scores, r.ranking())
	}
	return s
}

// LeaveUndefined stands in for figures that cannot be worked out.
func (l List) LeaveUndefined(reason string) (s Summary) {
	s.Metrics, s.Undefined = eachMetric(l, func(*Metric) (*Figure, string) { return nil, reason })
	return s
}

// AtThreshold returns what Summarize would at another threshold, given the scores that s was made from.
// It is quick, since it keeps the figures that no threshold changes.
func (s Summary) AtThreshold(scores Scores, threshold float64) Summary {
	moved := All().Where(func(m *Metric) bool { return m.NeedsThreshold && s.Holds(m.Key) }).Summarize(scores, threshold)
	s.Confusion = moved.Confusion
	return s.With(moved)
}

// With returns a copy in which the other's figures join or replace these.
func (s Summary) With(other Summary) Summary {
	s.Metrics, s.Undefined = maps.Clone(s.Metrics), maps.Clone(s.Undefined)
	maps.Copy(s.Metrics, other.Metrics)
	maps.DeleteFunc(s.Undefined, func(key Key, _ string) bool { return other.Holds(key) })
	maps.Copy(s.Undefined, other.Undefined)
	if other.Ranking != nil {
		s.Ranking = other.Ranking
	}
	return s
}

// Holds says whether a metric was worked out, even if as undefined.
func (s Summary) Holds(key Key) bool {
	_, held := s.Metrics[key]
	return held
}

// Has says whether the run had an optional condition.
func (s Summary) Has(condition string) bool {
	return slices.ContainsFunc(All(), func(m *Metric) bool {
		return m.Measure.Cases == condition && s.Holds(m.Key) && s.Undefined[m.Key] != notAsked(condition)
	})
}
