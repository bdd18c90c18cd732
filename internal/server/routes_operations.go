package server

import (
	"context"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
)

// healthTimeout is below the patience of the usual probes.
const healthTimeout = 3 * time.Second

type operationsState struct {
	monitor *monitor
}

func (s *Server) routeOperations() {
	s.monitor = newMonitor(s.Catalog)
	s.get(anyone, "/healthz", s.showHealth)
	s.get(viewers, "/metrics", s.monitor.serve)
	s.get(viewers, "/queue", s.showQueue)
	s.post(members, "/queue/:id/cancel", s.changeQueue(s.Queue.Cancel))
	s.post(members, "/queue/:id/retry", s.changeQueue(s.Queue.Retry))
	register(s, s.api, get("/workers", "List the live workers"), s.listWorkers)
	s.get(admins, "/system", s.showSystem)
}

// showHealth tells a stranger only whether the database answers. A full disk is healthy, since a restart would not cure it.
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
