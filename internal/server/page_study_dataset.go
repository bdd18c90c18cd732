package server

import (
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/crowd"
	"parascope/internal/crowd/studies"
	"parascope/internal/runs"
)

type studyDatasetPage struct {
	studyFrame
	feedback
	Request    studies.DatasetRequest
	Conditions []pairCounts
	Total      pairCounts
	Made       []runs.Dataset // from this study, the newest first
}

type pairCounts struct {
	Name                         string
	Correct, Incorrect, Unjudged int
}

// Judged is the number of labelled pairs.
func (p pairCounts) Judged() int { return p.Correct + p.Incorrect }

func (p *pairCounts) add(verdict crowd.Verdict) {
	switch verdict {
	case crowd.Yes:
		p.Correct++
	case crowd.No:
		p.Incorrect++
	default:
		p.Unjudged++
	}
}

func (s *Server) showStudyDataset(c *gin.Context, frame studyFrame) error {
	return s.studyDataset(c, studyDatasetPage{studyFrame: frame, Request: studies.DatasetRequest{Name: frame.Study.DatasetName("")}})
}

func (s *Server) studyDataset(c *gin.Context, page studyDatasetPage) error {
	rows, err := s.studies.LoadIncluded(c.Request.Context(), page.Study)
	if err != nil {
		return err
	}
	counts := map[string]*pairCounts{}
	page.Conditions = make([]pairCounts, len(rows.Conditions))
	for i, condition := range rows.Conditions {
		page.Conditions[i].Name, counts[condition.Name] = condition.Name, &page.Conditions[i]
	}
	for i := range rows.Paraphrases {
		verdict := rows.Paraphrases[i].Decided().Correct
		if page.Total.add(verdict); counts[rows.Paraphrases[i].Condition] != nil {
			counts[rows.Paraphrases[i].Condition].add(verdict)
		}
	}
	if page.Made, err = s.Catalog.FindDatasets(c.Request.Context()); err != nil {
		return err
	}
	page.Made = slices.DeleteFunc(page.Made, func(data runs.Dataset) bool { return data.Source != page.Study.DatasetSource() })
	return s.form(c, "study_dataset", page, page.feedback)
}

func (s *Server) makeStudyDataset(c *gin.Context, frame studyFrame) error {
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	request := studies.DatasetRequest{Name: fields.Get("name"), Family: fields.Get("family"), Unjudged: isTicked(fields.Get("unjudged"))}
	made, err := s.studies.ToDataset(c.Request.Context(), s.Catalog, frame.Study, request)
	if err != nil {
		return s.studyDataset(c, studyDatasetPage{studyFrame: frame, feedback: s.turnBack(err), Request: request})
	}
	if fields.Has("run") {
		return redirect(c, link("/runs/new", nil, "dataset", made.ID))
	}
	return redirect(c, "/datasets/"+made.ID)
}
