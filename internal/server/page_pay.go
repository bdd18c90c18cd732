package server

import (
	"github.com/gin-gonic/gin"

	"parascope/internal/crowd/pay"
	"parascope/internal/crowd/payroll"
	"parascope/internal/dataset/tabular"
)

const payeesPerPage = 50

type payPage struct {
	studyFrame
	*payroll.Statement
	Conditions []payCondition
	Shown      []pay.Payee
	Pager      pager
}

// payCondition sums up the workers of one condition.
type payCondition struct {
	Name                          string
	Workers, PayCents, BonusCents int
	Wage                          *pay.Wage
}

// AlteredInCSV counts the ids that the CSV file puts an apostrophe before.
func (p payPage) AlteredInCSV() (ids int) {
	for _, payee := range p.Workers {
		if tabular.LooksLikeFormula(payee.Worker) {
			ids++
		}
	}
	return ids
}

func (s *Server) showPay(c *gin.Context, f studyFrame) error {
	statement, err := payroll.Find(c.Request.Context(), s.studies, f.Study.ID)
	if err != nil {
		return err
	}
	conditions, err := s.studies.Conditions(c.Request.Context(), f.Study.ID)
	if err != nil {
		return err
	}
	page := payPage{studyFrame: f, Statement: statement, Pager: newPager(c, "workers", payeesPerPage, len(statement.Workers))}
	page.Shown = pageOf(statement.Workers, page.Pager)
	for _, condition := range conditions {
		row := payCondition{Name: condition.Name, Wage: pay.WageOf(condition.Name, statement.Workers)}
		for _, payee := range statement.Workers {
			if payee.Condition == condition.Name {
				row.Workers, row.PayCents, row.BonusCents = row.Workers+1, row.PayCents+payee.PayCents, row.BonusCents+payee.BonusCents
			}
		}
		page.Conditions = append(page.Conditions, row)
	}
	return s.page(c, "pay", page)
}
