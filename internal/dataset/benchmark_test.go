package dataset

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"parascope/internal/scorer/bow"
	"parascope/internal/testenv"
)

// writeQuestions writes seeded pairs with the layout, sentence length and spread of words of QQP.
func writeQuestions(b *testing.B, pairs int) string {
	random := rand.New(rand.NewPCG(1, 2))
	words := rand.NewZipf(random, 1.1, 2, 100_000)
	question := func() string {
		text := []string{"What"}
		for range 5 + random.IntN(11) {
			text = append(text, "wo"+strconv.FormatUint(words.Uint64(), 36))
		}
		if random.IntN(50) == 0 {
			return `"` + strings.Join(text, " ") + ` ""quoted""?"`
		}
		return strings.Join(text, " ") + "?"
	}
	file := []byte("id\tqid1\tqid2\tquestion1\tquestion2\tis_duplicate\n")
	for i := range pairs {
		file = fmt.Appendf(file, "%d\t%d\t%d\t%s\t%s\t%d\n", i, 2*i, 2*i+1, question(), question(), random.IntN(2))
	}
	path := filepath.Join(b.TempDir(), "questions.tsv")
	testenv.Check(b, os.WriteFile(path, file, 0o600))
	return path
}

func BenchmarkPairs(b *testing.B) {
	for _, pairs := range []int{40_000, 400_000} {
		path := writeQuestions(b, pairs)
		d, err := ReadFile(path, Options{})
		testenv.Check(b, err)
		stored := encode(b, d)
		for _, step := range []struct {
			name string
			run  func() error
		}{
			{"read", func() error { _, err := ReadFile(path, Options{}); return err }},
			{"bow", func() error {
				model := bow.New(d.Sentences)
				for _, pair := range d.Pairs {
					model.Score(pair.A, pair.B)
					model.Score(pair.B, pair.A)
				}
				return nil
			}},
			{"encode", func() error { return d.Encode(io.Discard) }},
			{"decode", func() error { _, err := Decode(bytes.NewReader(stored)); return err }},
		} {
			b.Run(fmt.Sprintf("%s/%d", step.name, pairs), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					testenv.Check(b, step.run())
				}
			})
		}
	}
}
