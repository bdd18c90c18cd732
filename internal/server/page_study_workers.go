package server

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/prose"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowdstats"
)

const workersPerPage = 50

type studyWorkersPage struct {
	studyFrame
	// Everybody is the analysis with all the workers, and Included that without the excluded ones, if there are any.
	Everybody, Included *studyAnalysis
	Workers             []crowdstats.WorkerRow
	Pager               pager
}

func (s *Server) showStudyWorkers(c *gin.Context, frame studyFrame) (err error) {
	page, study := studyWorkersPage{studyFrame: frame}, frame.Study
	if page.Everybody, err = s.analyzeStudy(c.Request.Context(), study, crowdstats.Options{Baseline: study.Baseline}); err != nil {
		return err
	}
	if len(study.ExcludedWorkers) > 0 {
		if page.Included, err = s.analyzeStudy(c.Request.Context(), study, savedOptions(study, "")); err != nil {
			return err
		}
	}
	workers := slices.DeleteFunc(slices.Clone(page.Everybody.Breakdowns.Workers), func(row crowdstats.WorkerRow) bool {
		return !strings.Contains(strings.ToLower(row.Worker), strings.ToLower(strings.TrimSpace(c.Query("q"))))
	})
	slices.SortFunc(workers, func(a, b crowdstats.WorkerRow) int {
		return cmp.Or(cmp.Compare(b.Incorrect, a.Incorrect), cmp.Compare(b.Ungrammatical, a.Ungrammatical), cmp.Compare(a.Worker, b.Worker))
	})
	page.Pager = newPager(c, "page", workersPerPage, len(workers))
	page.Workers = pageOf(workers, page.Pager)
	return s.page(c, "study_workers", page)
}

// ShareOf shows a count as a percentage of another.
func (studyWorkersPage) ShareOf(part, whole int) string {
	return crowdstats.Correct.Format(float64(part)/float64(whole)) + "%"
}

// Keys lists the table's columns.
func (studyWorkersPage) Keys() []crowdstats.Key { return crowdstats.Keys }

// exclusionEffect is a condition's row with and without the excluded workers.
type exclusionEffect struct {
	Name                string
	Paraphrases, Before int
	Cells               []changedCell
}

type changedCell struct {
	Now, Before markedValue
	Reason      string // why Now is a dash
}

// markedValue is a figure as the condition table shows it.
type markedValue struct {
	Text         string
	Bold, Dagger bool
}

func markedValueOf(key crowdstats.Key, cell *crowdstats.Cell) markedValue {
	if cell == nil {
		return markedValue{Text: prose.Dash}
	}
	return markedValue{key.Format(cell.Value), cell.Significant, cell.Strong}
}

// Effects returns a row for each condition.
func (p studyWorkersPage) Effects() (rows []exclusionEffect) {
	for _, now := range p.Included.Conditions {
		before := cmp.Or(p.Everybody.Condition(now.Name), &crowdstats.Condition{})
		row := exclusionEffect{Name: now.Name, Paraphrases: now.Paraphrases, Before: before.Paraphrases}
		for _, key := range crowdstats.Keys {
			row.Cells = append(row.Cells, changedCell{markedValueOf(key, now.Metrics[key]), markedValueOf(key, before.Metrics[key]), now.Undefined[key]})
		}
		rows = append(rows, row)
	}
	return rows
}

// MarksChanged counts the differences that are significant with the excluded workers or without them, and not both.
func (p studyWorkersPage) MarksChanged() (changed int) {
	for _, row := range p.Effects() {
		for _, cell := range row.Cells {
			if cell.Now.Bold != cell.Before.Bold {
				changed++
			}
		}
	}
	return changed
}

// excludeWorkers changes the list inside one transaction, so that two people's changes both hold.
func (s *Server) excludeWorkers(c *gin.Context, frame studyFrame) error {
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	err = s.studies.Change(c.Request.Context(), frame.Study.ID, func(tx studies.Tx) error {
		study, err := tx.Study()
		if err != nil {
			return err
		}
		excluded := slices.DeleteFunc(append(study.ExcludedWorkers, fields["exclude"]...), func(worker string) bool {
			return fields.Has("everybody") || slices.Contains(fields["include"], worker)
		})
		return tx.Update(studies.Update{ExcludedWorkers: &excluded})
	})
	if err != nil {
		return err
	}
	return redirect(c, link(frame.Link("/workers"), frame.Query))
}
