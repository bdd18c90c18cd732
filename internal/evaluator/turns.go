package evaluator

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// turnLength is shorter than a shard, so a turn is the shards that a run has in hand.
const turnLength = time.Second

// patience is how long a job may keep the CPU to itself. After that it goes on beside the others, so that a model
// that hangs does not hold them up until its deadline.
var patience = 20 * time.Second

// turns gives the CPU to one run at a time, in the order of asking.
type turns struct {
	length  time.Duration
	seat    chan struct{}
	waiting atomic.Int32
}

func newTurns(length time.Duration) *turns {
	return &turns{length: length, seat: make(chan struct{}, 1)}
}

// turn lasts while a run has jobs in it. Once it is over its length and others wait, no more may join.
type turn struct {
	ends time.Time

	mu   sync.Mutex
	jobs int
}

// place is a run's place in line. Its jobs line up together.
type place struct {
	mu   sync.Mutex
	turn *turn
}

// take waits until a job may use the CPU, and returns what it calls when it is done with it.
func (t *turns) take(ctx context.Context, own *place) (done func(), err error) {
	own.mu.Lock()
	defer own.mu.Unlock()
	if own.turn == nil || !own.turn.join(t.waiting.Load() > 0) {
		t.waiting.Add(1)
		defer t.waiting.Add(-1)
		select {
		case t.seat <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		own.turn = &turn{ends: time.Now().Add(t.length), jobs: 1}
	}
	joined := own.turn
	leave := sync.OnceFunc(func() {
		if joined.leave() {
			<-t.seat
		}
	})
	overdue := time.AfterFunc(patience, leave)
	return func() { overdue.Stop(); leave() }, nil
}

func (t *turn) join(othersWait bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.jobs == 0 || othersWait && time.Now().After(t.ends) {
		return false
	}
	t.jobs++
	return true
}

// leave reports true to the last job of the turn.
func (t *turn) leave() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.jobs--
	return t.jobs == 0
}
