package model

import (
	"cmp"
	"fmt"
	"path/filepath"

	"parascope/internal/model/onnx"
)

// Graph is all that a runtime needs to load a model and to feed it.
type Graph struct {
	// Path is an .onnx file. If it is empty, Data holds the graph, whose weights stay in files under DataDir.
	Path    string
	Data    []byte
	DataDir string

	Feeds  []Feed
	Output Output

	PadID int32
	// FirstPosition is the position id of the first token. Where it is above zero, the token whose id is one less
	// counts as padding: it has that id as its position, and is not counted.
	FirstPosition int32
	// FixedBatch and FixedLength are the only sizes that the graph takes, or 0 if it takes any.
	FixedBatch, FixedLength int
	// Masked says that the graph ignores padding, so a batch may mix lengths.
	Masked bool
	// LengthStep, if above zero, is what a batch's length should be padded to a multiple of.
	LengthStep int
	// OneAtATime says that inputs would change each other's scores if they shared a batch.
	OneAtATime bool

	Precision string
	Summary   string // in words
}

// Role is what an input of a graph holds.
type Role int

// The roles of inputs, which are shaped [batch, length] unless they say otherwise.
const (
	TokenIDs Role = iota
	TokenTypes
	Positions
	Mask    // 1 for a token and 0 for padding
	Lengths // [batch]: the tokens before the padding
	Spans   // [3 × batch + 2]: the lengths, and then twice over where each row starts and the last one ends
	Columns // [length]: 0, 1, 2 and so on
)

// Feed is an input of a graph.
type Feed struct {
	Name string
	Role Role
	Type onnx.Type
}

// Output is the output of a graph that scores come from.
type Output struct {
	Name     string
	Type     onnx.Type
	PerToken bool // shaped [batch, length, Width], and otherwise [batch, Width]
	Width    int
}

// Form says which of a model's graphs is wanted. An ONNX export has only one.
type Form struct {
	Padded bool // for batches that mix lengths, as on a GPU, and not for those of one exact length
	Half   bool // in fp16, but for the head or the pooling
}

// Graph returns the model's graph in the given form.
func (m *Model) Graph(form Form) (Graph, error) {
	g, err := m.network.graph(m, form)
	g.PadID, g.FirstPosition = m.Text.tokenizer.PadID, m.Text.firstPosition
	return g, err
}

// locateData returns the folder that holds all the files once links are followed, and their paths in it, by the same
// keys. ONNX Runtime refuses external data that a link leads out of its folder, as those of the hub's cache do.
func locateData(files map[string]string) (dir string, locations map[string]string, err error) {
	locations = map[string]string{}
	for key, file := range files {
		target, err := filepath.EvalSymlinks(file)
		if err != nil {
			return "", nil, fmt.Errorf("read %s: %w", filepath.Base(file), withoutPath(err))
		}
		locations[key], dir = target, cmp.Or(dir, filepath.Dir(target))
		for !contains(dir, target) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
	for key, target := range locations {
		rel, err := filepath.Rel(dir, target)
		if err != nil {
			return "", nil, fmt.Errorf("%s lies on another drive than the other weights. Copy them into one folder",
				filepath.Base(files[key]))
		}
		locations[key] = filepath.ToSlash(rel)
	}
	return dir, locations, nil
}
