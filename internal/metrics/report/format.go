package report

import (
	"fmt"
	"strconv"
	"time"

	"parascope/internal/base/prose"
	"parascope/internal/metrics"
)

// Percent shows a fraction times 100 with two decimals. A figure that is not 0 or 100 never looks it.
func Percent(fraction float64) string {
	text := strconv.FormatFloat(100*fraction, 'f', 2, 64)
	switch {
	case text == "0.00" && fraction > 0:
		return "<0.01"
	case text == "100.00" && fraction < 1:
		return ">99.99"
	}
	return text
}

// Value shows a figure's value, or a dash.
func Value(figure *metrics.Figure) string {
	if figure == nil {
		return prose.Dash
	}
	return Percent(figure.Value)
}

// Interval shows a figure's 95% interval, or nothing.
func Interval(figure *metrics.Figure) string {
	if figure == nil || figure.Low == nil {
		return ""
	}
	if Percent(*figure.High) == "<0.01" {
		return "below 0.01"
	}
	return fmt.Sprintf("%.2f–%.2f", 100**figure.Low, 100**figure.High)
}

// Cases shows the cases behind a figure.
func Cases(figure *metrics.Figure) string {
	switch {
	case figure == nil:
		return ""
	case figure.Count == nil:
		return "n = " + prose.Count(figure.Total)
	}
	return prose.Count(*figure.Count) + " of " + prose.Count(figure.Total)
}

// Duration shows a time span no more finely than is of use.
func Duration(seconds float64) string {
	span := time.Duration(seconds * float64(time.Second)).Round(time.Second)
	switch {
	case seconds < 0.995:
		return fmt.Sprintf("%.2f s", seconds)
	case seconds < 9.95:
		return fmt.Sprintf("%.1f s", seconds)
	case span < time.Minute:
		return fmt.Sprintf("%d s", span/time.Second)
	case span < time.Hour:
		return fmt.Sprintf("%d min %d s", span/time.Minute, span%time.Minute/time.Second)
	}
	return fmt.Sprintf("%d h %d min", span/time.Hour, span%time.Hour/time.Minute)
}
