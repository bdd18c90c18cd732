package importer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"parascope/internal/base/prose"
	"parascope/internal/dataset/tabular"
)

// slot is the place of one paraphrase in a row, with the columns that go with it.
type slot struct {
	columns  map[Role]int // without the roles that have none
	id       int          // the column of the item's id, or -1
	verdicts []verdictColumn
}

type verdictColumn struct {
	role Role
	at   int
	// judge is set where the column is one of several, each with one judge's verdicts.
	judge string
}

func (sl slot) cell(r row, role Role) string {
	if at, ok := sl.columns[role]; ok {
		return r.Cell(at)
	}
	return ""
}

// slots matches columns by their numbers: "sentence2" goes with "paraphrase2-1" and "paraphrase2-2".
func (s *sheet) slots() ([]slot, error) {
	leading := Paraphrase
	if s.Kind == Workers {
		leading = Worker
	}
	leads := s.columnsOf(leading)
	if len(leads) > maxInRow {
		return nil, fmt.Errorf("%s has %d columns of paraphrases, which is %w of %d",
			s.Name, len(leads), tabular.ErrTooLarge, maxInRow)
	}
	var slots []slot
	for _, lead := range leads {
		numbers := s.columns[lead].numbers
		if len(leads) == 1 {
			numbers = nil
		}
		sl := slot{columns: map[Role]int{leading: lead}, id: -1}
		for _, role := range Roles {
			switch columns := s.columnsOf(role); {
			case role == leading || len(columns) == 0:
			case role.isVerdict():
				sl.verdicts = append(sl.verdicts, s.verdictColumns(role, numbers)...)
			case len(columns) == 1:
				sl.columns[role] = columns[0]
			default:
				at := slices.IndexFunc(columns, func(at int) bool { return startsWith(numbers, s.columns[at].numbers) })
				if at < 0 {
					return nil, s.askColumn(role,
						fmt.Sprintf("none of the columns %q has the number of %q.", s.roles[role][0].name, s.columns[lead].name))
				}
				sl.columns[role] = columns[at]
			}
		}
		if s.Kind == Judgments {
			sl.id = slices.IndexFunc(s.columns, func(c column) bool {
				return c.key == "id" && c.side == shown && slices.Equal(c.numbers, numbers)
			})
		}
		sl.nameJudges()
		slots = append(slots, sl)
	}
	return slots, nil
}

func startsWith(numbers, prefix []int) bool {
	return len(prefix) <= len(numbers) && slices.Equal(numbers[:len(prefix)], prefix)
}

func (s *sheet) verdictColumns(role Role, numbers []int) (found []verdictColumn) {
	for _, at := range s.columnsOf(role) {
		if c := s.columns[at]; startsWith(c.numbers, numbers) || startsWith(numbers, c.numbers) {
			found = append(found, verdictColumn{role, at, judgeOf(c, role, len(numbers))})
		}
	}
	return found
}

// nameJudges takes a role's only column as the consensus, unless its judge is one of several for the other role.
func (sl slot) nameJudges() {
	columns := map[Role]int{}
	for _, column := range sl.verdicts {
		columns[column.role]++
	}
	for i, column := range sl.verdicts {
		if !slices.ContainsFunc(sl.verdicts, func(other verdictColumn) bool {
			return other.judge == column.judge && columns[other.role] > 1
		}) {
			sl.verdicts[i].judge = ""
		}
	}
}

var (
	verdictWord = map[Role]*regexp.Regexp{
		Correct:     regexp.MustCompile(`(?i)(?:\bis[_ ]?|_is_)?correct(?:ness)?`),
		Grammatical: regexp.MustCompile(`(?i)(?:\bis[_ ]?|_is_)?gramma(?:ticality|tical|r)`),
	}
	separators = regexp.MustCompile(`[\s_.:()\[\]-]+`)
)

// judgeOf returns what is left of a column's name without its role and its slot, or "" for the consensus.
func judgeOf(c column, role Role, slotNumbers int) string {
	name := verdictWord[role].ReplaceAllString(c.positiveName(), " ")
	name = digits.ReplaceAllStringFunc(name, func(number string) string {
		if slotNumbers--; slotNumbers >= 0 {
			return " "
		}
		return number
	})
	name = prose.Tidy(separators.ReplaceAllString(name, " "))
	switch {
	case name == "" || among("consensus final gold majority adjudicated agreed", strings.ToLower(name)):
		return ""
	case isNumber(name):
		return "judge " + name
	}
	return name
}
