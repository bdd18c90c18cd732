package server

import (
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/crowd/studies"
)

// studyFrame is what all the pages of a study share: its heading and its tabs.
type studyFrame struct {
	Study *studies.Study
	Tab   string     // such as "/workers"
	Query url.Values // of this page
}

// onStudy serves a page of the study that the route's :id names.
func (s *Server) onStudy(tab string, show func(*gin.Context, studyFrame) error) handler {
	return func(c *gin.Context) error {
		study, err := s.studies.Find(c.Request.Context(), c.Param("id"))
		if err != nil {
			return err
		}
		return show(c, studyFrame{Study: study, Tab: tab, Query: c.Request.URL.Query()})
	}
}

type studyTab struct{ Path, Name string }

// Tabs lists the pages that apply to the study.
func (f studyFrame) Tabs() []studyTab {
	tabs := []studyTab{{"", "Table"}, {"/breakdowns", "Breakdowns"}, {"/paraphrases", "Paraphrases"}, {"/workers", "Workers"}, {"/model", "Model help"}}
	judging, dataset := studyTab{"/judging", "Judging"}, studyTab{"/dataset", "Dataset"}
	if f.Study.Origin == studies.Collected {
		tabs = slices.Concat([]studyTab{{"/design", "Design"}, {"/progress", "Progress"}, judging}, tabs, []studyTab{{"/pay", "Pay"}, dataset})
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
	return link("/studies/"+f.Study.ID+tab, nil, changes...)
}

// APILink leads to a part of this study in the API.
func (f studyFrame) APILink(part string, changes ...string) string {
	return apiRoot + f.Link(part, changes...)
}

// Here leads to this very view, with changes.
func (f studyFrame) Here(changes ...string) string {
	return link("/studies/"+f.Study.ID+f.Tab, f.Query, append([]string{"page", ""}, changes...)...)
}

// Others lists this page's parameters other than those named, for a form to carry along.
func (f studyFrame) Others(names ...string) url.Values {
	return runFrame{Query: f.Query}.Others(names...)
}
