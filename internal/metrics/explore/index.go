// Package explore finds the pairs behind a figure, and the slices of a dataset on which a model does worst.
// It knows nothing of SQL, HTTP or files.
package explore

import (
	"fmt"
	"runtime"
	"sync"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
)

// Index holds what is known of a dataset whatever the run. Each costly part is built on first use.
// It is safe for concurrent use.
type Index struct {
	data      *dataset.Dataset
	wording   func() wording
	groupings func() []grouping
	text      func() *foldedText
	profile   func() Profile
}

// NewIndex returns at once. The caller must not change the dataset afterwards.
func NewIndex(data *dataset.Dataset) *Index {
	ix := &Index{data: data}
	ix.wording = sync.OnceValue(func() wording { return measureWording(data) })
	ix.text = sync.OnceValue(func() *foldedText { return foldSentences(data.Sentences) })
	ix.groupings = sync.OnceValue(ix.buildGroupings)
	ix.profile = sync.OnceValue(ix.buildProfile)
	return ix
}

// Warm builds all that Facets, Find and Slices need, so that no later call waits for it.
func (ix *Index) Warm() {
	ix.groupings()
	ix.text()
}

func (ix *Index) checkFit(scores metrics.Scores) error {
	if len(scores.Pairs) != len(ix.data.Pairs) || len(scores.Identical) != len(ix.data.Sentences) {
		return fmt.Errorf("the scores are for %d pairs of %d sentences, but the dataset has %d pairs of %d sentences",
			len(scores.Pairs), len(scores.Identical), len(ix.data.Pairs), len(ix.data.Sentences))
	}
	return nil
}

// inParallel cuts [0, n) into a range for each core.
func inParallel(n int, work func(from, to int)) {
	var workers sync.WaitGroup
	size := n/runtime.GOMAXPROCS(0) + 1
	for from := 0; from < n; from += size {
		workers.Go(func() { work(from, min(from+size, n)) })
	}
	workers.Wait()
}
