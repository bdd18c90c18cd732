package server

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/dustin/go-humanize"

	"parascope/internal/runs"
	"parascope/internal/server/api"
	"parascope/internal/store"
	"parascope/internal/store/storetest"
)

type sharedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *sharedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *sharedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func TestRequestsAreLoggedAndCountedByRouteAlone(t *testing.T) {
	var log sharedBuffer
	s := newSite(t, func(config *Config) { config.Log = slog.New(slog.NewJSONHandler(&log, nil)) })
	s.get("/healthz").want(http.StatusOK, `{"status":"ok"}`)
	s.get("/runs/hush?token=hush").want(http.StatusNotFound)
	s.get("/hush/hush").want(http.StatusNotFound)
	s.send("HUSH", "/runs", "", nil).want(http.StatusMethodNotAllowed)

	var first struct {
		Msg, Method, Route, Client string
		Status                     int
	}
	check(t, json.NewDecoder(strings.NewReader(log.String())).Decode(&first))
	if first.Msg != "request" || first.Method != http.MethodGet || first.Route != "/runs/:id" || first.Status != 404 ||
		first.Client != "127.0.0.1" ||
		strings.Contains(strings.ToLower(log.String()), "hush") {
		t.Errorf("log: %s", log.String())
	}

	id := s.addPairs("pairs")
	s.finishRun(runs.BagOfWordsID, id)
	file, err := os.Stat(s.Catalog.Store().Path(store.DatasetFiles, id))
	check(t, err)
	s.get("/metrics").want(http.StatusOK,
		`parascope_http_requests_total{code="404",method="GET",route="/runs/:id"} 1`,
		`parascope_http_requests_total{code="405",method="other",route="unmatched"} 1`,
		`parascope_http_request_duration_seconds_count{method="POST",route="/api/v1/datasets"} 1`,
		`parascope_runs{status="done"} 1`, `parascope_runs{status="failed"} 0`, "parascope_queue_oldest_seconds 0\n",
		`parascope_data_bytes{part="datasets"} `+strconv.FormatInt(file.Size(), 10), "parascope_disk_free_bytes ",
		"go_goroutines ",
	).lacks("hush", "HUSH")
	s.get("/system").want(http.StatusOK, ">"+humanize.Bytes(uint64(file.Size()))+"<", "/delete?dataset="+id)
}

func TestHealthFailsWithTheDatabase(t *testing.T) {
	s := newSite(t)
	check(t, s.Catalog.Store().Writer.Exec("DROP TABLE goose_db_version").Error)
	s.get("/healthz").want(http.StatusServiceUnavailable).lacks("goose")
}

func TestTheQueuePage(t *testing.T) {
	storetest.NeedsSQLite(t, "on PostgreSQL no run is admitted while no worker lives")
	s := newSite(t)
	s.get("/queue").want(http.StatusOK, "The queue is empty", " data-live")
	check(t, s.Queue.Stop(t.Context())) // so that runs stay as they are admitted
	pairs := s.addPairs("<b>pairs</b>")
	var ids []string
	for range 7 {
		ids = append(ids, s.postJSON("/api/v1/runs", api.RunRequest{Model: runs.BagOfWordsID, Dataset: pairs}).id())
	}
	check(t,
		s.Catalog.Store().Writer.Exec("UPDATE runs SET status = 'failed', error = 'it hung' WHERE id = ?", ids[6]).Error)
	s.get("/queue").want(http.StatusOK, "Scoring 4 runs, with 2 queued.", "running-"+ids[3], "waiting-"+ids[4],
		"1 ahead of it", "It hung.").lacks("<b>")
	s.postForm("/queue/"+ids[0]+"/cancel", nil).want(http.StatusOK, "with 1 queued.", "running-"+ids[4]).lacks(ids[0])
	s.postForm("/queue/"+ids[0]+"/cancel", nil).want(http.StatusOK, "with 1 queued.")
	s.postForm("/queue/"+ids[6]+"/retry", nil).want(http.StatusOK, "waiting-"+ids[6]).lacks("It hung")
	s.get("/metrics").want(http.StatusOK, `parascope_runs{status="queued"} 2`).lacks("parascope_queue_oldest_seconds 0\n")
}
