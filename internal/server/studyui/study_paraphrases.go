package studyui

import (
	"cmp"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/crowd/studydata"
	"parascope/internal/crowdstats"
	"parascope/internal/server/site"
)

const paraphrasesPerPage = 50

type paraphrasesPage struct {
	studyPage
	Asked   crowdstats.Query
	Entries []crowdstats.Entry
	Pager   site.Pager
	Kinds   []crowdstats.Kind
	Sorts   []crowdstats.Sort
}

func (ui *Pages) showParaphrases(c *gin.Context, frame studyFrame) error {
	results, err := ui.newStudyPage(c, frame)
	if err != nil {
		return err
	}
	query, places, err := results.Report.Find(frame.Query)
	results.Feedback = ui.TurnBack(err)
	page := paraphrasesPage{studyPage: results, Asked: query, Kinds: crowdstats.Kinds, Sorts: crowdstats.Sorts}
	places, page.Pager = site.Paginate(c, "page", paraphrasesPerPage, places)
	page.Entries = results.Report.Entries(places)
	return ui.Page(c, "study_paraphrases", page)
}

const chainsPerPage = 10

type chainsPage struct {
	studyFrame
	Conditions []string // those that have chains
	Condition  string
	Trees      []*studydata.Tree
	Deepest    int
	Pager      site.Pager
}

// PINC is a node's distance from the original, as pages show it.
func (chainsPage) PINC(node *studydata.Node) string {
	if pinc, ok := crowdstats.PINC(node.Original, node.Text); ok {
		return crowdstats.PINCKey.Format(pinc)
	}
	return prose.Dash
}

func (ui *Pages) showChains(c *gin.Context, f studyFrame) error {
	rows, err := ui.Crowd.Studies.Load(c.Request.Context(), f.Study.ID)
	if err != nil {
		return err
	}
	page := chainsPage{studyFrame: f, Conditions: rows.Chains()}
	page.Condition = cmp.Or(f.Query.Get("condition"), itemOrZero(page.Conditions, 0))
	if page.Condition != "" && !rows.HasCondition(page.Condition) {
		return fault.NotFound.Errorf("the study has no condition named %q", page.Condition)
	}
	trees := studydata.Trees(rows.Paraphrases, page.Condition)
	for _, tree := range trees {
		page.Deepest = max(page.Deepest, tree.Depth)
	}
	page.Trees, page.Pager = site.Paginate(c, "page", chainsPerPage, trees)
	return ui.Page(c, "chains", page)
}
