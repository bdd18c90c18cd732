//go:build amd64 || arm64

package cpu

import (
	"cmp"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"parascope/internal/model"
	"parascope/internal/model/safetensors"
	"parascope/internal/scorer/neural/kernels"
)

var activations = map[model.Activation]kernels.Activation{
	model.GELU: kernels.GELU, model.GELUTanh: kernels.GELUTanh, model.ReLU: kernels.ReLU, model.Tanh: kernels.Tanh,
	model.SiLU: kernels.SiLU,
}

// Load lays the weights out for the kernels, on so many threads. With inInt8, the matrices that every token passes are
// rounded to bytes. The rest costs little and stays in fp32. The way is one of Ways.
func Load(w *model.Weights, inInt8 bool, way string, threads int) (*Network, error) {
	if err := Check(); err != nil {
		return nil, err
	}
	n := &Network{
		hidden: w.Hidden, heads: w.Heads, keyHeads: w.KeyHeads, headSize: w.HeadSize, scale: w.Scale,
		expanded: int(w.Layers[0].Expand.Weight.Shape[0]), plain: w.Plain, preNorm: w.PreNorm, rawSum: w.RawSum,
		activation: activations[w.Activation], distanceBias: w.DistanceBias, layers: make([]layer, len(w.Layers)),
	}
	n.lastOnly = w.ReadsLast && (w.Convolution == nil || len(w.Layers) > 1)
	n.headWidth = kernels.RoundUp(n.headSize, kernels.Lanes)

	pack := kernels.Ways(inInt8)[slices.Index(Ways(inInt8), way)].Pack
	var group errgroup.Group
	for worker := range min(threads, len(w.Layers)) {
		group.Go(func() error {
			l := loader{Network: n, epsilon: w.Epsilon, rms: w.RMS}
			for i := worker; i < len(w.Layers); i += threads {
				n.layers[i] = l.layer(w, i, pack)
			}
			return l.err
		})
	}
	group.Go(func() error { return (&loader{Network: n, epsilon: w.Epsilon, rms: w.RMS}).ends(w) })
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("read the model's weights: %w", err)
	}
	n.shareTables(w)
	if len(w.Opening) > 0 {
		return n, n.runOpening(w.Opening)
	}
	return n, nil
}

// loader keeps its first error, so that a whole layer can be asked for before checking.
type loader struct {
	*Network
	epsilon float32
	rms     bool
	buffer  []float32 // the latest matrix
	err     error
}

// ends loads what comes before and after the layers.
func (l *loader) ends(w *model.Weights) error {
	l.words, l.positions, l.tokenTypes = l.table(w.Words), l.table(w.Positions), l.table(w.TokenTypes)
	if c := w.Convolution; c != nil {
		l.convolution = &convolution{l.linear(c.Affine, kernels.NewLinear), c.Span, activations[c.Activation], l.norm(c.Norm)}
	}
	l.embedded, l.embeddingNorm = int(w.Words.Shape[1]), l.norm(w.EmbeddingNorm)
	if w.Projection != nil {
		l.projection = l.linear(*w.Projection, kernels.NewLinear)
	}
	if w.Head != nil {
		l.head = &head{
			hidden: l.linear(w.Head.Hidden, kernels.NewLinear), activation: activations[w.Head.Activation],
			logits: l.linear(w.Head.Logits, kernels.NewLinear), labels: w.Output.Width,
		}
	}
	return l.err
}

type packing func(weights, bias []float32) *kernels.Linear

func (l *loader) layer(all *model.Weights, index int, pack packing) layer {
	w, firstOnly := all.Layers[index], index == len(all.Layers)-1 && !all.Output.PerToken
	if firstOnly {
		pack = kernels.NewLinear
	}
	loaded := layer{
		attentionOut: pack(l.widen(l.matrix(w.AttentionOut.Weight), 1), l.biases(w.AttentionOut)),
		middleNorm:   l.norm(w.MiddleNorm),
		expand:       l.linear(w.Expand, pack),
		contract:     l.linear(w.Contract, pack),
		finalNorm:    l.norm(w.FinalNorm),
		positional:   l.positional(all.Distances, w),
	}
	if w.Gate.Weight.Exists() {
		loaded.gate = l.linear(w.Gate, pack)
	}
	if firstOnly {
		loaded.first = l.firstToken(w)
		return loaded
	}
	weights := l.widen(l.matrix(w.Query.Weight, w.Key.Weight, w.Value.Weight), l.hidden)
	bias := l.widen(l.biases(w.Query, w.Key, w.Value), 1)
	if norm := all.EmbeddingNorm; index == 0 && all.Plain && all.Projection == nil {
		loaded.cache = newProductCache(weights, bias, l.vector(norm.Weight), l.vector(norm.Bias), pack)
	} else {
		loaded.queryKeyValue = pack(weights, bias)
	}
	return loaded
}

func (l *loader) firstToken(w model.Layer) *firstToken {
	first := &firstToken{
		query: kernels.NewLinear(l.widen(l.matrix(w.Query.Weight), l.hidden), l.widen(l.vector(w.Query.Bias), 1)),
	}
	for keys := range slices.Chunk(l.matrix(w.Key.Weight), l.headSize*l.hidden) {
		first.keys = append(first.keys, kernels.NewLinear(transpose(keys, l.hidden), make([]float32, l.hidden)))
	}
	bias := l.vector(w.Value.Bias)
	for values := range slices.Chunk(l.matrix(w.Value.Weight), l.headSize*l.hidden) {
		first.values = append(first.values, kernels.NewLinear(values, bias[:l.headSize]))
		bias = bias[l.headSize:]
	}
	return first
}

func (l *loader) linear(w model.Affine, pack packing) *kernels.Linear {
	return pack(l.matrix(w.Weight), l.biases(w))
}

func (l *loader) norm(w model.Affine) kernels.Norm {
	norm := kernels.NewNorm(l.vector(w.Weight), l.biases(w), l.epsilon)
	if l.rms {
		return norm.Uncentred()
	}
	return norm
}

// biases reads them end to end, with zeros for a layer that has none.
func (l *loader) biases(layers ...model.Affine) (values []float32) {
	for _, w := range layers {
		if w.Bias.Exists() {
			values = append(values, l.vector(w.Bias)...)
		} else {
			values = append(values, make([]float32, w.Weight.Shape[0])...)
		}
	}
	return values
}

// widen pads each head's stretch of values with zeros, from headSize to headWidth units.
func (l *loader) widen(values []float32, unit int) []float32 {
	if l.headWidth == l.headSize {
		return values
	}
	var wider []float32
	for head := range slices.Chunk(values, l.headSize*unit) {
		wider = append(append(wider, head...), make([]float32, (l.headWidth-l.headSize)*unit)...)
	}
	return wider
}

// matrix reads tensors end to end. The result is valid until the next call.
func (l *loader) matrix(tensors ...safetensors.Tensor) []float32 {
	l.buffer = l.read(l.buffer[:0], tensors)
	return l.buffer
}

func (l *loader) vector(tensors ...safetensors.Tensor) []float32 { return l.read(nil, tensors) }

func (l *loader) read(values []float32, tensors []safetensors.Tensor) []float32 {
	values, err := safetensors.AppendFloats(values, tensors...)
	l.err = cmp.Or(l.err, err)
	return values
}

func (l *loader) table(t safetensors.Tensor) *safetensors.Table {
	if !t.Exists() {
		return nil
	}
	table, err := t.Map()
	l.err = cmp.Or(l.err, err)
	return table
}

func transpose(values []float32, columns int) []float32 {
	rows, turned := len(values)/columns, make([]float32, len(values))
	for i, v := range values {
		turned[i%columns*rows+i/columns] = v
	}
	return turned
}
