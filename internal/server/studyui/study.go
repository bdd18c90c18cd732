package studyui

import (
	"net/url"
	"slices"
	"strconv"

	"github.com/gin-gonic/gin"

	"parascope/internal/crowd/studies"
	"parascope/internal/crowd/studydata"
	"parascope/internal/server/site"
	"parascope/internal/server/uploads"
)

// studyFrame is what all the pages of a study share: its heading and its tabs.
type studyFrame struct {
	Study *studies.Study
	Tab   string     // such as "/workers"
	Query url.Values // of this page
}

// onStudy serves a page of the study that the route's :id names.
func (ui *Pages) onStudy(tab string, show func(*gin.Context, studyFrame) error) site.Handler {
	return func(c *gin.Context) error {
		study, err := ui.Crowd.Studies.Find(c.Request.Context(), c.Param("id"))
		if err != nil {
			return err
		}
		return show(c, studyFrame{Study: study, Tab: tab, Query: c.Request.URL.Query()})
	}
}

type studyTab struct{ Path, Name string }

// Tabs lists the pages that apply to the study.
func (f studyFrame) Tabs() []studyTab {
	tabs := []studyTab{
		{"", "Table"}, {"/breakdowns", "Breakdowns"}, {"/paraphrases", "Paraphrases"}, {"/workers", "Workers"},
		{"/model", "Model help"},
	}
	judging, dataset := studyTab{"/judging", "Judging"}, studyTab{"/dataset", "Dataset"}
	if f.Study.Origin == studies.Collected {
		tabs = slices.Concat([]studyTab{{"/design", "Design"}, {"/progress", "Progress"}, judging}, tabs,
			[]studyTab{{"/pay", "Pay"}, dataset})
	} else {
		tabs = append(tabs, judging, dataset)
	}
	if f.Study.Source != "" || f.Tab == "/files" {
		tabs = append(tabs, studyTab{"/files", "Files"})
	}
	return tabs
}

// Link leads to a tab of this study, such as "/workers".
func (f studyFrame) Link(tab string, changes ...string) string {
	return site.Link("/studies/"+f.Study.ID+tab, nil, changes...)
}

// APILink leads to a part of this study in the API.
func (f studyFrame) APILink(part string, changes ...string) string {
	return site.APIRoot + f.Link(part, changes...)
}

// Here leads to this very view, with changes.
func (f studyFrame) Here(changes ...string) string {
	return site.Link("/studies/"+f.Study.ID+f.Tab, f.Query, append([]string{"page", ""}, changes...)...)
}

// Others lists this page's parameters other than those named, for a form to carry along.
func (f studyFrame) Others(names ...string) url.Values {
	return site.OtherParameters(f.Query, names...)
}

func (ui *Pages) showStudies(c *gin.Context) error {
	all, err := ui.Crowd.Studies.List(c.Request.Context())
	if err != nil {
		return err
	}
	return ui.Page(c, "studies", all)
}

type studyEditPage struct {
	studyFrame
	site.Feedback
	Name, Notes, Baseline string
	Conditions            []studydata.Condition
}

func (ui *Pages) showStudyEdit(c *gin.Context, frame studyFrame) error {
	conditions, err := ui.Crowd.Studies.Conditions(c.Request.Context(), frame.Study.ID)
	if err != nil {
		return err
	}
	return ui.Page(c, "study_edit",
		studyEditPage{frame, site.Feedback{}, frame.Study.Name, frame.Study.Notes, frame.Study.Baseline, conditions})
}

func (ui *Pages) saveStudyEdit(c *gin.Context, frame studyFrame) (err error) {
	fields := c.Request.PostForm
	page := studyEditPage{
		studyFrame: frame, Name: fields.Get("name"), Notes: fields.Get("notes"), Baseline: fields.Get("baseline"),
	}
	if page.Conditions, err = ui.Crowd.Studies.Conditions(c.Request.Context(), frame.Study.ID); err != nil {
		return err
	}
	update := studies.Update{Name: &page.Name, Notes: &page.Notes, Factors: map[string]string{}}
	if page.Baseline != "" {
		update.Baseline = &page.Baseline
	}
	for i := range page.Conditions {
		if field := "factor." + strconv.Itoa(i); fields.Has(field) {
			page.Conditions[i].Factor, update.Factors[page.Conditions[i].Name] = fields.Get(field), fields.Get(field)
		}
	}
	if err := ui.Crowd.Studies.Update(c.Request.Context(), frame.Study.ID, update); err != nil {
		page.Feedback = ui.TurnBack(err)
		return ui.Page(c, "study_edit", page)
	}
	return site.Redirect(c, frame.Link(""))
}

func (ui *Pages) showStudyRemoval(c *gin.Context, frame studyFrame) error {
	return ui.Page(c, "study_removal", frame)
}

func (ui *Pages) confirmStudyRemoval(c *gin.Context, frame studyFrame) error {
	if err := ui.Crowd.Delete(c.Request.Context(), frame.Study.ID); err != nil {
		return err
	}
	return site.Redirect(c, "/studies")
}

type studyFilesPage struct {
	studyFrame
	uploads.FormPage
	Skipped skippedRows
}

func (ui *Pages) showStudyFiles(c *gin.Context, frame studyFrame) error {
	return ui.studyFiles(c, frame, nil)
}

func (ui *Pages) studyFiles(c *gin.Context, frame studyFrame, problem error) (err error) {
	page := studyFilesPage{studyFrame: frame, FormPage: ui.Importer.FormPage(url.Values{}, ui.TurnBack(problem))}
	page.Skipped.Pager = site.NewPager(c, "skipped", skippedPerPage, frame.Study.Skipped)
	if page.Skipped.Rows, err = ui.Crowd.Studies.Skipped(c.Request.Context(), frame.Study.ID, page.Skipped.Pager.First-1,
		skippedPerPage); err != nil {
		return err
	}
	return ui.Page(c, "study_files", page)
}

func (ui *Pages) receiveJudgments(c *gin.Context, frame studyFrame) error {
	if err := ui.draftStudy(c, frame.Study.ID); err != nil {
		return ui.studyFiles(c, frame, err)
	}
	return nil
}
