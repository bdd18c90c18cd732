package main

import (
	"strings"

	"github.com/spf13/cobra"

	"parascope/internal/base/prose"
	"parascope/internal/crowd/importer"
	"parascope/internal/crowdstats"
)

// crowdReport is what 'crowd analyze --json' prints.
type crowdReport struct {
	*crowdstats.Result
	Files   []importer.Reading `json:"files"`
	Skipped []importer.Skip    `json:"skipped"`
}

func analyzeCommand() *cobra.Command {
	var (
		shared  intakeFlags
		files   crowdFlags
		options crowdstats.Options
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "analyze FILE...",
		Short: "Compare the conditions of a crowd study",
		Long: "Compare each condition of a study with its baseline: how correct, grammatical, " +
			"quick and varied its paraphrases are.\n" +
			"It reads Parascope's own crowd file, exports of Mechanical Turk, Toloka, Prolific, Appen and Qualtrics, and nested JSON.\n" +
			"A file without a column of conditions is one condition. Where a file is unclear, " +
			"the error names the flag that settles it.",
		Example: "  dashboard crowd analyze study.csv --baseline Baseline\n" +
			"  dashboard crowd analyze plain.csv examples.csv --judgments judged.csv --json",
		RunE: func(cmd *cobra.Command, args []string) error {
			status := newStatusLine(cmd.ErrOrStderr())
			read, err := files.read(args, shared.intake().Limits)
			if err != nil {
				return err
			}
			tellReading(status, read)
			result, err := crowdstats.Analyze(read.Study, options)
			if err != nil {
				return err
			}
			result.Warnings = append(append([]string{}, read.Remarks...), result.Warnings...)
			status.warn(result.Warnings)
			if asJSON {
				return printJSON(cmd.OutOrStdout(), crowdReport{result, read.Files, append([]importer.Skip{}, read.Skipped...)})
			}
			return result.WriteText(cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&options.Baseline, "baseline", "",
		"the condition's `name` that the others are compared with (default: one named so, or the first)")
	flags.BoolVar(&asJSON, "json", false, "print the whole analysis as JSON")
	flags.StringSliceVar(&options.Excluded, "exclude", nil, "the `workers` to leave out")
	files.add(flags)
	shared.addLimits(flags)
	return cmd
}

func tellReading(status *statusLine, read *importer.Result) {
	for _, file := range read.Files {
		if renamed := file.Renamed(); renamed != nil {
			status.printf("%s: %s, with %s", file.Name, file.Summary(), strings.Join(renamed, ", "))
		}
	}
	for _, skip := range read.Skipped[:min(len(read.Skipped), skipsListed)] {
		status.printf("%s:%d: skipped: %s", skip.File, skip.Line, skip.Reason)
	}
	if more := len(read.Skipped) - skipsListed; more > 0 {
		status.printf("%s more skipped; --json lists them all", prose.Count(more))
	}
}
