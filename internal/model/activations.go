package model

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
