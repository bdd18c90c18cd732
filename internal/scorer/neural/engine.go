package neural

import (
	"context"
	"math"
	"slices"

	ort "github.com/yalue/onnxruntime_go"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"parascope/internal/model"
)

// cudaWorkers lets one batch be laid out and read back while another runs.
const cudaWorkers = 2

// engine scores tokenized inputs, inside the child.
type engine struct {
	batches    runner
	width      int // of an output
	readout    model.Readout
	batching   batching
	workers    int
	embeddings *embeddingCache

	// A request holds turn while it hands its batches to free workers. So requests are served in order, and the next
	// one takes each worker that the last batches of this one leave idle.
	turn, idle *semaphore.Weighted
}

func (e *engine) load(request loadRequest) (loadReply, error) {
	e.readout, e.workers, e.embeddings = request.Readout, request.Threads, newEmbeddingCache(embeddingCacheBytes)
	use := e.useSession
	if request.Weights != nil {
		use = e.useBuiltin
	}
	reply, err := use(request)
	e.turn, e.idle = semaphore.NewWeighted(1), semaphore.NewWeighted(int64(e.workers))
	return reply, err
}

// useSession has ONNX Runtime run the batches, in the largest that the graph proves to take.
func (e *engine) useSession(request loadRequest) (loadReply, error) {
	s, err := openSession(request)
	if err != nil {
		return loadReply{}, err
	}
	g := request.Graph
	e.batches, e.width = (&shrinking{whole: s.run}).run, g.Output.Width
	e.batching = batching{tokens: cpuBatchTokens, rows: g.FixedBatch, fixedLength: g.FixedLength}
	if request.Padded {
		e.batching.tokens = paddedBatchTokens
		if request.Half {
			e.batching.tokens *= 2
		}
	}
	if request.CUDA {
		e.workers = cudaWorkers
	}

	independent, err := s.ignoresBatch(request.Samples)
	if err != nil {
		return loadReply{}, err
	}
	oneAtATime := g.OneAtATime || !independent && !request.CUDA && !request.Half
	reply := loadReply{Version: ort.GetVersion(), OneAtATime: oneAtATime}
	if oneAtATime {
		e.batching.rows = 1
	} else if request.Padded && g.Masked {
		if e.batching.mixLengths, err = s.ignoresPadding(request.Samples[0], request.MaxLength); err != nil {
			return loadReply{}, err
		}
		if !e.batching.mixLengths {
			reply.PaddingShows, s.graph.LengthStep = true, 0
		}
	}
	return reply, nil
}

func (e *engine) score(ctx context.Context, request scoreRequest) ([]float64, error) {
	if len(request.Pairs) > 0 {
		return e.compare(ctx, request.Sequences, request.Pairs)
	}
	scores := make([]float64, len(request.Sequences))
	err := e.run(ctx, request.Sequences, func(i int, logits []float64) {
		scores[i] = math.NaN()
		if allFinite(logits) {
			scores[i] = e.readout.Score(logits)
		}
	})
	return scores, err
}

// run calls done, from several goroutines, with the logits or the embedding of each sequence.
func (e *engine) run(ctx context.Context, sequences []sequence, done func(i int, vector []float64)) error {
	batches := e.batching.split(sequences, e.workers)
	if err := e.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	group, running := errgroup.WithContext(ctx)
	for _, indexes := range batches {
		if e.idle.Acquire(running, 1) != nil {
			break
		}
		group.Go(func() error {
			defer e.idle.Release(1)
			outputs, err := e.batches(running, convert(indexes, func(i int) sequence { return sequences[i] }))
			for row, output := range outputs {
				done(indexes[row], e.readout.Vector(output, e.width))
			}
			return err
		})
	}
	e.turn.Release(1)
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func allFinite(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
}
