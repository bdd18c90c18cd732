package runui

import (
	"net/url"

	"github.com/gin-gonic/gin"

	"parascope/internal/runs"
	"parascope/internal/server/site"
)

func removalTarget(query url.Values) runs.Target {
	return runs.Target{RunIDs: query["run"], VersionID: query.Get("model"), DatasetID: query.Get("dataset")}
}

// showRemoval says what would go, before anything does.
func (ui *Pages) showRemoval(c *gin.Context) error {
	target := removalTarget(c.Request.URL.Query())
	removal, err := ui.Catalog.PlanRemoval(c.Request.Context(), target)
	if err != nil {
		return err
	}
	list, err := ui.recentRuns(c.Request.Context(), runs.RunFilter{
		IDs: target.RunIDs, VersionID: target.VersionID, DatasetID: target.DatasetID, WithArchived: true, Limit: ownRunsShown,
	})
	if err != nil {
		return err
	}
	return ui.Page(c, "removal", struct {
		*runs.Removal
		List         runList
		Action, Back string
	}{removal, list, site.Link("/delete", c.Request.URL.Query()), listAfter(removal)})
}

func (ui *Pages) remove(c *gin.Context) error {
	removal, err := ui.Queue.Remove(c.Request.Context(), removalTarget(c.Request.URL.Query()))
	if err != nil {
		return err
	}
	return site.Redirect(c, listAfter(removal))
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
