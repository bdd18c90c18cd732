package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"parascope/internal/dataset"
	"parascope/internal/dataset/audit"
)

type auditFlags struct {
	dataFlags
	against        []string
	againstColumns []string
	examples       uint16
	asJSON         bool
}

// auditResult is what --json prints.
type auditResult struct {
	audit.Report
	Against  []audit.Comparison         `json:"against"`
	Examples map[string][]audit.Example `json:"examples"`
	readingNotes
}

func auditCommand() *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "audit --data FILE... [--against FILE...]",
		Short: "Check a dataset for selection bias, repeats, duplicates, conflicts and overlap",
		Long: "Find what a dataset gives away without its text being read, and what it repeats, contradicts\n" +
			"or shares with another. No server or data directory is needed.",
		Example: "  dashboard audit --data test.tsv --against train.tsv",
		RunE:    withStatus(f.run),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.addData(flags)
	flags.Func("against", "one or more `files` to find shared pairs and sentences with, such as the training set",
		f.appendTo(&f.against))
	flags.StringSliceVar(&f.againstColumns, "against-columns", nil,
		"the columns `A,B,LABEL` of those files, if they are not to be read like --data")
	flags.Uint16Var(&f.examples, "examples", 3, "the `number` of rows to show for each finding")
	flags.BoolVar(&f.asJSON, "json", false, "print the audit as JSON")
	f.addLimits(flags)
	return cmd
}

func (f *auditFlags) run(ctx context.Context, stdout io.Writer, status *statusLine) error {
	data, err := f.readData(ctx, status)
	if err != nil {
		return err
	}
	own := audit.New(data.Dataset)
	result := auditResult{
		Report: *own.Report(), Against: []audit.Comparison{}, Examples: own.FirstExamples(int(f.examples)),
		readingNotes: data.notes(),
	}
	for _, file := range f.against {
		other, err := f.readOther(ctx, file, status)
		if err != nil {
			return err
		}
		result.Against = append(result.Against, own.Against(audit.New(other.Dataset)).Comparison(other.name, int(f.examples)))
	}
	status.warn(data.Warnings)
	if f.asJSON {
		return printJSON(stdout, result)
	}
	return result.WriteText(stdout, data.name, result.Examples, result.Against)
}

func (f *auditFlags) readOther(ctx context.Context, file string, status *statusLine) (namedData, error) {
	options := f.options
	if f.againstColumns != nil {
		options = dataset.Options{
			Columns:      f.againstColumns,
			Encoding:     options.Encoding,
			Placeholders: options.Placeholders,
			SkipBadRows:  options.SkipBadRows,
		}
	}
	options.Aligned = false // each of these files is a dataset of its own
	other, err := f.readFiles(ctx, []string{file}, options, status)
	if _, asked := errors.AsType[*dataset.Question](err); asked {
		err = fmt.Errorf("%w\nTo read the file of --against in its own way, "+
			"name its columns with --against-columns; two will do", err)
	}
	return other, err
}
