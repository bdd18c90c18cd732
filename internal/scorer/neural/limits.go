package neural

import (
	"context"
	"errors"
	"fmt"
	"time"

	"parascope/internal/scorer"

	"github.com/dustin/go-humanize"

	"parascope/internal/base/host"
)

// overLimit says why we ended a scoring process. It counts as ErrProcessDied.
type overLimit string

func (o overLimit) Error() string      { return string(o) }
func (overLimit) Is(target error) bool { return target == scorer.ErrProcessDied }

// endFor kills the child, and has its calls fail with this reason unless it was being ended for another.
func (p *process) endFor(format string, args ...any) {
	p.overLimit.CompareAndSwap(nil, new(overLimit(fmt.Sprintf(format, args...))))
	_ = p.cmd.Process.Kill() // fails only if it has ended already
}

// deadline kills the child unless the returned function is called in time. Native code that hangs
// heeds nothing gentler.
func (p *process) deadline(limit time.Duration, task, flag string) (met func() bool) {
	if limit == 0 {
		return func() bool { return true }
	}
	return time.AfterFunc(limit, func() {
		p.endFor("the model did not %s within %s, so its process was stopped. If it is only slow, raise %s",
			task, limit, flag)
	}).Stop
}

// watchMemory measures what the child really holds. A limit on address space would stop CUDA, which reserves terabytes.
func (p *process) watchMemory() {
	ticker := time.NewTicker(host.MemoryPause)
	defer ticker.Stop()
	for p.checkMemory() {
		select {
		case <-ticker.C:
		case <-p.exited:
			return
		}
	}
}

// checkMemory reports false once it has killed the child for holding too much.
func (p *process) checkMemory() bool {
	held, err := host.ProcessMemory(p.cmd.Process.Pid)
	if err != nil || p.limits.Memory == 0 || held <= p.limits.Memory {
		return true
	}
	p.endFor("the model took more than %s of memory, so its process was stopped. Use a smaller model, "+
		"a shorter maximum length "+
		"or fewer --threads, or raise --max-model-memory", humanize.IBytes(uint64(p.limits.Memory)))
	return false
}

// retry calls work again for as long as it fails by the death of a process, and tries are left.
func retry(ctx context.Context, cfg scorer.Config, work func() error) error {
	for try := 1; ; try++ {
		err := work()
		if !errors.Is(err, scorer.ErrProcessDied) || ctx.Err() != nil {
			return err
		}
		tries := cfg.Limits.Tries
		if _, ours := errors.AsType[overLimit](err); ours {
			tries = min(tries, 2) // each of these is costly, and seldom chance
		}
		switch {
		case try >= tries && try == 1:
			return err
		case try >= tries:
			return fmt.Errorf("gave up after %d tries: %w", try, err)
		case cfg.Notify != nil:
			cfg.Notify(fmt.Sprintf("Starting the scoring process again, for try %d of %d: %v", try+1, tries, err))
		}
	}
}
