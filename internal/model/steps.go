package model

import (
	"cmp"
	"math"
	"path"
	"strings"
)

// The kinds of Step.
const (
	stepDense     = "Dense"
	stepLayerNorm = "LayerNorm"
	stepNormalize = "Normalize"
)

// Step follows pooling: a sentence-transformers module, or a part of a classifier.
type Step struct {
	Kind         string
	In, Out      int // 0 for a step that takes any width
	Weight, Bias []float32
	Activation   Activation
	Epsilon      float64
}

var stepReaders = map[string]func(f *folder, dir string) (Step, error){
	stepDense: readDense, stepLayerNorm: readLayerNorm, stepNormalize: readNormalize,
}

// torchActivations is keyed by the names of torch.nn's classes.
var torchActivations = map[string]Activation{
	"Identity": identity, "Tanh": Tanh, "ReLU": ReLU, "GELU": GELU, "Sigmoid": logistic, "SiLU": SiLU,
}

var stepActivations = map[Activation]func(float64) float64{
	identity: func(x float64) float64 { return x },
	Tanh:     math.Tanh,
	ReLU:     func(x float64) float64 { return max(x, 0) },
	GELU:     func(x float64) float64 { return x / 2 * (1 + math.Erf(x/math.Sqrt2)) },
	GELUTanh: func(x float64) float64 { return x * sigmoid(math.Sqrt(8/math.Pi)*(x+0.044715*x*x*x)) },
	logistic: sigmoid,
	SiLU:     func(x float64) float64 { return x * sigmoid(x) },
}

func (w *weights) denseStep(a Affine, activation Activation) Step {
	return Step{
		Kind: stepDense, In: int(a.Weight.Shape[1]), Out: rows(a.Weight), Activation: activation,
		Weight: w.floats(a.Weight), Bias: w.floats(a.Bias),
	}
}

func (w *weights) normStep(a Affine, epsilon float64) Step {
	step := Step{Kind: stepLayerNorm, In: rows(a.Weight), Weight: w.floats(a.Weight), Epsilon: epsilon}
	if step.Bias = w.floats(a.Bias); step.Bias == nil {
		step.Bias = make([]float32, step.In)
	}
	return step
}

// wiring names the features that a module reads and writes.
type wiring struct {
	Input  string `json:"module_input_name"`
	Output string `json:"module_output_name"`
}

func (w wiring) check(file string) error {
	const pooled = "sentence_embedding"
	if cmp.Or(w.Input, pooled) != pooled {
		return unsupportedSetting(file, "module_input_name", w.Input)
	}
	if cmp.Or(w.Output, pooled) != pooled && w.Output != "scores" {
		return unsupportedSetting(file, "module_output_name", w.Output)
	}
	return nil
}

func readDense(f *folder, dir string) (Step, error) {
	settings := struct {
		wiring
		In         int    `json:"in_features"`
		Out        int    `json:"out_features"`
		Bias       bool   `json:"bias"`
		Activation string `json:"activation_function"`
	}{Bias: true, Activation: "torch.nn.Tanh"}
	var all map[string]any
	file := path.Join(dir, configFile)
	if err := readModuleConfig(f, file, &settings, &all); err != nil {
		return Step{}, err
	}
	err := cmp.Or(settings.check(file),
		refuseOtherSettings(file, all, "in_features", "out_features", "bias", "activation_function", "module_input_name",
			"module_output_name"))
	if err != nil {
		return Step{}, err
	}
	activation := torchActivations[settings.Activation[strings.LastIndex(settings.Activation, ".")+1:]]
	if activation == "" || !strings.HasPrefix(settings.Activation, "torch.") {
		return Step{}, unsupportedSetting(file, "activation_function", settings.Activation)
	}
	w, err := readModuleWeights(f, dir)
	if err != nil {
		return Step{}, err
	}
	step := w.denseStep(w.affine("linear", settings.Bias, max(settings.Out, 0), max(settings.In, 0)), activation)
	return step, w.err
}

func readLayerNorm(f *folder, dir string) (Step, error) {
	w, err := readModuleWeights(f, dir)
	if err != nil {
		return Step{}, err
	}
	step := w.normStep(w.norm("norm", anySize), 1e-5) // torch.nn.LayerNorm's default
	return step, w.err
}

func readNormalize(f *folder, dir string) (Step, error) {
	var settings wiring
	file := path.Join(dir, configFile)
	if f.has(file) {
		if err := readModuleConfig(f, file, &settings); err != nil {
			return Step{}, err
		}
	}
	return Step{Kind: stepNormalize}, settings.check(file)
}

func readModuleWeights(f *folder, dir string) (*weights, error) {
	if pickle := findFile(f.list(dir), dir, isPickle); pickle != "" && !f.has(path.Join(dir, weightsFile)) {
		return nil, pickled(pickle, true)
	}
	file, err := f.followFile(modulesFile, dir, weightsFile)
	if err != nil {
		return nil, err
	}
	return readWeights(f, file)
}

// apply may overwrite x.
func (s Step) apply(x []float64) []float64 {
	switch s.Kind {
	case stepDense:
		out, activate := make([]float64, s.Out), stepActivations[s.Activation]
		for i := range out {
			var sum float64
			for j, w := range s.Weight[i*s.In : (i+1)*s.In] {
				sum += float64(w) * x[j]
			}
			if s.Bias != nil {
				sum += float64(s.Bias[i])
			}
			out[i] = activate(sum)
		}
		return out
	case stepLayerNorm:
		var mean, variance float64
		for _, v := range x {
			mean += v / float64(len(x))
		}
		for _, v := range x {
			variance += (v - mean) * (v - mean) / float64(len(x))
		}
		for i, v := range x {
			x[i] = (v-mean)/math.Sqrt(variance+s.Epsilon)*float64(s.Weight[i]) + float64(s.Bias[i])
		}
	case stepNormalize:
		var squares float64
		for _, v := range x {
			squares += v * v
		}
		norm := max(math.Sqrt(squares), 1e-12)
		for i := range x {
			x[i] /= norm
		}
	}
	return x
}
