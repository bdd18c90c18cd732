package model

import (
	"fmt"
	"math"
	"slices"

	"parascope/internal/model/onnx"
)

// attendByPosition is attention for the families that tell positions apart within it. Nothing here starts from a
// tensor's shape, which ONNX Runtime would leave to the CPU.
func (g *fusedGraph) attendByPosition(l Layer, x string) string {
	query, key := g.turn(g.linear(x, l.Query), l.QueryNorm, l), g.turn(g.linear(x, l.Key), l.KeyNorm, l)
	bias := g.once(fmt.Sprint("reach ", l.Window), func() string {
		reach := g.Reach(l.Window, g.length)
		if reach == nil {
			return ""
		}
		entries := g.Op("Add", g.keyDistances(), g.Scalar(int64(g.length-1)))
		return g.Op("Unsqueeze", g.Op("Gather", g.floats(reach), entries), g.Ints(0, 1))
	})
	if l.DistanceKey.Weight.Exists() {
		bias = g.add(bias, g.distanceTerm(query, l.DistanceKey, 1))
	}
	if l.DistanceQuery.Weight.Exists() {
		bias = g.add(bias, g.distanceTerm(key, l.DistanceQuery, 0))
	}
	settings := slices.Concat(
		onnx.IntAttribute("num_heads", int64(g.Heads)),
		onnx.FloatAttribute("scale", float64(g.Scale)),
	)
	return g.OpWith(onnx.Microsoft+"MultiHeadAttention", settings,
		query, g.shareOut(key), g.shareOut(g.linear(x, l.Value)), "", g.lengths, bias)
}

func (g *fusedGraph) byHead(x string) string { return g.reshape(x, 0, 0, -1, int64(g.HeadSize)) }

// turn normalizes each head of the queries or the keys, and rotates it by its position, where the layer does.
func (g *fusedGraph) turn(x string, norm Affine, l Layer) string {
	if norm.Weight.Exists() {
		x = g.reshape(g.normalize(g.byHead(x), norm), 0, 0, -1)
	}
	if l.RotaryBase == 0 {
		return x
	}
	of := func(function string) string {
		return g.once(fmt.Sprint(function, l.RotaryBase), func() string {
			positions := g.Op("Unsqueeze", g.castTo(g.columns(), onnx.Float), g.Ints(1))
			angles := g.Op("Mul", positions, g.Floats(g.Frequencies(l.RotaryBase), int64(g.HeadSize/2)))
			return g.cast(g.Op(function, angles), onnx.Float)
		})
	}
	return g.Op(onnx.Microsoft+"RotaryEmbedding", x, g.Ints(0), of("Cos"), of("Sin"))
}

// shareOut repeats each key or value for the heads that share it.
func (g *fusedGraph) shareOut(x string) string {
	if g.KeyHeads == g.Heads {
		return x
	}
	owners := make([]int64, g.Heads)
	for head := range owners {
		owners[head] = int64(head * g.KeyHeads / g.Heads)
	}
	return g.reshape(g.OpWith("Gather", onnx.IntAttribute("axis", 2), g.byHead(x), g.Ints(owners...)), 0, 0, -1)
}

func (g *fusedGraph) columns() string {
	return g.once("columns", func() string { return g.castTo(g.feed("columns", Columns), onnx.Int64) })
}

// keyDistances has a row for each query.
func (g *fusedGraph) keyDistances() string {
	return g.once("distances", func() string {
		return g.Op("Sub", g.columns(), g.Op("Unsqueeze", g.columns(), g.Ints(1)))
	})
}

// distanceTerm multiplies each query or key by the embedding of its distance to every other token. It takes the
// products for the 2 × length distances that occur, and picks from those. The tokens of x run along the rows of the
// result if spread is 1, and along its columns if it is 0.
func (g *fusedGraph) distanceTerm(x string, project Affine, spread int64) string {
	d, heads := g.Distances, int64(g.Heads)
	last := g.once("last", func() string { return g.Op("Slice", g.columns(), g.Ints(-1), g.Ints(math.MaxInt32)) })
	occurring := g.once("rows", func() string {
		distances := g.OpWith("Concat", onnx.IntAttribute("axis", 0),
			g.Op("Sub", g.columns(), last), g.Op("Add", g.columns(), g.Scalar(1)))
		return g.Op("Gather", g.Ints(d.Rows(g.length)...), g.Op("Add", distances, g.Scalar(int64(g.length-1))))
	})
	picks := g.once(fmt.Sprint("picks ", spread), func() string {
		starts := g.Op("Mul", g.columns(), g.Op("Mul", g.Op("Add", last, g.Scalar(1)), g.Scalar(2)))
		return g.Op("Add", g.Op("Add", g.keyDistances(), last), g.Op("Unsqueeze", starts, g.Ints(spread)))
	})
	table := g.once("table", func() string {
		if !d.Norm.Weight.Exists() {
			return g.weight(d.Table)
		}
		return g.normalize(g.weight(d.Table), d.Norm)
	})

	// ONNX Runtime works this out once, as it loads the graph.
	projected := g.Op("Mul", g.linear(table, project), g.floats([]float32{g.Scale}))
	projected = g.OpWith("Transpose", onnx.IntsAttribute("perm", 1, 0, 2), g.reshape(projected, 0, heads, -1))

	products := g.OpWith(onnx.Microsoft+"FusedMatMul", transposed,
		g.OpWith("Transpose", onnx.IntsAttribute("perm", 0, 2, 1, 3), g.byHead(x)),
		g.OpWith("Gather", onnx.IntAttribute("axis", 1), projected, occurring))
	return g.OpWith("Gather", onnx.IntAttribute("axis", 2), g.reshape(products, 0, 0, -1), picks)
}
