// Package studyui serves the pages of crowd studies: the team's, the workers' and the judges'.
package studyui

import (
	"time"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/ratelimit"
	"parascope/internal/crowd"
	"parascope/internal/runs"
	"parascope/internal/server/site"
	"parascope/internal/server/uploads"
)

// Pages serves the area.
type Pages struct {
	*site.Site
	Catalog  *runs.Catalog
	Crowd    *crowd.Service
	Importer *uploads.Importer
	Drafts   *uploads.Drafts
	Limits   Limits
}

// Limits are the rate limits of the workers' pages.
type Limits struct {
	WorkByAddress, JoinsByAddress, WorkByWorker *ratelimit.Limiter
}

// DefaultLimits are wide for an address, which a whole room can share. A worker's own is that of one person.
func DefaultLimits() Limits {
	return Limits{
		WorkByAddress:  ratelimit.New(6000, 5*time.Millisecond),
		JoinsByAddress: ratelimit.New(1000, time.Second),
		WorkByWorker:   ratelimit.New(120, 500*time.Millisecond),
	}
}

// Mount adds the routes.
func (ui *Pages) Mount() {
	ui.mountStudies()
	ui.mountFieldwork()
	ui.mountJudging()
}

func (ui *Pages) mountStudies() {
	ui.Get(site.Viewers, "/studies", ui.showStudies)
	ui.Get(site.Members, "/studies/new", func(c *gin.Context) error { return ui.studyUploadForm(c, nil) })
	ui.Post(site.Members, "/studies", site.Unlogged, ui.receiveStudy)
	ui.Get(site.Members, "/studies/drafts/:id", ui.studyDraft)
	ui.Post(site.Members, "/studies/drafts/:id", "Import a study, or judgments", ui.studyDraft)
	ui.Post(site.Members, "/studies/drafts/:id/discard", site.Unlogged, ui.Drafts.DiscardThen("/studies"))

	ui.Get(site.Viewers, "/studies/:id", ui.onStudyResults("", "study"))
	ui.Get(site.Viewers, "/studies/:id/breakdowns", ui.onStudyResults("/breakdowns", "study_breakdowns"))
	ui.Get(site.Viewers, "/studies/:id/paraphrases", ui.onStudy("/paraphrases", ui.showParaphrases))
	ui.Get(site.Members, "/studies/:id/edit", ui.onStudy("/edit", ui.showStudyEdit))
	ui.Post(site.Members, "/studies/:id/edit", "Edit a study", ui.onStudy("/edit", ui.saveStudyEdit))
	ui.Get(site.Members, "/studies/:id/delete", ui.onStudy("/delete", ui.showStudyRemoval))
	ui.Post(site.Members, "/studies/:id/delete", "Delete a study", ui.onStudy("/delete", ui.confirmStudyRemoval))
	ui.Get(site.Viewers, "/studies/:id/files", ui.onStudy("/files", ui.showStudyFiles))
	ui.Post(site.Members, "/studies/:id/files", site.Unlogged, ui.onStudy("/files", ui.receiveJudgments))
	ui.Get(site.Viewers, "/studies/:id/workers", ui.onStudy("/workers", ui.showStudyWorkers))
	ui.Post(site.Members, "/studies/:id/workers", "Exclude or include a worker", ui.onStudy("/workers", ui.excludeWorkers))
	ui.Get(site.Viewers, "/studies/:id/model", ui.onStudy("/model", ui.showModelHelp))
	ui.Post(site.Members, "/studies/:id/model", "Score a study with a model", ui.onStudy("/model", ui.changeModelHelp))
	ui.Get(site.Viewers, "/studies/:id/dataset", ui.onStudy("/dataset", ui.showStudyDataset))
	ui.Post(site.Members, "/studies/:id/dataset", "Make a dataset of a study", ui.onStudy("/dataset", ui.makeStudyDataset))
}

func (ui *Pages) mountFieldwork() {
	ui.Get(site.Anyone, "/work/:code", ui.forWorkers(ui.welcomeWorker))
	ui.Post(site.Anyone, "/work/:code", site.Unlogged, ui.forWorkers(ui.admitWorker))
	ui.Get(site.Anyone, "/work/:code/:token", ui.forWorkers(ui.showPrompt))
	ui.Post(site.Anyone, "/work/:code/:token", site.Unlogged, ui.forWorkers(ui.takeAnswer))

	ui.Get(site.Members, "/studies/design", ui.showNewDesign)
	ui.Post(site.Members, "/studies/design", "Design a study", ui.startDesign)
	ui.Get(site.Viewers, "/studies/:id/design", ui.onDesign("/design", ui.showDesign))
	ui.Get(site.Viewers, "/studies/:id/design/preview", ui.onDesign("/design/preview", ui.previewCondition))
	for _, part := range ui.designParts() {
		ui.Get(site.Members, "/studies/:id/design/"+part.name, ui.onDesign("/design", ui.showPart(part)))
		ui.Post(site.Members, "/studies/:id/design/"+part.name, "Change a study's "+part.subject,
			ui.onDesign("/design", ui.savePart(part)))
	}

	ui.Get(site.Viewers, "/studies/:id/progress", ui.onDesign("/progress", ui.showProgress))
	ui.Post(site.Members, "/studies/:id/extend", "Extend a study", ui.onDesign("/progress", ui.extendStudy))
	ui.Post(site.Members, "/studies/:id/open", "Open a study", ui.takeStep(ui.Crowd.Field.Open))
	ui.Post(site.Members, "/studies/:id/pause", "Pause a study", ui.takeStep(ui.Crowd.Field.Pause))
	ui.Post(site.Members, "/studies/:id/close", "Close a study", ui.takeStep(ui.Crowd.Field.Close))
	ui.Get(site.Viewers, "/studies/:id/chains", ui.onStudy("/chains", ui.showChains))
	ui.Get(site.Members, "/studies/:id/erase", ui.onStudy("/workers", ui.showErasure))
	ui.Post(site.Members, "/studies/:id/erase", "Erase a worker", ui.onStudy("/workers", ui.eraseWorker))
}

func (ui *Pages) mountJudging() {
	const tab = "/judging"
	ui.Get(site.Viewers, "/studies/:id/judging", ui.onStudy(tab, ui.showJudging))
	ui.Post(site.Members, "/studies/:id/judging", "Give a judge a link", ui.onStudy(tab, ui.linkJudge))
	ui.Post(site.Members, "/studies/:id/judging/start", "Start judging", ui.onStudy(tab, ui.startJudging))
	ui.Post(site.Members, "/studies/:id/judging/stop", "Stop a judge", ui.onStudy(tab, changeJudge(ui.Crowd.Panel.Revoke)))
	ui.Post(site.Members, "/studies/:id/judging/delete", "Delete a judge and their ratings",
		ui.onStudy(tab, changeJudge(ui.Crowd.Panel.Remove)))
	ui.Post(site.Members, "/studies/:id/judging/reopen", "Reopen a disagreement", ui.onStudy(tab, ui.reopenDispute))
	ui.Get(site.Members, "/studies/:id/judging/rate", ui.asMember(ui.showRating))
	ui.Post(site.Members, "/studies/:id/judging/rate", site.Unlogged, ui.asMember(ui.receiveRating))
	ui.Get(site.Members, "/studies/:id/judging/consensus", ui.asMember(ui.showConsensus))
	ui.Post(site.Members, "/studies/:id/judging/consensus", "Record or undo a consensus", ui.asMember(ui.receiveConsensus))

	ui.Get(site.Anyone, "/judge/:secret", ui.byLink(ui.showRating))
	ui.Post(site.Anyone, "/judge/:secret", site.Unlogged, ui.byLink(ui.receiveRating))
	ui.Get(site.Anyone, "/judge/:secret/consensus", ui.byLink(ui.showConsensus))
	ui.Post(site.Anyone, "/judge/:secret/consensus", site.Unlogged, ui.byLink(ui.receiveConsensus))

	ui.Get(site.Members, "/studies/:id/pay", ui.onStudy("/pay", ui.showPay))
}
