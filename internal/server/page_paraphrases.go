package server

import (
	"net/url"

	"github.com/gin-gonic/gin"

	"parascope/internal/crowdstats/crowdreport"
)

const paraphrasesPerPage = 50

type paraphrasesPage struct {
	studyPage
	feedback
	Asked        crowdreport.Query
	Entries      []crowdreport.Entry
	Pager        pager
	Kinds, Sorts []crowdreport.Choice
}

func findParaphrases(report *crowdreport.Report, values url.Values) (crowdreport.Query, []int, error) {
	query, err := crowdreport.ParseQuery(values)
	if err != nil {
		return query, nil, err
	}
	places, err := report.Find(query)
	return query, places, err
}

func (s *Server) showParaphrases(c *gin.Context, frame studyFrame) error {
	results, err := s.newStudyPage(c, frame)
	if err != nil {
		return err
	}
	query, places, err := findParaphrases(results.Report, frame.Query)
	page := paraphrasesPage{
		studyPage: results, feedback: s.turnBack(err), Asked: query, Kinds: crowdreport.Kinds, Sorts: crowdreport.Sorts,
		Pager: newPager(c, "page", paraphrasesPerPage, len(places)),
	}
	page.Entries = results.Report.Entries(pageOf(places, page.Pager))
	return s.form(c, "study_paraphrases", page, page.feedback)
}
