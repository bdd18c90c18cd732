package explore

import (
	"parascope/internal/fault"
	"parascope/internal/metrics"
	"parascope/internal/report"
)

// Page is a stretch of the rows that a query finds.
type Page struct {
	Total int   `json:"total"`
	Rows  []Row `json:"rows"`
}

// Row is a pair with the row's own order first, or a sentence with itself.
type Row struct {
	report.Example
	Pair   int  `json:"pair"`   // its place in the dataset, from 1; 0 for a sentence with itself
	Turned bool `json:"turned"` // the file has the sentences the other way round
	// Against holds the second run's scores, turned alike.
	Against *report.Example `json:"against,omitempty"`
}

// Find lists the rows that a query asks for. against is the run compared with, or nil: "fixed" means wrong there
// and right here. A sentence is in a slice, or has a label, when one of its pairs does.
func (ix *Index) Find(side metrics.Side, against *metrics.Side, q Query) (Page, error) {
	f, err := ix.newFinder(side, against, q)
	if err != nil {
		return Page{}, err
	}
	found := f.scan()
	limit := q.Limit
	if limit <= 0 {
		limit = DefaultLimit
	}
	page := Page{Total: len(found), Rows: []Row{}}
	for _, entry := range window(found, max(q.Offset, 0), limit) {
		page.Rows = append(page.Rows, f.row(entry.row))
	}
	return page, nil
}

// finder is a query made ready to run. It numbers rows in file order: as sentences, as pairs,
// or as twice the pair plus one for the reversed order.
type finder struct {
	*Index
	query   Query
	outcome *outcome
	side    metrics.Side
	against *metrics.Side
	slices  []sliceTest
}

func (ix *Index) newFinder(side metrics.Side, against *metrics.Side, q Query) (*finder, error) {
	if err := q.validate(); err != nil {
		return nil, err
	}
	if err := ix.checkFit(side.Scores); err != nil {
		return nil, err
	}
	f := &finder{Index: ix, query: q, outcome: q.outcome(), side: side, against: against}
	switch key, _ := q.sortKey(); {
	case against != nil:
		if ix.checkFit(against.Scores) != nil {
			return nil, fault.Invalid.Errorf("the second run is on other data, so its pairs cannot be matched: choose a run on the same dataset")
		}
	case f.outcome.NeedsSecondRun:
		return nil, fault.Invalid.Errorf("the outcome %q needs a second run: choose one to compare with, or another outcome", q.Outcome)
	case key == "change":
		return nil, fault.Invalid.Errorf("the sort %q needs a second run: choose one to compare with, or another sort", q.Sort)
	}
	var err error
	f.slices, err = ix.resolveSlices(q.Slices)
	return f, err
}

// scan returns the rows that pass every filter, each with its sort key.
func (f *finder) scan() []entry {
	rows, inSlices, holdsWords, sortKey := f.countRows(), f.sliceFilter(), f.wordFilter(), f.sortKey()
	scoreAbove, scoreTo := f.query.Score.bounds(lowestScore)
	marginAbove, marginTo := f.query.Margin.bounds(lowestMargin)
	found := make([]entry, 0, rows)
	c := new(candidate)
	for row := range rows {
		f.load(c, row)
		score, margin := c.here.own, c.margin()
		if score > scoreAbove && score <= scoreTo && margin > marginAbove && margin <= marginTo &&
			f.outcome.holds(c) && inSlices(row) && holdsWords(c) {
			found = append(found, entry{sortKey(c, row), row})
		}
	}
	return found
}

func (f *finder) countRows() int {
	switch f.outcome.unit {
	case perSentence:
		return len(f.data.Sentences)
	case perOrder:
		return 2 * len(f.data.Pairs)
	}
	return len(f.data.Pairs)
}

// locate returns the index of a row's pair, which is -1 for a sentence, and whether the row reverses it.
func (f *finder) locate(row int) (pair int, turned bool) {
	switch f.outcome.unit {
	case perSentence:
		return -1, false
	case perOrder:
		return row / 2, row%2 == 1
	}
	return row, false
}

func (f *finder) scoredPair(scores *metrics.Scores, row int) metrics.Pair {
	at, turned := f.locate(row)
	if at < 0 {
		score := scores.Identical[row]
		return metrics.Pair{A: int32(row), B: int32(row), Label: metrics.Unlabelled, Original: score, Reversed: score}
	}
	pair := scores.Pairs[at]
	if turned {
		pair.A, pair.B, pair.Original, pair.Reversed = pair.B, pair.A, pair.Reversed, pair.Original
	}
	return pair
}

func (f *finder) load(c *candidate, row int) {
	pair := f.scoredPair(&f.side.Scores, row)
	c.a, c.b, c.label = pair.A, pair.B, pair.Label
	c.here = scored{pair.Original, pair.Reversed, f.side.Scores.Identical[pair.A], f.side.Threshold}
	if f.against != nil {
		pair = f.scoredPair(&f.against.Scores, row)
		c.there = scored{pair.Original, pair.Reversed, f.against.Scores.Identical[pair.A], f.against.Threshold}
	}
}

// sliceFilter tests a row's label and slices.
func (f *finder) sliceFilter() func(row int) bool {
	label, byLabel := labelValues[metrics.SeriesKey(f.query.Label)]
	if !byLabel && len(f.slices) == 0 {
		return func(int) bool { return true }
	}
	keeps := func(pair int) bool {
		for _, slice := range f.slices {
			if !slice.chosen[slice.valueOf[pair]] {
				return false
			}
		}
		return !byLabel || f.side.Scores.Pairs[pair].Label == label
	}
	if f.outcome.unit != perSentence {
		return func(row int) bool {
			pair, _ := f.locate(row)
			return keeps(pair)
		}
	}
	kept := make([]bool, len(f.data.Sentences))
	for i, pair := range f.data.Pairs {
		if keeps(i) {
			kept[pair.A], kept[pair.B] = true, true
		}
	}
	return func(row int) bool { return kept[row] }
}

func (f *finder) wordFilter() func(*candidate) bool {
	terms := searchTerms(f.query.Search)
	if len(terms) == 0 {
		return always
	}
	text := f.text()
	return func(c *candidate) bool { return text.holdsAll(c.a, c.b, terms) }
}

func (f *finder) sortKey() func(c *candidate, row int) float64 {
	key, descending := f.query.sortKey()
	ascending := f.ascendingKey(key)
	if descending {
		return func(c *candidate, row int) float64 { return -ascending(c, row) }
	}
	return ascending
}

func (f *finder) ascendingKey(key string) func(c *candidate, row int) float64 {
	switch {
	case key == "worst" && f.outcome.severity != nil:
		return func(c *candidate, _ int) float64 { return -f.outcome.severity(c) }
	case key == "score":
		return func(c *candidate, _ int) float64 { return c.here.own }
	case key == "flip":
		return func(c *candidate, _ int) float64 { return c.asymmetry() }
	case key == "gap":
		return func(c *candidate, _ int) float64 { return c.margin() }
	case key == "change":
		return func(c *candidate, _ int) float64 { return c.change() }
	case key == "length":
		words := f.wording().sentenceLengths(f.data)
		return func(c *candidate, _ int) float64 { return float64(words[c.a] + words[c.b]) }
	}
	return func(_ *candidate, row int) float64 { return float64(row) }
}

func (f *finder) row(row int) Row {
	example := func(scores *metrics.Scores) report.Example {
		return report.NewExample(f.data, *scores, f.scoredPair(scores, row))
	}
	pair, turned := f.locate(row)
	result := Row{Example: example(&f.side.Scores), Pair: pair + 1, Turned: turned}
	if f.against != nil {
		result.Against = new(example(&f.against.Scores))
	}
	return result
}
