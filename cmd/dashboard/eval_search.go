package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"parascope/internal/condition"
	"parascope/internal/dataset"
	"parascope/internal/evaluator"
	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/runs/intake"
	"parascope/internal/scorer"
)

// searchFlags are what a search takes beyond --search.
type searchFlags struct {
	corpus                 []string
	firstStage, duplicates string
}

func (f *searchFlags) addCorpus(flags *pflag.FlagSet, data *dataFlags) {
	flags.Func("corpus", "one or more `files` of further sentences that --search may find, as lists or as pairs",
		data.appendTo(&f.corpus))
}

func (f *searchFlags) add(flags *pflag.FlagSet, data *dataFlags) {
	f.addCorpus(flags, data)
	flags.StringVar(&f.firstStage, "first-stage", "",
		"the bi-encoder `MODEL` whose matches are reranked, where --model cannot search by itself (default: bow)")
	flags.StringVar(&f.duplicates, "duplicates", "",
		"write the matches of --search that are above the threshold to this `file`: CSV, JSON Lines or Parquet")
}

// readCorpus reads each file by itself, since the flags that say how to read are the data's.
func (f *searchFlags) readCorpus(
	ctx context.Context, data *dataFlags, status *statusLine,
) (c condition.Corpus, _ error) {
	var names []string
	for _, file := range f.corpus {
		read, err := data.readFiles(ctx, []string{file}, dataset.Options{}, status)
		if err != nil &&
			(data.options.Lines || len(data.options.Columns) > 0 || data.options.Encoding+data.options.Header != "") {
			read, err = data.readFiles(ctx, []string{file}, data.options, status)
		}
		if err != nil {
			return c, err
		}
		names, c.Sentences = append(names, read.name), append(c.Sentences, read.Sentences...)
	}
	c.Name = strings.Join(names, " + ")
	return c, nil
}

// openFirstStage gives nil where bag of words is the first stage, or the task's model needs none.
func (f *searchFlags) openFirstStage(
	ctx context.Context, in *intake.Intake, task evaluator.Task, scratch string, status *statusLine,
) (*evaluator.FirstStage, error) {
	kind, location := scorer.ParseModel(f.firstStage)
	if f.firstStage == "" || kind.BuiltIn {
		return nil, nil
	}
	if err := runs.CheckFirstStage(task.Conditions, kind, true, f.firstStage); err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(scratch, "")
	if err != nil {
		return nil, err
	}
	opened, err := in.OpenModel(ctx, kind, location, intake.ModelChoices{}, folder, status.step)
	if err != nil {
		return nil, err
	}
	return &evaluator.FirstStage{Name: f.firstStage, Model: opened},
		runs.CheckFirstStage(task.Conditions, kind, kind.TraitsOf(opened).SelfHighest, f.firstStage)
}

// check refuses a list of duplicates that the run is sure not to give.
func (f *searchFlags) check(choice condition.Choice) error {
	if f.duplicates != "" && choice[metrics.Search] == 0 {
		return errors.New("--duplicates lists what a search finds: add --search 10")
	}
	return nil
}
