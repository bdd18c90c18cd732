package scorer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"parascope/internal/model"
	"parascope/internal/ortlib"
)

// cudaTolerance is how far a score on a GPU may move with its batch, since the kernels chosen depend on its shape.
const cudaTolerance = 1e-4

// Start finds ONNX Runtime, starts a child process and loads the model there. ctx bounds only the start.
func Start(ctx context.Context, m *model.Model, cfg Config) (Scorer, error) {
	var first *neural
	err := cfg.retry(ctx, func() (err error) {
		first, err = startOnDevice(ctx, m, cfg)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case cfg.Limits.Tries > 1:
		return newRestarting(first, cfg), nil
	}
	return first, nil
}

func startOnDevice(ctx context.Context, m *model.Model, cfg Config) (*neural, error) {
	if cfg.Threads < 0 {
		return nil, fmt.Errorf("%d is not a number of threads: give at least 1, or 0 for every core", cfg.Threads)
	}
	cfg.Threads = cmp.Or(cfg.Threads, runtime.GOMAXPROCS(0))
	if cfg.Precision != "" && cfg.Precision != PrecisionFP32 {
		return nil, fmt.Errorf("this build cannot score in %s: choose fp32", cfg.Precision)
	}
	if cfg.Engine == EngineBuiltin {
		return nil, errors.New("this build has no built-in engine: choose auto or onnxruntime")
	}

	reason := "the CPU was asked for"
	switch cfg.Device {
	case DeviceCPU:
	case DeviceCUDA:
		s, err := startOnCUDA(ctx, m, cfg, "CUDA was asked for")
		if err != nil {
			return nil, fmt.Errorf("CUDA cannot be used: %w. Choose the device cpu or auto to score without it", err)
		}
		return s, nil
	case DeviceAuto, "":
		s, err := startOnCUDA(ctx, m, cfg, "an NVIDIA GPU was found")
		if err == nil {
			return s, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		reason = "CUDA was not used: " + err.Error()
	default:
		return nil, fmt.Errorf("%q is not a device: choose auto, cpu or cuda", cfg.Device)
	}

	library, err := ortlib.Find(ctx, ortlib.Options{Path: cfg.ORTLib, Notify: cfg.Notify})
	if err != nil {
		return nil, err
	}
	return launch(ctx, m, library, loadRequest{Threads: cfg.Threads}, reason, cfg.Limits)
}

// startOnCUDA uses a child of its own, so that a driver that crashes still leaves the CPU to fall back on.
func startOnCUDA(ctx context.Context, m *model.Model, cfg Config, reason string) (*neural, error) {
	if !ortlib.HasNVIDIADriver() {
		return nil, errors.New("no NVIDIA driver was found")
	}
	library, err := ortlib.Find(ctx, ortlib.Options{Path: cfg.ORTLib, CUDA: true, Notify: cfg.Notify})
	if err != nil {
		return nil, err
	}
	if !library.CUDA {
		return nil, fmt.Errorf("the ONNX Runtime at %s has no CUDA provider: %s", library.Path, library.WhyNoCUDA)
	}
	return launch(ctx, m, library, loadRequest{CUDA: true, Padded: true, Threads: cfg.Threads}, reason, cfg.Limits)
}

func launch(ctx context.Context, m *model.Model, library ortlib.Library, request loadRequest, reason string, limits Limits) (_ *neural, err error) {
	load := request // which stays without the graph, so that relaunch does not keep it in memory
	if load.Graph, err = m.Graph(load.Padded); err != nil {
		return nil, err
	}
	load.Library, load.Readout, load.Samples = library.Path, m.Readout, samples(m)
	child, loaded, err := startProcess(ctx, load, library.LibraryDirs, limits)
	if err != nil {
		return nil, err
	}

	info := Info{
		Device:       DeviceCPU,
		DeviceReason: reason,
		Precision:    load.Graph.Precision,
		Engine:       EngineONNXRuntime,
		Runtime:      "ONNX Runtime " + loaded.Version,
		Graph:        load.Graph.Summary + "; " + describeBatches(load, loaded),
		Threads:      load.Threads,
	}
	if load.CUDA {
		info.Device, info.Tolerance = DeviceCUDA, cudaTolerance
		if info.Precision != "fp32" {
			info.Tolerance *= 100 // an fp16 export keeps three digits
		}
	}
	relaunch := func(ctx context.Context) (*neural, error) { return launch(ctx, m, library, request, reason, limits) }
	return &neural{model: m, child: child, info: info, width: load.Graph.Output.Width, relaunch: relaunch}, nil
}

func describeBatches(load loadRequest, loaded loadReply) string {
	switch {
	case loaded.OneAtATime:
		return "one input at a time, since its outputs depend on the batch"
	case load.Graph.FixedLength > 0:
		return fmt.Sprintf("padded to its fixed length of %d", load.Graph.FixedLength)
	case load.Padded && load.Graph.Masked:
		return "padded and masked batches"
	}
	return "batches of one exact length"
}

// samples returns three short inputs of one length: the same tokens in different orders.
func samples(m *model.Model) []sequence {
	tokens := m.Text.Tokens("Where is the last train?")
	var all []sequence
	for range 3 {
		encoding := m.Text.Single(tokens)
		if m.Description.Kind == model.CrossEncoder {
			encoding = m.Text.Pair(tokens, tokens)
		}
		all = append(all, sequence{encoding.IDs, encoding.TypeIDs})
		third := len(tokens) / 3
		tokens = slices.Concat(tokens[third:], tokens[:third])
	}
	return all
}
