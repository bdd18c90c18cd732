package server

import (
	"cmp"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/crowd"
	"parascope/internal/crowdstats"
)

const chainsPerPage = 10

type chainsPage struct {
	studyFrame
	Conditions []string // those that have chains
	Condition  string
	Trees      []*crowd.Tree
	Deepest    int
	Pager      pager
}

// PINC is a node's distance from the original, as pages show it.
func (chainsPage) PINC(node *crowd.Node) string {
	if pinc, ok := crowdstats.PINC(node.Original, node.Text); ok {
		return crowdstats.PINCKey.Format(pinc)
	}
	return prose.Dash
}

func (s *Server) showChains(c *gin.Context, f studyFrame) error {
	rows, err := s.studies.Load(c.Request.Context(), f.Study.ID)
	if err != nil {
		return err
	}
	chained := map[string]bool{}
	for i := range rows.Paraphrases {
		if p := &rows.Paraphrases[i]; p.Depth > 1 || p.Parent > 0 {
			chained[p.Condition] = true
		}
	}
	page := chainsPage{studyFrame: f}
	for _, condition := range rows.Conditions {
		if chained[condition.Name] {
			page.Conditions = append(page.Conditions, condition.Name)
		}
	}
	page.Condition = cmp.Or(f.Query.Get("condition"), itemOrZero(page.Conditions, 0))
	if page.Condition != "" && !slices.ContainsFunc(rows.Conditions, func(c crowd.Condition) bool { return c.Name == page.Condition }) {
		return fault.NotFound.Errorf("the study has no condition named %q", page.Condition)
	}
	trees := crowd.Trees(rows.Paraphrases, page.Condition)
	for _, tree := range trees {
		page.Deepest = max(page.Deepest, tree.Depth)
	}
	page.Pager = newPager(c, "page", chainsPerPage, len(trees))
	page.Trees = pageOf(trees, page.Pager)
	return s.page(c, "chains", page)
}
