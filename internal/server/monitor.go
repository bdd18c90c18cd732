package server

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"parascope/internal/base/version"
	"parascope/internal/runs"
	"parascope/internal/scorer/neural"
	"parascope/internal/store"
)

const scrapeTimeout = 10 * time.Second

// monitor holds one server's Prometheus metrics. Those of the queue and the disk are read at each scrape.
type monitor struct {
	catalog   *runs.Catalog
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
	inFlight  prometheus.Gauge
	handler   http.Handler
}

func newMonitor(catalog *runs.Catalog) *monitor {
	registry := prometheus.NewRegistry()
	add := promauto.With(registry)
	m := &monitor{
		catalog: catalog,
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: "parascope_http_requests_total", Help: "Requests answered.",
		}, []string{"method", "route", "code"}),
		durations: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "parascope_http_request_duration_seconds", Help: "The time to answer a request.",
		}, []string{"method", "route"}),
		inFlight: add.NewGauge(prometheus.GaugeOpts{
			Name: "parascope_http_requests_in_flight", Help: "Requests being answered.",
		}),
		handler: promhttp.HandlerFor(registry,
			promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, Registry: registry}),
	}
	add.NewCounterFunc(prometheus.CounterOpts{
		Name: "parascope_scoring_process_deaths_total", Help: "Scoring processes that crashed or passed a limit.",
	}, func() float64 { return float64(neural.Deaths()) })
	registry.MustRegister(m, collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		collectors.NewDBStatsCollector(catalog.Store().WriterSQL, "writer"))
	return m
}

func (m *monitor) serve(c *gin.Context) error {
	m.handler.ServeHTTP(c.Writer, c.Request)
	return nil
}

// Describe sends nothing, so that Collect may describe each metric as it reads it.
func (*monitor) Describe(chan<- *prometheus.Desc) {}

// Collect reads the metrics of the queue and the disk.
func (m *monitor) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), prometheus.GaugeValue, value)
	}
	gauge("parascope_build_info", "The program's version, as a label.", 1, prometheus.Labels{"version": version.Program()})

	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	activity, runsErr := m.catalog.Activity(ctx)
	if runsErr == nil {
		for status, count := range activity.ByStatus {
			gauge("parascope_runs", "Stored runs.", float64(count), prometheus.Labels{"status": string(status)})
		}
		gauge("parascope_queue_oldest_seconds", "The age of the oldest queued run, or 0.", activity.Waited.Seconds(), nil)
	}

	usage, diskErr := store.MeasureUsage(m.catalog.Store().Dir())
	if diskErr == nil {
		for _, part := range usage.Parts {
			gauge("parascope_data_bytes", "The size of each part of the data directory.", float64(part.Bytes),
				prometheus.Labels{"part": part.Name})
		}
		gauge("parascope_disk_free_bytes", "Room left on the disk of the data directory.", float64(usage.Free), nil)
		gauge("parascope_disk_total_bytes", "The size of the disk of the data directory.", float64(usage.Total), nil)
	}
	if err := errors.Join(runsErr, diskErr); err != nil {
		out <- prometheus.NewInvalidMetric(prometheus.NewInvalidDesc(err), err)
	}
}

// healthTimeout is below the patience of the usual probes.
const healthTimeout = 3 * time.Second

// showHealth tells a stranger only whether the database answers. A full disk is healthy, since a restart
// would not cure it.
func (s *Server) showHealth(c *gin.Context) error {
	ctx, cancel := context.WithTimeout(c.Request.Context(), healthTimeout)
	defer cancel()
	if err := s.Catalog.Store().Ping(ctx); err != nil {
		s.Log.Error("the health check failed", "error", err)
		c.JSON(http.StatusServiceUnavailable, gin.H{"status": "the database does not answer"})
	} else {
		c.JSON(http.StatusOK, gin.H{"status": "ok"})
	}
	return nil
}
