package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"parascope/internal/base/prose"
	"parascope/internal/dataset/export"
	"parascope/internal/evaluator"
)

func inputsCommand() *cobra.Command {
	var (
		shared     intakeFlags
		files      dataFlags
		output     string
		conditions conditionFlags
	)
	cmd := &cobra.Command{
		Use:   "inputs --data FILE...",
		Short: "List the pairs to score with a model that runs elsewhere",
		Long: "List every ordered pair that the conditions need. Give each a score from 0 to 1 in a column\n" +
			"named score, keep its id, and pass the file to 'dashboard eval --model scores:FILE', with the same --strangers.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			status := newStatusLine(cmd.ErrOrStderr())
			defer status.clear()
			data, err := files.read(cmd.Context(), shared.intake(), status)
			if err != nil {
				return err
			}
			if err := checkOutput(output, files.files); err != nil {
				return err
			}
			if err := conditions.choice().Check(len(data.Sentences)); err != nil {
				return err
			}
			if info, err := os.Stat(output); err == nil && info.Mode().IsRegular() {
				return fmt.Errorf("%s exists, and may hold your scores: remove it, or name another file", output)
			}
			format := export.FormatOf(output)
			if guarded := evaluator.CountFormulaLike(data.Dataset); guarded > 0 && format == export.CSV {
				status.printf("warning: the CSV puts an apostrophe before %s that a spreadsheet would take for a formula; "+
					"--out inputs.jsonl has the exact text",
					prose.Plural(guarded, "sentence"))
			}
			write := func(w io.Writer) error { return evaluator.WriteInputs(w, format, data.Dataset, conditions.choice()) }
			if output == "" {
				return write(cmd.OutOrStdout())
			}
			return writeFile(output, write)
		},
	}
	cmd.Flags().SortFlags = false
	files.add(cmd.Flags())
	cmd.Flags().StringVar(&output, "out", "",
		"the `file` to write: CSV, unless it ends in .jsonl or .parquet (default: CSV on standard output)")
	conditions.add(cmd.Flags())
	shared.addLimits(cmd.Flags())
	return cmd
}
