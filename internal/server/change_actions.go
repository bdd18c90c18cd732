package server

import (
	"cmp"
	"net/http"

	"github.com/gin-gonic/gin"
)

// formActions says in words what each form does, as an API operation's summary does. An empty one changes no record.
var formActions = map[string]string{
	"/delete": "Delete",

	"/datasets":                    "",
	"/datasets/drafts/:id":         "Add a dataset",
	"/datasets/drafts/:id/discard": "",
	"/datasets/concatenate":        "Concatenate datasets",
	"/datasets/augment":            "Augment a dataset",
	"/datasets/:id":                "Edit a dataset",
	"/datasets/:id/scores":         "Upload scores as a run",

	"/models":                    "", // it is logged once it has been tried
	"/models/drafts/:id":         "",
	"/models/drafts/:id/discard": "",
	"/models/:id":                "Edit a model version",
	"/models/:id/reading":        "Change how a model is read",

	"/runs":               "Start a run",
	"/runs/archive":       "Archive a run",
	"/runs/restore":       "Restore a run",
	"/runs/:id/threshold": "Keep a run's threshold",
	"/runs/:id/gate":      "Keep the rules of a model's gate",
	"/runs/:id/edit":      "Edit a run",
	"/runs/:id/cancel":    "Cancel a run",
	"/runs/:id/retry":     "Retry a run",
	"/runs/:id/audit":     "Name a model's training set",
	"/queue/:id/cancel":   "Cancel a run",
	"/queue/:id/retry":    "Retry a run",

	"/studies":                    "",
	"/studies/drafts/:id":         "Import a study, or judgments",
	"/studies/drafts/:id/discard": "",
	"/studies/:id/files":          "",
	"/studies/:id/edit":           "Edit a study",
	"/studies/:id/delete":         "Delete a study",
	"/studies/:id/workers":        "Exclude or include a worker",
	"/studies/:id/model":          "Score a study with a model",
	"/studies/:id/dataset":        "Make a dataset of a study",

	"/studies/design":                "Design a study",
	"/studies/:id/design/baseline":   "Change a study's baseline",
	"/studies/:id/design/condition":  "Change a study's conditions",
	"/studies/:id/design/domain":     "Change a study's domains",
	"/studies/:id/design/prompts":    "Change a study's prompts",
	"/studies/:id/design/terms":      "Change a study's terms",
	"/studies/:id/design/recruiting": "Change a study's recruiting",
	"/studies/:id/open":              "Open a study",
	"/studies/:id/pause":             "Pause a study",
	"/studies/:id/extend":            "Extend a study",
	"/studies/:id/close":             "Close a study",
	"/studies/:id/erase":             "Erase a worker",

	"/studies/:id/judging":           "Give a judge a link",
	"/studies/:id/judging/start":     "Start judging",
	"/studies/:id/judging/stop":      "Stop a judge",
	"/studies/:id/judging/delete":    "Delete a judge and their ratings",
	"/studies/:id/judging/reopen":    "Reopen a disagreement",
	"/studies/:id/judging/consensus": "Record or undo a consensus",
	"/studies/:id/judging/rate":      "", // there are thousands, and each names its judge

	"/people/setup": "",

	apiRoot + "/prompt-samples": "",
}

// actionOf is empty for a request that changes nothing, or whose handler notes its own changes.
func (s *Server) actionOf(c *gin.Context) string {
	method := c.Request.Method
	if method == http.MethodGet || method == http.MethodHead || s.audienceOf(c) < members {
		return ""
	}
	if action, listed := formActions[c.FullPath()]; listed {
		return action
	}
	route := method + " " + c.FullPath()
	return cmp.Or(s.summaries[route], route)
}
