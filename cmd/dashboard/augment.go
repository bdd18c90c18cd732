package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"parascope/internal/base/prose"
	"parascope/internal/dataset"
	"parascope/internal/dataset/export"
	"parascope/internal/metrics/report"
)

type augmentFlags struct {
	dataFlags
	recipe          dataset.Recipe
	output, heldOut string
	asJSON          bool
}

// augmentSummary is what --json prints.
type augmentSummary struct {
	Name    string         `json:"name"`
	Family  string         `json:"family"`
	Input   writtenPairs   `json:"input"`
	Output  writtenPairs   `json:"output"`
	HeldOut *writtenPairs  `json:"held_out"`
	Added   map[string]int `json:"added"`
	Seed    *uint64        `json:"seed"`
	readingNotes
}

type writtenPairs struct {
	File string `json:"file,omitempty"`
	Hash string `json:"hash"`
	dataset.Counts
}

func describePairs(file string, data *dataset.Dataset) writtenPairs {
	return writtenPairs{file, data.Hash(), data.Counts()}
}

func augmentCommand() *cobra.Command {
	var f augmentFlags
	cmd := &cobra.Command{
		Use:   "augment --data FILE... --out FILE",
		Short: "Add test cases, reversed or identical pairs to a dataset, split it, or convert it",
		Long: "Write the pairs as sentence1, sentence2 and label. No server or data directory is needed.\n\n" +
			"A split comes first and leaves no sentence on both sides. Pairs are added to the training side only.\n" +
			"With no other option, the files are concatenated and converted.",
		Example: "  dashboard augment --data data/sample.tsv --reversed --identical --split 0.2 --out train.parquet " +
			"--held-out test.parquet",
		RunE: withStatus(f.run),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.addData(flags)
	flags.IntVar(&f.recipe.TestCases, "test-cases", 0,
		"add up to this `number` of cases of each built-in behavioural test, with their right labels")
	flags.BoolVar(&f.recipe.Reversed, "reversed", false, "add each pair in the other order, unless that is there already")
	flags.BoolVar(&f.recipe.Identical, "identical", false, "add each sentence paired with itself, as a paraphrase")
	flags.Float64Var(&f.recipe.Split, "split", 0, "hold out this `fraction` of the pairs, such as 0.1")
	flags.Uint64Var(&f.recipe.Seed, "seed", 0, "the `number` that decides the split and the test cases (default 0)")
	flags.StringVar(&f.output, "out", "",
		"the `file` to write: .csv, .jsonl or .parquet (default: CSV on standard output)")
	flags.StringVar(&f.heldOut, "held-out", "", "the `file` for the held-out side of a split")
	flags.BoolVar(&f.asJSON, "json", false, "print the counts and hashes as JSON; pairs then go to files only")
	f.addLimits(flags)
	return cmd
}

func (f *augmentFlags) checkSplit() error {
	switch asked := f.flags.Changed("split"); {
	case asked && f.heldOut == "":
		return errors.New("--split needs a file for the held-out side: name it with --held-out FILE")
	case asked:
		return dataset.CheckSplit(f.recipe.Split)
	case f.heldOut != "":
		return errors.New("--held-out needs the share to hold out: give it as in --split 0.1")
	}
	return nil
}

func (f *augmentFlags) checkOutputs() error {
	for _, path := range []string{f.output, f.heldOut} {
		if path != "" && !strings.EqualFold(filepath.Ext(path), "."+string(export.FormatOf(path))) {
			return fmt.Errorf("cannot tell which format %s should have: end its name in .csv, .jsonl or .parquet", path)
		}
		if err := checkOutput(path, f.files); err != nil {
			return err
		}
	}
	output, _ := filepath.Abs(f.output)
	if heldOut, _ := filepath.Abs(f.heldOut); f.heldOut != "" && heldOut == output {
		return fmt.Errorf("--out and --held-out both name %s: give each side its own file", f.output)
	}
	return nil
}

func (f *augmentFlags) run(ctx context.Context, stdout io.Writer, status *statusLine) error {
	if err := f.checkSplit(); err != nil {
		return err
	}
	data, err := f.readData(ctx, status)
	if err != nil {
		return err
	}
	if err := f.checkOutputs(); err != nil {
		return err
	}
	result, err := data.Augment(f.recipe)
	if err != nil {
		return err
	}
	summary := augmentSummary{
		Name: data.name, Family: data.family, Input: describePairs("", data.Dataset),
		Output: describePairs(f.output, result.Training),
		Added: map[string]int{
			"test_cases": result.TestCases, "reversed": result.Reversed, "identical": result.Identical,
		},
		readingNotes: data.notes(),
	}
	if result.HeldOut != nil || f.recipe.TestCases > 0 {
		summary.Seed = &f.recipe.Seed
	}
	if f.output != "" || !f.asJSON {
		if err := summary.write(stdout, f.output, result.Training); err != nil {
			return err
		}
	}
	if result.HeldOut != nil {
		summary.HeldOut = new(describePairs(f.heldOut, result.HeldOut))
		if err := summary.write(stdout, f.heldOut, result.HeldOut); err != nil {
			return err
		}
	}
	status.warn(summary.Warnings)
	if f.asJSON {
		return printJSON(stdout, summary)
	}
	status.printf("%s", f.describe(summary))
	return nil
}

// write sends the pairs to the file, or to stdout if there is none, and notes what its format cannot keep.
func (s *augmentSummary) write(stdout io.Writer, path string, data *dataset.Dataset) error {
	format := export.FormatOf(path)
	if format.CheckExact(data.Sentences) != nil {
		s.Warnings = append(s.Warnings, "The CSV has an apostrophe before text that a spreadsheet would take for a formula. "+
			"Parascope reads it back without; for other programs, .jsonl and .parquet have the exact text.")
	}
	return writeOutput(stdout, path, func(w io.Writer) error { return report.WritePairs(w, format, data) })
}

func (f *augmentFlags) describe(s augmentSummary) string {
	text := "Wrote " + prose.Plural(s.Output.Pairs, "pair")
	if f.output != "" {
		text += " to " + f.output
	}
	var added []string
	if f.recipe.TestCases > 0 {
		added = append(added, prose.Plural(s.Added["test_cases"], "test case"))
	}
	if f.recipe.Reversed {
		added = append(added, prose.Count(s.Added["reversed"])+" reversed")
	}
	if f.recipe.Identical {
		added = append(added, prose.Count(s.Added["identical"])+" identical")
	}
	if added != nil {
		text += ", having added " + prose.And(added)
	}
	if s.HeldOut != nil {
		text += fmt.Sprintf(". Held out %s in %s, with seed %d; no sentence is on both sides",
			prose.Plural(s.HeldOut.Pairs, "pair"), f.heldOut, f.recipe.Seed)
	}
	return text + "."
}
