package review

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gorm.io/gorm/clause"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/metrics/threshold"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/store"
)

// Kind says how a review's pairs were chosen.
type Kind string

// The kinds.
const (
	Suspects      Kind = "suspects"
	NearThreshold Kind = "threshold"
	Disagreements Kind = "disagreements"
	Matches       Kind = "matches"
)

// The usual and the greatest number of pairs in a review.
const (
	UsualSize = 100
	MaxSize   = 2000
)

// Request asks for a review.
type Request struct {
	Kind Kind     `json:"kind" enum:"suspects,threshold,disagreements,matches" doc:"Suspected labels; unlabelled pairs near a run's threshold; pairs on which two runs disagree; or the unlabelled matches of a run's search"`
	Runs []string `json:"runs,omitempty" doc:"The ids of finished runs on these pairs: none for suspects, two for disagreements, and otherwise one"`
	Size int      `json:"size,omitempty" doc:"The most pairs to choose. Default: 100. For suspects, a random sample of a third as many is added, and at least 20"`
	// Score is the threshold to look near, or the score above which matches are drawn.
	Score *float64 `json:"score,omitempty" doc:"The threshold to look near, in place of the run's; or the score above which matches are drawn"`
}

// drawing is a review being made.
type drawing struct {
	Review
	ask   Request
	data  *dataset.Dataset
	views []analysis.View
	sides []metrics.Side
	items []Item
	taken map[dataset.Key]int  // places in items
	done  map[dataset.Key]bool // the pairs that earlier reviews have decided
}

// Start draws the pairs of a new review.
func (s *Service) Start(ctx context.Context, record *runs.Dataset, ask Request) (*Review, error) {
	kind, known := map[Kind]struct {
		runs int
		draw func(context.Context, *drawing) error
	}{
		Suspects: {0, s.drawSuspects}, NearThreshold: {1, s.drawNearThreshold},
		Disagreements: {2, s.drawDisagreements}, Matches: {1, s.drawMatches},
	}[ask.Kind]
	switch ask.Size = cmp.Or(ask.Size, UsualSize); {
	case !known:
		return nil, fault.Invalid.Errorf("%.40q is no kind of review: choose suspects, threshold, disagreements or matches",
			ask.Kind)
	case ask.Size < 1 || ask.Size > MaxSize:
		return nil, fault.Invalid.Errorf("a review takes from 1 to %s pairs", prose.Count(MaxSize))
	case len(slices.Compact(slices.Clone(ask.Runs))) != kind.runs || len(ask.Runs) != kind.runs:
		return nil, fault.Invalid.Errorf("this kind of review takes %s",
			[]string{"no run", "one run", "two different runs"}[kind.runs])
	}
	d, err := s.prepare(ctx, record, ask)
	if err == nil {
		err = kind.draw(ctx, d)
	}
	if err != nil {
		return nil, err
	}
	shuffle(d.items) // so that a pair's number says nothing of its score
	for i, label := range labelsIn(d.data, d.items) {
		d.items[i].ReviewID, d.items[i].Number, d.items[i].Original, d.items[i].Known = d.ID, i+1, label, label
	}
	return &d.Review, s.Catalog.Change(ctx, func(tx runs.Tx) error {
		if err := tx.Omit(clause.Associations).Create(&d.Review).Error; err != nil {
			return err
		}
		return tx.CreateInBatches(&d.items, 500).Error
	})
}

func (s *Service) prepare(ctx context.Context, record *runs.Dataset, ask Request) (*drawing, error) {
	_, data, err := s.Analyst.Dataset(ctx, record.ID)
	if err != nil {
		return nil, err
	}
	d := &drawing{
		Review: Review{ID: store.NewID(), DatasetID: record.ID, Dataset: *record, Kind: ask.Kind, Models: []string{}},
		ask:    ask, data: data.Dataset, taken: map[dataset.Key]int{}, done: map[dataset.Key]bool{},
	}
	for _, id := range ask.Runs {
		view, err := s.Analyst.View(ctx, id, nil)
		if err != nil {
			return nil, err
		}
		if view.Run.Dataset.Hash != record.Hash {
			return nil, fault.Invalid.Errorf("the run of %s is on %s, not on %s", view.Run.Label(), view.Run.Dataset.Label(),
				record.Label())
		}
		loaded, err := view.Load(ctx)
		if err != nil {
			return nil, err
		}
		d.views, d.sides, d.Models = append(d.views, view), append(d.sides, loaded.Side), append(d.Models, view.Run.Label())
	}
	decided, err := store.All[Item](
		s.read(ctx).Select("sentence1", "sentence2", "applied").Where(`applied <> '' AND review_id IN
		(SELECT reviews.id FROM reviews JOIN datasets ON datasets.id = dataset_id WHERE series_id = ?)`, record.SeriesID),
	)
	for i, label := range labelsIn(d.data, decided) {
		if label == decided[i].Applied {
			d.done[decided[i].key()] = true
		}
	}
	return d, err
}

func shuffle[Value any](values []Value) {
	rand.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
}

// add returns the item of a pair, which it makes if there is none.
func (d *drawing) add(a, b string, scores ...float64) *Item {
	at, known := d.taken[dataset.KeyOf(a, b)]
	if !known {
		at = len(d.items)
		d.taken[dataset.KeyOf(a, b)] = at
		d.items = append(d.items, Item{Pair: Pair{Sentence1: a, Sentence2: b}, Scores: scores})
	}
	return &d.items[at]
}

// choose adds a pair, unless the review is full or an earlier one has decided it.
func (d *drawing) choose(a, b string, scores ...float64) {
	if len(d.items) < d.ask.Size && !d.done[dataset.KeyOf(a, b)] {
		d.add(a, b, scores...).Chosen = true
	}
}

func (d *drawing) needSome(why string, values ...any) error {
	if len(d.items) > 0 {
		return nil
	}
	return fault.Conflict.Errorf("there is nothing to review: "+why, values...)
}

// leastSample keeps the interval of the share of wrong labels from spanning nearly everything.
const leastSample = 20

func (s *Service) drawSuspects(ctx context.Context, d *drawing) error {
	found, err := s.Analyst.Suspects(ctx, &d.Dataset)
	if err != nil {
		return err
	}
	for _, suspect := range found.Part(0, d.ask.Size+len(d.done)) {
		d.choose(suspect.Sentence1, suspect.Sentence2, suspect.Scores...)
	}
	d.Models, d.About = found.Models, "Suspected labels"
	if len(d.items) > 0 {
		d.Caution = found.Warning
	}
	// The sample is of all the labelled pairs, suspects and reviewed ones included, or it would measure something else.
	wanted, seen := max(d.ask.Size/3, leastSample), map[dataset.Key]bool{}
	for _, row := range rand.Perm(len(d.data.Pairs)) {
		if pair := d.data.Pairs[row]; pair.Label != dataset.Unlabelled && len(seen) < wanted {
			seen[d.data.Key(pair)] = true
			d.add(d.data.Sentences[pair.A], d.data.Sentences[pair.B], found.ScoresOf(row)...).Sampled = true
		}
	}
	return d.needSome("%s has no labels", d.Dataset.Label())
}

// unlabelled returns the dataset's pairs of which no copy has a label, with the first run's scores.
func (d *drawing) unlabelled() (found []report.Match) {
	labelled := map[dataset.Key]bool{}
	for _, pair := range d.data.Pairs {
		if pair.Label != dataset.Unlabelled {
			labelled[d.data.Key(pair)] = true
		}
	}
	for row, pair := range d.data.Pairs {
		if pair.A != pair.B && !labelled[d.data.Key(pair)] {
			found = append(found, report.Match{
				Query: d.data.Sentences[pair.A], Text: d.data.Sentences[pair.B], Score: d.sides[0].Scores.Pairs[row].Original,
			})
		}
	}
	return found
}

func (s *Service) drawNearThreshold(ctx context.Context, d *drawing) error {
	pool, view := d.unlabelled(), d.views[0]
	if len(pool) == 0 { // as in a list of sentences, whose only pairs are those that search finds
		var err error
		if pool, err = s.Analyst.UnlabelledMatches(ctx, view.Run.ID); err != nil {
			return err
		}
	}
	shuffle(pool)
	d.About = "Unlabelled pairs at random, since " + view.Run.Label() + " has no threshold yet"
	if near := cmp.Or(d.ask.Score, view.Point.Number()); near != nil {
		if err := runs.CheckThreshold(view.Run.Version.Scorer(), *near); err != nil {
			return err
		}
		slices.SortStableFunc(pool, func(a, b report.Match) int {
			return cmp.Compare(math.Abs(a.Score-*near), math.Abs(b.Score-*near))
		})
		d.About = fmt.Sprintf("Unlabelled pairs that %s scores near %s", view.Run.Label(), threshold.Format(*near))
		d.Caution = fmt.Sprintf("These are the pairs that %s finds hardest, so its figures on them will be lower than "+
			"on pairs in general.", view.Run.Label())
	}
	for _, match := range pool {
		d.choose(match.Query, match.Text, match.Score)
	}
	return d.needSome("%s has no unlabelled pair", d.Dataset.Label())
}

func (s *Service) drawDisagreements(_ context.Context, d *drawing) error {
	for _, view := range d.views {
		if !view.Point.Exists() {
			return fault.Invalid.Errorf("the run of %s has no threshold, and so no verdicts: run it with one", view.Run.Label())
		}
	}
	for _, row := range rand.Perm(len(d.data.Pairs)) {
		pair, first, second := d.data.Pairs[row], d.sides[0].Scores.Pairs[row].Original, d.sides[1].Scores.Pairs[row].Original
		if pair.A != pair.B && (first > d.sides[0].Threshold) != (second > d.sides[1].Threshold) {
			d.choose(d.data.Sentences[pair.A], d.data.Sentences[pair.B], first, second)
		}
	}
	d.About = fmt.Sprintf("Pairs on which %s disagree", prose.And(d.Models))
	return d.needSome("%s agree on every pair that has not been reviewed", prose.And(d.Models))
}

// drawMatches draws at random from all the matches above a score, and not the best first, so that the precision of the
// reviewed ones at any higher threshold estimates that of all the matches there.
func (s *Service) drawMatches(ctx context.Context, d *drawing) error {
	run := d.views[0].Run
	pool, err := s.Analyst.UnlabelledMatches(ctx, run.ID)
	if err != nil {
		return err
	}
	if len(pool) == 0 {
		return d.needSome("the run of %s has no search, or found no unlabelled match", run.Label())
	}
	earlier, err := s.List(ctx, d.Dataset.SeriesID)
	if err != nil {
		return err
	}
	// By default there is a candidate for every fourth sentence, which reaches below most useful thresholds.
	usual := new(math.Nextafter(pool[min(len(pool), max(d.ask.Size, d.Dataset.Sentences/4))-1].Score, math.Inf(-1)))
	at := slices.IndexFunc(earlier, func(r Listed) bool {
		return r.Above != nil && r.Applied > 0 && r.Models[0] == run.Label()
	})
	if at >= 0 {
		usual = earlier[at].Above
	}
	if d.Above = cmp.Or(d.ask.Score, usual); d.ask.Score != nil {
		if err := runs.CheckThreshold(run.Version.Scorer(), *d.Above); err != nil {
			return err
		}
	}
	if at >= 0 && *d.Above != *usual {
		d.Caution = fmt.Sprintf("An earlier review drew its matches from above %s, so higher scores are labelled more "+
			"densely than lower ones. A precision at a threshold under %s will look better than it is.",
			threshold.Format(*usual), threshold.Format(max(*usual, *d.Above)))
	}
	pool = slices.DeleteFunc(pool, func(match report.Match) bool { return match.Score <= *d.Above })
	shuffle(pool)
	for _, match := range pool {
		d.choose(match.Query, match.Text, match.Score)
	}
	d.About = fmt.Sprintf("Matches that %s found, drawn from the %s above %s", run.Label(), prose.Count(len(pool)),
		threshold.Format(*d.Above))
	return d.needSome("every match above %s has been reviewed. Give a lower score", threshold.Format(*d.Above))
}
