package model

import "parascope/internal/onnx"

// activation adds a bias and then a nonlinearity.
type activation func(b *onnx.Builder, x, bias string) string

// activations is keyed by the names that transformers gives them.
var activations = map[string]activation{
	"gelu":              fusedActivation("BiasGelu"),
	"gelu_python":       fusedActivation("BiasGelu"),
	"gelu_new":          fusedActivation("FastGelu"),
	"gelu_fast":         fusedActivation("FastGelu"),
	"gelu_pytorch_tanh": fusedActivation("FastGelu"),
	"relu":              plainActivation("Relu"),
	"tanh":              plainActivation("Tanh"),
	"silu":              swish,
	"swish":             swish,
}

func fusedActivation(operator string) activation {
	return func(b *onnx.Builder, x, bias string) string { return b.Op(onnx.Microsoft+operator, []string{x, bias}) }
}

func plainActivation(operator string) activation {
	return func(b *onnx.Builder, x, bias string) string {
		return b.Op(operator, []string{b.Op("Add", []string{x, bias})})
	}
}

func swish(b *onnx.Builder, x, bias string) string {
	x = b.Op("Add", []string{x, bias})
	return b.Op("Mul", []string{x, b.Op("Sigmoid", []string{x})})
}
