package neural

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"parascope/internal/base/host"
	"parascope/internal/model"
	"parascope/internal/scorer"
	"parascope/internal/scorer/neural/ortlib"
)

// Start chooses a device and an engine, starts a child process and loads the model there. ctx bounds only the start.
// The error is a *model.Question if the probe pairs speak against a positive label that was assumed.
func Start(ctx context.Context, m *model.Model, cfg scorer.Config) (scorer.Scorer, error) {
	var first *loadedModel
	err := retry(ctx, cfg, func() (err error) {
		first, err = startOnDevice(ctx, m, cfg)
		return err
	})
	if err != nil {
		return nil, err
	}
	var started scorer.Scorer = first
	if cfg.Limits.Tries > 1 || first.info.Device == scorer.DeviceCUDA {
		started = newRestarting(first, cfg)
	}
	if m.IfInverted != nil {
		probes, err := scorer.TryPairs(ctx, started)
		if err == nil && scorer.Inverted(probes) {
			err = m.IfInverted
		}
		if err != nil {
			_ = started.Close() // cannot fail
			return nil, err
		}
	}
	return started, nil
}

func startOnDevice(ctx context.Context, m *model.Model, cfg scorer.Config) (*loadedModel, error) {
	if cfg.Threads < 0 {
		return nil, fmt.Errorf("%d is not a number of threads: give at least 1, or 0 for every core", cfg.Threads)
	}
	cfg.Threads = cmp.Or(cfg.Threads, host.Cores())
	if err := checkConfig(cfg, m); err != nil {
		return nil, err
	}

	reason := "the CPU was asked for"
	if needsBuiltin(cfg) {
		reason = "int8 and the built-in engine run on the CPU"
	} else if cfg.Device != scorer.DeviceCPU {
		found := "an NVIDIA GPU was found"
		if cfg.Device == scorer.DeviceCUDA {
			found = "CUDA was asked for"
		}
		s, err := startOnCUDA(ctx, m, cfg, found)
		switch {
		case err == nil:
			return s, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case cfg.Precision == scorer.PrecisionFP16:
			return nil, fmt.Errorf("fp16 needs a GPU, and CUDA cannot be used: %w. "+
				"Choose the precision fp32 or int8 to score on the CPU", err)
		case cfg.Device == scorer.DeviceCUDA:
			return nil, fmt.Errorf("CUDA cannot be used: %w. Choose the device cpu or auto to score without it", err)
		case cfg.Notify != nil && ortlib.HasNVIDIADriver():
			cfg.Notify("Scoring on the CPU, since CUDA cannot be used: " + err.Error())
		}
		reason = "CUDA was not used: " + err.Error()
	}

	race := func() string { return raceEngines(ctx, cfg) }
	if needsBuiltin(cfg) ||
		m.Description.Format == model.FormatSafetensors &&
			chooseEngine(cfg, len(m.Opening()), race) != scorer.EngineONNXRuntime {
		return launchBuiltin(ctx, m, cfg, reason)
	}
	library, err := ortlib.Find(ctx, ortlib.Options{Path: cfg.ORTLib, Notify: cfg.Notify})
	if err != nil {
		return nil, err
	}
	return launch(ctx, m, loadRequest{Library: library, Threads: cfg.Threads}, reason, cfg.Limits)
}

// checkConfig refuses settings that are unknown, or do not go together or with the model.
func checkConfig(cfg scorer.Config, m *model.Model) error {
	switch {
	case !slices.Contains([]string{"", scorer.DeviceAuto, scorer.DeviceCPU, scorer.DeviceCUDA}, cfg.Device):
		return fmt.Errorf("%q is not a device: choose auto, cpu or cuda", cfg.Device)
	case cfg.GPU < 0:
		return fmt.Errorf("%d is not the number of a GPU: they are counted from 0", cfg.GPU)
	case !slices.Contains([]string{"", scorer.PrecisionFP32, scorer.PrecisionFP16, scorer.PrecisionInt8}, cfg.Precision):
		return fmt.Errorf("%q is not a precision: choose fp32, fp16 or int8", cfg.Precision)
	case !slices.Contains([]string{"", scorer.EngineAuto, scorer.EngineBuiltin, scorer.EngineONNXRuntime}, cfg.Engine):
		return fmt.Errorf("%q is not an engine: choose auto, builtin or onnxruntime", cfg.Engine)
	case needsBuiltin(cfg):
		return checkBuiltin(cfg, m)
	case cfg.Precision == scorer.PrecisionFP16 && cfg.Device == scorer.DeviceCPU:
		return errors.New("fp16 needs a GPU: choose the device cuda, or the precision fp32 or int8 for the CPU")
	case cfg.Precision == scorer.PrecisionFP16 && m.Description.Format != model.FormatSafetensors:
		return errors.New("fp16 needs the model's safetensors weights, and an ONNX export runs as it was exported: " +
			"leave the precision at fp32")
	}
	return nil
}

func launch(
	ctx context.Context, m *model.Model, request loadRequest, reason string, limits scorer.Limits,
) (_ *loadedModel, err error) {
	load := request // which stays without the graph, so that relaunch does not keep it in memory
	if load.Graph, err = m.Graph(model.Form{Padded: load.Padded, Half: load.Half}); err != nil {
		return nil, err
	}
	load.Readout, load.Samples, load.MaxLength = m.Readout, samples(m), m.Description.MaxLength
	child, loaded, err := startProcess(ctx, load, limits)
	if err != nil {
		return nil, err
	}

	info := scorer.Info{
		Device:       scorer.DeviceCPU,
		DeviceReason: reason,
		Precision:    load.Graph.Precision,
		Engine:       scorer.EngineONNXRuntime,
		Runtime:      "ONNX Runtime " + loaded.Version,
		Graph:        load.Graph.Summary + "; " + describeBatches(load, loaded),
		Threads:      load.Threads,
	}
	if load.CUDA {
		info.Device, info.Tolerance = scorer.DeviceCUDA, gpuTolerance(info.Precision)
	}
	relaunch := func(ctx context.Context) (*loadedModel, error) { return launch(ctx, m, request, reason, limits) }
	return &loadedModel{model: m, child: child, info: info, width: load.Graph.Output.Width, relaunch: relaunch}, nil
}

func describeBatches(load loadRequest, loaded loadReply) string {
	switch {
	case loaded.OneAtATime:
		return "one input at a time, since its outputs depend on the batch"
	case load.Graph.FixedLength > 0:
		return fmt.Sprintf("padded to its fixed length of %d", load.Graph.FixedLength)
	case loaded.PaddingShows:
		return "batches of one exact length, since padding changed its outputs"
	case load.Padded && load.Graph.Masked:
		return "padded and masked batches"
	}
	return "batches of one exact length"
}

// samples returns three short inputs of one length: the same tokens in different orders.
func samples(m *model.Model) []sequence {
	sample := sequence(m.Text.Input(m.Text.Read("Where is the last train?")))
	var all []sequence
	for range 3 {
		all = append(all, sample)
		third := len(sample.IDs) / 3
		sample.IDs = slices.Concat(sample.IDs[third:], sample.IDs[:third])
	}
	return all
}
