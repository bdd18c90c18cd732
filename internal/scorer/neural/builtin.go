package neural

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"parascope/internal/model"
	"parascope/internal/scorer"
	"parascope/internal/scorer/neural/cpu"
)

// builtinBatchTokens spreads the fetching of each weight over many rows, and keeps those rows in the last cache.
const builtinBatchTokens = 512

func needsBuiltin(cfg scorer.Config) bool {
	return cfg.Engine == scorer.EngineBuiltin || cfg.Precision == scorer.PrecisionInt8
}

// DescribeEngines says what would run a safetensors model on this CPU.
func DescribeEngines(cfg scorer.Config) string {
	if err := cpu.Check(); err != nil {
		return "ONNX Runtime runs every model, and there is no int8, since " + err.Error()
	}
	switch chooseEngine(cfg, 0, func() string { return "" }) {
	case scorer.EngineBuiltin:
		return "on the CPU, the built-in engine runs safetensors models in fp32 and int8"
	case scorer.EngineONNXRuntime:
		return "on the CPU, ONNX Runtime runs safetensors models in fp32, and the built-in engine in int8"
	}
	return "on the CPU, the built-in engine runs safetensors models in int8, and the first run in fp32 times both engines"
}

func checkBuiltin(cfg scorer.Config, m *model.Model) error {
	asked, instead := "the built-in engine", "choose the engine auto"
	if cfg.Precision == scorer.PrecisionInt8 {
		asked, instead = "int8", "choose the precision fp32"
	}
	switch {
	case cfg.Device == scorer.DeviceCUDA || cfg.Precision == scorer.PrecisionFP16:
		return fmt.Errorf("%s runs only on the CPU: for a GPU, %s", asked, instead)
	case cfg.Engine == scorer.EngineONNXRuntime:
		return errors.New("int8 runs only on the built-in engine: choose the engine auto, or the precision fp32")
	case m.Description.Format != model.FormatSafetensors:
		return fmt.Errorf("%s needs the model's safetensors weights, and an ONNX export runs as it was exported: %s",
			asked, instead)
	}
	if err := cpu.Check(); err != nil {
		return fmt.Errorf("%s cannot be used, since %w: %s", asked, err, instead)
	}
	return nil
}

func launchBuiltin(ctx context.Context, m *model.Model, cfg scorer.Config, reason string) (*loadedModel, error) {
	weights, err := m.Weights()
	if err != nil {
		return nil, err
	}
	load := loadRequest{
		Weights: weights, Int8: cfg.Precision == scorer.PrecisionInt8, Readout: m.Readout, Threads: cfg.Threads,
	}
	load.Products, weights.ReadsLast = chooseWay(load.Int8, cfg.Products), m.Readout.ReadsLast()
	child, _, err := startProcess(ctx, load, cfg.Limits)
	if err != nil {
		return nil, err
	}
	info := scorer.Info{
		Device: scorer.DeviceCPU, DeviceReason: reason, Precision: cmp.Or(cfg.Precision, scorer.PrecisionFP32),
		Engine: scorer.EngineBuiltin, Runtime: "Built-in engine " + cpu.Version, Threads: cfg.Threads,
		Graph: weights.Describe(m.Description.Architecture+" layers read from safetensors") + "; inputs packed end to end",
	}
	if load.Products != cpu.Plain {
		info.Products, info.Graph = load.Products, info.Graph+"; "+load.Products+" products"
	}
	relaunch := func(ctx context.Context) (*loadedModel, error) { return launchBuiltin(ctx, m, cfg, reason) }
	return &loadedModel{model: m, child: child, info: info, width: weights.Output.Width, relaunch: relaunch}, nil
}

// useBuiltin runs in the child.
func (e *engine) useBuiltin(request loadRequest) (loadReply, error) {
	network, err := cpu.Load(request.Weights, request.Int8, request.Products, request.Threads)
	e.width, e.batching = request.Weights.Output.Width, batching{tokens: builtinBatchTokens, mixLengths: true}
	e.batches = func(ctx context.Context, batch []sequence) ([][]float32, error) {
		return network.Run(ctx, convert(batch, func(s sequence) cpu.Input {
			if s.TypeIDs == nil {
				s.TypeIDs = make([]int32, len(s.IDs))
			}
			return cpu.Input{IDs: s.IDs, Types: s.TypeIDs, Positions: s.positions(request.Weights.FirstPosition)}
		}))
	}
	return loadReply{}, err
}
