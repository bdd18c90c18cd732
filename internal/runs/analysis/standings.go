package analysis

import (
	"cmp"
	"context"
	"net/url"

	"parascope/internal/condition"
	"parascope/internal/metrics"
	"parascope/internal/runs"
)

// Standings is the leaderboard of a dataset by one figure.
type Standings struct {
	Board
	Dataset *runs.Dataset
	Figure  *metrics.Metric
}

// Standings ranks the runs on a dataset. Without a figure it takes the first that the dataset can have, and without a
// number of strangers, the one that most versions have.
func (a *Analyst) Standings(
	ctx context.Context, datasetID string, figure metrics.Key, strangers string,
) (s Standings, err error) {
	asked, err := condition.ParseChoice(url.Values{metrics.Strangers: {strangers}}.Get)
	if err != nil {
		return s, err
	}
	var each *int
	if strangers != "" {
		each = new(asked[metrics.Strangers])
	}
	if s.Dataset, err = a.catalog.FindDataset(ctx, datasetID); err != nil {
		return s, err
	}
	if s.Dataset.Unlabelled == s.Dataset.Pairs {
		figure = cmp.Or(figure, metrics.ReverseFlips)
	}
	figure = cmp.Or(figure, metrics.Accuracy)
	s.Figure = figure.Metric()
	s.Board, err = a.Board(ctx, s.Dataset, figure, each)
	return s, err
}

// Leaders counts the runs that the tests cannot keep from first place.
func (s Standings) Leaders() (count int) {
	for _, place := range s.Places {
		if place.Best == 1 {
			count++
		}
	}
	return count
}
