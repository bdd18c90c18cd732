package bucket

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"parascope/internal/base/checksum"
	"parascope/internal/testenv"
)

func TestADownloadThatStallsOrBreaksOffIsTheBucketsFault(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "any")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "any")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("list-type") {
			_, _ = io.WriteString(w, "<ListBucketResult/>")
			return
		}
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "the first bytes")
		if w.(http.Flusher).Flush(); strings.HasSuffix(r.URL.Path, "stalls") {
			<-r.Context().Done()
		}
	}))
	defer server.Close()
	b, err := Open(t.Context(), "s3://any?endpoint="+server.URL, false)
	testenv.Check(t, err)
	defer b.Close()
	defer func(usual time.Duration) { stallTimeout = usual }(stallTimeout)
	stallTimeout = time.Second
	for _, item := range []string{"stalls", "breaks"} {
		if err := b.Download(t.Context(), item, ".", checksum.File{Bytes: 100}, io.Discard); !errors.Is(err, ErrUnreachable) {
			t.Errorf("%s: %v", item, err)
		}
	}
}
