package neural

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"parascope/internal/scorer/neural/nvidia"
)

// errGaveWay ends the calls of a child that left its GPU to another. They are made again, in its next turn.
var errGaveWay = errors.New("the scoring process gave its GPU to another")

// turns lets one scoring process at a time hold a GPU, among all this user's programs. Whoever is next in line holds
// a second lock. That tells the holder to give way, and keeps it from taking the GPU straight back.
type turns struct {
	path string // of the locks, without their endings
	// A holder gives way once it has been idle, or has had a whole turn. Each change costs a load of a model.
	idle, whole time.Duration
	onWait      func()
}

const turnPoll = 100 * time.Millisecond

func newTurns(gpu nvidia.GPU, notify func(string)) (turns, error) {
	cache, err := os.UserCacheDir()
	dir := filepath.Join(cache, "parascope", "gpus")
	if err != nil || !canLockIn(dir) {
		dir = filepath.Join(os.TempDir(), fmt.Sprint("parascope-gpus-", os.Getuid()))
		if !canLockIn(dir) {
			return turns{}, fmt.Errorf("the GPU's lock cannot be written to the user's cache folder or to %s", dir)
		}
	}
	return turns{path: filepath.Join(dir, gpu.UUID), idle: time.Second, whole: 30 * time.Second, onWait: func() {
		if notify != nil {
			notify(fmt.Sprintf("Waiting for a turn on GPU %d, which another model holds", gpu.Number))
		}
	}}, nil
}

func canLockIn(dir string) bool {
	if os.MkdirAll(dir, 0o700) != nil {
		return false
	}
	trial, err := os.CreateTemp(dir, "")
	return err == nil && errors.Join(trial.Close(), os.Remove(trial.Name())) == nil
}

// launch waits for a turn, and starts a child that keeps the GPU until it ends or gives way.
func (t turns) launch(ctx context.Context, start func(context.Context) (*loadedModel, error)) (*loadedModel, error) {
	held, err := t.take(ctx)
	if err != nil {
		return nil, err
	}
	n, err := start(ctx)
	if err != nil {
		return nil, errors.Join(err, held.Close())
	}
	n.relaunch = func(ctx context.Context) (*loadedModel, error) { return t.launch(ctx, start) }
	go func() {
		defer held.Close()
		t.holdWhileNeeded(n.child)
	}()
	return n, nil
}

func (t turns) take(ctx context.Context) (*flock.Flock, error) {
	next, held := flock.New(t.path+".next"), flock.New(t.path+".held")
	defer next.Close()
	defer time.AfterFunc(2*t.idle, t.onWait).Stop()
	for _, lock := range []*flock.Flock{next, held} {
		if _, err := lock.TryLockContext(ctx, turnPoll); err != nil {
			return nil, fmt.Errorf("wait for the GPU: %w", err)
		}
	}
	return held, nil
}

// holdWhileNeeded returns once the child has ended, and so has freed the GPU's memory.
func (t turns) holdWhileNeeded(child *process) {
	began := time.Now()
	ticks := time.Tick(turnPoll)
	for {
		select {
		case <-child.exited:
			return
		case <-ticks:
		}
		if (child.idleFor() >= t.idle || time.Since(began) >= t.whole) && t.isWanted() {
			child.giveWay()
		}
	}
}

func (t turns) isWanted() bool {
	next := flock.New(t.path + ".next")
	defer next.Close()
	free, err := next.TryLock()
	return err == nil && !free
}

// idleFor is zero until the first call has ended, so that no turn is spent on loading alone.
func (p *process) idleFor() time.Duration {
	last := p.lastCall.Load()
	if last == nil || !p.calls.TryAcquire(allCalls) {
		return 0
	}
	p.calls.Release(allCalls)
	return time.Since(*last)
}

// giveWay lets the calls in progress finish, and ends the child before any other begins.
func (p *process) giveWay() {
	_ = p.calls.Acquire(context.Background(), allCalls) // cannot fail
	defer p.calls.Release(allCalls)
	p.kill(errGaveWay)
	<-p.exited
}
