package dataset

import (
	"fmt"
	"strings"
	"testing"

	"parascope/internal/scorer/bow"
	"parascope/internal/testenv"
)

func bowFigures(d *Dataset) string {
	model := bow.New(d.Sentences)
	right, called, found := 0, 0, 0
	for _, pair := range d.Pairs {
		says, is := model.Score(pair.A, pair.B) > 0.5, pair.Label == Paraphrase
		right, called, found = right+countIf(says == is), called+countIf(says), found+countIf(says && is)
	}
	return fmt.Sprintf("%.2f %.2f",
		100*float64(right)/float64(len(d.Pairs)), 200*float64(found)/float64(called+d.Counts().Positives))
}

func TestPublicCorpora(t *testing.T) {
	for _, c := range []struct {
		files         string
		counts        Counts
		family, score string
	}{
		{"paws-qqp/dev_and_test.tsv", Counts{677, 191, 0, 1332, 0, 0}, "PAWS", "28.21 44.01"},
		{"mrpc/msr_paraphrase_test.txt", Counts{1725, 1147, 0, 3393, 0, 0}, "MRPC", "69.28 77.21"},
		{"mrpc/msr_paraphrase_train.txt", Counts{4076, 2753, 0, 7816, 0, 0}, "MRPC", ""},
		{"mrpc/dev.tsv", Counts{408, 279, 0, 807, 0, 0}, "MRPC", "70.34 78.58"},
		{"qqp/new_dev.tsv", Counts{23496, 8747, 0, 43942, 1, 0}, "QQP", "64.77 50.72"},
		{"qqp/new_dev.tsv paws-qqp/dev_and_test.tsv", Counts{24173, 8938, 0, 45274, 1, 0}, "upload", "63.75 50.39"},
		{"qqp/dev_header_sample.tsv", Counts{9, 4, 0, 18, 0, 0}, "QQP", ""},
		{"qqp/kaggle_test-20.csv", Counts{20, 0, 20, 40, 0, 0}, "QQP", ""},
		{"twitter-url/Twitter_URL_Corpus_train_sample.txt", Counts{92, 39, 0, 102, 8, 0}, "Twitter URL", "72.83 56.14"},
	} {
		t.Run(c.files, func(t *testing.T) {
			var parts []*Dataset
			for file := range strings.FieldsSeq(c.files) {
				part, err := ReadFile(testenv.SharedFile(t, file), Options{})
				testenv.Check(t, err)
				parts = append(parts, part)
			}
			d := Concat(parts...)
			if d.Counts() != c.counts {
				t.Errorf("got %+v, want %+v", d.Counts(), c.counts)
			}
			if got := SuggestFamily("upload", d); got != c.family {
				t.Errorf("the family is %q, want %q", got, c.family)
			}
			if got := bowFigures(d); c.score != "" && got != c.score {
				t.Errorf("bag of words has accuracy and F1 %s, want %s", got, c.score)
			}
		})
	}
}
