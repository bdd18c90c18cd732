package model

import (
	"cmp"
	"math"
	"slices"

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
	length    int               // the most tokens of a padded input
	shared    map[string]string // values that several layers use
	err       error
}

func (e *encoder) graph(m *Model, form Form) (Graph, error) {
	dataDir, locations, err := locateData(e.checkpoint.paths())
	if err != nil {
		return Graph{}, err
	}
	g := &fusedGraph{encoder: e, Form: form, locations: locations, float: onnx.Float, shared: map[string]string{}}
	precision := "fp32"
	if form.Half {
		g.float, precision = onnx.Float16, "fp16"
	}
	ids := g.feed("input_ids", TokenIDs)
	if form.Padded {
		g.feedPadding()
	}
	g.length = m.Description.MaxLength + g.lengthStep()
	embedded := g.embed(ids)
	x := embedded
	var bias string
	if e.family.relativeBias {
		bias = g.distanceBias(ids, g.length)
	}
	for i, l := range e.Layers {
		x = g.layer(l, x, bias, !e.Output.PerToken && i == len(e.Layers)-1)
		if i == 0 && e.Convolution != nil {
			x = g.addAndNormalize(g.convolve(embedded.normal), x, "", e.Convolution.Norm)
		}
	}
	output := g.finish(x.normal, m.Readout)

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

// once adds a value only the first time that it is asked for.
func (g *fusedGraph) once(key string, add func() string) string {
	if g.shared[key] == "" {
		g.shared[key] = add()
	}
	return g.shared[key]
}

func (g *fusedGraph) feed(name string, role Role) string {
	if slices.ContainsFunc(g.feeds, func(feed Feed) bool { return feed.Name == name }) {
		return name
	}
	g.feeds = append(g.feeds, Feed{name, role, onnx.Int32})
	if dim, ok := map[Role]string{Lengths: "batch", Spans: "spans", Columns: "length"}[role]; ok {
		return g.Input(name, onnx.Int32, dim)
	}
	return g.Input(name, onnx.Int32, "batch", "length")
}

// stream is the tokens between two steps: as the next step reads them, and as its output is added to them.
type stream struct{ normal, sum string }

func (g *fusedGraph) embed(ids string) stream {
	words := g.lookUp(g.Words, ids)
	if g.TokenTypes.Exists() {
		words = g.Op("Add", words, g.lookUp(g.TokenTypes, g.feed("token_type_ids", TokenTypes)))
	}
	var x string
	if g.Positions.Exists() {
		positions := stream{sum: g.lookUp(g.Positions, g.feed("position_ids", Positions))}
		x = g.addAndNormalize(words, positions, "", g.EmbeddingNorm).normal
	} else {
		x = g.normalize(words, g.EmbeddingNorm)
	}
	if g.Projection != nil {
		x = g.linear(x, *g.Projection)
	}
	if g.RawSum {
		return stream{x, words}
	}
	return stream{x, x}
}

// layer adds one transformer layer. With firstOnly, only the first token attends, and only it comes out.
func (g *fusedGraph) layer(l Layer, x stream, bias string, firstOnly bool) stream {
	attending := x.normal
	if firstOnly {
		attending = g.first(x.normal, 1)
		if x.sum = attending; bias != "" {
			bias = g.first(bias, 2)
		}
	}
	var attended string
	switch {
	case !g.Plain:
		attended = g.attendByPosition(l, x.normal)
	case firstOnly && !g.Padded:
		attended = g.attendFromFirst(l, attending, x.normal, bias)
	default:
		attended = g.attend(l, attending, x.normal, bias)
	}
	x = g.addAndNormalize(g.product(attended, l.AttentionOut), x, g.vector(l.AttentionOut.Bias), l.MiddleNorm)

	expanded := g.activate(g.Activation, g.product(x.normal, l.Expand), l.Expand)
	if l.Gate.Weight.Exists() {
		expanded = g.Op("Mul", expanded, g.linear(x.normal, l.Gate))
	}
	return g.addAndNormalize(g.product(expanded, l.Contract), x, g.vector(l.Contract.Bias), l.FinalNorm)
}

// convolve lays each token's neighbours side by side and multiplies, since Conv would need cuDNN.
func (g *fusedGraph) convolve(x string) string {
	c, margin := g.Convolution, int64(g.Convolution.Span/2)
	if g.Padded {
		x = g.Op("Mul", x, g.Op("Unsqueeze", g.cast(g.feed("attention_mask", Mask), onnx.Int32), g.Ints(2)))
	}
	x = g.Op("Unsqueeze", g.Op("Pad", x, g.Ints(0, margin, 0, 0, margin, 0)), g.Ints(3))
	var shifted []string
	for i := range int64(c.Span) {
		shifted = append(shifted, g.Op("Slice", x, g.Ints(i), g.Ints(cmp.Or(i-2*margin, math.MaxInt32)), g.Ints(1)))
	}
	x = g.reshape(g.OpWith("Concat", onnx.IntAttribute("axis", 3), shifted...), 0, 0, -1)
	return g.activate(c.Activation, g.product(x, c.Affine), c.Affine)
}

// reshape keeps a dimension for a 0, and works one out for a -1.
func (g *fusedGraph) reshape(x string, dims ...int64) string {
	return g.Op("Reshape", x, g.Ints(dims...))
}

func (g *fusedGraph) first(x string, axis int64) string {
	return g.Op("Slice", x, g.Ints(0), g.Ints(1), g.Ints(axis))
}

// addAndNormalize is fused only in the padded graph, which is the GPU's. On a CPU, LayerNormalization is vectorized
// and SkipLayerNormalization is not, so the three steps apart take a fifth of the time.
func (g *fusedGraph) addAndNormalize(x string, to stream, bias string, norm Affine) stream {
	if g.Padded && !g.PreNorm {
		inputs := []string{x, to.sum, g.vector(norm.Weight), g.vector(norm.Bias)}
		if bias != "" {
			inputs = append(inputs, bias)
		}
		x = g.OpWith(onnx.Microsoft+"SkipLayerNormalization", g.epsilon(), inputs...)
		return stream{x, x}
	}
	sum := g.Op("Add", g.add(x, bias), to.sum)
	if x = g.normalize(sum, norm); g.PreNorm {
		return stream{x, sum}
	}
	return stream{x, x}
}

func (g *fusedGraph) normalize(x string, norm Affine) string {
	switch {
	case g.RMS:
		return g.OpWith("SimplifiedLayerNormalization", g.epsilon(), x, g.vector(norm.Weight))
	case !norm.Bias.Exists():
		return g.OpWith("LayerNormalization", g.epsilon(), x, g.vector(norm.Weight))
	}
	return g.OpWith("LayerNormalization", g.epsilon(), x, g.vector(norm.Weight), g.vector(norm.Bias))
}

func (g *fusedGraph) epsilon() onnx.Attributes {
	return onnx.FloatAttribute("epsilon", float64(g.Epsilon))
}

// add takes an empty name for a term that is absent.
func (g *fusedGraph) add(x, y string) string {
	if x == "" || y == "" {
		return x + y
	}
	return g.Op("Add", x, y)
}

// transposed has FusedMatMul take a weight as PyTorch lays it out.
var transposed = onnx.IntAttribute("transB", 1)

// product multiplies by a linear layer's weight, and leaves its bias to the fused operator that follows.
func (g *fusedGraph) product(x string, l Affine) string {
	return g.OpWith(onnx.Microsoft+"FusedMatMul", transposed, x, g.weight(l.Weight))
}

func (g *fusedGraph) linear(x string, l Affine) string {
	return g.add(g.product(x, l), g.vector(l.Bias))
}

// activate adds the bias that product left out, and then the nonlinearity.
func (g *fusedGraph) activate(activation Activation, x string, l Affine) string {
	bias := g.vector(l.Bias)
	if fused, ok := map[Activation]string{GELU: "BiasGelu", GELUTanh: "FastGelu"}[activation]; ok {
		if bias == "" {
			bias = g.floats(make([]float32, rows(l.Weight)))
		}
		return g.Op(onnx.Microsoft+fused, x, bias)
	}
	x = g.add(x, bias)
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

// vector copies small tensors into the graph, end to end. It gives no name to one that is absent.
func (g *fusedGraph) vector(tensors ...safetensors.Tensor) string {
	if !tensors[0].Exists() {
		return ""
	}
	values, err := g.checkpoint.read(tensors...)
	g.err = cmp.Or(g.err, err)
	return g.floats(values)
}

func (g *fusedGraph) floats(values []float32) string {
	return g.cast(g.Floats(values, int64(len(values))), onnx.Float)
}
