package neural

import (
	"context"
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// The words of ONNX Runtime's arena and of its CUDA calls.
var memoryErrors = []string{
	"Non-zero status code returned while running FusedMatMul node. Name:'FusedMatMul_92' Status Message: " +
		"bfc_arena.cc:376 " +
		"void* onnxruntime::BFCArena::AllocateRawInternal(size_t, " +
		"bool) Failed to allocate memory for requested buffer of size 8388608000",
	"Available memory of 0 is smaller than requested bytes of 262144",
	"CUDA failure 2: out of memory ; GPU=0 ; expr=cudaMalloc((void**)&p, size);",
	"CUBLAS failure 3: CUBLAS_STATUS_ALLOC_FAILED ; GPU=0 ; expr=cublasCreate(&cublas_handle_);",
}

// device echoes each sequence's first token, and fails on a batch with more tokens than it has room for.
type device struct {
	room, failures int
	message        string
}

func (d *device) run(_ context.Context, batch []sequence) ([][]float32, error) {
	if len(batch)*len(batch[0].IDs) > d.room {
		d.failures++
		return nil, errors.New(d.message)
	}
	return convert(batch, func(s sequence) []float32 { return []float32{float32(s.IDs[0])} }), nil
}

func TestBatchShrinksUntilItFitsAndStaysSo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		length := rapid.IntRange(1, 40).Draw(t, "length")
		batch := make([]sequence, rapid.IntRange(2, 300).Draw(t, "rows"))
		for i := range batch {
			batch[i].IDs = slices.Repeat([]int32{int32(i)}, length)
		}
		d := device{room: rapid.IntRange(length, length*len(batch)-1).
			Draw(t, "room"), message: rapid.SampledFrom(memoryErrors).Draw(t, "message")}
		s := shrinking{whole: d.run}
		for _, first := range []bool{true, false} {
			d.failures = 0
			outputs, err := s.run(t.Context(), batch)
			if err != nil ||
				!slices.EqualFunc(outputs, batch, func(o []float32, s sequence) bool { return int32(o[0]) == s.IDs[0] }) {
				t.Fatalf("got %v, %v", outputs, err)
			}
			if first != (d.failures > 0) || s.tokens < d.room/2 {
				t.Fatalf("%d failures, and batches of %d tokens", d.failures, s.tokens)
			}
		}
	})
}

func TestFailuresThatNoSmallerBatchMends(t *testing.T) {
	batch := slices.Repeat([]sequence{{IDs: make([]int32, 9)}}, 4)
	full := device{room: 8, message: memoryErrors[0]}
	_, err := (&shrinking{whole: full.run}).run(t.Context(), batch)
	checkError(t, err, "too little free memory for even one input of 9 tokens")

	broken := device{message: "CUDA failure 700: an illegal memory access was encountered"}
	_, err = (&shrinking{whole: broken.run}).run(t.Context(), batch)
	if err == nil || err.Error() != broken.message || broken.failures != 1 {
		t.Errorf("%d tries gave %v", broken.failures, err)
	}
}
