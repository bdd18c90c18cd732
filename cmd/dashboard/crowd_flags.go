package main

import (
	"errors"
	"slices"

	"github.com/spf13/pflag"

	"parascope/internal/crowd/importer"
	"parascope/internal/dataset/tabular"
)

// crowdFlags name the files of a study, and answer the questions that they may raise.
type crowdFlags struct {
	importer.Answers
	dates, decimal choice
}

func (f *crowdFlags) add(flags *pflag.FlagSet) {
	f.dates.allowed = []string{importer.DayFirst, importer.MonthFirst}
	f.decimal.allowed = []string{importer.DecimalPoint, importer.DecimalComma}
	flags.StringArrayVar(&f.Judgments, "judgments", nil, "a `file` of judgments of the paraphrases; may be repeated")
	flags.StringArrayVar(&f.Paraphrases, "paraphrases", nil,
		"a `file` that holds paraphrases, though it looks like judgments; may be repeated")
	flags.StringSliceVar(&f.Conditions, "conditions", nil,
		"the conditions' `names`, in the order of the files (default: the files' names)")
	flags.StringArrayVar(&f.Columns, "column", nil,
		"a column as `ROLE=NAME`, such as prompt=Input.text#, or ROLE= for none; may be repeated")
	flags.StringSliceVar(&f.Correct, "correct", nil, "the `values` that mean correct")
	flags.StringSliceVar(&f.Incorrect, "incorrect", nil, "the `values` that mean not correct")
	flags.StringSliceVar(&f.Grammatical, "grammatical", nil, "the `values` that mean grammatical")
	flags.StringSliceVar(&f.Ungrammatical, "ungrammatical", nil, "the `values` that mean not grammatical")
	flags.StringSliceVar(&f.Unjudged, "unjudged", nil, "the `values` that give no verdict")
	flags.Var(&f.dates, "dates", "how to read a date such as 03/04/2026")
	flags.Var(&f.decimal, "decimal", "the decimal mark, which settles a number such as 1,250")
	flags.BoolVar(&f.KeepRejected, "keep-rejected", false,
		"take in work that the platform lists as rejected or unfinished")
	flags.StringVar(&f.Sheet, "sheet", "",
		"the `name` of the worksheet, archive entry or JSON key to read; * reads each as a condition")
	flags.StringVar(&f.Encoding, "encoding", "", encodingUsage)
	flags.StringVar(&f.Header, "header", "", headerUsage)
	flags.BoolVar(&f.SkipBadRows, "skip-bad-rows", false, skipBadRowsUsage)
}

func (f *crowdFlags) read(args []string, limits tabular.Limits) (*importer.Result, error) {
	var files []importer.File
	for _, path := range slices.Concat(args, f.Paraphrases, f.Judgments) {
		// Each is taken once, so that a flag can name one of those that a shell's * has listed.
		if !slices.ContainsFunc(files, func(file importer.File) bool { return file.Path == path }) {
			files = append(files, importer.File{Path: path, Name: path})
		}
	}
	if len(files) == 0 {
		return nil, errors.New("name the study's files: dashboard crowd analyze FILE")
	}
	f.Dates, f.Decimal = f.dates.value, f.decimal.value
	opts, err := f.Apply(files, limits)
	if err != nil {
		return nil, err
	}
	return importer.Read(files, opts)
}
