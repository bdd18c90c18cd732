package edits_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"parascope/internal/condition/edits"
	"parascope/internal/dataset"
	"parascope/internal/testenv"
)

var drawSeed = flag.Uint64("draw", 0, "print 100 cases of each test, drawn with this seed, to be judged")

// publicSentences returns the distinct sentences of MRPC, QQP and PAWS.
func publicSentences(t testing.TB) [][]string {
	read := func(name string) *dataset.Dataset {
		data, err := dataset.ReadFile(testenv.SharedFile(t, name), dataset.Options{})
		testenv.Check(t, err)
		return data
	}
	return [][]string{
		dataset.Concat(read("mrpc/msr_paraphrase_train.txt"), read("mrpc/msr_paraphrase_test.txt")).Sentences,
		read("qqp/new_dev.tsv").Sentences, read("paws-qqp/dev_and_test.tsv").Sentences,
	}
}

// TestDraw takes cases from the three datasets in turn, for as long as each has any.
func TestDraw(t *testing.T) {
	if *drawSeed == 0 {
		testenv.Long(t)
	}
	sources := publicSentences(t)
	for e, edit := range edits.All {
		random := rand.New(rand.NewPCG(*drawSeed, uint64(e)))
		cases := make([][]string, len(sources))
		for i, sentences := range sources {
			for _, at := range random.Perm(len(sentences)) {
				if edited, ok := edit.Apply(sentences[at]); ok {
					cases[i] = append(cases[i], marked(sentences[at], edited))
				}
			}
		}
		var drawn []string
		for turn := range 100 {
			for i := range cases {
				if turn < len(cases[i]) && len(drawn) < 100 {
					drawn = append(drawn, cases[i][turn])
				}
			}
		}
		if len(drawn) < 100 {
			t.Errorf("%s has only %d cases", edit.Key, len(drawn))
		}
		if *drawSeed != 0 {
			fmt.Printf("# %s: MRPC has %d, QQP %d, PAWS %d\n", edit.Key, len(cases[0]), len(cases[1]), len(cases[2]))
			for i, line := range drawn {
				fmt.Println(i+1, line)
			}
		}
	}
}

// marked writes a case on one line, as "It is [open→shut]."
func marked(a, b string) string {
	start, end := 0, 0
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == ' ' {
			start = i + 1
		}
	}
	for i := 1; i <= min(len(a), len(b))-start && a[len(a)-i] == b[len(b)-i]; i++ {
		if a[len(a)-i] == ' ' {
			end = i
		}
	}
	return fmt.Sprintf("%s[%s→%s]%s", a[:start], a[start:len(a)-end], b[start:len(b)-end], a[len(a)-end:])
}

func BenchmarkApply(b *testing.B) {
	sentences := slices.Concat(publicSentences(b)...)
	for _, edit := range edits.All {
		b.Run(edit.Key, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				edit.Apply(sentences[i*7919%len(sentences)])
			}
		})
	}
	b.Run("Compare", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			at := i * 7919 % (len(sentences) - 1)
			edits.Compare(sentences[at], sentences[at+1])
		}
	})
}
