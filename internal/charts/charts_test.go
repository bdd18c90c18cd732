package charts

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"parascope/internal/dataset/audit"
	"parascope/internal/metrics"
	"parascope/internal/testenv"
)

// drawn is what the page's script reads of a chart's options.
type drawn struct {
	Series []struct {
		Name, Type string
		ItemStyle  struct{ Color string }
		Data       []struct{ Value []any }
	}
	YAxis []struct{ Min any }
}

func read(t *testing.T, chart Chart) (options drawn) {
	t.Helper()
	text, err := chart.Options()
	if err == nil {
		err = json.Unmarshal([]byte(text), &options)
	}
	testenv.Check(t, err)
	return options
}

// points lists the places of a series' points as x,y to four digits. It leaves out the breaks between strokes.
func (d drawn) points(series int) string {
	var places []string
	for _, point := range d.Series[series].Data {
		if point.Value[1] != nil {
			places = append(places, fmt.Sprintf("%.4g,%.4g", point.Value[0], point.Value[1]))
		}
	}
	return strings.Join(places, " ")
}

// table writes a chart's rows with a bar between cells, and a link in brackets.
func table(chart Chart) string {
	var rows []string
	for _, row := range chart.Rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, strings.TrimSuffix(cell.Text+"["+cell.Link+"]", "[]"))
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return strings.Join(rows, "; ")
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func share(count, total int, low, high float64) *metrics.Figure {
	return &metrics.Figure{Value: float64(count) / float64(total), Count: &count, Total: total, Low: &low, High: &high}
}

func TestAHistogramShowsEachSeriesInPercentOfItself(t *testing.T) {
	histogram := metrics.Histogram{Edges: []float64{0, 0.25, 0.5, 1}, Series: []metrics.Series{
		{Key: metrics.Paraphrases, Counts: []int{1, 0, 3}, Total: 4},
		{Key: metrics.NonParaphrases, Counts: []int{200, 0, 0}, Total: 200},
		{Key: metrics.StrangerPairs, Counts: []int{5, 0, 0}, Total: 5},
	}}
	equal(t, fmt.Sprint(Pick(histogram, metrics.AllPairs).Counts), "[201 0 3]")
	equal(t, Pick(histogram, metrics.IdenticalPairs).Total, 0)

	histogram.Series = histogram.Series[:2]
	chart := ByLabel(histogram, true, func(_ metrics.SeriesKey, above, to float64) string {
		return fmt.Sprint(above, to)
	}).Scores(nil)
	options := read(t, chart)
	equal(t, options.points(0), "0.125,25 0.75,75")
	equal(t, options.points(1), "0.125,100")
	equal(t, options.YAxis[0].Min, any(0.1)) // below the 0.5% of one case in 200
	equal(t, table(chart), "[0.00, 0.25]|1[-Inf 0.25]|200[-Inf 0.25]; (0.50, 1.00]|3[0.5 1]|0")
}

func TestBandsHaveALineAtThePooledShare(t *testing.T) {
	chart := ByBand{Link: func(band string) string { return "/" + band }}.Draw([]audit.Band{
		{Name: "1", Share: share(1, 10, 0.02, 0.4)}, {Name: "2+", Share: share(15, 30, 0.3, 0.7)},
	})
	options := read(t, chart)
	equal(t, options.points(0), "0,40 1,40") // 16 of 40, and not the mean of 10% and 50%
	equal(t, options.points(1), "0,2 0,40 1,30 1,70")
	equal(t, options.points(2), "0,10 1,50")
	equal(t, chart.Rows[1][3].Link, "/2+")
}

func TestAVersionWithoutTheFigureKeepsItsPlace(t *testing.T) {
	chart := AcrossVersions(&metrics.Metric{Name: "Accuracy"}, RunColour(1), []VersionFigure{
		{Name: "v1", Link: "/1", Figure: share(3, 4, 0.3, 0.9), Baseline: true}, {Name: "v2"},
		{Name: "v3", Figure: share(1, 2, 0.1, 0.9)},
	})
	options := read(t, chart)
	equal(t, options.points(0), "0,75 2,75")
	equal(t, options.points(2), "0,75 2,50")
	equal(t, len(chart.Rows), 3)
	equal(t, chart.Rows[0][0], Cell{"v1", "/1"})
}

func TestAScatterCountsEveryPairThoughItDrawsFewer(t *testing.T) {
	x, y := metrics.Side{Threshold: 0.5}, metrics.Side{Threshold: 0.8}
	for i := range 3000 {
		// A score at the threshold is not above it.
		x.Scores.Pairs = append(x.Scores.Pairs, metrics.Pair{Label: metrics.Paraphrase, Original: []float64{0.5, 0.6}[i%2]})
		y.Scores.Pairs = append(y.Scores.Pairs, metrics.Pair{Original: []float64{0.9, 0.6, 0.6}[i%3]})
	}
	chart := Scatter(nil, "A", "B", x, y)
	equal(t, table(chart), "Both|500; Only A|1,000; Only B|500; Neither|1,000")
	equal(t, len(read(t, chart).Series[0].Data), 2000)
}

func TestCurvesMarkTheThresholdAndLinkOnlyToThoseThatCanBeChosen(t *testing.T) {
	at := metrics.Summary{
		Metrics: map[metrics.Key]*metrics.Figure{
			metrics.ReverseFlips: {Value: 0.1}, metrics.Recall: {Value: 0.5},
			metrics.FalseAcceptRate: {Value: 0.25},
		},
	}
	all := Curves(metrics.Curves{
		Flips: []metrics.Point{{X: 0.12345678, Y: 0.2}},
		ROC:   []metrics.Point{{Threshold: 1}, {X: 1, Y: 1, Threshold: math.Nextafter(-1, 0)}},
	}, at, 0.5, func(threshold float64) string { return fmt.Sprint(threshold) })
	equal(t, len(all), 2)
	equal(t, all[0].Rows[0][0], Cell{"0.123457", "0.123457"})
	equal(t, read(t, all[0]).points(1), "0.5,10")
	equal(t, read(t, all[1]).points(2), "25,50")
	equal(t, [2]Cell{all[1].Rows[0][0], all[1].Rows[1][0]}, [2]Cell{{"1", "1"}, {Text: "-1"}})
}

func TestTextInTheOptionsCannotEndAScript(t *testing.T) {
	chart := Training("</script>", [][2]float64{{1000, 0.123456}})
	if text, err := chart.Options(); err != nil || strings.Contains(text, "<") {
		t.Errorf("the options are %s (%v)", text, err)
	}
	equal(t, read(t, chart).Series[0].Name, "</script>")
	equal(t, table(chart), "1,000|0.1235")
}
