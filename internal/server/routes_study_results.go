package server

import "parascope/internal/base/lru"

type studyResultsState struct {
	analyses *lru.Cache[analysisKey, *studyAnalysis]
}

func (s *Server) routeStudyResults() {
	s.analyses = lru.New[analysisKey, *studyAnalysis](cachedAnalyses, cachedParaphrases)
	s.get(viewers, "/studies/:id", s.onStudyResults("", "study"))
	s.get(viewers, "/studies/:id/breakdowns", s.onStudyResults("/breakdowns", "study_breakdowns"))
	s.get(viewers, "/studies/:id/paraphrases", s.onStudy("/paraphrases", s.showParaphrases))
	s.routeStudyResultsAPI()
}
