package metrics

import (
	"parascope/internal/base/stats"
)

// Figure is a fraction with its 95% interval and the cases behind it.
type Figure struct {
	Value float64 `json:"value"`
	// Low and High are nil when the cases are too few to show any spread.
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
	// Count is the numerator of a share, and nil for other figures.
	Count *int `json:"count,omitempty"`
	Total int  `json:"total"`
}

func (f *Figure) within(interval stats.Interval, ok bool) *Figure {
	if ok {
		f.Low, f.High = &interval.Low, &interval.High
	}
	return f
}

func newShare(count, total int) *Figure {
	return &Figure{Value: float64(count) / float64(total), Count: &count, Total: total}
}

// Share returns a plain share with Wilson's interval, or nil if there are no cases.
func Share(count, total int) *Figure { return ShareOfDependent(count, total, total) }

// ShareOfDependent is Share for cases that vary only as much as fewer independent ones would.
func ShareOfDependent(count, total, independent int) *Figure {
	if total == 0 {
		return nil
	}
	figure := newShare(count, total)
	return figure.within(stats.Wilson(figure.Value, independent), true)
}
