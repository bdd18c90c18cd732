package model

import (
	"cmp"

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
	dataDir, locations, err := locateData(e.checkpoint.paths())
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
	for i, l := range e.Layers {
		x = g.layer(l, x, bias, !e.Output.PerToken && i == len(e.Layers)-1)
	}
	output := g.finish(x, m.Readout)

	return Graph{
		Data: g.Model(), DataDir: dataDir, Feeds: g.feeds, Output: output,
		Masked: form.Padded, LengthStep: g.lengthStep(), Precision: precision,
		Summary: e.Describe("fused " + e.family.name + " graph built from safetensors"),
	}, g.err
}

// finish adds what follows the layers. It is always in fp32, since logits rounded to fp16 would tie.
func (g *fusedGraph) finish(x string, readout Readout) Output {
	layers := g.float
	g.float = onnx.Float
	x = g.cast(x, layers)

	output := g.encoder.Output
	if g.Head != nil {
		x = g.activate(g.Head.Activation, g.product(x, g.Head.Hidden), g.Head.Hidden)
		x = g.linear(x, g.Head.Logits)
	} else if g.poolsItself(readout) {
		x, output.PerToken = g.mean(x), false
	}
	if !output.PerToken {
		x = g.Op("Squeeze", x, g.Ints(1))
	}
	output.Name, output.Type = g.Output(x, onnx.Float), onnx.Float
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
	words := g.lookUp(g.Words, ids)
	if g.family.tokenTypes {
		words = g.Op("Add", words, g.lookUp(g.TokenTypes, g.feed("token_type_ids", TokenTypes)))
	}
	x := g.addAndNormalize(words, g.lookUp(g.Positions, g.feed("position_ids", Positions)), "", g.EmbeddingNorm)
	if g.Projection != nil {
		x = g.linear(x, *g.Projection)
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

	expanded := g.activate(g.Activation, g.product(x, l.Expand), l.Expand)
	return g.addAndNormalize(g.product(expanded, l.Contract), x, g.vector(l.Contract.Bias), l.FinalNorm)
}

func (g *fusedGraph) first(x string, axis int64) string {
	return g.Op("Slice", x, g.Ints(0), g.Ints(1), g.Ints(axis))
}

// addAndNormalize is fused only in the padded graph, which is the GPU's. On a CPU, LayerNormalization is vectorized
// and SkipLayerNormalization is not, so the three steps apart take a fifth of the time.
func (g *fusedGraph) addAndNormalize(x, skip, bias string, norm Affine) string {
	scale, shift := g.vector(norm.Weight), g.vector(norm.Bias)
	epsilon := onnx.FloatAttribute("epsilon", float64(g.Epsilon))
	if g.Padded {
		inputs := []string{x, skip, scale, shift}
		if bias != "" {
			inputs = append(inputs, bias)
		}
		return g.OpWith(onnx.Microsoft+"SkipLayerNormalization", epsilon, inputs...)
	}
	if bias != "" {
		x = g.Op("Add", x, bias)
	}
	return g.OpWith("LayerNormalization", epsilon, g.Op("Add", x, skip), scale, shift)
}

// transposed has FusedMatMul take a weight as PyTorch lays it out.
var transposed = onnx.IntAttribute("transB", 1)

// product multiplies by a linear layer's weight, and leaves its bias to the fused operator that follows.
func (g *fusedGraph) product(x string, l Affine) string {
	return g.OpWith(onnx.Microsoft+"FusedMatMul", transposed, x, g.weight(l.Weight))
}

func (g *fusedGraph) linear(x string, l Affine) string {
	return g.Op("Add", g.product(x, l), g.vector(l.Bias))
}

// activate adds the bias that product left out, and then the nonlinearity.
func (g *fusedGraph) activate(activation Activation, x string, l Affine) string {
	bias := g.vector(l.Bias)
	if fused, ok := map[Activation]string{GELU: "BiasGelu", GELUTanh: "FastGelu"}[activation]; ok {
		return g.Op(onnx.Microsoft+fused, x, bias)
	}
	x = g.Op("Add", x, bias)
	if activation == SiLU {
		return g.Op("Mul", x, g.Op("Sigmoid", x))
	}
	return g.Op(map[Activation]string{ReLU: "Relu", Tanh: "Tanh"}[activation], x)
}

// lookUp converts only the rows that it reads, so that a half-precision vocabulary is never held in full.
func (g *fusedGraph) lookUp(table safetensors.Tensor, indexes string) string {
	return g.cast(g.Op("Gather", g.matrix(table), indexes), storedTypes[table.DType])
}

var storedTypes = map[string]onnx.Type{
	"F32": onnx.Float, "F16": onnx.Float16, "BF16": onnx.BFloat16, "F64": onnx.Double,
}

func (g *fusedGraph) matrix(t safetensors.Tensor) string {
	return g.External(storedTypes[t.DType], t.Shape,
		onnx.External{Location: g.locations[t.Path], Offset: t.Offset, Length: t.Size})
}

// weight is a whole stored matrix, which ONNX Runtime converts once, as it loads the graph.
func (g *fusedGraph) weight(t safetensors.Tensor) string {
	if t.Update == nil {
		return g.cast(g.matrix(t), storedTypes[t.DType])
	}
	float, update := g.float, t.Update
	g.float, t.Update = onnx.Float, nil // an update is often too small to add up in fp16
	product := g.Op("MatMul", g.Op("Mul", g.weight(update.Up), g.Floats([]float32{update.Scale})), g.weight(update.Down))
	merged := g.Op("Add", g.weight(t), product)
	g.float = float
	return g.cast(merged, onnx.Float)
}

func (g *fusedGraph) cast(x string, from onnx.Type) string {
	if from == g.float {
		return x
	}
	return g.castTo(x, g.float)
}

func (g *fusedGraph) castTo(x string, to onnx.Type) string {
	return g.OpWith("Cast", onnx.IntAttribute("to", int64(to)), x)
}

// vector copies small tensors into the graph, end to end.
func (g *fusedGraph) vector(tensors ...safetensors.Tensor) string {
	values, err := g.checkpoint.read(tensors...)
	g.err = cmp.Or(g.err, err)
	return g.cast(g.Floats(values, int64(len(values))), onnx.Float)
}
