package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"parascope/internal/evaluator"
	"parascope/internal/ops/demo"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/server"
	"parascope/internal/store"
)

// shutdownGrace is how long requests and jobs get to wind up when the server stops.
const shutdownGrace = 10 * time.Second

// defaultMaxUpload leaves room for a large model in fp32.
const defaultMaxUpload = 8 << 30

type serveFlags struct {
	intakeFlags
	accessFlags
	storageFlags
	queueFlags
	logFlags
	demo, noScoring bool
	maxUpload       size
}

func serveCommand() *cobra.Command {
	f := serveFlags{maxUpload: defaultMaxUpload}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the dashboard and its evaluator",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return f.run(cmd.Context(), cmd.OutOrStdout(), f.newLog(cmd.ErrOrStderr()))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.addAccess(flags)
	f.addStorage(flags)
	flags.BoolVar(&f.demo, "demo", false,
		"add a simulated crowd study and the sample dataset, scored by bag of words and a small public model")
	f.addLog(flags)
	f.addScoring(flags)
	flags.BoolVar(&f.noScoring, "no-scoring", false,
		"leave runs to 'dashboard worker'; uploads are still tried here, and the playground still scores here")
	f.addQueue(flags)
	flags.Var(&f.maxUpload, "max-upload", "the most that one upload or download may hold")
	f.addLimits(flags)
	return cmd
}

func (f *serveFlags) run(ctx context.Context, stdout io.Writer, log *slog.Logger) (err error) {
	if f.noScoring && f.database == "" {
		return errors.New("--no-scoring leaves runs to workers, which need PostgreSQL: name it with --database")
	}
	listener, err := f.openListener(ctx)
	if err != nil {
		return err
	}
	defer listener.Close()
	data, err := store.Open(ctx, f.dataDir, f.options(log))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, data.Close()) }()

	config := server.Config{Catalog: runs.NewCatalog(data), Intake: f.intake(), MaxUpload: int64(f.maxUpload), Log: log}
	if err := config.Catalog.Upgrade(ctx, log); err != nil {
		return fmt.Errorf("upgrading stored runs: %w", err)
	}
	config.Intake.Hub.MaxBytes = config.MaxUpload
	f.tune(&config.Intake.Scoring, log)
	role := evaluator.Options{GPU: serverGPU(config.Intake.Scoring)}
	if f.noScoring {
		role = evaluator.Options{Role: evaluator.ServerOnly}
	}
	if config.Queue, err = f.startQueue(ctx, config.Catalog, config.Intake.Scoring, role, log); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, withGrace(config.Queue.Stop)) }()
	// --precision is for runs, which are checked and marked. Trials, the playground and estimates are not.
	config.Intake.Scoring.Precision = scorer.PrecisionFP32

	var (
		background sync.WaitGroup
		displaced  error // by another server
	)
	defer func() { err = errors.Join(err, displaced) }()
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	background.Go(func() {
		displaced = data.Hold(ctx)
		stop()
	})
	background.Go(func() { config.Queue.KeepRescuing(ctx) })
	if f.demo {
		config.Demo = &demo.Demo{Catalog: config.Catalog, Queue: config.Queue, Intake: config.Intake}
		if err := config.Demo.Seed(ctx); err != nil {
			return err
		}
		background.Go(func() {
			if err := config.Demo.AddModel(ctx); err != nil && ctx.Err() == nil {
				log.Warn("the demo lacks a model", "reason", err)
			}
		})
	}

	handler, err := f.newHandler(config)
	if err != nil {
		return err
	}
	defer handler.Close()
	withdraw, err := f.announce(ctx, handler, listener, stdout)
	if err != nil {
		return err
	}
	withdraw = sync.OnceFunc(withdraw)
	context.AfterFunc(ctx, withdraw) // since the port is freed before the requests under way have finished
	defer withdraw()
	handler.Start(ctx)
	log.Info("serving", "data_dir", data.Dir())
	return serveUntilDone(ctx, listener, handler, log)
}

// serveUntilDone lets the requests under way finish when ctx ends, and breaks off those that outlast the grace.
func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	requests, breakOff := context.WithCancel(context.WithoutCancel(ctx))
	defer breakOff()
	web := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 30 * time.Second,
		IdleTimeout:       5 * time.Minute,
		BaseContext:       func(net.Listener) context.Context { return requests },
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	log.Info("stopping")
	if withGrace(web.Shutdown) != nil {
		return web.Close() // an upload that is still arriving
	}
	return nil
}

func withGrace(stop func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	return stop(ctx)
}
