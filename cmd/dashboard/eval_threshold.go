package main

import (
	"context"
	"io"

	"github.com/spf13/pflag"

	"parascope/internal/evaluator"
	"parascope/internal/metrics/report"
	"parascope/internal/metrics/threshold"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/server/site"
)

// thresholdFlags say how eval comes by its threshold.
type thresholdFlags struct {
	given          *float64
	target, output string
	files          []string

	plan        threshold.Plan
	development *evaluator.Development
}

func (f *thresholdFlags) add(flags *pflag.FlagSet, data *dataFlags) {
	flags.Func("threshold", "a pair is called a paraphrase above this `score`; fit has one fitted "+
		"(default: fitted on --dev, 0.5 for a probability, and otherwise fitted on the data)", func(text string) (err error) {
		f.given, f.plan.Fit, err = site.ParseRunThreshold(text)
		return err
	})
	flags.Func("dev", "one or more `files` of labelled pairs to fit the threshold on", data.appendTo(&f.files))
	flags.StringVar(&f.target, "target", "", "what the fitted threshold must `promise` on new pairs, "+
		"such as 'precision >= 95%' (default: the best accuracy)")
	flags.StringVar(&f.output, "operating-point", "", "write the threshold to this `file`, as JSON for production")
}

func (f *thresholdFlags) parse(kind *scorer.Kind) (err error) {
	if f.plan.Target, err = threshold.ParseTarget(f.target); err != nil || f.given == nil {
		return err
	}
	f.plan.Settled = new(threshold.At(*f.given))
	return runs.CheckThreshold(kind, *f.given)
}

// readDevelopment reads the files as the data's are read.
func (f *thresholdFlags) readDevelopment(ctx context.Context, data *dataFlags, status *statusLine) error {
	if f.plan.Settled != nil && (len(f.files) > 0 || f.target != "") {
		status.printf("--threshold gives the threshold, so --dev and --target are not used")
		return nil
	}
	if len(f.files) == 0 {
		return nil
	}
	read, err := data.readFiles(ctx, f.files, data.options, status)
	f.development = &evaluator.Development{Name: read.name, Data: read.Dataset}
	return err
}

func writeOperatingPoint(w io.Writer, name string, result *report.Report) error {
	file, err := runs.NewOperatingPointFile(name, result.Point(), result.Provenance)
	if err != nil {
		return err
	}
	return printJSON(w, file)
}
