package modelhelp

import (
	"slices"

	"parascope/internal/crowd"
)

// Filter keeps the rows of one condition, unless that is empty, and those that show asks for: unjudged or disputed.
func Filter(ranked []Scored, condition, show string) []Scored {
	return slices.DeleteFunc(ranked, func(row Scored) bool {
		return (condition != "" && row.Condition != condition) || (show == "unjudged" && row.Judged != crowd.Unjudged) ||
			(show == "disputed" && !row.Disputed())
	})
}
