package neural

import (
	"context"
	"fmt"
	"regexp"
	"sync"
)

// outOfMemory matches how ONNX Runtime's arena, CUDA, cuBLAS and cuDNN say it. The C API gives all one error code.
var outOfMemory = regexp.MustCompile(
	`Failed to allocate memory|Available memory of \d+ is smaller|out of memory|_ALLOC_FAILED|_ALLOCATION_FAILED`)

// runner returns a graph's output for each sequence of a batch.
type runner func(context.Context, []sequence) ([][]float32, error)

// shrinking runs batches in smaller parts once one has exhausted the memory, for as long as the process lives.
type shrinking struct {
	whole runner

	mu     sync.Mutex
	tokens int // the most in a part, padding included, or 0 while all have fitted
}

// run takes a batch whose first sequence is its longest.
func (s *shrinking) run(ctx context.Context, batch []sequence) ([][]float32, error) {
	outputs := make([][]float32, 0, len(batch))
	for len(batch) > 0 {
		length := max(len(batch[0].IDs), 1)
		rows := s.fitting(len(batch), length)
		part, err := s.whole(ctx, batch[:rows])
		switch {
		case err == nil:
			outputs, batch = append(outputs, part...), batch[rows:]
		case !outOfMemory.MatchString(err.Error()):
			return nil, err
		case rows == 1:
			return nil, fmt.Errorf("the device has too little free memory for even one input of %d tokens. "+
				"Stop what else uses it, or use fp16, a shorter maximum length or a smaller model: %w", length, err)
		default:
			s.lowerTo(rows * length / 2)
		}
	}
	return outputs, nil
}

func (s *shrinking) fitting(rows, length int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tokens == 0 {
		return rows
	}
	return min(rows, max(s.tokens/length, 1))
}

func (s *shrinking) lowerTo(tokens int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tokens == 0 || tokens < s.tokens {
		s.tokens = tokens
	}
}
