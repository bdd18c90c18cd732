package studies

import (
	"errors"
	"reflect"
	"testing"
	"time"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/studydata"
	"parascope/internal/store/storetest"
	"parascope/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T) *Catalog {
	t.Helper()
	s := storetest.Open(t)
	return NewCatalog(s)
}

func sampleRows() *studydata.Study {
	return &studydata.Study{
		Conditions: []studydata.Condition{
			{Name: "Plain"}, {Name: "Chain", Factor: "Workflow", Description: "Rewrites a rewrite"},
		},
		Paraphrases: []studydata.Paraphrase{
			{
				Number: 1, Condition: "Plain", Original: "Is it open?", Prompt: "Is it open?", Text: "Has it opened?",
				Worker: "ann",
			},
			{
				Number: 2, Condition: "Chain", Original: "Is it open?", Prompt: "Has it opened?", Text: "Did it open?",
				Answer: "Yes",
				Worker: "bo", Submission: "s2", SubmittedAt: new(time.Date(2026, 3, 4, 5, 6, 7, 8000, time.UTC)),
				Seconds: new(12.5), Depth: 2, Parent: 1,
				Consensus: studydata.Judgment{Correct: studydata.No, Grammatical: studydata.Yes}, Flags: []string{"pasted"},
				Ratings: []studydata.Rating{
					{Judge: "a", Judgment: studydata.Judgment{Correct: studydata.Yes}},
					{Judgment: studydata.Judgment{Grammatical: studydata.No}},
				},
			},
		},
		Stints: []studydata.Stint{{Condition: "Chain", Worker: "bo", Seconds: new(60.0), PayCents: new(10)}},
	}
}

func create(t *testing.T, c *Catalog) *Study {
	return must(c.Create(t.Context(), Study{Name: "Pilot", Origin: Imported}, func(tx Tx) error {
		return tx.Fill(sampleRows())
	}))
}

func TestRowsComeBackAsStored(t *testing.T) {
	c := open(t)
	study := create(t, c)
	if study.Baseline != "Plain" || study.Conditions != 2 || study.Paraphrases != 2 {
		t.Errorf("stored %+v", study)
	}
	if got := must(c.Load(t.Context(), study.ID)); !reflect.DeepEqual(got, sampleRows()) {
		t.Errorf("loaded %+v", got)
	}
	if _, err := c.Create(t.Context(), Study{Name: " Pilot ", Origin: Imported},
		nil); fault.KindOf(err) != fault.Conflict {
		t.Errorf("a second study of that name: %v", err)
	}
}

func TestChangesAreSeenOrUndoneWhole(t *testing.T) {
	c := open(t)
	id := create(t, c).ID
	must(c.Load(t.Context(), id))
	no := studydata.Judgment{Correct: studydata.No}
	work := func(tx Tx) error {
		numbers := must(tx.AppendParaphrases(studydata.Paraphrase{Condition: "Plain", Text: "Open?"}))
		return errors.Join(tx.SetConsensus(numbers[0], no), tx.SaveRating(2, studydata.Rating{Judge: "a", Judgment: no}),
			tx.SaveRating(2, studydata.Rating{Judge: "b"}),
			tx.SaveStint(studydata.Stint{Condition: "Chain", Worker: "bo", BonusCents: new(5)}))
	}
	err := c.Change(t.Context(), id, func(tx Tx) error {
		return errors.Join(work(tx), tx.SaveRating(9, studydata.Rating{}))
	})
	if study := must(c.Find(t.Context(), id)); fault.KindOf(err) != fault.NotFound || study.Revision != 1 ||
		study.Paraphrases != 2 {
		t.Fatalf("%v left %+v", err, study)
	}
	testenv.Check(t, c.Change(t.Context(), id, work))
	rows := must(c.Load(t.Context(), id))
	ratings := rows.Paraphrases[1].Ratings
	if rows.Paraphrases[2].Consensus != no || len(ratings) != 3 || ratings[0].Judgment != no || len(rows.Stints) != 1 ||
		*rows.Stints[0].BonusCents != 5 {
		t.Errorf("loaded %+v", rows)
	}
}

func TestUpdateAndDelete(t *testing.T) {
	c := open(t)
	id := create(t, c).ID
	for _, bad := range []Update{
		{Name: new(" ")}, {Baseline: new("Other")}, {Factors: map[string]string{"Other": "x"}},
		{ExcludedWorkers: &[]string{"cy"}},
	} {
		if err := c.Update(t.Context(), id, bad); fault.KindOf(err) != fault.Invalid {
			t.Errorf("%+v: %v", bad, err)
		}
	}
	if err := c.Update(t.Context(), id, Update{
		Baseline: new("Chain"), Factors: map[string]string{"Plain": " Length "}, ExcludedWorkers: &[]string{"bo", "bo"},
	}); err != nil {
		t.Fatal(err)
	}
	study := must(c.List(t.Context()))[0]
	rows := must(c.LoadIncluded(t.Context(), &study))
	if study.Baseline != "Chain" || len(study.ExcludedWorkers) != 1 || rows.Conditions[0].Factor != "Length" ||
		len(rows.Paraphrases) != 1 || len(rows.Stints) != 0 {
		t.Errorf("%+v has %+v", study, rows)
	}
	testenv.Check(t, c.Delete(t.Context(), id))
	var left int64
	c.Reader(t.Context()).Table("ratings").Count(&left)
	if _, err := c.Load(t.Context(), id); fault.KindOf(err) != fault.NotFound || left > 0 {
		t.Errorf("after deletion: %v, %d ratings", err, left)
	}
}
