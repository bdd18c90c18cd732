package neural

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"parascope/internal/base/host"
	"parascope/internal/scorer"
)

// overLimit says why we ended a scoring process. It counts as ErrProcessDied.
type overLimit string

func (o overLimit) Error() string      { return string(o) }
func (overLimit) Is(target error) bool { return target == scorer.ErrProcessDied }

// deadline kills the child unless the returned function is called in time. Native code that hangs
// heeds nothing gentler.
func (p *process) deadline(limit time.Duration, task, flag string) (met func() bool) {
	if limit == 0 {
		return func() bool { return true }
	}
	return time.AfterFunc(limit, func() {
		p.kill(overLimit(fmt.Sprintf(
			"the model did not %s within %s, so its process was stopped. If it is only slow, raise %s", task, limit, flag)))
	}).Stop
}

// watchMemory measures what the child really holds. A limit on address space would stop CUDA, which reserves terabytes.
func (p *process) watchMemory() {
	ticks := time.Tick(host.MemoryPause)
	for p.checkMemory() {
		select {
		case <-ticks:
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
	p.kill(overLimit("the model took more than " + humanize.IBytes(uint64(p.limits.Memory)) + " of memory, " +
		"so its process was stopped. Use a smaller model, a shorter maximum length or fewer --threads, " +
		"or raise --max-model-memory"))
	return false
}
