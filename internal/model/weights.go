package model

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"parascope/internal/model/safetensors"
)

const (
	weightsFile = "model.safetensors"
	indexFile   = "model.safetensors.index.json"
)

// weights hands out tensors by name and expected shape. It keeps the first error, so that a whole network can be
// asked for before checking.
type weights struct {
	file    string // for messages
	tensors map[string]safetensors.Tensor
	taken   map[string]bool
	err     error
}

// readWeights reads the headers of a safetensors file, or of all the shards that an index names.
func readWeights(f *folder, name string) (*weights, error) {
	files := []string{name}
	if path.Base(name) == indexFile {
		var err error
		if files, err = readShardNames(f, name); err != nil {
			return nil, err
		}
	}
	w := &weights{file: name, tensors: map[string]safetensors.Tensor{}, taken: map[string]bool{}}
	for _, file := range files {
		tensors, err := safetensors.ReadHeader(f.use(file))
		if err != nil {
			return nil, f.damaged(file, err)
		}
		if err := w.add(tensors, modernName); err != nil {
			return nil, err
		}
	}
	return w, nil
}

func readShardNames(f *folder, index string) ([]string, error) {
	var contents struct {
		WeightMap map[string]string `json:"weight_map"`
	}
	if _, err := f.readJSON(index, &contents); err != nil {
		return nil, err
	}
	if len(contents.WeightMap) == 0 {
		return nil, fmt.Errorf("%s lists no weights. %s", index, fetchAgain)
	}
	shards := slices.Compact(slices.Sorted(maps.Values(contents.WeightMap)))
	for i, shard := range shards {
		var err error
		if shards[i], err = f.followFile(index, path.Dir(index), shard); err != nil {
			return nil, err
		}
	}
	return shards, nil
}

func (w *weights) add(tensors map[string]safetensors.Tensor, rename func(string) string) error {
	for name, tensor := range tensors {
		name = rename(name)
		if w.has(name) {
			return fmt.Errorf("%s holds the tensor %q twice. Save the model again into an empty folder", w.file, name)
		}
		w.tensors[name] = tensor
	}
	return nil
}

// modernName undoes TensorFlow's names, and the wrappers of DataParallel and torch.compile.
func modernName(name string) string {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "module."), "_orig_mod.")
	if stem, ok := strings.CutSuffix(name, ".gamma"); ok {
		return stem + ".weight"
	}
	if stem, ok := strings.CutSuffix(name, ".beta"); ok {
		return stem + ".bias"
	}
	return name
}

func (w *weights) dropPrefix(prefix string) error {
	prefixed := w.tensors
	w.tensors = make(map[string]safetensors.Tensor, len(prefixed))
	return w.add(prefixed, func(name string) string { return strings.TrimPrefix(name, prefix) })
}

func (w *weights) has(name string) bool {
	_, ok := w.tensors[name]
	return ok
}

// anySize stands for a dimension that the weights decide.
const anySize = -1

func (w *weights) take(name string, shape ...int) safetensors.Tensor {
	t, ok := w.tensors[name]
	w.taken[name] = true
	fits := slices.EqualFunc(t.Shape, shape, func(got int64, want int) bool {
		return got > 0 && (want == anySize || got == int64(want))
	})
	switch {
	case w.err != nil:
	case !ok:
		w.err = fmt.Errorf("%s lacks the tensor %q. Check that the weights and %s belong to the same model",
			w.file, name, configFile)
	case !fits:
		w.err = fmt.Errorf("%s: the tensor %q has the shape %v, but %s calls for %s. "+
			"Check that both belong to the same model",
			w.file, name, t.Shape, configFile, strings.ReplaceAll(fmt.Sprint(shape), "-1", "n"))
	case !t.IsFloat():
		w.err = fmt.Errorf("%s: the tensor %q holds %s values. Use the model's fp32, fp16 or bf16 weights",
			w.file, name, t.DType)
	default:
		return t
	}
	return safetensors.Tensor{Shape: make([]int64, len(shape))}
}

// table takes embeddings, whose rows are read straight from their file.
func (w *weights) table(name string, width int) safetensors.Tensor {
	t := w.take(name, anySize, width)
	if t.Update != nil {
		w.err = fmt.Errorf("%s adapts the embeddings %q. %s", adapterWeightsFile, name, mergeAdapter)
	}
	return t
}

// affine takes a weight of the given shape, and a bias for each of its rows if it has one.
func (w *weights) affine(name string, biased bool, shape ...int) Affine {
	a := Affine{Weight: w.take(name+".weight", shape...)}
	if biased {
		a.Bias = w.take(name+".bias", rows(a.Weight))
	}
	return a
}

func (w *weights) linear(name string, out, in int) Affine { return w.affine(name, true, out, in) }

func (w *weights) norm(name string, width int) Affine { return w.affine(name, true, width) }

// floats reads the values of a tensor that take returned.
func (w *weights) floats(t safetensors.Tensor) (values []float32) {
	if w.err == nil && t.Exists() {
		values, w.err = w.read(t)
	}
	return values
}

func (w *weights) read(tensors ...safetensors.Tensor) ([]float32, error) {
	values, err := safetensors.AppendFloats(nil, tensors...)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", w.file, withoutPath(err))
	}
	return values, nil
}

// checkAllTaken refuses a tensor of the encoder that nothing uses, for it would have changed the scores.
func (w *weights) checkAllTaken() error {
	for _, name := range slices.Sorted(maps.Keys(w.tensors)) {
		part, _, _ := strings.Cut(name, ".")
		inEncoder := slices.Contains([]string{"embeddings", "encoder", "transformer", "layers", "final_norm"}, part)
		if inEncoder && !w.taken[name] && !strings.HasSuffix(name, "_ids") {
			return fmt.Errorf("%s holds the tensor %q, which has no place in the network that %s describes. "+
				"Check that both belong to the same model, or use an ONNX export",
				w.file, name, configFile)
		}
	}
	return nil
}

func rows(t safetensors.Tensor) int {
	if len(t.Shape) == 0 {
		return 0
	}
	return int(t.Shape[0])
}

// paths lists the files that hold the tensors, each under its own path.
func (w *weights) paths() map[string]string {
	paths := map[string]string{}
	for _, t := range w.tensors {
		paths[t.Path] = t.Path
		if t.Update != nil {
			paths[t.Update.Down.Path] = t.Update.Down.Path
		}
	}
	return paths
}
