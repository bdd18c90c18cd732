package main

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"parascope/internal/base/prose"
	"parascope/internal/dataset"
	"parascope/internal/metrics/report"
	"parascope/internal/runs/intake"
)

// skipsListed is how many skipped lines of a file the terminal lists. The JSON lists them all.
const skipsListed = 20

const (
	encodingUsage    = "the character set's `name`, if it is not UTF-8"
	headerUsage      = "`yes|no`, for whether the first row names the columns (default: found)"
	skipBadRowsUsage = "go on even if over 1% of a file's rows cannot be read"
)

// dataFlags name the files of a dataset and say how to read them.
type dataFlags struct {
	intakeFlags
	flags        *pflag.FlagSet
	files        []string
	argsTaken    int
	lastList     *[]string // that bare arguments go to: the files of the flag before them
	options      dataset.Options
	positiveFrom float64
}

func (f *dataFlags) addData(flags *pflag.FlagSet) {
	flags.Func("data", "one or more `files` of pairs, or hf://datasets/owner/name/path; several are concatenated",
		f.appendTo(&f.files))
	f.addReading(flags)
}

func (f *dataFlags) addReading(flags *pflag.FlagSet) {
	f.flags, f.lastList = flags, &f.files
	flags.StringSliceVar(&f.options.Columns, "columns", nil,
		"the columns `A,B,LABEL`, by name or number, or one column for a list of sentences (default: found)")
	flags.StringSliceVar(&f.options.Positive, "positive", nil, "the label `values` that mean a paraphrase")
	flags.StringSliceVar(&f.options.Negative, "negative", nil,
		"the label `values` that mean no paraphrase (default: the others)")
	flags.StringSliceVar(&f.options.Unlabelled, "unlabelled", nil, "label `values` that mean no label")
	flags.Float64Var(&f.positiveFrom, "positive-from", 0, "the lowest graded `score` that means a paraphrase")
	flags.StringVar(&f.options.Sheet, "sheet", "", "the `name` of the worksheet, archive entry or JSON key to read")
	flags.StringVar(&f.options.Encoding, "encoding", "", encodingUsage)
	flags.StringVar(&f.options.Header, "header", "", headerUsage)
	flags.BoolVar(&f.options.Aligned, "aligned", false,
		"read two files line by line as the sentences, and a third as the labels")
	flags.BoolVar(&f.options.Lines, "lines", false, "read each line of a text file as one sentence of a list")
	flags.StringVar(&f.options.Placeholders, "placeholders", "",
		"whether to `keep|skip` pairs with a sentence such as [deleted]")
	flags.BoolVar(&f.options.SkipBadRows, "skip-bad-rows", false, skipBadRowsUsage)
}

// appendTo keeps a flag's files in the order typed, also when "--data a b --data c" makes b a bare argument.
func (f *dataFlags) appendTo(list *[]string) func(file string) error {
	return func(file string) error {
		f.takeArgs()
		*list, f.lastList = append(*list, file), list
		return nil
	}
}

func (f *dataFlags) takeArgs() {
	*f.lastList = append(*f.lastList, f.flags.Args()[f.argsTaken:]...)
	f.argsTaken = f.flags.NArg()
}

// namedData is a dataset with what the terminal calls it.
type namedData struct {
	*dataset.Dataset
	name, family string
	files        intake.DatasetFiles
}

// readingNotes are the part of a command's JSON that says what was wrong with the files. Neither list is ever null.
type readingNotes struct {
	Warnings []string       `json:"warnings"`
	Skipped  []dataset.Skip `json:"skipped_lines"`
}

func (d namedData) notes() readingNotes {
	return readingNotes{append([]string{}, d.Warnings...), append([]dataset.Skip{}, d.Skipped...)}
}

func (f *dataFlags) readData(ctx context.Context, status *statusLine) (namedData, error) {
	if f.takeArgs(); len(f.files) == 0 {
		return namedData{}, errors.New("name the dataset with --data FILE")
	}
	if f.flags.Changed("positive-from") {
		f.options.PositiveFrom = &f.positiveFrom
	}
	return f.readFiles(ctx, f.files, f.options, status)
}

func (f *dataFlags) readFiles(
	ctx context.Context, files []string, options dataset.Options, status *statusLine,
) (namedData, error) {
	var (
		in              = f.intake()
		local           intake.DatasetFiles
		names, families []string
	)
	for _, location := range files {
		file := intake.DatasetFile{Path: location, Name: location}
		if intake.IsHubDataset(location) {
			var err error
			if file, err = in.FetchDataset(ctx, location, status.step); err != nil {
				return namedData{}, err
			}
		}
		local, names = append(local, file), append(names, filepath.Base(file.Name))
	}
	parts, err := in.ReadDataset(local, options)
	if err != nil {
		return namedData{}, err
	}
	for i, part := range parts {
		listSkips(status, part.Skipped)
		families = append(families, dataset.SuggestFamily(local[i].Name, part))
	}
	return namedData{dataset.Concat(parts...), strings.Join(names, " + "), report.JoinFamilies(families...), local}, nil
}

func listSkips(status *statusLine, skipped []dataset.Skip) {
	for _, skip := range skipped[:min(len(skipped), skipsListed)] {
		status.printf("%s:%d: skipped: %s", skip.File, skip.Line, skip.Reason)
	}
	if more := len(skipped) - skipsListed; more > 0 {
		status.printf("%s: %s more skipped; 'dashboard eval --json' lists them all", skipped[0].File, prose.Count(more))
	}
}
