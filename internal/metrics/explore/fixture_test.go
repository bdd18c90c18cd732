package explore

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/testenv"
)

// readPairs reads rows of two sentences, a label and a cell for each extra column, as a user's file would be read.
func readPairs(t testing.TB, name string, extra []string, rows ...[]string) *dataset.Dataset {
	t.Helper()
	header := []string{"sentence1", "sentence2", "label"}
	var file bytes.Buffer
	testenv.Check(t, csv.NewWriter(&file).WriteAll(append([][]string{append(header, extra...)}, rows...)))
	path := filepath.Join(t.TempDir(), name)
	testenv.Check(t, os.WriteFile(path, file.Bytes(), 0o600))
	data, err := dataset.ReadFile(path, dataset.Options{Columns: header, Unlabelled: []string{dataset.Blank}})
	testenv.Check(t, err)
	return data
}

// withColumn makes a dataset of like pairs that has one extra column.
func withColumn(t testing.TB, name string, pairs int, cell func(pair int) string) *dataset.Dataset {
	t.Helper()
	var rows [][]string
	for i := range pairs {
		rows = append(rows,
			[]string{fmt.Sprintf("Is room %d open?", i), fmt.Sprintf("Is room %d shut?", i), fmt.Sprint(i % 2), cell(i)})
	}
	return readPairs(t, "rooms.csv", []string{name}, rows...)
}

// randomPairs draws from few sentences, so that they repeat and meet themselves.
func randomPairs(random *rand.Rand, pairs int) *dataset.Dataset {
	words := strings.Fields("rice Beans cook boil slowly the a pot water salt")
	data := &dataset.Dataset{
		Parts: []dataset.Part{{Name: "first", Pairs: pairs / 2}, {Name: "second", Pairs: pairs - pairs/2}},
	}
	sentence := func() int32 {
		if known := int32(len(data.Sentences)); known > 0 && random.IntN(2) == 0 {
			return random.Int32N(known)
		}
		text := fmt.Sprint(len(data.Sentences))
		for range random.IntN(35) {
			text += " " + words[random.IntN(len(words))]
		}
		data.Sentences = append(data.Sentences, text)
		return int32(len(data.Sentences) - 1)
	}
	for range pairs {
		data.Pairs = append(data.Pairs, dataset.Pair{A: sentence(), B: sentence(), Label: dataset.Label(random.IntN(3) - 1)})
	}
	return data
}

func scoreWith(data *dataset.Dataset, threshold float64, score func() float64) metrics.Side {
	side := metrics.Side{Threshold: threshold}
	for _, pair := range data.Pairs {
		side.Scores.Pairs = append(side.Scores.Pairs,
			metrics.Pair{A: pair.A, B: pair.B, Label: metrics.Label(pair.Label), Original: score(), Reversed: score()})
	}
	for range data.Sentences {
		side.Scores.Identical = append(side.Scores.Identical, score())
	}
	return side
}

// eachRandomRun uses coarse scores, which often tie with each other, the threshold and the edges of bins.
func eachRandomRun(t *testing.T, check func(ix *Index, side, other metrics.Side)) {
	t.Helper()
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		coarse := func() float64 { return float64(random.IntN(21)) / 20 }
		data := randomPairs(random, 1+random.IntN(80))
		if check(NewIndex(data), scoreWith(data, coarse(), coarse), scoreWith(data, coarse(), coarse)); t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}

func parse(t testing.TB, query string) Query {
	t.Helper()
	values, err := url.ParseQuery(query)
	testenv.Check(t, err)
	q, err := ParseQuery(values, metrics.UnitScale)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return q
}

func findAll(t testing.TB, ix *Index, side metrics.Side, against *metrics.Side, query string) []Row {
	t.Helper()
	q := parse(t, query)
	q.Limit = 1 << 62
	page, err := ix.Find(side, against, q)
	if err != nil || page.Total != len(page.Rows) {
		t.Fatalf("%s: %d rows of %d, error %v", query, len(page.Rows), page.Total, err)
	}
	return page.Rows
}

func countOf(figure *metrics.Figure) int {
	if figure == nil {
		return 0
	}
	return *figure.Count
}
