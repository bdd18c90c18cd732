package tokenizer

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"
	"unicode/utf8"

	"parascope/internal/testenv"
)

// This file mirrors reference/tokenizer_texts.py.

const (
	seededChunk = 50
	sharedChunk = 4000
	sweepChunk  = 256
)

var sharedFiles = []string{
	"mrpc/msr_paraphrase_test.txt", "mrpc/msr_paraphrase_train.txt", "mrpc/dev.tsv",
	"paws-qqp/dev_and_test.tsv", "twitter-url/Twitter_URL_Corpus_train_sample.txt",
	"qqp/new_dev.tsv", "qqp/dev_header_sample.tsv", "qqp/kaggle_test-20.csv",
	"crowd/ramirez2022/Jorge_bootstrap_correct_only.csv", "crowd/ramirez2022/Jorge_bootstrap_incorrect.csv",
	"crowd/paraquality/para-quality.json",
}

type textPair struct {
	a, b  string
	limit int
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	testenv.Check(t, err)
	return data
}

func readTestdata[T any](t testing.TB, name string) []T {
	t.Helper()
	var items []T
	if err := json.Unmarshal(readFile(t, filepath.Join("testdata", name+".json")), &items); err != nil || len(items) == 0 {
		t.Fatalf("testdata/%s.json: %d items, error %v", name, len(items), err)
	}
	return items
}

func seededTexts(t testing.TB) []string { return readTestdata[string](t, "texts") }

func seededPairs(texts []string) (pairs []textPair) {
	limits := []int{512, 5, 6, 7, 8, 13, 16, 31, 32, 64}
	for i, text := range texts {
		limit := limits[i%len(limits)]
		pairs = append(pairs, textPair{text, texts[max(i-1, 0)], limit}, textPair{text, text, limit})
	}
	return pairs
}

var sweepTexts = sync.OnceValue(func() (texts []string) {
	for first := rune(0); first <= unicode.MaxRune; first += 64 {
		var text strings.Builder
		for r := first; r < first+64 && utf8.ValidRune(r); r++ {
			c := string(r)
			text.WriteString("a" + c + "b " + c + " 1" + c + "! ")
		}
		texts = append(texts, text.String())
	}
	return texts
})

func sharedRows(t testing.TB, name string) (rows [][]string) {
	for line := range strings.Lines(string(readFile(t, testenv.SharedFile(t, name)))) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	return rows
}

func sharedSentences(t testing.TB, files ...string) (sentences []string) {
	for _, name := range files {
		for _, field := range slices.Concat(sharedRows(t, name)...) {
			if !strings.Contains(field, " ") {
				continue
			}
			if strings.HasPrefix(field, "b'") || strings.HasPrefix(field, `b"`) {
				field = field[2 : len(field)-1]
			}
			sentences = append(sentences, field)
		}
	}
	return sentences
}

func mrpcPairs(t testing.TB) (pairs []textPair) {
	for _, row := range sharedRows(t, sharedFiles[0])[1:] {
		for _, limit := range []int{512, 48} {
			pairs = append(pairs, textPair{row[3], row[4], limit}, textPair{row[4], row[3], limit})
		}
	}
	return pairs
}

func packIDs(lists ...[]int32) (packed []byte) {
	for _, ids := range lists {
		packed = binary.LittleEndian.AppendUint32(packed, uint32(len(ids)))
		for _, id := range ids {
			packed = binary.LittleEndian.AppendUint32(packed, uint32(id))
		}
	}
	return packed
}

// checkDigests compares the results for each chunk of inputs with Python's.
func checkDigests[T any](t *testing.T, name string, want []string, inputs []T, chunk int, result func(T) []byte) {
	t.Helper()
	var got, wrong []string
	for part := range slices.Chunk(inputs, chunk) {
		sum := crc32.NewIEEE()
		for _, input := range part {
			sum.Write(append(result(input), 0xFF))
		}
		got = append(got, fmt.Sprintf("%08x", sum.Sum32()))
	}
	if len(got) != len(want) {
		t.Fatalf("%s: %d chunks, but Python had %d", name, len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			wrong = append(wrong, fmt.Sprintf("%d-%d", i*chunk, min((i+1)*chunk, len(inputs))-1))
		}
	}
	if wrong != nil {
		t.Errorf("%s: results differ from Python's among inputs %s", name, strings.Join(wrong, ", "))
	}
}

// checkSweep tries U+0000 to U+3FFF, and in the long suite the rest.
func checkSweep(t *testing.T, digests string, result func(string) []byte) {
	want := strings.Fields(digests)
	checkDigests(t, "code points, 64 to an input", want[:1], sweepTexts()[:sweepChunk], sweepChunk, result)
	if testenv.IsLong() {
		checkDigests(t, "code points, 64 to an input", want, sweepTexts(), sweepChunk, result)
	}
}
