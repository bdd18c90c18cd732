package server

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"parascope/internal/runs"
	"parascope/internal/server/api"
)

// addTable stores rows of "sentence1,sentence2,label".
func (s *testSite) addTable(name, family string, rows ...string) string {
	table := "sentence1,sentence2,label\n" + strings.Join(rows, "\n")
	return s.upload("/api/v1/datasets", files{"pairs.csv": table}, "name", name, "family", family).id()
}

func (s *testSite) augment(ask runs.Augmentation) (made api.AugmentAnswer) {
	s.t.Helper()
	s.postJSON("/api/v1/datasets/augment", ask).want(http.StatusCreated).into(&made)
	return made
}

func TestAnAugmentedDatasetRemembersItsOrigin(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	sample, small := s.addSample(), s.addPairs("<b>Small</b>")
	ask := runs.Augmentation{Datasets: []string{sample, small}, Reversed: true, Identical: true, Split: 0.25, Seed: 7}
	made := s.augment(ask)
	held := made.HeldOut
	if made.Name != "Sample + <b>Small</b> (training side) + reversed + identical" || held.Pairs != 51 ||
		made.Pairs != 2*153+made.Sentences {
		t.Fatalf("%q has %d pairs, and %d are held out", made.Name, made.Pairs, held.Pairs)
	}
	want := []runs.Step{
		{Kind: "concatenate", Pairs: 204}, {Kind: "split", Side: "training", Pairs: 153, Split: 0.25, Seed: &ask.Seed},
		{Kind: "reversed", Pairs: 153}, {Kind: "identical", Pairs: made.Sentences},
	}
	if !reflect.DeepEqual(made.Origin.Steps, want) || made.Origin.OtherSide.ID != held.ID ||
		held.Origin.OtherSide.ID != made.ID {
		t.Errorf("origins %+v and %+v", made.Origin, held.Origin)
	}
	s.get("/datasets/"+held.ID+"/audit?against="+made.ID).want(http.StatusOK, "No pair or sentence is also in")

	if again := s.augment(ask); !again.Existing || again.ID != made.ID || again.HeldOut.ID != held.ID {
		t.Errorf("asking again made %q", again.Name)
	}
	if ask.Seed++; s.augment(ask).HeldOut.Name != held.Name+" (2)" {
		t.Error("another seed did not get a name of its own")
	}
	for _, format := range []string{"csv", "jsonl", "parquet"} {
		plain := s.augment(runs.Augmentation{Datasets: []string{sample}, Reversed: true})
		file := s.get("/api/v1/datasets/" + plain.ID + "/pairs?format=" + format).body
		s.upload("/api/v1/datasets", files{"again": file}).want(http.StatusCreated, plain.Hash)
	}

	s.patch("/api/v1/datasets/"+sample, api.DatasetEdit{Name: "Renamed"}).want(http.StatusOK)
	s.send(http.MethodDelete, "/api/v1/datasets/"+small, "", nil).want(http.StatusOK)
	s.get("/datasets/"+made.ID).want(http.StatusOK, `<a href="/datasets/`+sample+`">Renamed</a>, 200 pairs`, "with seed 7",
		`&lt;b&gt;Small&lt;/b&gt; <span class="tag">deleted</span>, 4 pairs`, "Added 153 reversed pairs").
		lacks("/datasets/"+small, "<b>Small")
}

func TestTestCasesAreAddedByTheAPIAndThePage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	id := s.addTable("Shop", "", "The shop was closed.,The shop was closed.,1")
	made := s.augment(runs.Augmentation{Datasets: []string{id}, TestCases: 5})
	s.get("/api/v1/datasets/"+made.ID+"/pairs?format=csv").want(http.StatusOK,
		"The shop was closed.,the shop was closed.,1", "The shop was closed.,The shop was not closed.,0")
	s.get("/datasets/"+made.ID).want(http.StatusOK, "Shop &#43; test cases", "recipes/finetune/run",
		"Added 3 test cases: up to 5 of each test, with seed 0")
	s.postForm("/datasets/augment", url.Values{"dataset": {id}, "test_cases": {"5"}}).want(http.StatusOK, made.ID)
	s.postForm("/datasets/augment", url.Values{"dataset": {id}, "test_cases": {"-1"}}).
		want(http.StatusUnprocessableEntity, "must be 0 or more")
}

func TestAConcatenationHasAnOriginAlsoFromTheFirstRelease(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	ids := []string{s.addSample(), s.addPairs("Small"), s.addTable("Gone", "", "It rains.,It pours.,1")}
	joined := s.postJSON("/api/v1/datasets/concatenate", api.Concatenation{Datasets: ids}).id()
	s.patch("/api/v1/datasets/"+ids[1], api.DatasetEdit{Name: "Renamed"}).want(http.StatusOK)
	s.send(http.MethodDelete, "/api/v1/datasets/"+ids[2], "", nil).want(http.StatusOK)
	for range 2 {
		s.get("/datasets/"+joined).want(http.StatusOK, ids[0]+`">Sample</a>`, ids[1]+`">Renamed</a>`,
			`Gone <span class="tag">deleted`, "Concatenated, to 205 pairs")
		check(t, s.Catalog.Store().Writer.Exec("DELETE FROM dataset_origins").Error)
		check(t, s.Catalog.Upgrade(t.Context(), s.Log))
	}
}

func TestAugmentingIsTurnedBackWithItsReasonAndStoresNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	rows := []string{"It rains.,It pours.,1"}
	for i := range 9 {
		rows = append(rows, fmt.Sprintf("Where is it?,It is in room %d.,0", i))
	}
	star, mirrored := s.addTable("Star", "", rows...),
		s.addTable("Mirrored", "", "It rains.,It pours.,1", "It pours.,It rains.,1")
	for _, c := range []struct{ form, reason string }{
		{"reversed=on", "Choose a dataset"},
		{"dataset=STAR", "Choose something to do"},
		{"dataset=MIRRORED&reversed=on", "nothing to add"},
		{"dataset=MIRRORED&split=0.5", "all 2 pairs are linked"},
		{"dataset=STAR&split=0.5", "1 pair (a share of 0.1) or 9 pairs (a share of 0.9)"},
		{"dataset=STAR&split=10", "between 0 and 1"},
		{"dataset=STAR&split=0", "between 0 and 1"},
		{"dataset=STAR&split=NaN", "between 0 and 1"},
		{"dataset=STAR&split=half", "must be a number"},
		{"dataset=STAR&split=0.1&seed=-1", "seed must be a whole number"},
		{"dataset=STAR&split=0.1&name=Same&held_out_name=Same", "give each its own name"},
	} {
		fields, err := url.ParseQuery(strings.NewReplacer("STAR", star, "MIRRORED", mirrored).Replace(c.form))
		check(t, err)
		s.postForm("/datasets/augment", fields).
			want(http.StatusUnprocessableEntity, c.reason, `value="`+fields.Get("split")+`"`)
	}
	s.postForm("/datasets/augment", url.Values{"dataset": {star}, "split": {"0.1"}, "held_out_name": {"Mirrored"}}).
		want(http.StatusConflict, "Another dataset is named", star+`" checked`)
	s.get("/api/v1/datasets").want(http.StatusOK, `"total":2`)
	if stored, err := os.ReadDir(filepath.Join(s.Catalog.Store().Dir(), "datasets")); err != nil || len(stored) != 2 {
		t.Errorf("files are left: %v, %v", stored, err)
	}

	long := s.addTable(strings.Repeat("é", runs.MaxNameLength), "Long", rows...)
	if name := s.augment(runs.Augmentation{Datasets: []string{long}, Identical: true}).
		Name; !strings.HasSuffix(name, "é… + identical") {
		t.Errorf("a long name became %q", name)
	}
}
