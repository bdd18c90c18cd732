package server

import "parascope/internal/runs/analysis"

type datasetsState struct {
	auditor *analysis.Auditor
}

func (s *Server) routeDatasets() {
	s.auditor = analysis.NewAuditor(s.analyst)
	s.get(viewers, "/datasets", s.showDatasets)
	s.get(members, "/datasets/new", s.showDatasetForm)
	s.post(members, "/datasets", s.receiveDataset)
	s.post(members, "/datasets/concatenate", s.concatenateDatasets)
	s.get(members, "/datasets/augment", s.showAugmentForm)
	s.post(members, "/datasets/augment", s.augmentDatasets)
	s.get(members, "/datasets/drafts/:id", s.showDatasetDraft)
	s.post(members, "/datasets/drafts/:id", s.saveDatasetDraft)
	s.post(members, "/datasets/drafts/:id/discard", s.discardDraft("/datasets"))
	s.get(viewers, "/datasets/:id", s.showDataset)
	s.post(members, "/datasets/:id", s.updateDataset)
	s.get(viewers, "/datasets/:id/audit", s.showAudit)
	s.get(viewers, "/datasets/:id/audit/examples", s.showAuditExamples)
	s.get(viewers, "/datasets/:id/leaderboard", s.showLeaderboard)
	s.get(members, "/datasets/:id/scores", s.showScoresForm)
	s.post(members, "/datasets/:id/scores", s.receiveScores)
	s.get(viewers, "/runs/:id/audit", s.onRun("/audit", s.showRunAudit))
	s.post(members, "/runs/:id/audit", s.onRun("/audit", s.nameTrainingSet))
	s.routeDatasetAPI(s.api)
	s.routeAuditAPI(s.api)
}
