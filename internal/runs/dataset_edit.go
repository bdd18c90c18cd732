package runs

import (
	"cmp"
	"context"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/dataset"
)

// Limits on one request to edit pairs.
const (
	MaxEdits       = 10_000
	maxEditColumns = 100
)

// Editing makes the next version of a dataset from its newest, whichever that is by then.
type Editing struct {
	SeriesID string
	Source   string // says why
	Caution  string
	// Edits is asked again if somebody else makes a version first.
	Edits func(newest *dataset.Dataset) ([]dataset.Edit, error)
	// Then, if set, runs in the transaction that stores the version.
	Then func(tx Tx, made *Dataset) error
}

// Revise stores the edited pairs. If the edits change nothing, it returns the newest version, marked as existing.
func (c *Catalog) Revise(ctx context.Context, ask Editing) (*Dataset, error) {
	return c.onNewest(ctx, ask.SeriesID, func(newest *newDataset) (*Dataset, error) {
		edits, err := ask.Edits(newest.data)
		if err != nil {
			return nil, err
		}
		next := newest.after(ask.Source, newest.data.Apply(edits), true)
		switch {
		case next.Sentences == 0:
			return nil, fault.Invalid.Errorf("that would leave %s without a pair: delete the dataset instead", newest.Name)
		case !next.changesNothing():
			next.then, next.Revision.Caution = ask.Then, ask.Caution
			return next.Dataset, c.storeDatasets(ctx, next)
		}
		if newest.Existing = true; ask.Then == nil {
			return newest.Dataset, nil
		}
		return newest.Dataset, c.Change(ctx, func(tx Tx) error { return ask.Then(tx, newest.Dataset) })
	})
}

// EditPairs makes a version of a dataset with edits that a user gave. note says why, and may be empty.
func (c *Catalog) EditPairs(ctx context.Context, seriesID, note string, edits []dataset.Edit) (*Dataset, error) {
	note, err := cleanOptional("note", note)
	if err != nil {
		return nil, err
	}
	if len(edits) == 0 || len(edits) > MaxEdits {
		return nil, fault.Invalid.Errorf("change from 1 to %s pairs at once, or upload a newer file", prose.Count(MaxEdits))
	}
	return c.Revise(ctx, Editing{
		SeriesID: seriesID, Source: cmp.Or(note, "edited"),
		Edits: func(newest *dataset.Dataset) ([]dataset.Edit, error) { return edits, cleanEdits(newest, edits) },
	})
}

// cleanEdits holds new text to the rules for what users type. Text that the dataset has already is taken as it is.
func cleanEdits(data *dataset.Dataset, edits []dataset.Edit) error {
	known, columns := make(map[string]bool, len(data.Sentences)), map[string]bool{}
	for _, sentence := range data.Sentences {
		known[sentence] = true
	}
	for i := range edits {
		edit := &edits[i]
		for _, sentence := range []*string{&edit.A, &edit.B} {
			if known[*sentence] {
				continue
			}
			if *sentence = prose.Typed(*sentence); *sentence == "" {
				return fault.Invalid.Errorf("a pair needs both sentences")
			}
			if err := checkText("sentence", *sentence, maxPinnedLength); err != nil {
				return err
			}
		}
		for name, value := range edit.Columns {
			if columns[name] = true; name == "" || len(columns) > maxEditColumns {
				return fault.Invalid.Errorf("name each column, and set at most %d of them", maxEditColumns)
			}
			err := cmp.Or(checkText("column's name", name, MaxNameLength), checkText("value", value, MaxNotesLength))
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// RestoreDataset makes an earlier version's pairs the next version.
func (c *Catalog) RestoreDataset(ctx context.Context, record *Dataset) (*Dataset, error) {
	data, err := c.LoadDataset(record)
	if err != nil {
		return nil, err
	}
	return c.onNewest(ctx, record.SeriesID, func(newest *newDataset) (*Dataset, error) {
		next := newest.after("restored from "+record.Label(), data, record.Edited())
		if newest.Existing = next.changesNothing(); newest.Existing {
			return newest.Dataset, nil
		}
		return next.Dataset, c.storeDatasets(ctx, next)
	})
}

// Edited says whether the version was made here, from the one before it.
func (d Dataset) Edited() bool { return d.Revision != nil && d.Revision.Edited }
