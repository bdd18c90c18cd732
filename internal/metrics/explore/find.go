package explore

import (
	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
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
	page := Page{Total: len(found), Rows: []Row{}}
	for _, entry := range window(found, max(q.Offset, 0), q.Limit) {
		page.Rows = append(page.Rows, f.row(entry.row))
	}
	return page, nil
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
	case f.outcome.countsVerdicts() && against != nil && against.WhyNoThreshold != "":
		return nil, fault.Invalid.Errorf("the outcome %q counts verdicts, but the second run has no threshold", q.Outcome)
	case side.WhyNoThreshold != "" && f.outcome.countsVerdicts():
		return nil, fault.Invalid.Errorf("the outcome %q counts verdicts, but %s: give a threshold", q.Outcome,
			side.WhyNoThreshold)
	case against != nil:
		if ix.checkFit(against.Scores) != nil {
			return nil, fault.Invalid.Errorf("the second run is on other data, so its pairs cannot be matched: " +
				"choose a run on the same dataset")
		}
	case f.outcome.NeedsSecondRun:
		return nil, fault.Invalid.Errorf("the outcome %q needs a second run: choose one to compare with, or another outcome",
			q.Outcome)
	case key == "change":
		return nil, fault.Invalid.Errorf("the sort %q needs a second run: choose one to compare with, or another sort",
			q.Sort)
	}
	var err error
	f.slices, err = ix.resolveSlices(q.Slices)
	return f, err
}

func (f *finder) row(row int) Row {
	pair, turned := f.locate(row)
	example := func(side *metrics.Side) report.Example {
		var c candidate
		f.identify(&c, row)
		f.loadScores(&c.here, side, &c, row)
		return report.NewExample(f.data, side.Scores,
			metrics.Pair{A: c.a, B: c.b, Label: c.label, Original: c.here.own, Reversed: c.here.turned})
	}
	result := Row{Example: example(&f.side), Pair: pair + 1, Turned: turned}
	if f.against != nil {
		result.Against = new(example(f.against))
	}
	return result
}
