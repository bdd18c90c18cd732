package main

import (
	"bytes"
	"encoding/json"
	"math"
	"testing"

	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/testenv"
)

// The figures are scikit-learn's, by the rules of docs/method.md.
func TestAFittedThresholdOnMRPC(t *testing.T) {
	file := testenv.SharedFile(t, "mrpc/msr_paraphrase_test.txt")
	var stdout bytes.Buffer
	run(t.Context(), []string{"eval", "--model", "bow", "--threshold", "fit", "--json", "--data", file}, &stdout,
		t.Output())
	var got report.Report
	check(t, json.Unmarshal(stdout.Bytes(), &got))
	for want, value := range map[float64]float64{
		0.82534: got.Metrics[metrics.AveragePrecision].Value, 0.38222: *got.Threshold,
		0.71652: got.Metrics[metrics.Accuracy].Value, 0.70377: got.HeldOut[metrics.Accuracy].Value,
	} {
		if math.Abs(value-want) > 5e-6 {
			t.Errorf("got %v, want %v", value, want)
		}
	}
}
