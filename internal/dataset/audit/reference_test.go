package audit

import (
	"encoding/json"
	"maps"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"parascope/internal/dataset"
	"parascope/internal/testenv"
)

var check = testenv.Check

// numbered makes a dataset from rows of two sentences' numbers and a label.
func numbered(rows [][3]int) *dataset.Dataset {
	data, index := &dataset.Dataset{}, map[int]int32{}
	add := func(number int) int32 {
		if _, known := index[number]; !known {
			index[number], data.Sentences = int32(len(index)),
				append(data.Sentences, "What is there to know about subject number "+strconv.Itoa(number)+"?")
		}
		return index[number]
	}
	for _, row := range rows {
		data.Pairs = append(data.Pairs, dataset.Pair{A: add(row[0]), B: add(row[1]), Label: dataset.Label(row[2])})
	}
	return data
}

// reference is a line that reference/audit.py wrote: a dataset and one to compare it with, as rows or as public files.
type reference struct {
	Rows    [2][][3]int
	Files   []string
	Counts  map[string]int
	Signals []struct {
		Key               string
		AUC, Low, High, P float64
		Total             int
	}
}

func (r reference) audit(t *testing.T, which int) *Audit {
	if r.Files == nil {
		return New(numbered(r.Rows[which]))
	}
	data, err := dataset.ReadFile(testenv.SharedFile(t, r.Files[which]), dataset.Options{})
	check(t, err)
	return New(data)
}

func TestTheAuditAgreesWithScikitLearn(t *testing.T) {
	lines, err := os.ReadFile("testdata/sklearn.jsonl")
	check(t, err)
	for line := range strings.Lines(string(lines)) {
		var want reference
		check(t, json.Unmarshal([]byte(line), &want))
		t.Run(strings.Join(want.Files, " "), func(t *testing.T) {
			own := want.audit(t, 0)
			r, shared := own.Report(), own.Against(want.audit(t, 1))
			for i, w := range want.Signals {
				got := r.Bias.Signals[i]
				low, high := got.AUC.Value, got.AUC.Value
				if got.AUC.Low != nil {
					low, high = *got.AUC.Low, *got.AUC.High
				}
				off := max(math.Abs(got.AUC.Value-w.AUC), math.Abs(low-w.Low), math.Abs(high-w.High))
				if got.Key != w.Key || got.AUC.Total != w.Total || !(off < 1e-12) || !(math.Abs(*got.P-w.P) <= 1e-8*w.P+1e-300) {
					t.Errorf("%s: %v (%v to %v), p %v, n %d; want %+v", got.Key, got.AUC.Value, low, high, *got.P, got.AUC.Total, w)
				}
			}
			got := map[string]int{
				"same_order": r.Duplicates.SameOrder, "reversed": r.Duplicates.Reversed, "self_pairs": r.Duplicates.SelfPairs,
				"conflicts": r.Conflicts.Pairs,
				"repeated1": r.Repeats[0].Repeated, "repeated2": r.Repeats[1].Repeated, "most2": r.Repeats[1].Most[0].Pairs,
				"shared_pairs": *shared.Pairs.Count, "contradicted": shared.Contradicted,
				"shared_sentences": *shared.Sentences.Count, "touched": *shared.Touched.Count,
			}
			if !maps.Equal(got, want.Counts) {
				t.Errorf("counts %v, want %v", got, want.Counts)
			}
		})
	}
}
