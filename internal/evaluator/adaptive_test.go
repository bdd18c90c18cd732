package evaluator

import (
	"context"
	"hash/fnv"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/metrics/threshold"
	"parascope/internal/model/provenance"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/scorer/bow"
	"parascope/internal/scorer/neural"
)

// drifting has logits from -4 to 4, which int8 moves by up to 0.2.
type drifting struct {
	scorer.Scorer
	precision string
	inFP32    *atomic.Int64
}

func (d drifting) Info() scorer.Info {
	return scorer.Info{Device: scorer.DeviceCPU, Precision: d.precision}
}

func (d drifting) Score(_ context.Context, sentences []string, inputs []scorer.Input) (scores []float64, _ error) {
	for _, input := range inputs {
		draw := func(salt string) float64 {
			sum := fnv.New32a()
			_, _ = sum.Write([]byte(salt + sentences[input.A] + sentences[input.B] + salt))
			return float64(sum.Sum32()%20011)/10005 - 1
		}
		logit := 4 * draw("logit")
		if d.precision == scorer.PrecisionFP32 {
			d.inFP32.Add(1)
		} else {
			logit += 0.2 * draw("drift")
		}
		scores = append(scores, 1/(1+math.Exp(-logit)))
	}
	return scores, nil
}

func TestAdaptiveRunsHaveTheVerdictsOfFP32(t *testing.T) {
	data := chain(2000)
	var inFP32 atomic.Int64
	start := func(_ context.Context, config scorer.Config) (scorer.Scorer, error) {
		return drifting{bow.Scorer(), config.Precision, &inFP32}, nil
	}
	evaluate := func(precision string, plan threshold.Plan) *Result {
		model := &scorer.Model{Start: start, Description: &provenance.Description{}}
		return must(Evaluate(t.Context(), Task{
			Data: data, Kind: neural.Kind, Model: model, Threshold: plan, Scoring: scorer.Config{Precision: precision},
		}))(t)
	}
	verdicts := func(scores metrics.Scores, cut float64) (all []bool) {
		for i, pair := range scores.Pairs {
			all = append(all, pair.Original > cut, pair.Reversed > cut, scores.Identical[i] > cut)
		}
		return all
	}
	exact, rounded := evaluate(scorer.PrecisionFP32, threshold.Plan{}), evaluate(scorer.PrecisionInt8, threshold.Plan{})
	if slices.Equal(verdicts(exact.Scores, 0.5), verdicts(rounded.Scores, 0.5)) {
		t.Fatal("int8 alone changes no verdict")
	}
	var adapted *Result
	for _, plan := range []threshold.Plan{{Fit: true}, {}} {
		inFP32.Store(0)
		adapted = evaluate(scorer.PrecisionAdaptive, plan)
		if cut := *adapted.Report.Threshold; !slices.Equal(verdicts(exact.Scores, cut), verdicts(adapted.Scores, cut)) {
			t.Errorf("the verdicts at %v are not fp32's", cut)
		}
	}
	found := adapted.Report
	share := float64(inFP32.Load()) / 6001
	if share > 0.17 || found.Adaptive.Margin < 0.25 || found.Adaptive.Margin > 0.3 {
		t.Errorf("%.2f of the inputs were scored in fp32, with %+v", share, found.Adaptive)
	}
	warns := func(r *report.Report) bool {
		return strings.Contains(strings.Join(r.Warnings, ""), "only at the threshold 0.5")
	}
	moved := found.AtThreshold(data, adapted.Scores, threshold.At(0.9))
	if found.Recheck.Figures[metrics.ReverseFlips] != nil || warns(found) ||
		moved.Recheck.Figures[metrics.ReverseFlips] == nil || !warns(moved) {
		t.Errorf("flips must have noise only at a moved threshold: %q, %q", found.Warnings, moved.Warnings)
	}

	for _, row := range rounded.Report.AtThreshold(data, rounded.Scores, threshold.Refused(io.EOF)).RecheckRows() {
		if row.Own == nil {
			t.Errorf("without a threshold, %s is undefined and yet set against its noise", row.Key)
		}
	}

	// On the server, a run in int8 reuses its scores, and gets none of those in fp32.
	b := openBench(t, t.TempDir(), nil)
	b.start = func(ctx context.Context, _ *runs.Version, config scorer.Config) (scorer.Scorer, error) {
		return start(ctx, config)
	}
	var version *runs.Version
	check(t, b.catalog.Change(t.Context(), func(tx runs.Tx) (err error) {
		if version, err = tx.CreateVersion(neural.Kind, runs.NewVersion{Name: "drifting"}); err != nil {
			return err
		}
		about := provenance.Description{Format: "safetensors"}
		return tx.Model(version).Select("description").Updates(runs.Version{Description: about}).Error
	}))
	record := must(b.catalog.CreateDataset(t.Context(), runs.DatasetDetails{Name: "chain"}, "test", data))(t)
	for i, want := range []*Result{adapted, rounded} {
		settings := withoutTests
		settings.Precision = want.Report.Provenance.Precision
		run := b.await(must(b.Submit(t.Context(), []string{version.ID}, []string{record.ID}, settings))(t)[0].ID,
			is(runs.Done))
		stored := must(b.catalog.FindReport(t.Context(), run))(t)
		if !slices.Equal(must(b.catalog.Scores(t.Context(), run, data))(t).Pairs, want.Scores.Pairs) ||
			!reflect.DeepEqual(stored.Adaptive, want.Report.Adaptive) || run.ReusedInputs != i*6001 {
			t.Errorf("%s differs from eval's, with %+v and %d inputs reused", run.Label(), stored.Adaptive, run.ReusedInputs)
		}
	}
}
