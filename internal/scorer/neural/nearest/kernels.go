//go:build amd64 || arm64

package nearest

import (
	"parascope/internal/scorer/neural/cpu"
	"parascope/internal/scorer/neural/kernels"
)

// onKernels takes a block for the weights of a linear layer.
type onKernels struct {
	weights    []float32
	block      *kernels.Linear
	strip, out kernels.Matrix
}

func newMultiplier(width int) multiplier {
	if cpu.Check() != nil {
		return newPortable(width)
	}
	return &onKernels{
		weights: make([]float32, blockSize*width),
		strip:   kernels.NewMatrix(stripRows, width), out: kernels.NewMatrix(stripRows, blockSize),
	}
}

func (k *onKernels) setBlock(block unitVectors) {
	count, width := len(block.vectors), k.strip.Columns
	for row := range count {
		block.copyTo(k.weights[row*width:], row)
	}
	k.block = kernels.NewLinear(k.weights[:count*width], make([]float32, count))
}

func (k *onKernels) multiply(strip unitVectors) func(int) []float32 {
	for row := range strip.vectors {
		strip.copyTo(k.strip.Row(row), row)
	}
	k.block.Apply(k.out, k.strip.RowsFrom(0, len(strip.vectors)), kernels.Identity, nil)
	return k.out.Row
}
