package crowd

import (
	"slices"

	"parascope/internal/crowd/studydata"
)

// Filter keeps the rows of one condition, unless that is empty, and those that show asks for: unjudged or disputed.
func Filter(ranked []Scored, condition, show string) []Scored {
	return slices.DeleteFunc(ranked, func(row Scored) bool {
		return (condition != "" && row.Condition != condition) || (show == "unjudged" && row.Judged != studydata.Unjudged) ||
			(show == "disputed" && !row.Disputed())
	})
}
