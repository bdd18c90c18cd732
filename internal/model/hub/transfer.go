package hub

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const copyBufferBytes = 256 << 10

var errWrongContent = errors.New("wrong content")

// transfer brings one file into a snapshot.
type transfer struct {
	*repository
	name  string
	file  entry
	meter *meter
}

func (t *transfer) run(ctx context.Context) error {
	if !t.file.verifiable() {
		return t.explainMissingChecksum(ctx)
	}
	lock, err := t.cache.lock(ctx, t.file)
	if err != nil {
		return err
	}
	defer lock.Close()

	if blob := t.cache.blobPath(t.file); !hasSize(blob, t.file.Size) {
		err := t.fetchBlob(ctx, blob)
		if errors.Is(err, errWrongContent) {
			// The fault may lie in a part left by an earlier run, which is gone now.
			err = t.fetchBlob(ctx, blob)
		}
		switch {
		case errors.Is(err, errWrongContent):
			return fail(ErrCorrupt, "%s arrived twice with content that does not match its checksum: "+
				"check any proxy or HF_ENDPOINT mirror, then try again", t.describe(t.name))
		case err != nil:
			return t.notCached(t.describe(t.name), err)
		}
	}
	t.meter.set(t.name, t.file.Size)
	return t.cache.link(t.commit, t.name, t.file)
}

func (t *transfer) request(ctx context.Context, header http.Header) (*http.Response, error) {
	return t.get(ctx, t.Endpoint+t.pagePath()+"/resolve/"+t.commit+"/"+escapePath(t.name), t.name, header)
}

// explainMissingChecksum asks for the file, since the hub's refusal says why it masked the checksum.
func (t *transfer) explainMissingChecksum(ctx context.Context) error {
	attempt, cancel := context.WithTimeout(ctx, t.MetadataTimeout)
	defer cancel()
	resp, err := t.request(attempt, nil)
	if err != nil {
		return cmp.Or(ctx.Err(), t.notCached(t.describe(t.name), err))
	}
	resp.Body.Close()
	return fmt.Errorf("the hub lists no checksum for %s, so it cannot be verified: "+
		"check that HF_ENDPOINT is a full mirror", t.describe(t.name))
}

// fetchBlob completes the blob's partial file, and renames it only if its content is right.
func (t *transfer) fetchBlob(ctx context.Context, blob string) error {
	if err := os.MkdirAll(filepath.Dir(blob), dirMode); err != nil {
		return err
	}
	part, err := os.OpenFile(blob+".incomplete", os.O_RDWR|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	err = t.complete(ctx, part)
	if err == nil {
		err = t.verify(part)
	}
	if err == nil {
		err = part.Sync()
	}
	err = cmp.Or(err, part.Close())
	if err == nil {
		return os.Rename(part.Name(), blob)
	}
	if errors.Is(err, errWrongContent) || hasSize(part.Name(), 0) {
		return cmp.Or(os.Remove(part.Name()), err)
	}
	return err
}

func (t *transfer) complete(ctx context.Context, part *os.File) error {
	have, err := part.Seek(0, io.SeekEnd)
	if err != nil || have >= t.file.Size {
		return err
	}
	furthest := have
	return t.retry(ctx, maxAttempts, func() (advanced bool, err error) {
		have, err = t.receive(ctx, part, have)
		advanced, furthest = have > furthest, max(have, furthest)
		return advanced, err
	})
}

// receive makes one request for the bytes from have on, and returns how many the part then holds.
func (t *transfer) receive(ctx context.Context, part *os.File, have int64) (int64, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(t.StallTimeout, func() { cancel(fmt.Errorf("no data came for %s", t.StallTimeout)) })
	defer watchdog.Stop()

	header := http.Header{"Accept-Encoding": {"identity"}}
	if have > 0 {
		header.Set("Range", fmt.Sprintf("bytes=%d-", have))
	}
	t.meter.set(t.name, have)
	resp, err := t.request(ctx, header)
	if err != nil {
		return have, err
	}
	defer resp.Body.Close()
	if have > 0 && !strings.HasPrefix(resp.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", have)) {
		have = 0 // The server ignored the range.
		if err := part.Truncate(0); err != nil {
			return 0, err
		}
	}

	buffer := make([]byte, copyBufferBytes)
	for {
		watchdog.Reset(t.StallTimeout)
		n, readErr := resp.Body.Read(buffer)
		watchdog.Stop() // A slow disk is no stall.
		if have+int64(n) > t.file.Size {
			return have, errWrongContent
		}
		if _, err := part.WriteAt(buffer[:n], have); err != nil {
			return have, err
		}
		have += int64(n)
		t.meter.set(t.name, have)
		switch {
		case have == t.file.Size:
			return have, nil
		case errors.Is(readErr, io.EOF), errors.Is(readErr, io.ErrUnexpectedEOF):
			return have, &transientError{error: fmt.Errorf("the connection closed after %d of %d bytes", have, t.file.Size)}
		case readErr != nil:
			return have, networkError(ctx, readErr)
		}
	}
}

// verify hashes what is on disk: with SHA-256 for a file in LFS, and as a git blob otherwise.
func (t *transfer) verify(part *os.File) error {
	hash := sha256.New()
	if t.file.LFSSHA256 == "" {
		hash = sha1.New()
		fmt.Fprintf(hash, "blob %d\x00", t.file.Size)
	}
	if _, err := io.Copy(hash, io.NewSectionReader(part, 0, math.MaxInt64)); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != t.file.checksum() {
		return errWrongContent
	}
	return nil
}
