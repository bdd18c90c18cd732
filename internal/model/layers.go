package model

import (
	"errors"

	"parascope/internal/model/safetensors"
)

// Weights is an encoder as plain data, for an engine that runs it without a graph. The tensors stay in their files.
type Weights struct {
	Hidden, Heads int
	Epsilon       float32
	Activation    Activation

	Words, Positions safetensors.Tensor
	TokenTypes       safetensors.Tensor // without a shape if the model has none
	EmbeddingNorm    Affine
	Projection       *Affine // from narrower embeddings to the hidden size
	// DistanceBias has a row for each head: what attention adds for each distance from query to key, with 0 in the middle.
	DistanceBias []float32
	Layers       []Layer
	Head         *Head

	// FirstPosition and Output are as in Graph. Output.PerToken is false if only the first token is read.
	FirstPosition int32
	Output        Output
}

// Affine is the weight and bias of a linear layer or a layer normalization.
type Affine struct{ Weight, Bias safetensors.Tensor }

// Layer is one transformer layer.
type Layer struct {
	Query, Key, Value, AttentionOut, MiddleNorm Affine
	Expand, Contract, FinalNorm                 Affine
}

// Head turns the first token into logits.
type Head struct {
	Hidden, Logits Affine
	Activation     Activation
}

// Weights returns the layers of a model that was read from safetensors.
func (m *Model) Weights() (*Weights, error) {
	e, ok := m.network.(*encoder)
	if !ok {
		return nil, errors.New("an ONNX export has only its graph")
	}
	w := e.Weights
	if e.family.relativeBias {
		w.DistanceBias = e.biasByDistance(m.Description.MaxLength)
	}
	return &w, nil
}

// Describe adds to an engine's summary of itself whether it can skip most of the last layer.
func (w *Weights) Describe(summary string) string {
	if w.Output.PerToken {
		return summary
	}
	return summary + ", last layer for the first token only"
}

// Activation is a nonlinearity.
type Activation string

// The activations.
const (
	GELU     Activation = "gelu"
	GELUTanh Activation = "gelu_pytorch_tanh"
	ReLU     Activation = "relu"
	Tanh     Activation = "tanh"
	SiLU     Activation = "silu"
)

// activations is keyed by the names that transformers gives them.
var activations = map[string]Activation{
	"gelu": GELU, "gelu_python": GELU,
	"gelu_new": GELUTanh, "gelu_fast": GELUTanh, "gelu_pytorch_tanh": GELUTanh,
	"relu": ReLU, "tanh": Tanh, "silu": SiLU, "swish": SiLU,
}
