package hub_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"parascope/internal/model/hub"
	"parascope/internal/model/hub/hubtest"
	"parascope/internal/testenv"
)

func init() { testenv.SeedProperties() }

func TestTransferRecovers(t *testing.T) {
	cut := hubtest.CutAfter(30_000)
	for name, c := range map[string]struct {
		faults []hubtest.Fault
		ranges []string
	}{
		"cuts": {[]hubtest.Fault{cut, cut}, []string{"", "bytes=30000-", "bytes=60000-"}},
		"busy": {[]hubtest.Fault{cut, hubtest.Status(http.StatusTooManyRequests)},
			[]string{"", "bytes=30000-", "bytes=30000-"}},
		"range ignored": {[]hubtest.Fault{cut, hubtest.IgnoreRange}, []string{"", "bytes=30000-"}},
		"corrupt once":  {[]hubtest.Fault{hubtest.Corrupt}, []string{"", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t)
			for _, fault := range c.faults {
				f.InjectContent(f.weights, 1, fault)
			}
			f.mustGet()
			f.wantRanges(c.ranges...)
		})
	}
}

func TestSilenceIsNoticed(t *testing.T) {
	f := setup(t)
	f.client.StallTimeout, f.client.MetadataTimeout = 300*time.Millisecond, 300*time.Millisecond
	f.Inject("/revision/", 1, hubtest.StallAfter(1))
	f.InjectContent(f.weights, 1, hubtest.StallAfter(500))
	f.mustGet(weightsName)
	if ranges := f.weightRanges(); !slices.Contains(ranges, "bytes=500-") {
		t.Errorf("the download did not resume: %q", ranges)
	}
}

func TestRetriesLastWhileTheDownloadAdvances(t *testing.T) {
	f := setup(t)
	f.InjectContent(f.weights, hubtest.Always, hubtest.CutAfter(weightsSize/20))
	f.mustGet()
	if got := len(f.weightRanges()); got != 20 {
		t.Errorf("took %d requests, want 20", got)
	}
}

func TestRetriesEndWhenItDoesNot(t *testing.T) {
	f := setup(t)
	f.InjectContent(f.weights, hubtest.Always, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		r.Header.Del("Range")
		hubtest.CutAfter(700)(w, r, next)
	})
	_, err := f.get(weightsName)
	wantError(t, err, hub.ErrOffline, weightsName, "closed after 700 of 100000 bytes")
}

func TestCancelledDownloadResumesInTheNextCall(t *testing.T) {
	f := setup(t)
	f.InjectContent(f.weights, 1, hubtest.StallAfter(500))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var done int64
	_, err := f.client.Model(ctx, f.ref, pick(weightsName), func(p hub.Progress) {
		if done = p.Done; done > 0 {
			cancel()
		}
	})
	wantError(t, err, context.Canceled)
	f.mustGet()
	f.wantRanges("", fmt.Sprintf("bytes=%d-", done))
}

func TestBadLeftoversAreDiscarded(t *testing.T) {
	for _, size := range []int{10, weightsSize, weightsSize + 1} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			f := setup(t)
			writeFile(t, f.cached("blobs/"+f.weightsID()+".incomplete"), make([]byte, size))
			f.mustGet()
		})
	}
}

func TestWrongContentIsNeverKept(t *testing.T) {
	for name, c := range map[string]struct {
		file  string
		fault hubtest.Fault
	}{
		"in LFS":   {weightsName, hubtest.Corrupt},
		"in git":   {"config.json", hubtest.Corrupt},
		"too long": {"config.json", answer("hello\nand more")},
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t)
			f.Inject(c.file, hubtest.Always, c.fault)
			_, err := f.get(c.file)
			wantError(t, err, hub.ErrCorrupt, c.file, "checksum")
			if blobs, _ := os.ReadDir(f.cached("blobs")); len(blobs) > 0 {
				t.Errorf("the cache kept %v", blobs)
			}
		})
	}
}

func TestAnyFaultsGiveTheRightFileOrNone(t *testing.T) {
	f := setup(t)
	faults := rapid.OneOf(
		rapid.Map(rapid.IntRange(0, weightsSize), hubtest.CutAfter),
		rapid.SampledFrom([]hubtest.Fault{
			hubtest.Corrupt, hubtest.IgnoreRange, hubtest.Status(http.StatusBadGateway), answer("<html>"),
		}),
	)
	for seed := range 40 {
		f.client = f.Client(t)
		for _, fault := range rapid.SliceOfN(faults, 1, 8).Example(seed) {
			f.InjectContent(f.weights, 1, fault)
		}
		_, err := f.get(weightsName)
		path := filepath.Join(f.cached("snapshots"), f.commit, weightsName)
		if err == nil {
			wantFile(t, path, f.weights)
		} else if _, statErr := os.Lstat(path); statErr == nil {
			t.Errorf("seed %d: the file is in the snapshot after %v", seed, err)
		}
		f.Heal()
		f.mustGet(weightsName)
	}
}
