package model

import (
	"cmp"
	"fmt"
	"path/filepath"

	"parascope/internal/model/onnx"
	"parascope/internal/model/safetensors"
)

// fusedGraph writes an encoder out of ONNX Runtime's fused operators, all of which have CPU and CUDA kernels.
// Matrices stay in the safetensors files, as PyTorch laid them out, so loading copies and converts no file.
type fusedGraph struct {
	onnx.Builder
	*encoder
	Form
	padding
	feeds     []Feed
	locations map[string]string // of each weights file, relative to the graph's data folder
	float     onnx.Type         // of the operators now being added
	err       error
}

func (e *encoder) graph(m *Model, form Form) (Graph, error) {
	dataDir, locations, err := e.weights.locations()
	if err != nil {
		return Graph{}, err
	}
	g := &fusedGraph{encoder: e, Form: form, locations: locations, float: onnx.Float}
	precision := "fp32"
	if form.Half {
		g.float, precision = onnx.Float16, "fp16"
	}
	ids := g.feed("input_ids", TokenIDs)
	if form.Padded {
		g.feedPadding()
	}
	x := g.embed(ids)
	var bias string
	if e.family.relativeBias {
		bias = g.distanceBias(ids, m.Description.MaxLength+g.lengthStep())
	}
	for i, l := range e.layers {
		x = g.layer(l, x, bias, e.firstTokenOnly && i == len(e.layers)-1)
	}
	output := g.finish(x, m.Readout)

	summary := "fused " + e.family.name + " graph built from safetensors"
	if e.firstTokenOnly {
		summary += ", last layer for the first token only"
	}
	return Graph{
		Data: g.Model(), DataDir: dataDir, Feeds: g.feeds, Output: output, Masked: form.Padded, LengthStep: g.lengthStep(),
		Precision: precision, Summary: summary,
	}, g.err
}

// finish adds what follows the layers. It is always in fp32, since logits rounded to fp16 would tie.
func (g *fusedGraph) finish(x string, readout Readout) Output {
	layers := g.float
	g.float = onnx.Float
	x = g.cast(x, layers)

	output := Output{Type: onnx.Float, PerToken: !g.firstTokenOnly, Width: g.cfg.Hidden}
	if g.head != nil {
		x = g.activate(g.head.Activation, g.product(x, g.head.Hidden), g.head.Hidden)
		x, output.Width = g.linear(x, g.head.Logits), rows(g.head.Logits.Weight)
	} else if g.poolsItself(readout) {
		x, output.PerToken = g.mean(x), false
	}
	if !output.PerToken {
		x = g.Op("Squeeze", []string{x, g.Ints(1)})
	}
	output.Name = g.Output(x, onnx.Float)
	return output
}

func (g *fusedGraph) feed(name string, role Role) string {
	g.feeds = append(g.feeds, Feed{name, role, onnx.Int32})
	if dim, ok := map[Role]string{Lengths: "batch", Spans: "spans", Columns: "length"}[role]; ok {
		return g.Input(name, onnx.Int32, dim)
	}
	return g.Input(name, onnx.Int32, "batch", "length")
}

func (g *fusedGraph) embed(ids string) string {
	words := g.lookUp(g.words, ids)
	if g.family.tokenTypes {
		words = g.Op("Add", []string{words, g.lookUp(g.tokenTypes, g.feed("token_type_ids", TokenTypes))})
	}
	x := g.addAndNormalize(words, g.lookUp(g.positions, g.feed("position_ids", Positions)), "", g.embeddingNorm)
	if g.projection != nil {
		x = g.linear(x, *g.projection)
	}
	return x
}

// layer adds one transformer layer. With firstOnly, only the first token attends, and only it comes out.
func (g *fusedGraph) layer(l Layer, x, bias string, firstOnly bool) string {
	attending := x
	if firstOnly {
		attending = g.first(x, 1)
		if bias != "" {
			bias = g.first(bias, 2)
		}
	}
	attend := g.attend
	if firstOnly && !g.Padded {
		attend = g.attendFromFirst
	}
	attended := attend(l, attending, x, bias)
	x = g.addAndNormalize(g.product(attended, l.AttentionOut), attending, g.vector(l.AttentionOut.Bias), l.MiddleNorm)

	expanded := g.activate(activations[g.cfg.Activation], g.product(x, l.Expand), l.Expand)
	return g.addAndNormalize(g.product(expanded, l.Contract), x, g.vector(l.Contract.Bias), l.FinalNorm)
}

func (g *fusedGraph) first(x string, axis int64) string {
	return g.Op("Slice", []string{x, g.Ints(0), g.Ints(1), g.Ints(axis)})
}

// addAndNormalize is fused only in the padded graph, which is the GPU's. On a CPU, LayerNormalization is vectorized
// and SkipLayerNormalization is not, so the three steps apart take a fifth of the time.
func (g *fusedGraph) addAndNormalize(x, skip, bias string, norm Affine) string {
	scale, shift, epsilon := g.vector(norm.Weight), g.vector(norm.Bias), onnx.FloatAttribute("epsilon", g.cfg.epsilon())
	if g.Padded {
		inputs := []string{x, skip, scale, shift}
		if bias != "" {
			inputs = append(inputs, bias)
		}
		return g.Op(onnx.Microsoft+"SkipLayerNormalization", inputs, epsilon)
	}
	if bias != "" {
		x = g.Op("Add", []string{x, bias})
	}
	return g.Op("LayerNormalization", []string{g.Op("Add", []string{x, skip}), scale, shift}, epsilon)
}

// product multiplies by a linear layer's weight, and leaves its bias to the fused operator that follows.
func (g *fusedGraph) product(x string, l Affine) string {
	weight := g.toFloat(g.matrix(l.Weight), l.Weight)
	return g.Op(onnx.Microsoft+"FusedMatMul", []string{x, weight}, onnx.IntAttribute("transB", 1))
}

func (g *fusedGraph) linear(x string, l Affine) string {
	return g.Op("Add", []string{g.product(x, l), g.vector(l.Bias)})
}

func (g *fusedGraph) activate(activation Activation, product string, l Affine) string {
	return activation.addTo(&g.Builder, product, g.vector(l.Bias))
}

// lookUp converts only the rows that it reads, so that a half-precision vocabulary is never held in full.
func (g *fusedGraph) lookUp(table safetensors.Tensor, indexes string) string {
	return g.toFloat(g.Op("Gather", []string{g.matrix(table), indexes}), table)
}

var storedTypes = map[string]onnx.Type{
	"F32": onnx.Float, "F16": onnx.Float16, "BF16": onnx.BFloat16, "F64": onnx.Double,
}

func (g *fusedGraph) matrix(t safetensors.Tensor) string {
	return g.External(storedTypes[t.DType], t.Shape,
		onnx.External{Location: g.locations[t.Path], Offset: t.Offset, Length: t.Size})
}

// toFloat converts a stored tensor. ONNX Runtime converts a whole matrix once, as it loads the graph.
func (g *fusedGraph) toFloat(x string, stored safetensors.Tensor) string {
	return g.cast(x, storedTypes[stored.DType])
}

func (g *fusedGraph) cast(x string, from onnx.Type) string {
	if from == g.float {
		return x
	}
	return g.Op("Cast", []string{x}, onnx.IntAttribute("to", int64(g.float)))
}

// vector copies small tensors into the graph, end to end.
func (g *fusedGraph) vector(tensors ...safetensors.Tensor) string {
	var values []float32
	for _, t := range tensors {
		values = append(values, g.read(t)...)
	}
	return g.cast(g.Floats(values, int64(len(values))), onnx.Float)
}

func (g *fusedGraph) read(t safetensors.Tensor) []float32 {
	values, err := t.Floats()
	if err != nil {
		g.err = cmp.Or(g.err, fmt.Errorf("read %s: %w", g.weights.file, withoutPath(err)))
		return make([]float32, t.Elements())
	}
	return values
}

// locations returns the folder that holds all the weights files once links are followed, and their paths in it.
// ONNX Runtime refuses external data that a link leads out of that folder.
func (w *weights) locations() (string, map[string]string, error) {
	var dir string
	locations := map[string]string{}
	for _, t := range w.tensors {
		if locations[t.Path] != "" {
			continue
		}
		target, err := filepath.EvalSymlinks(t.Path)
		if err != nil {
			return "", nil, fmt.Errorf("read %s: %w", w.file, withoutPath(err))
		}
		locations[t.Path] = target
		dir = cmp.Or(dir, filepath.Dir(target))
		for !contains(dir, target) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
	for path, target := range locations {
		rel, err := filepath.Rel(dir, target)
		if err != nil {
			return "", nil, fmt.Errorf("the shards of %s lie on different drives. Copy them into one folder", w.file)
		}
		locations[path] = filepath.ToSlash(rel)
	}
	return dir, locations, nil
}
