package model

import "parascope/internal/model/onnx"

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

// addTo adds a bias and then the nonlinearity to a graph.
func (a Activation) addTo(b *onnx.Builder, x, bias string) string {
	if fused, ok := map[Activation]string{GELU: "BiasGelu", GELUTanh: "FastGelu"}[a]; ok {
		return b.Op(onnx.Microsoft+fused, []string{x, bias})
	}
	x = b.Op("Add", []string{x, bias})
	if a == SiLU {
		return b.Op("Mul", []string{x, b.Op("Sigmoid", []string{x})})
	}
	return b.Op(map[Activation]string{ReLU: "Relu", Tanh: "Tanh"}[a], []string{x})
}
