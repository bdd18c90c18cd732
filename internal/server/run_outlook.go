package server

import (
	"context"

	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
)

// outlook is what a report's page adds to the report: why the run goes wrong, and how it stands to the version before.
// Either may be nil.
type outlook struct {
	Diagnosis   *analysis.Diagnosis
	Predecessor *analysis.Predecessor
}

func outlookOf(ctx context.Context, view analysis.View, figures metrics.Summary) (o outlook, err error) {
	if o.Diagnosis, err = view.Diagnose(ctx, figures); err != nil {
		return o, err
	}
	o.Predecessor, err = view.Predecessor(ctx)
	return o, err
}

// Verdict needs the predecessor's tests.
func (o outlook) Verdict(run *runs.Run) string {
	return report.Verdict(run.Label(), o.Predecessor.Run.Label(), o.Predecessor.Tests)
}
