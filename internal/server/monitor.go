package server

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"parascope/internal/base/version"
	"parascope/internal/runs"
	"parascope/internal/scorer/neural"
	"parascope/internal/store"
)

const scrapeTimeout = 10 * time.Second

var (
	runsMetric = prometheus.NewDesc("parascope_runs", "Stored runs.", []string{"status"}, nil)
	waitMetric = prometheus.NewDesc("parascope_queue_oldest_seconds",
		"The age of the oldest queued run, or 0.", nil, nil)
	deathsMetric = prometheus.NewDesc("parascope_scoring_process_deaths_total",
		"Scoring processes that crashed or passed a limit.", nil, nil)
	dataMetric = prometheus.NewDesc("parascope_data_bytes", "The size of each part of the data directory.",
		[]string{"part"}, nil)
	diskFreeMetric = prometheus.NewDesc("parascope_disk_free_bytes",
		"Room left on the disk of the data directory.", nil, nil)
	diskTotalMetric = prometheus.NewDesc("parascope_disk_total_bytes",
		"The size of the disk of the data directory.", nil, nil)
	buildMetric = prometheus.NewDesc("parascope_build_info", "The program's version, as a label.",
		[]string{"version"}, nil)
)

// monitor holds one server's Prometheus metrics. Those of the queue and the disk are read at each scrape.
type monitor struct {
	catalog   *runs.Catalog
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
	inFlight  prometheus.Gauge
	handler   http.Handler
}

func newMonitor(catalog *runs.Catalog) *monitor {
	m := &monitor{
		catalog: catalog,
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "parascope_http_requests_total", Help: "Requests answered.",
		},
			[]string{"method", "route", "code"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "parascope_http_request_duration_seconds", Help: "The time to answer a request.",
		},
			[]string{"method", "route"}),
		inFlight: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: "parascope_http_requests_in_flight", Help: "Requests being answered.",
		}),
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m, m.requests, m.durations, m.inFlight, collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		collectors.NewDBStatsCollector(catalog.Store().WriterSQL, "writer"))
	m.handler = promhttp.HandlerFor(registry,
		promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, Registry: registry})
	return m
}

func (m *monitor) serve(c *gin.Context) error {
	m.handler.ServeHTTP(c.Writer, c.Request)
	return nil
}

// Describe is half of prometheus.Collector.
func (m *monitor) Describe(out chan<- *prometheus.Desc) {
	for _, metric := range []*prometheus.Desc{
		runsMetric, waitMetric, deathsMetric, dataMetric, diskFreeMetric, diskTotalMetric, buildMetric,
	} {
		out <- metric
	}
}

// Collect is the other half.
func (m *monitor) Collect(out chan<- prometheus.Metric) {
	gauge := func(metric *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, value, labels...)
	}
	gauge(buildMetric, 1, version.Program())
	out <- prometheus.MustNewConstMetric(deathsMetric, prometheus.CounterValue, float64(neural.Deaths()))

	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	activity, runsErr := m.catalog.Activity(ctx)
	if runsErr == nil {
		for status, count := range activity.ByStatus {
			gauge(runsMetric, float64(count), string(status))
		}
		var waited time.Duration
		if activity.WaitingSince != nil {
			waited = time.Since(*activity.WaitingSince)
		}
		gauge(waitMetric, waited.Seconds())
	}
	usage, diskErr := store.MeasureUsage(m.catalog.Store().Dir())
	if diskErr == nil {
		for _, part := range usage.Parts {
			gauge(dataMetric, float64(part.Bytes), part.Name)
		}
		gauge(diskFreeMetric, float64(usage.Free))
		gauge(diskTotalMetric, float64(usage.Total))
	}
	if err := errors.Join(runsErr, diskErr); err != nil {
		out <- prometheus.NewInvalidMetric(runsMetric, err)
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
