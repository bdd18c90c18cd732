//go:build amd64 || arm64

package cpu

import (
	"reflect"
	"strings"
	"testing"

	"parascope/internal/model"
	"parascope/internal/model/modeltest"
)

// The scorer's tests hold this package to PyTorch, and to equal bits in any batch.

func loadTiny(t *testing.T, inInt8 bool) *Network {
	t.Helper()
	if err := Check(); err != nil {
		t.Skip(err)
	}
	m, err := model.Open(modeltest.Tiny(t, "bert-bi"), model.Options{})
	if err != nil {
		t.Fatal(err)
	}
	weights, err := m.Weights()
	if err != nil {
		t.Fatal(err)
	}
	n, err := Load(weights, inInt8, Ways(inInt8)[0], 1)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestOutputsDoNotDependOnWhatIsCached(t *testing.T) {
	batch := []Input{
		{IDs: []int32{2, 7, 7, 9, 3}, Types: []int32{0, 0, 0, 1, 1}, Positions: []int32{0, 1, 2, 3, 4}},
		{IDs: []int32{2, 9, 3}, Types: []int32{0, 1, 1}, Positions: []int32{0, 1, 2}},
	}
	defer func(bytes int) { productCacheBytes = bytes }(productCacheBytes)
	for _, inInt8 := range []bool{false, true} {
		var want [][]float32
		for _, kept := range []int{0, 3, 11} {
			n := loadTiny(t, inInt8)
			productCacheBytes = kept * 4 * 3 * n.heads * n.headWidth
			for range 2 {
				got, err := n.Run(t.Context(), batch)
				if want == nil {
					want = got
				}
				if err != nil || !reflect.DeepEqual(got, want) {
					t.Fatalf("int8 %v, with room for %d: other outputs, or %v", inInt8, kept, err)
				}
			}
			if got := len(n.layers[0].cache.products); got != kept {
				t.Errorf("%d products are kept, want %d", got, kept)
			}
		}
	}
}

func TestTokenWithoutAnEmbeddingIsNamed(t *testing.T) {
	n := loadTiny(t, false)
	for _, c := range [][3]int32{{1 << 20, 0, 0}, {-2, 0, 0}, {2, 9, 0}, {2, 0, 1 << 20}} {
		_, err := n.Run(t.Context(), []Input{{IDs: c[:1], Types: c[1:2], Positions: c[2:]}})
		if err == nil || !strings.Contains(err.Error(), "no embedding for token") {
			t.Errorf("token, type and position %v: %v", c, err)
		}
	}
}
