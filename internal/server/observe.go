package server

import (
	"cmp"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
)

// statusClientLeft is nginx's number for a request whose client did not wait for the answer.
const statusClientLeft = 499

var knownMethods = []string{
	http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete,
	http.MethodOptions,
}

// observe logs and counts a request by its route's pattern. The URL itself may hold a secret, or someone's sentences.
func (s *Server) observe(c *gin.Context) {
	began, connection := time.Now(), c.Request.Context()
	s.monitor.inFlight.Inc()
	defer s.monitor.inFlight.Dec()
	c.Next()

	took, status := time.Since(began), c.Writer.Status()
	method, route := c.Request.Method, cmp.Or(c.FullPath(), "unmatched")
	if !slices.Contains(knownMethods, method) { // or a stranger could make series without end
		method = "other"
	}
	if status >= http.StatusInternalServerError && connection.Err() != nil {
		status = statusClientLeft
	}
	s.monitor.requests.WithLabelValues(method, route, strconv.Itoa(status)).Inc()
	s.monitor.durations.WithLabelValues(method, route).Observe(took.Seconds())

	attrs := []slog.Attr{
		slog.String("method", method), slog.String("route", route), slog.Int("status", status),
		slog.Float64("ms", float64(took.Microseconds())/1000), slog.Int("bytes", max(c.Writer.Size(), 0)),
	}
	// A worker or a judge is known by an id alone, and the log should not tie an address to their times.
	if !strings.HasPrefix(route, "/work") && !strings.HasPrefix(route, "/judge") {
		attrs = append(attrs, slog.String("client", c.ClientIP()))
	}
	if user := auth.Actor(c.Request.Context()); user != "" {
		attrs = append(attrs, slog.String("user", user))
	}
	s.Log.LogAttrs(connection, requestLevel(c, status), "request", attrs...)
}

// requestLevel keeps probes, static files and the refreshes of live pages out of the usual log.
func requestLevel(c *gin.Context, status int) slog.Level {
	refresh := c.Request.Method == http.MethodGet && c.GetHeader("Sec-Fetch-Dest") == "empty"
	switch {
	case status >= http.StatusInternalServerError:
		return slog.LevelError
	case status < http.StatusBadRequest &&
		(refresh || slices.Contains([]string{"/healthz", "/metrics", "/static/*path"}, c.FullPath())):
		return slog.LevelDebug
	}
	return slog.LevelInfo
}
