package model

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"parascope/internal/model/onnx"
)

// export is a network in an .onnx file, which is run as it is.
type export struct {
	file     string
	path     string
	cfg      *config
	summary  *onnx.Summary
	external map[string]string // the path of each file of external data, by the graph's name for it

	feeds                   []Feed
	fixedBatch, fixedLength int
	output                  Output
}

var inputRoles = map[string]Role{
	"input_ids": TokenIDs, "input_word_ids": TokenIDs, "ids": TokenIDs,
	"token_type_ids": TokenTypes, "segment_ids": TokenTypes, "input_type_ids": TokenTypes,
	"attention_mask": Mask, "input_mask": Mask, "mask": Mask,
	"position_ids": Positions,
}

func openExport(f *folder, cfg *config, file string) (*export, error) {
	e := &export{file: file, path: f.use(file), cfg: cfg, external: map[string]string{}}
	var err error
	if e.summary, err = onnx.Inspect(e.path); err != nil {
		return nil, f.damaged(file, err)
	}
	if err := e.checkExternalData(f); err != nil {
		return nil, err
	}
	return e, e.matchInputs()
}

func (e *export) checkExternalData(f *folder) error {
	needed := map[string]int64{}
	for _, at := range e.summary.External {
		needed[at.Location] = max(needed[at.Location], at.Offset+at.Length)
	}
	for _, location := range slices.Sorted(maps.Keys(needed)) {
		name, err := f.followFile(e.file, path.Dir(e.file), location)
		if err != nil {
			return err
		}
		e.external[location] = f.use(name)
		info, err := os.Stat(f.path(name))
		if size := needed[location]; err == nil && info.Size() < size {
			err = fmt.Errorf("the file is truncated: it has %d bytes of the %d that %s needs", info.Size(), size, e.file)
		}
		if err != nil {
			return f.damaged(name, err)
		}
	}
	return nil
}

func (e *export) matchInputs() error {
	for _, in := range e.summary.Inputs {
		name, _, _ := strings.Cut(in.Name, ":") // TensorFlow's exports say input_ids:0
		role, known := inputRoles[name]
		types := []onnx.Type{onnx.Int64, onnx.Int32}
		if role == Mask {
			types = append(types, onnx.Float, onnx.Bool)
		}
		switch {
		case !known:
			return fmt.Errorf("%s takes the input %q, but only input_ids, attention_mask, "+
				"token_type_ids and position_ids can be fed. "+
				"Export a text encoder with those names: %s", e.file, in.Name, exportCommand)
		case !slices.Contains(types, in.Type):
			return fmt.Errorf("%s takes %s as %v. Export it with int64 or int32 inputs", e.file, in.Name, in.Type)
		case len(in.Dims) == 2:
			e.fixedBatch, e.fixedLength = max(e.fixedBatch, int(in.Dims[0])), max(e.fixedLength, int(in.Dims[1]))
		case len(in.Dims) != 0:
			return fmt.Errorf("%s takes %s with %d dimensions. Export it with inputs shaped [batch, length]",
				e.file, in.Name, len(in.Dims))
		}
		e.feeds = append(e.feeds, Feed{in.Name, role, in.Type})
	}
	const maxFixedTokens = 1 << 20
	switch {
	case e.input(TokenIDs) == "":
		return fmt.Errorf("%s does not take input_ids, so it is no text encoder. Export one: %s", e.file, exportCommand)
	case e.fixedLength > 0 && e.input(Mask) == "":
		return fmt.Errorf("%s takes exactly %d tokens and no attention_mask, so padding would change its scores. "+
			"Export it with a mask or a free length",
			e.file, e.fixedLength)
	case max(e.fixedBatch, 1) > maxFixedTokens/max(e.fixedLength, 512):
		return fmt.Errorf("%s fixes its inputs at the shape [%d, %d], which is too large. "+
			"Export it with a free batch size and length",
			e.file, e.fixedBatch, e.fixedLength)
	}
	return nil
}

func (e *export) input(role Role) string {
	for _, feed := range e.feeds {
		if feed.Role == role {
			return feed.Name
		}
	}
	return ""
}

// findOutput returns the output of the given rank that has the first of the names, in order.
func (e *export) findOutput(rank int, names ...string) (onnx.Value, bool) {
	for _, name := range names {
		for _, out := range e.summary.Outputs {
			if out.Name == name && (len(out.Dims) == rank || len(out.Dims) == 0) {
				return out, true
			}
		}
	}
	return onnx.Value{}, false
}

// maxLabels tells logits from embeddings in an output whose name says neither.
const maxLabels = 16

func (e *export) logits() (onnx.Value, bool) {
	if out, ok := e.findOutput(2, "logits"); ok {
		return out, true
	}
	out := e.summary.Outputs[0]
	if len(out.Dims) != 2 || strings.Contains(out.Name, "embed") || strings.HasSuffix(out.Name, "_logits") {
		return out, false
	}
	return out, out.Dims[1] <= maxLabels && (out.Dims[1] > 0 || e.cfg.saysClassifier())
}

func (e *export) sentenceEmbedding() (onnx.Value, bool) {
	return e.findOutput(2, "sentence_embedding", "sentence_embeddings", "embeddings", "embedding")
}

func (e *export) tokenEmbeddings() (onnx.Value, bool) {
	if out, ok := e.findOutput(3, "last_hidden_state", "token_embeddings"); ok {
		return out, true
	}
	// An unnamed output counts if it has the hidden size, which a tagger's or a language model's logits have not.
	out := e.summary.Outputs[0]
	return out, len(out.Dims) == 3 && out.Name != "logits" && e.cfg.Hidden > 0 && out.Dims[2] == int64(e.cfg.Hidden)
}

func (e *export) naturalKind() Kind {
	if _, ok := e.logits(); ok {
		return CrossEncoder
	}
	if e.cfg.saysClassifier() {
		return "" // a classifier that lost its head in the export
	}
	return BiEncoder
}

func (e *export) useHead(*Model, *sentenceSettings) (int, error) {
	out, ok := e.logits()
	if !ok {
		_, pooled := e.sentenceEmbedding()
		if _, perToken := e.tokenEmbeddings(); pooled || perToken {
			return 0, noHead(e.cfg)
		}
		return 0, e.unusableOutputs("logits shaped [batch, labels]", "text-classification")
	}
	if last := e.summary.Producers[out.Name]; last == "Softmax" || last == "Sigmoid" {
		return 0, fmt.Errorf("%s gives probabilities in %q, not logits. Export it without the final %s",
			e.file, out.Name, last)
	}
	err := e.use(out, false, cmp.Or(len(e.cfg.ID2Label), e.cfg.NumLabels, 2))
	return e.output.Width, err
}

func (e *export) useEmbeddings(s *sentenceSettings) (bool, error) {
	tokens, perToken := e.tokenEmbeddings()
	hidden := e.cfg.Hidden
	if perToken && len(tokens.Dims) == 3 {
		hidden = cmp.Or(int(tokens.Dims[2]), hidden)
	}
	if out, ok := e.sentenceEmbedding(); ok {
		return true, e.use(out, false, s.width(hidden))
	}
	if !perToken {
		return false, e.unusableOutputs("last_hidden_state or sentence_embedding", "feature-extraction")
	}
	return false, e.use(tokens, true, hidden)
}

func (e *export) unusableOutputs(wanted, task string) error {
	var outputs []string
	for _, out := range e.summary.Outputs {
		outputs = append(outputs, fmt.Sprintf("%s with %d dimensions", out.Name, len(out.Dims)))
	}
	return fmt.Errorf("%s gives %s, but scoring needs %s. Export it again: %s --task %s",
		e.file, strings.Join(outputs, " and "), wanted, exportCommand, task)
}

// use selects an output. Its width is the declared one, or else what the folder's settings imply.
func (e *export) use(out onnx.Value, perToken bool, implied int) error {
	e.output = Output{Name: out.Name, Type: out.Type, PerToken: perToken, Width: implied}
	if len(out.Dims) > 0 {
		e.output.Width = cmp.Or(int(out.Dims[len(out.Dims)-1]), implied)
	}
	const maxWidth = 1 << 16
	switch {
	case !slices.Contains([]onnx.Type{onnx.Float, onnx.Float16, onnx.BFloat16, onnx.Double}, out.Type):
		return fmt.Errorf("%s gives %s as %v. Export it with floating-point outputs", e.file, out.Name, out.Type)
	case e.output.Width <= 0 || e.output.Width > maxWidth:
		return fmt.Errorf("%s declares no usable width for its output %s. Put the model's %s beside its tokenizer",
			e.file, out.Name, configFile)
	}
	return nil
}

func (e *export) size() size {
	s := size{
		vocabulary: cmp.Or(int(e.summary.TableRows(e.input(TokenIDs))), e.cfg.Vocabulary),
		positions:  cmp.Or(e.fixedLength, max(e.cfg.Positions-int(e.cfg.firstPosition()), 0)),
		hidden:     max(e.cfg.Hidden, 0),
		layers:     max(e.cfg.Layers, 0),
	}
	if e.output.PerToken {
		s.hidden = e.output.Width
	}
	if input := e.input(TokenTypes); input != "" {
		s.tokenTypes = cmp.Or(int(e.summary.TableRows(input)), e.cfg.TokenTypes)
	}
	for _, elements := range e.summary.WeightTypes {
		s.parameters += max(elements, 0)
	}
	// ALBERT stores one layer and runs it many times, so the config knows better than the file where it can.
	s.layerParameters = layerParameters(s.layers, s.hidden, max(e.cfg.Intermediate, 0))
	if s.layerParameters <= 0 {
		s.layerParameters = s.parameters
	}
	return s
}

// batchwideOperators quantize with one scale for the whole batch.
var batchwideOperators = []string{
	"DynamicQuantizeLinear", "DynamicQuantizeMatMul", "DynamicQuantizeLSTM", "MatMulNBits",
}

func (e *export) graph(*Model, Form) (Graph, error) {
	has := func(operator string) bool { return e.summary.Operators[operator] }
	g := Graph{
		Path: e.path, Feeds: e.feeds, Output: e.output,
		FixedBatch: e.fixedBatch, FixedLength: e.fixedLength,
		Masked:     e.input(Mask) != "",
		OneAtATime: slices.ContainsFunc(batchwideOperators, has),
		Precision:  "fp32",
		Summary:    "the model's own " + e.file,
	}
	switch types := e.summary.WeightTypes; {
	case g.OneAtATime || has("QuantizeLinear") || has("DequantizeLinear"):
		g.Precision = "quantized"
	case types[onnx.Float16] > types[onnx.Float]:
		g.Precision = "fp16"
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(e.external)), isLink) {
		return g, e.followLinks(&g)
	}
	return g, nil
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// followLinks has the graph name the files that its links lead to.
func (e *export) followLinks(g *Graph) error {
	dir, locations, err := locateData(e.external)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(e.path)
	if err == nil {
		data, err = onnx.Relocate(data, locations)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", e.file, withoutPath(err))
	}
	g.Path, g.Data, g.DataDir = "", data, dir
	return nil
}
