package importer

import (
	"encoding/json"
	"regexp"
	"slices"

	"parascope/internal/dataset"
)

// negatedRole finds the opposite of a role in a column's name, as in "is_incorrect" and "notGrammatical".
var negatedRole = regexp.MustCompile(`(?i)(^|[^a-z]|is)(?:in|un|no[nt][ _-]?)(correct|gramma)`)

// turnNegated rewrites the yes and no of columns such as "is_incorrect" as the verdicts that they stand for.
// A value that the user has named is left to mean what they said.
func (s *sheet) turnNegated(role Role) {
	opposite := map[Meaning]string{Yes: role.opposite(), No: string(role)}
	for _, at := range s.columnsOf(role) {
		if !negatedRole.MatchString(s.columns[at].bare) ||
			(role == Grammatical && slices.Contains(s.columnsOf(Correct), at)) {
			continue
		}
		for _, r := range s.rows {
			if at >= len(r.Cells) {
				continue
			}
			var list []map[Role]string
			for _, v := range votesIn(r.Cells[at], role) {
				if word := wordOf(v.value); isYesOrNo(word) && s.answer(role, word) == "" {
					v.value = opposite[plainMeaning(role, word)]
				}
				if r.Cells[at] = v.value; v.listed {
					list = append(list, map[Role]string{Judge: v.judge, role: v.value})
				}
			}
			if list != nil {
				text, _ := json.Marshal(list) // strings can be
				r.Cells[at] = string(text)
			}
		}
	}
}

// mayBeNegated is true of a role with a column, such as "grammar_error", whose yes could be either verdict.
func (s *sheet) mayBeNegated(role Role) bool {
	return slices.ContainsFunc(s.columnsOf(role), func(at int) bool {
		return dataset.SoundsNegative(s.columns[at].positiveName())
	})
}

func (c column) positiveName() string { return negatedRole.ReplaceAllString(c.bare, "$1$2") }

func (r Role) opposite() string {
	return map[Role]string{Correct: "incorrect", Grammatical: "ungrammatical"}[r]
}
