package importer

import (
	"fmt"
	"strings"

	"parascope/internal/base/prose"
)

// Summary says what the file is: "300 rows of judgments from Mechanical Turk".
func (r Reading) Summary() string {
	summary := fmt.Sprintf("%s of %s", prose.Plural(r.Rows, "row"), r.Kind)
	if r.Platform != "" {
		summary += " from " + r.Platform
	}
	return summary
}

// Renamed lists the columns that were taken for a role under another name than its own, as ROLE=COLUMN.
func (r Reading) Renamed() (answers []string) {
	for _, role := range Roles {
		for _, name := range r.Columns[role] {
			if !strings.EqualFold(name, string(role)) && (!role.isVerdict() || !strings.HasPrefix(name, string(role)+"_")) {
				answers = append(answers, string(role)+"="+name)
			}
		}
	}
	return answers
}
