package bucket

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"gocloud.dev/blob"
)

// Read returns a small object.
func (b *Bucket) Read(ctx context.Context, key string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	content, err := b.objects.ReadAll(ctx, key)
	return content, b.explain(err)
}

// Write stores a small object.
func (b *Bucket) Write(ctx context.Context, key string, content []byte) error {
	ctx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	return b.explain(b.objects.WriteAll(ctx, key, content, nil))
}

// Remove deletes an object, if it is there.
func (b *Bucket) Remove(ctx context.Context, key string) error {
	ctx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	if err := b.explain(b.objects.Delete(ctx, key)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Object is what a listing says of one object.
type Object struct {
	Bytes   int64
	Written time.Time
}

// List returns the objects whose keys begin with a prefix.
func (b *Bucket) List(ctx context.Context, prefix string) (map[string]Object, error) {
	watch := b.watchProgress(ctx)
	defer watch.stop()
	found := map[string]Object{}
	for listing := b.objects.List(&blob.ListOptions{Prefix: prefix}); ; watch.progress() {
		object, err := listing.Next(watch.ctx)
		if errors.Is(err, io.EOF) {
			return found, nil
		}
		if err != nil {
			return nil, watch.explain(err)
		}
		found[object.Key] = Object{object.Size, object.ModTime}
	}
}

// watchdog ends a transfer that has stalled, however long a healthy one takes. Writing to it counts as progress.
type watchdog struct {
	bucket *Bucket
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
}

func (b *Bucket) watchProgress(ctx context.Context) *watchdog {
	ctx, cancel := context.WithCancelCause(ctx)
	return &watchdog{b, ctx, cancel, time.AfterFunc(stallTimeout, func() { cancel(context.DeadlineExceeded) })}
}

func (w *watchdog) progress() { w.timer.Reset(stallTimeout) }

func (w *watchdog) Write(bytes []byte) (int, error) {
	w.progress()
	return len(bytes), nil
}

func (w *watchdog) stop() {
	w.timer.Stop()
	w.cancel(nil)
}

// explain gives the stall, if there was one, as the cause of an error.
func (w *watchdog) explain(err error) error {
	if err != nil && w.ctx.Err() != nil {
		err = context.Cause(w.ctx)
	}
	return w.bucket.explain(err)
}
