package server

import (
	"context"
	"net/url"

	"github.com/gin-gonic/gin"

	"parascope/internal/runs"
)

func removalTarget(query url.Values) runs.Target {
	return runs.Target{RunIDs: query["run"], VersionID: query.Get("model"), DatasetID: query.Get("dataset")}
}

// showRemoval says what would go, before anything does.
func (s *Server) showRemoval(c *gin.Context) error {
	target := removalTarget(c.Request.URL.Query())
	removal, err := s.Catalog.PlanRemoval(c.Request.Context(), target)
	if err != nil {
		return err
	}
	list, err := s.recentRuns(c.Request.Context(), runs.RunFilter{
		IDs: target.RunIDs, VersionID: target.VersionID, DatasetID: target.DatasetID, WithArchived: true, Limit: ownRunsShown,
	})
	if err != nil {
		return err
	}
	return s.page(c, "removal", struct {
		*runs.Removal
		List         runList
		Action, Back string
	}{removal, list, link("/delete", c.Request.URL.Query()), listAfter(removal)})
}

func (s *Server) remove(c *gin.Context) error {
	removal, err := s.removeTarget(c.Request.Context(), removalTarget(c.Request.URL.Query()))
	if err != nil {
		return err
	}
	return redirect(c, listAfter(removal))
}

// removeTarget succeeds once the records are gone, even if their space cannot be freed just now.
func (s *Server) removeTarget(ctx context.Context, target runs.Target) (*runs.Removal, error) {
	removal, err := s.Queue.Remove(ctx, target)
	if removal != nil && err != nil {
		s.Log.Warn("deleted, but could not free the space", "error", err)
		return removal, nil
	}
	return removal, err
}

func listAfter(removal *runs.Removal) string {
	switch {
	case removal.Version != nil:
		return "/models"
	case removal.Dataset != nil:
		return "/datasets"
	}
	return "/runs"
}
