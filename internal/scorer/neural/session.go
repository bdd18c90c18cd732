package neural

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/x448/float16"
	ort "github.com/yalue/onnxruntime_go"

	"parascope/internal/model"
	"parascope/internal/model/onnx"
)

// session is a graph loaded into ONNX Runtime. It lasts as long as the child, and may be run concurrently.
type session struct {
	graph  model.Graph
	native *ort.DynamicAdvancedSession
}

func openSession(request loadRequest) (*session, error) {
	ort.SetSharedLibraryPath(request.Library.Path)
	if err := ort.InitializeEnvironment(ort.WithLogLevelError()); err != nil {
		return nil, fmt.Errorf("ONNX Runtime at %s cannot be loaded (version 1.24 or later is needed): %w",
			request.Library.Path, err)
	}
	if err := ort.DisableTelemetry(); err != nil {
		return nil, fmt.Errorf("switch off ONNX Runtime's telemetry: %w", err)
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer release(options)
	if err := configure(options, request); err != nil {
		return nil, err
	}

	s := &session{graph: request.Graph}
	inputs := convert(s.graph.Feeds, func(feed model.Feed) string { return feed.Name })
	outputs := []string{s.graph.Output.Name}
	if s.graph.Path != "" {
		s.native, err = ort.NewDynamicAdvancedSession(s.graph.Path, inputs, outputs, options)
	} else {
		s.native, err = ort.NewDynamicAdvancedSessionWithONNXData(s.graph.Data, inputs, outputs, options)
	}
	if err != nil && request.CUDA && outOfMemory.MatchString(err.Error()) {
		return nil, fmt.Errorf("GPU %d has too little free memory for the model (stop what else uses it, or use fp16): %w",
			request.GPU, err)
	}
	if err != nil {
		return nil, fmt.Errorf("ONNX Runtime %s cannot load the model: %w. Export it again, or use a newer ONNX Runtime",
			ort.GetVersion(), err)
	}
	s.graph.Data = nil
	return s, nil
}

func configure(options *ort.SessionOptions, request loadRequest) error {
	// Each call stays on its own core: calls side by side scale better than one call split between cores.
	if err := options.SetIntraOpNumThreads(1); err != nil {
		return err
	}
	// A memory pattern is kept for every shape of batch, and shapes seldom recur.
	if err := options.SetMemPattern(false); err != nil {
		return err
	}
	if dir := request.Graph.DataDir; dir != "" {
		if err := options.AddSessionConfigEntry("session.model_external_initializers_file_folder_path", dir); err != nil {
			return err
		}
	}
	if request.CUDA {
		return useCUDA(options, request)
	}
	// On a CPU the fused operator is slower than the Add and LayerNormalization that it would replace.
	return options.AddSessionConfigEntry("optimization.disable_specified_optimizers", "SkipLayerNormFusion")
}

// run returns the graph's output for each sequence of a batch, without padding.
func (s *session) run(ctx context.Context, batch []sequence) ([][]float32, error) {
	rows, length := max(len(batch), s.graph.FixedBatch), s.graph.FixedLength
	for _, seq := range batch {
		length = max(length, len(seq.IDs))
	}
	if step := s.graph.LengthStep; step > 0 {
		length = (length + step - 1) / step * step
	}
	var inputs []ort.Value
	for _, feed := range s.graph.Feeds {
		values, shape := layOut(&s.graph, feed.Role, batch, rows, length)
		input, err := newInput(feed.Type, shape, values)
		if err != nil {
			return nil, err
		}
		defer release(input)
		inputs = append(inputs, input)
	}

	out := s.graph.Output
	shape := ort.NewShape(int64(rows), int64(out.Width))
	if out.PerToken {
		shape = ort.NewShape(int64(rows), int64(length), int64(out.Width))
	}
	output, read, err := newOutput(out.Type, shape)
	if err != nil {
		return nil, err
	}
	defer release(output)
	if err := s.runUntilCancelled(ctx, inputs, output); err != nil {
		return nil, fmt.Errorf("the model fails on a batch shaped [%d, %d]: %w", rows, length, err)
	}

	values := read()
	stride := len(values) / rows
	results := make([][]float32, len(batch))
	for i, seq := range batch {
		results[i] = values[i*stride : (i+1)*stride]
		if out.PerToken {
			results[i] = results[i][:len(seq.IDs)*out.Width]
		}
	}
	return results, nil
}

// runUntilCancelled returns only once the native call has, so that its tensors may then be freed.
func (s *session) runUntilCancelled(ctx context.Context, inputs []ort.Value, output ort.Value) error {
	options, err := ort.NewRunOptions()
	if err != nil {
		return err
	}
	defer release(options)
	terminated := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = options.Terminate() // at worst the batch runs to its end
		close(terminated)
	})
	err = s.native.RunWithOptions(inputs, []ort.Value{output}, options)
	if !stop() {
		<-terminated
	}
	return err
}

// release frees a native object. The binding fails to only for one that is not initialized.
func release(native interface{ Destroy() error }) { _ = native.Destroy() }

func newInput(t onnx.Type, shape ort.Shape, values []int32) (ort.Value, error) {
	switch t {
	case onnx.Int64:
		return ort.NewTensor(shape, convert(values, func(v int32) int64 { return int64(v) }))
	case onnx.Float:
		return ort.NewTensor(shape, convert(values, func(v int32) float32 { return float32(v) }))
	case onnx.Bool:
		return ort.NewTensor(shape, convert(values, func(v int32) bool { return v != 0 }))
	}
	return ort.NewTensor(shape, values)
}

// newOutput returns a tensor for the graph to write to, and a function that reads it afterwards.
// The binding can allocate outputs itself, but then copies only half of an fp16 one.
func newOutput(t onnx.Type, shape ort.Shape) (ort.Value, func() []float32, error) {
	count := shape.FlattenedSize()
	switch t {
	case onnx.Float:
		values := make([]float32, count)
		tensor, err := ort.NewTensor(shape, values)
		return tensor, func() []float32 { return values }, err
	case onnx.Double:
		values := make([]float64, count)
		tensor, err := ort.NewTensor(shape, values)
		return tensor, func() []float32 { return convert(values, func(v float64) float32 { return float32(v) }) }, err
	}
	raw := make([]byte, 2*count)
	tensor, err := ort.NewCustomDataTensor(shape, raw, ort.TensorElementDataType(t))
	return tensor, func() []float32 {
		values := make([]float32, count)
		for i := range values {
			if bits := binary.NativeEndian.Uint16(raw[2*i:]); t == onnx.Float16 {
				values[i] = float16.Frombits(bits).Float32()
			} else {
				values[i] = math.Float32frombits(uint32(bits) << 16)
			}
		}
		return values
	}, err
}

func convert[From, To any](values []From, to func(From) To) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = to(v)
	}
	return converted
}
