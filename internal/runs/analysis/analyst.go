// Package analysis answers questions from stored scores: another threshold, the pairs behind a figure,
// comparisons and gates. It never scores anything.
package analysis

import (
	"context"
	"sync"

	"parascope/internal/base/lru"
	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/metrics/explore"
	"parascope/internal/runs"
)

// Analyst keeps the datasets and scores that were last asked about in memory.
type Analyst struct {
	catalog  *runs.Catalog
	datasets *lru.Cache[string, *Data]
	scored   *lru.Cache[string, *Scored]
}

// New returns an analyst of a catalog's runs.
func New(catalog *runs.Catalog) *Analyst {
	return &Analyst{catalog: catalog, datasets: newCache[*Data](), scored: newCache[*Scored]()}
}

// newCache returns a cache whose entries weigh as much as they have pairs.
func newCache[Value any]() *lru.Cache[string, Value] {
	const mostEntries, mostPairs = 200, 3_000_000
	return lru.New[string, Value](mostEntries, mostPairs)
}

// Data is a dataset's pairs, ready to be searched. It is shared, so it must not be changed.
type Data struct {
	*dataset.Dataset
	Index *explore.Index
}

// Data loads a dataset.
func (a *Analyst) Data(record *runs.Dataset) (*Data, error) {
	return a.datasets.Get(record.ID, record.Pairs, func() (*Data, error) {
		data, err := a.catalog.LoadDataset(record)
		if err != nil {
			return nil, err
		}
		return &Data{data, explore.NewIndex(data)}, nil
	})
}

// Scored is a finished run's scores, with what is worked out from them once.
type Scored struct {
	metrics.Scores
	ranking  func() metrics.Ranking
	curves   func() metrics.Curves
	averaged func() (metrics.Scores, metrics.Summary)
}

func newScored(scores metrics.Scores) *Scored {
	return &Scored{
		Scores:  scores,
		ranking: sync.OnceValue(func() metrics.Ranking { return metrics.NewRanking(scores) }),
		curves:  sync.OnceValue(func() metrics.Curves { return metrics.NewCurves(scores) }),
		averaged: sync.OnceValues(func() (metrics.Scores, metrics.Summary) {
			averaged := metrics.AverageOrders(scores)
			return averaged, metrics.InPaper().Summarize(averaged, metrics.DefaultThreshold)
		}),
	}
}

// Dataset finds a dataset, and loads its pairs.
func (a *Analyst) Dataset(ctx context.Context, id string) (*runs.Dataset, *Data, error) {
	record, err := a.catalog.FindDataset(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	data, err := a.Data(record)
	return record, data, err
}
