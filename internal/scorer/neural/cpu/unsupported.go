//go:build !amd64 && !arm64

package cpu

import (
	"context"

	"parascope/internal/model"
)

// Network cannot be loaded on this architecture.
type Network struct{}

// Load returns the error of Check.
func Load(*model.Weights, bool, string, int) (*Network, error) { return nil, Check() }

// Ways has none.
func Ways(bool) []string { return nil }

// FastestWay has none either.
func FastestWay(bool) string { return "" }

// Run returns the error of Check.
func (*Network) Run(context.Context, []Input) ([][]float32, error) { return nil, Check() }
