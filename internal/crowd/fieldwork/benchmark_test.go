package fieldwork

import (
	"errors"
	"fmt"
	"testing"

	"parascope/internal/crowd/design"
)

// BenchmarkFillTheTemplate has one worker after another accept, load and answer, with every answer synced to disk.
func BenchmarkFillTheTemplate(b *testing.B) {
	data := openStore(b)
	for b.Loop() {
		tr := newTrial(b, data, design.Paper(), 1)
		for i := 0; ; i++ {
			p, err := tr.Join(tr.ctx, tr.study.ID, Arrival{Worker: fmt.Sprint("w", i)})
			if errors.Is(err, Full) {
				break
			}
			check(b, err)
			tr.finish(p)
		}
		if got := tr.progress().Paraphrases; got != 2600 {
			b.Fatalf("it is full with %d paraphrases", got)
		}
	}
	const answers = 12*100 + 200
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*answers), "ms/answer")
}
