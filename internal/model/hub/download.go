package hub

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"
)

const (
	parallelDownloads = 4
	progressSteps     = 1000
)

// Progress counts bytes over all the files that one call has to download. Reports come one at a time,
// about 1,000 at most, and not at all when everything is cached. Done goes back if a file has to start again.
type Progress struct {
	File        string
	Done, Total int64
	// Wait, if set, is all that a report says: the hub's rate limit is reached, and the call pauses for so long.
	Wait time.Duration
}

// plan checks a choice of files and returns those that the snapshot lacks.
func (r *repository) plan(chosen ...string) (missing []string, err error) {
	var total int64
	for _, name := range chosen {
		file, ok := r.files[name]
		if !ok {
			return nil, fail(ErrNotFound, "%s has no file %q: see its files at %s", r.ref, name, r.page())
		}
		total += min(max(file.Size, 0), math.MaxInt64-total)
		if !hasSize(r.cache.snapshotPath(r.commit, name), file.Size) {
			missing = append(missing, name)
		}
	}
	if limit := r.MaxBytes; limit > 0 && total > limit {
		return nil, fail(ErrTooLarge, "%s takes %s, and the limit is %s: raise --max-upload, or choose a smaller %s",
			r.ref, humanize.IBytes(uint64(total)), humanize.IBytes(uint64(limit)), r.ref.kind())
	}
	return missing, nil
}

// download adds the missing files to the snapshot.
func (r *repository) download(ctx context.Context, missing []string) error {
	meter := &r.meter
	for _, name := range missing {
		meter.total += r.files[name].Size
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelDownloads)
	for _, name := range missing {
		t := transfer{r, name, r.files[name], meter}
		group.Go(func() error { return t.run(ctx) })
	}
	err := group.Wait()
	if err == nil {
		err = os.MkdirAll(r.cache.snapshotPath(r.commit, ""), dirMode)
	}
	if _, onDisk := errors.AsType[*fs.PathError](err); onDisk {
		return fmt.Errorf("cannot store %s in the Hugging Face cache (%w): make room there, "+
			"or set HF_HUB_CACHE to a folder that you can write to", r.ref, err)
	}
	return err
}

// meter adds up the progress of parallel transfers.
type meter struct {
	report               func(Progress)
	mu                   sync.Mutex
	done                 map[string]int64
	sum, reported, total int64
}

func (m *meter) set(name string, done int64) {
	if m.report == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	first := len(m.done) == 0
	m.sum += done - m.done[name]
	m.done[name] = done
	if step := m.sum - m.reported; first || step < 0 || step > m.total/progressSteps || (step > 0 && m.sum == m.total) {
		m.reported = m.sum
		m.report(Progress{File: name, Done: m.sum, Total: m.total})
	}
}

func (m *meter) wait(pause time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.report != nil {
		m.report(Progress{Wait: pause})
	}
}
