package runs

import (
	"fmt"
	"math"
	"time"

	"parascope/internal/base/prose"
	"parascope/internal/metrics/report"
	"parascope/internal/scorer"
)

// Amount is a quantity of scoring. Work is proportional to time, which Inputs is not.
type Amount struct {
	Inputs int
	Work   int64
}

// Add counts a shard in.
func (a *Amount) Add(shard scorer.Shard) {
	a.Inputs += len(shard.Inputs)
	a.Work += shard.Work
}

// Meter tracks scoring that may stop and resume.
type Meter struct {
	Total      Amount     `gorm:"embedded;embeddedPrefix:total_"`
	Done       Amount     `gorm:"embedded;embeddedPrefix:done_"`
	Resumed    Amount     `gorm:"embedded;embeddedPrefix:resumed_"` // what was done at ResumedAt
	ResumedAt  *time.Time // when scoring last began
	ProgressAt *time.Time // when a shard was last finished since then
}

// Progress is how far scoring has come, in distinct inputs.
type Progress struct {
	Done     int     `json:"done"`
	Total    int     `json:"total"`    // zero until the run is planned
	Fraction float64 `json:"fraction"` // of the expected time
	// PerSecond and SecondsLeft are nil until a shard is finished.
	PerSecond   *float64 `json:"per_second"`
	SecondsLeft *float64 `json:"seconds_left"`
}

// Progress estimates the rate and the time left from the shards finished since scoring last began.
func (m Meter) Progress(now time.Time) Progress {
	progress := Progress{Done: m.Done.Inputs, Total: m.Total.Inputs}
	switch {
	case m.Total.Work > 0:
		progress.Fraction = float64(m.Done.Work) / float64(m.Total.Work)
	case m.Total.Inputs > 0: // every score was reused, which takes no work
		progress.Fraction = 1
	}
	if m.ProgressAt == nil || !m.ProgressAt.After(*m.ResumedAt) {
		return progress
	}
	spent := m.ProgressAt.Sub(*m.ResumedAt).Seconds()
	left := spent * float64(m.Total.Work-m.Done.Work) / float64(m.Done.Work-m.Resumed.Work)
	progress.PerSecond = new(float64(m.Done.Inputs-m.Resumed.Inputs) / spent)
	progress.SecondsLeft = new(max(0, left-now.Sub(*m.ProgressAt).Seconds()))
	return progress
}

// String gives the progress in words: "1,200 of 6,843 inputs, 130 a second, about 43 s left".
func (p Progress) String() string {
	text := prose.Count(p.Done) + " of " + prose.Plural(p.Total, "input")
	if p.PerSecond == nil || p.Done == p.Total {
		return text
	}
	rate := prose.Count(int(math.Round(*p.PerSecond)))
	if *p.PerSecond < 10 {
		rate = fmt.Sprintf("%.1f", *p.PerSecond)
	}
	left := "a few seconds"
	if *p.SecondsLeft >= 10 {
		left = "about " + report.Duration(*p.SecondsLeft)
	}
	return fmt.Sprintf("%s, %s a second, %s left", text, rate, left)
}
