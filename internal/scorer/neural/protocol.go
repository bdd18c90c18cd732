package neural

import (
	"parascope/internal/model"
	"parascope/internal/scorer"
	"parascope/internal/scorer/neural/nvidia"
)

// The parent writes one loadRequest and then scoreRequests to the child's standard input, as gob. The child answers
// on its standard output with one loadReply and then scoreReplies, in the order in which they finish.

type loadRequest struct {
	Library string
	CUDA    bool
	GPU     int
	// OnlyDescribeGPU asks the driver about the GPU, and loads nothing else.
	OnlyDescribeGPU bool
	// NVIDIALibraries are those that the CUDA provider needs.
	NVIDIALibraries []string
	// Half asks for the graph in fp16.
	Half bool
	// Padded asks for large batches that mix lengths, where the graph has a mask.
	Padded  bool
	Threads int
	Graph   model.Graph
	// Weights, if set, is run by the built-in engine in place of Graph.
	Weights *model.Weights
	Int8    bool
	Readout model.Readout
	// Samples are inputs of one length, on which the graph is tried.
	Samples   []sequence
	MaxLength int
}

type loadReply struct {
	Error   string
	Version string // of ONNX Runtime
	// OneAtATime says that the graph's outputs depend on the batch, so inputs never share one.
	OneAtATime bool
	// PaddingShows says that padding changed an output despite the mask, so batches hold one exact length.
	PaddingShows bool
	GPU          nvidia.GPU
}

// sequence is one tokenized input.
type sequence struct {
	IDs   []int32
	Types []int32 // nil for all zeros
}

type scoreRequest struct {
	ID uint64
	// Cancel stops the earlier request with this ID.
	Cancel bool
	// Sequences are distinct. A cross-encoder scores each of them.
	Sequences []sequence
	// Pairs index Sequences. A bi-encoder scores each of them.
	Pairs []scorer.Input
}

type scoreReply struct {
	ID uint64
	// Scores has a NaN wherever the model's output was NaN or infinite.
	Scores []float64
	Error  string
}
