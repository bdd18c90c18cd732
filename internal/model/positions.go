package model

import "math"

// The tables here have a value for each distance from a query to a key, from 1-length to length.

// Frequencies returns the angle by which each pair of a head's values turns from one position to the next.
func (w *Weights) Frequencies(base float64) []float32 {
	frequencies := make([]float32, w.HeadSize/2)
	for i := range frequencies {
		frequencies[i] = 1 / float32(math.Pow(base, float64(float32(2*i)/float32(w.HeadSize))))
	}
	return frequencies
}

// Reach returns a bias that shuts out the keys that a layer may not attend to, or nil if there are none.
func (w *Weights) Reach(window, length int) []float32 {
	if window == 0 && !w.Causal {
		return nil
	}
	const shut = -30000 // fits fp16, even beside the mask of the padding
	bias := make([]float32, 2*length)
	for i := range bias {
		if distance := i + 1 - length; w.Causal && distance > 0 || window > 0 && max(distance, -distance) > window {
			bias[i] = shut
		}
	}
	return bias
}

// Rows returns the row of the table for each distance.
func (d *Distances) Rows(length int) []int64 {
	span, middle := rows(d.Table)/2, d.Buckets/2
	// In float32, as in PyTorch, since a distance at the edge of a bucket could otherwise fall into the next.
	logarithm := func(distance int) float32 { return float32(math.Log(float64(float32(distance) / float32(middle)))) }
	indexes := make([]int64, 2*length)
	for i := range indexes {
		back := length - 1 - i // the table counts from the key to the query
		if far := max(back, -back); middle > 0 && far > middle {
			steps := float32(logarithm(far)/logarithm(d.Farthest-1)) * float32(middle-1)
			back = back / far * (middle + int(math.Ceil(float64(steps))))
		}
		indexes[i] = int64(min(max(back+span, 0), 2*span-1))
	}
	return indexes
}
