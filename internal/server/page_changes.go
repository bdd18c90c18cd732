package server

import (
	"context"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
)

const changesPerPage = 100

// findChanges drops the links to what has been deleted since.
func (s *Server) findChanges(ctx context.Context, actor string, page Paged) ([]auth.Change, int, error) {
	changes, total, err := s.keeper.FindChanges(ctx, auth.ChangeFilter{Actor: actor, AsAdmin: visitOf(ctx).IsAdmin(), Offset: page.Offset, Limit: page.Limit})
	for i, change := range changes {
		if ids := idsOfPage(change.Link); len(s.describeAny(ctx, ids...)) < len(ids) {
			changes[i].Link = ""
		}
	}
	return changes, total, err
}

func (s *Server) showChanges(c *gin.Context) (err error) {
	ctx := c.Request.Context()
	page := struct {
		Changes []auth.Change
		Actor   string
		Pager   pager
	}{Actor: c.Query("actor")}
	page.Pager, err = fetchPage(c, changesPerPage, func(offset int) (total int, err error) {
		page.Changes, total, err = s.findChanges(ctx, page.Actor, Paged{offset, changesPerPage})
		return total, err
	})
	if err != nil {
		return err
	}
	return s.page(c, "changes", page)
}
