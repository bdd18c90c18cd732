package studyui

import (
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/crowd/studies"
	"parascope/internal/runs"
	"parascope/internal/server/site"
)

type studyDatasetPage struct {
	studyFrame
	Request    studies.DatasetRequest
	Conditions []studies.PairCounts
	Total      studies.PairCounts
	Made       []runs.Dataset // from this study, the newest first
}

func (ui *Pages) showStudyDataset(c *gin.Context, frame studyFrame) error {
	return ui.studyDataset(c, frame, studies.DatasetRequest{Name: frame.Study.DatasetName("")})
}

func (ui *Pages) studyDataset(c *gin.Context, frame studyFrame, request studies.DatasetRequest) (err error) {
	page := studyDatasetPage{studyFrame: frame, Request: request}
	if page.Conditions, page.Total, err = ui.Crowd.Studies.CountPairs(c.Request.Context(), page.Study); err != nil {
		return err
	}
	if page.Made, err = ui.Catalog.FindDatasets(c.Request.Context()); err != nil {
		return err
	}
	page.Made = slices.DeleteFunc(page.Made, func(data runs.Dataset) bool {
		return data.Source != page.Study.DatasetSource()
	})
	return ui.Page(c, "study_dataset", page)
}

func (ui *Pages) makeStudyDataset(c *gin.Context, frame studyFrame) error {
	fields := c.Request.PostForm
	request := studies.DatasetRequest{
		Name: fields.Get("name"), Family: fields.Get("family"), Unjudged: site.IsTicked(fields.Get("unjudged")),
	}
	made, err := ui.Crowd.Studies.ToDataset(c.Request.Context(), ui.Catalog, frame.Study, request)
	if err != nil {
		frame.Feedback = ui.TurnBack(err)
		return ui.studyDataset(c, frame, request)
	}
	if fields.Has("run") {
		return site.Redirect(c, site.Link("/runs/new", nil, "dataset", made.ID))
	}
	return site.Redirect(c, "/datasets/"+made.ID)
}
