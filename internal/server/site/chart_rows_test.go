package site

import (
	"testing"

	"parascope/internal/charts"
)

func TestAChartsRowsKeepTextAsTextUnderTheSubPath(t *testing.T) {
	got := chartRows("/sub", charts.Chart{Rows: [][]charts.Cell{{{Text: "<b>", Link: `/runs?a="&b`}, {Text: "1 < 2"}}}})
	const want = `<tr><td><a href="/sub/runs?a=&#34;&amp;b">&lt;b&gt;</a></td><td class="number">1 &lt; 2</td></tr>`
	if got != want {
		t.Errorf("got %s", got)
	}
}
