package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"parascope/internal/dataset"
	"parascope/internal/evaluator"
	"parascope/internal/runs/intake"
	"parascope/internal/scorer"
	"parascope/internal/store"
)

// keyVariable has no flag, since other users can read a command's arguments.
const keyVariable = "DASHBOARD_ENDPOINT_KEY"

// serviceFlags say how eval reaches a model at a service.
type serviceFlags struct {
	service           scorer.Service
	examples, answers string
	estimate          bool
}

func (f *serviceFlags) addService(flags *pflag.FlagSet) {
	s := &f.service
	flags.StringVar(&s.URL, "endpoint", "", "the service's `URL`, up to /embeddings; its key goes in "+keyVariable)
	flags.StringVar(&f.examples, "examples", "", "show a judge the labelled pairs of this `file` before each question")
	flags.IntVar(&s.Concurrency, "concurrency", scorer.DefaultConcurrency, "the most `requests` to a service at once")
	flags.IntVar(&s.Batch, "batch", scorer.DefaultBatch, "the most `sentences` in one request to embed or rerank")
	flags.Float64Var(&s.InputPrice, "input-price", 0, "the `dollars` that a million tokens sent cost")
	flags.Float64Var(&s.OutputPrice, "output-price", 0, "the `dollars` that a million tokens received cost")
	flags.Float64Var(&s.RequestPrice, "request-price", 0, "the `dollars` that a thousand requests cost")
	flags.Float64Var(&s.Budget, "budget", 0, "stop before spending more `dollars` than this (default: no limit)")
	flags.BoolVar(&f.estimate, "estimate", false, "print the requests, tokens and price, and send nothing")
	flags.StringVar(&f.answers, "answers", "",
		"keep a service's answers in this `file` (default: parascope/answers.db in your cache folder)")
}

// openService opens the model of a remote kind. The caller closes its answers.
func (f *evalFlags) openService(
	ctx context.Context, kind *scorer.Kind, name string, status *statusLine,
) (_ *scorer.Model, closeAnswers func() error, err error) {
	source := scorer.Source{Location: name, Service: f.service}
	if source.Service.Key = os.Getenv(keyVariable); f.service.URL == "" {
		return nil, nil, fmt.Errorf("give the service's address with --endpoint URL, and any key in %s", keyVariable)
	}
	if err := checkServiceChoices(f.choices); err != nil {
		return nil, nil, err
	}
	if source.Options, err = f.choices.Options(); err != nil {
		return nil, nil, err
	}
	if f.examples != "" {
		examples, err := f.readFiles(ctx, []string{f.examples}, dataset.Options{}, status)
		if err == nil {
			source.Options.Examples, err = intake.Examples(examples.Dataset)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("--examples: %w", err)
		}
	}
	path := f.answers
	if path == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil, nil, fmt.Errorf("%w: name a file for the answers with --answers", err)
		}
		path = filepath.Join(cache, "parascope", "answers.db")
	}
	if source.Service.Ledger, closeAnswers, err = store.OpenLedger(path); err != nil {
		return nil, nil, err
	}
	opened, err := kind.Open(source)
	if err != nil {
		return nil, nil, errors.Join(err, closeAnswers())
	}
	return opened, closeAnswers, nil
}

// evaluateAtService says first what the task will cost. With --estimate it stops there, and gives no result.
func (f *evalFlags) evaluateAtService(
	ctx context.Context, task evaluator.Task, name string, stdout io.Writer, status *statusLine,
) (*evaluator.Result, error) {
	model, closeAnswers, err := f.openService(ctx, task.Kind, name, status)
	if err != nil {
		return nil, err
	}
	defer closeAnswers() //nolint:errcheck // each answer was committed as it came
	task.Model = model
	usage, err := task.Estimate(ctx)
	switch {
	case err != nil:
		return nil, err
	case f.estimate && f.asJSON:
		return nil, printJSON(stdout, usage)
	case f.estimate:
		_, err = fmt.Fprintf(stdout, "About %s\n", usage)
		return nil, err
	}
	status.printf("Sending the sentences to %s: about %s", f.service.URL, usage)
	result, err := evaluator.Evaluate(ctx, task)
	if err == nil {
		service := result.Report.Provenance.Service
		status.printf("Used %s. The score is %s", service.Usage, service.ScoreRule)
	}
	return result, err
}
