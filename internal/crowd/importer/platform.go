package importer

import (
	"slices"
	"strings"
)

// platform is what we know of one platform's exports.
type platform struct {
	name string
	// marks are column names, as keys, that together show a file to be its export.
	marks []string
	// dates is the order that it writes them in.
	dates string
}

// The platforms.
var (
	mechanicalTurk  = platform{name: "Mechanical Turk", marks: []string{"hitid", "assignmentid"}}
	toloka          = platform{name: "Toloka"}
	appen           = platform{name: "Appen", marks: []string{"unitid", "workerid", "startedat"}, dates: MonthFirst}
	appenAggregated = platform{name: "Appen, aggregated", marks: []string{"unitid", "trustedjudgments"}, dates: MonthFirst}
	prolific        = platform{name: "Prolific", marks: []string{"participantid", "status", "timetaken"}}
)

func (s *sheet) findPlatform() platform {
	for _, p := range []platform{mechanicalTurk, appen, appenAggregated, prolific} {
		if !slices.ContainsFunc(p.marks, func(mark string) bool { return s.columnKeyed(mark) < 0 }) {
			return p
		}
	}
	if slices.ContainsFunc(s.header, func(name string) bool { return strings.HasPrefix(name, "INPUT:") }) {
		return toloka
	}
	return platform{}
}

func (s *sheet) isFrom(p platform) bool { return s.platform.name == p.name }

func (s *sheet) columnKeyed(key string) int {
	return slices.IndexFunc(s.columns, func(c column) bool { return c.key == key && c.side == plain })
}

// isBookkeeping is true of the columns in which a platform keeps expected answers, hints and its own confidence.
func (c column) isBookkeeping() bool {
	return strings.HasPrefix(c.name, "GOLDEN:") || strings.HasPrefix(c.name, "HINT:") ||
		strings.HasPrefix(c.name, "CONFIDENCE:") ||
		strings.HasSuffix(c.name, ":confidence") || strings.HasSuffix(c.name, "_gold_reason")
}

// exclusions returns a function that says why a row is no work to be analysed, or "".
func (s *sheet) exclusions() func(row) string {
	tainted, golden := -1, -1
	if s.isFrom(appen) || s.isFrom(appenAggregated) {
		tainted, golden = s.columnKeyed("tainted"), s.columnKeyed("golden")
	}
	var expected []int
	for at, c := range s.columns {
		if strings.HasPrefix(c.name, "GOLDEN:") {
			expected = append(expected, at)
		}
	}
	seen, assignment := map[string]row{}, s.columnKeyed("assignmentid")
	return func(r row) string {
		switch {
		case strings.EqualFold(trim(r.Cell(golden)), "true") ||
			slices.ContainsFunc(expected, func(at int) bool { return optional(r.Cell(at)) != "" }):
			return controlItem
		case strings.EqualFold(trim(r.Cell(tainted)), "true") && !s.opts.KeepRejected:
			return "is by a contributor whom Appen marks as tainted"
		case s.isFrom(mechanicalTurk) && !s.nested:
			id := optional(r.Cell(assignment))
			earlier, repeated := seen[id]
			switch {
			case !repeated || id == "" || isMasked(id):
				seen[id] = r
			case slices.Equal(earlier.Cells, r.Cells):
				return "repeats an earlier assignment exactly"
			default:
				s.remark("lines %d and %d are the same assignment but differ, and both are kept", earlier.Line, r.Line)
			}
		}
		return ""
	}
}

const controlItem = "is a control item, with an answer known beforehand"

// isControlID is true of the ids that mark a planted item among those to be judged.
func isControlID(id string) bool {
	return among("-same -different gold golden control", strings.ToLower(trim(id)))
}

// isRejected is true of the statuses of work that was refused or never finished.
func isRejected(status string) bool {
	return among("rejected returned timedout expired skipped active screenedout", keyOf(status))
}

// isMasked is true of an id that its publisher has overwritten, such as XXXXXXXX.
func isMasked(id string) bool {
	return len(id) >= 4 && (strings.Trim(id, "Xx*") == "" ||
		among("redacted anonymous anonymized anonymised", strings.ToLower(strings.Trim(id, "[]<>"))))
}
