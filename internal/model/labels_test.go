package model

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestPositiveLabel(t *testing.T) {
	const asks = -1
	for _, c := range []struct {
		labels, choice string
		want           int
		warns          bool
	}{
		{labels: "not_equivalent,equivalent", want: 1},
		{labels: "equivalent,not_equivalent", want: 0},
		{labels: "Not Duplicate,Duplicate", want: 1},
		{labels: "paraphrase,non-paraphrase", want: 0},
		{labels: "alike,different", want: 0},
		{labels: "false,true", want: 1},
		{labels: "LABEL_0,LABEL_1", want: 1, warns: true},
		{labels: "1,0", want: 0, warns: true},
		{labels: "NEGATIVE,POSITIVE", want: asks},
		{labels: "contradiction,entailment,neutral", want: 1},
		{labels: "ENTAILMENT,NEUTRAL,CONTRADICTION", want: 0},
		{labels: "contradiction,neutral,entailment", want: 2},
		{labels: "entailment,not_entailment", want: 0},
		{labels: "LABEL_0,LABEL_1,LABEL_2", want: asks},
		{labels: "1,2", want: asks},
		{labels: "-1,0", want: asks},
		{labels: "cat,dog", want: asks},
		{labels: "inequivalent,semi_equivalent", want: asks},
		{labels: "different,similar,same", want: asks},
		{labels: "cat,dog", choice: "DOG", want: 1},
		{labels: "cat,dog", choice: "0", want: 0},
		{labels: "1,2", choice: "1", want: 0},
		{labels: "not_equivalent,equivalent", choice: "not_equivalent", want: 0},
	} {
		t.Run(c.labels+" "+c.choice, func(t *testing.T) {
			labels, byID := strings.Split(c.labels, ","), object{}
			for i, label := range labels {
				byID[strconv.Itoa(i)] = label
			}
			name := map[int]string{2: "bert-cross", 3: "roberta-cross"}[len(labels)]
			m, err := Open(tiny(t, name, configure(object{"id2label": byID, "label2id": nil})), Options{PositiveLabel: c.choice})
			if c.want == asks {
				if q := (*Question)(nil); !errors.As(err, &q) || q.Kind != QuestionLabel || !slices.Equal(q.Labels, labels) {
					t.Errorf("error = %v, want a question", err)
				}
				return
			}
			must(t, err)
			if d := m.Description; m.Readout.Positive != c.want || d.PositiveLabel != labels[c.want] ||
				(len(d.Warnings) > 0) != c.warns || (m.IfInverted != nil) != c.warns {
				t.Errorf("chose %d: %+v", m.Readout.Positive, d)
			}
		})
	}
}

func TestLabel2ID(t *testing.T) {
	reversed := object{"equivalent": 0, "not_equivalent": 1}
	if m := mustOpen(t, tiny(t, "bert-cross", configure(object{"id2label": nil, "label2id": reversed})),
		Options{}); m.Readout.Positive != 0 {
		t.Errorf("label2id alone was not read: %+v", m.Description)
	}
	_, err := Open(tiny(t, "bert-cross", configure(object{"label2id": reversed})), Options{})
	checkError(t, err, "order them differently")
}

func TestRegressionHeadNeedsItsRange(t *testing.T) {
	plain := remove(modulesFile, sentenceConfigFile)
	for _, keys := range []object{{"problem_type": "regression"}, {"finetuning_task": "sts-b"}} {
		dir := tiny(t, "electra-cross", plain, configure(keys))
		_, err := Open(dir, Options{})
		if q := (*Question)(nil); !errors.As(err, &q) || q.Kind != QuestionRange ||
			!strings.Contains(q.Flag, "--score-range") {
			t.Errorf("%v: error = %v", keys, err)
		}
		if m := mustOpen(t, dir, Options{ScoreRange: &[2]float64{1, 5}}); m.Readout.Score([]float64{4}) != 0.75 {
			t.Errorf("%v: %+v", keys, m.Description)
		}
	}
	trainedWithSigmoid := tiny(t, "electra-cross", configure(object{"problem_type": "regression"}))
	if rule := mustOpen(t, trainedWithSigmoid, Options{}).Description.ScoreRule; rule != "sigmoid of the logit" {
		t.Errorf("rule = %s", rule)
	}
}

func TestScoreStaysInRangeAndKeepsSmallDifferences(t *testing.T) {
	for _, c := range []struct {
		readout Readout
		logits  []float64
		want    float64
	}{
		{Readout{Positive: 1}, []float64{0, math.Log(3)}, 0.75},
		{Readout{Positive: 2}, []float64{1000, 1000, 1000}, 1.0 / 3},
		{Readout{Positive: 0}, []float64{-1e30, 1e30}, 0},
		{Readout{Positive: 1}, []float64{-10, 10}, 1 - 2.061153618e-9}, // 1 in float32
		{Readout{}, []float64{0}, 0.5},
		{Readout{}, []float64{-1e30}, 0},
		{Readout{Range: &[2]float64{0, 5}}, []float64{5.3}, 1},
		{Readout{Range: &[2]float64{0, 5}}, []float64{-0.1}, 0},
	} {
		if got := c.readout.Score(c.logits); math.IsNaN(got) || math.Abs(got-c.want) > 1e-15 {
			t.Errorf("%+v of %v = %v, want %v", c.readout, c.logits, got, c.want)
		}
	}
}
