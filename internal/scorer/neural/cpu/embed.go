//go:build amd64 || arm64

package cpu

import (
	"fmt"
	"slices"
	"sync"

	"parascope/internal/scorer/neural/kernels"
)

// part is one of the two vectors whose sum embeds a token: its word's, or that of its position and type.
type part struct{ word, position, tokenType int32 }

const noWord = -1

func (in Input) parts(token int) (word, place part) {
	return part{word: in.IDs[token]}, part{noWord, in.Positions[token], in.Types[token]}
}

// read reports false if the model has no such vector. It may overwrite spare.
func (n *Network) read(p part, vector, spare []float32) bool {
	switch {
	case p.word != noWord:
		return n.words.ReadRow(vector, int(p.word))
	case n.positions != nil && !n.positions.ReadRow(vector, int(p.position)):
		return false
	case n.tokenTypes == nil:
		return true
	}
	known := n.tokenTypes.ReadRow(spare, int(p.tokenType))
	for i, v := range spare {
		vector[i] += v
	}
	return known
}

func (n *Network) embed(w *workspace, batch []Input) error {
	w.words.Clear() // of any NaN that an earlier batch left
	w.positions.Clear()
	row := 0
	for _, in := range batch {
		for token := range in.IDs {
			word, place := in.parts(token)
			if !n.read(place, w.positions.Row(row), w.words.Row(row)) || !n.read(word, w.words.Row(row), nil) {
				return fmt.Errorf("the model has no embedding for token %d of type %d at position %d. "+
					"Check that its tokenizer and its weights belong together", word.word, place.tokenType, place.position)
			}
			row++
		}
	}
	if n.rawSum {
		w.words.CopyTo(w.sum)
	}
	n.embeddingNorm.AddAndMeasure(w.words, w.positions, w.inverses)
	if n.preNorm && !n.rawSum {
		w.words.CopyTo(w.sum)
	}
	if n.projection != nil {
		n.projection.Apply(w.x, w.words, kernels.Identity, &w.scratch)
	}
	return nil
}

// productCacheBytes holds 14,000 words of a MiniLM, or 7,000 of a BERT-base.
// The first to come are mostly the frequent ones.
var productCacheBytes = 64 << 20

// productCache gives the first layer's queries, keys and values with few products. Normalization is linear but for
// dividing by the deviation, so each part of an embedding is multiplied alone, and kept.
// Kept or not, it has the same bits.
type productCache struct {
	linear *kernels.Linear // without a bias
	scale  []float32       // of the normalization
	offset []float32       // what its shift and the bias add

	mu       sync.Mutex
	products map[part][]float32
}

func newProductCache(weights, bias, scale, shift []float32, pack packing) *productCache {
	c := &productCache{
		linear: pack(weights, make([]float32, len(bias))), scale: scale, offset: bias, products: map[part][]float32{},
	}
	for output := range bias {
		sum := float64(bias[output])
		for i, weight := range weights[output*len(shift):][:len(shift)] {
			sum += float64(weight) * float64(shift[i])
		}
		c.offset[output] = float32(sum)
	}
	return c
}

func (n *Network) cachedQueryKeyValue(w *workspace, c *productCache, batch []Input) {
	products, missing := c.find(batch)
	for some := range slices.Chunk(missing, w.x.Rows) {
		centred := w.y.RowsFrom(0, len(some))
		for row, p := range some {
			n.read(p, centred.Row(row), w.attended.Row(0)[:n.hidden]) // embed has found it
			c.centre(centred.Row(row))
		}
		c.linear.Apply(w.queryKeyValue, centred, kernels.Identity, &w.scratch)
		for row, p := range some {
			products[p] = slices.Clone(w.queryKeyValue.Row(row))
			c.keep(p, products[p])
		}
	}
	row := 0
	for _, in := range batch {
		for token := range in.IDs {
			word, place := in.parts(token)
			kernels.AddAndScale(w.queryKeyValue.Row(row), products[word], products[place], w.inverses[row], c.offset)
			row++
		}
	}
}

// find returns the products of a batch's parts, and the parts whose products are nil there.
func (c *productCache) find(batch []Input) (products map[part][]float32, missing []part) {
	c.mu.Lock()
	defer c.mu.Unlock()
	products = make(map[part][]float32, 512)
	for _, in := range batch {
		for token := range in.IDs {
			word, place := in.parts(token)
			for _, p := range [2]part{word, place} {
				if _, seen := products[p]; !seen {
					if products[p] = c.products[p]; products[p] == nil {
						missing = append(missing, p)
					}
				}
			}
		}
	}
	return products, missing
}

func (c *productCache) keep(p part, product []float32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.products) < productCacheBytes/(4*len(product)) {
		c.products[p] = product
	}
}

func (c *productCache) centre(vector []float32) {
	var sum float64
	for _, v := range vector {
		sum += float64(v)
	}
	mean := float32(sum / float64(len(vector)))
	for i, v := range vector {
		vector[i] = (v - mean) * c.scale[i]
	}
}
