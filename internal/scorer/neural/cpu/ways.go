//go:build amd64 || arm64

package cpu

import (
	"slices"
	"time"

	"parascope/internal/scorer/neural/kernels"
)

// Ways names this CPU's ways to multiply.
func Ways(inInt8 bool) (names []string) {
	for _, way := range kernels.Ways(inInt8) {
		names = append(names, way.Name)
	}
	return names
}

// FastestWay times each on a small layer. The best of many short turns holds on a busy machine too.
func FastestWay(inInt8 bool) string {
	const rows, width, turns = 96, 384, 30
	in, out, scratch := kernels.NewMatrix(rows, width), kernels.NewMatrix(rows, width), &kernels.Scratch{}
	weights := slices.Repeat([]float32{0.5, -0.25}, width*width/2)
	for row := range rows {
		copy(in.Row(row), weights)
	}
	var layers []*kernels.Linear
	for _, way := range kernels.Ways(inInt8) {
		layers = append(layers, way.Pack(weights, weights[:width]))
	}
	fastest, least := 0, time.Hour
	for range turns {
		for i, layer := range layers {
			began := time.Now()
			layer.Apply(out, in, kernels.Identity, scratch)
			if took := time.Since(began); took < least {
				fastest, least = i, took
			}
		}
	}
	return Ways(inInt8)[fastest]
}
