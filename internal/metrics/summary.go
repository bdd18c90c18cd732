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
	// HeldOut has the figures of Tables 1 and 2 again, where the threshold was fitted on these very pairs.
	HeldOut map[Key]*Figure `json:"held_out,omitempty" doc:"With each pair judged at a threshold fitted on the other four of five folds"`
	// Ranking is set when Metrics has the figures of ranking.
	Ranking *QueryCounts `json:"ranking,omitempty"`
}

// Summarize works the metrics out. A pair is called a paraphrase when its score is strictly above the threshold.
// The side's own verdicts, if it has any, give the held-out figures.
func (l List) Summarize(side Side) (s Summary) {
	if side.Verdicts != nil {
		s.HeldOut, _ = l.Where(func(m *Metric) bool { return m.Table == Classification }).figures(newRun(side))
		side.Verdicts = nil
	}
	r := newRun(side)
	if s.Metrics, s.Undefined = l.figures(r); side.WhyNoThreshold == "" {
		s.Confusion = newConfusion(r.confusion())
	}
	if slices.Contains(l.Keys(), SelfFirst) && !side.Scores.Lacks(Reversed) {
		s.Ranking = countQueries(side.Scores, r.ranking())
	}
	return s
}

func (l List) figures(r *run) (map[Key]*Figure, map[Key]string) {
	return eachMetric(l, func(m *Metric) (*Figure, string) {
		if reason := m.whyUndefined(r.Side); reason != "" {
			return nil, reason
		}
		return m.Measure.figure(r)
	})
}

// Fair returns the held-out figure where there is one, and otherwise the run's own.
func (s Summary) Fair(key Key) *Figure {
	if figure, held := s.HeldOut[key]; held {
		return figure
	}
	return s.Metrics[key]
}

// Flattered returns the held-out figure, if the run's own depends on a threshold that was fitted on these pairs.
func (s Summary) Flattered(key Key) *Figure {
	if s.HeldOut[key] == nil || !key.Metric().NeedsThreshold {
		return nil
	}
	return s.HeldOut[key]
}

// LeaveUndefined stands in for figures that cannot be worked out.
func (l List) LeaveUndefined(reason string) (s Summary) {
	s.Metrics, s.Undefined = eachMetric(l, func(*Metric) (*Figure, string) { return nil, reason })
	return s
}

// AtThreshold returns what Summarize would at another threshold, given the scores that s was made from.
// It is quick, since it keeps the figures that no threshold changes.
func (s Summary) AtThreshold(side Side) Summary {
	moved := All().Where(func(m *Metric) bool { return m.NeedsThreshold && s.Holds(m.Key) }).Summarize(side)
	s.Confusion, s.HeldOut = moved.Confusion, moved.HeldOut
	return s.With(moved)
}

// With returns a copy in which the other's figures join or replace these.
func (s Summary) With(other Summary) Summary {
	s.Metrics, s.Undefined = maps.Clone(s.Metrics), maps.Clone(s.Undefined)
	maps.Copy(s.Metrics, other.Metrics)
	maps.DeleteFunc(s.Undefined, func(key Key, _ string) bool { return other.Holds(key) })
	maps.Copy(s.Undefined, other.Undefined)
	if s.HeldOut = maps.Clone(s.HeldOut); s.HeldOut != nil {
		maps.Copy(s.HeldOut, other.HeldOut)
	}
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
