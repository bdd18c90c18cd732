package importer

import (
	"cmp"
	"slices"
	"strings"
)

// The platforms, as a Reading names them.
const (
	mechanicalTurk  = "Mechanical Turk"
	toloka          = "Toloka"
	appen           = "Appen"
	appenAggregated = "Appen, aggregated"
	prolific        = "Prolific"
	qualtrics       = "Qualtrics"
)

// findPlatform knows an export by the names of its columns. It returns "" for any other file.
func (s *sheet) findPlatform() string {
	has := func(keys ...string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return s.columnKeyed(key) < 0 })
	}
	switch {
	case has("hitid", "assignmentid"):
		return mechanicalTurk
	case has("unitid", "workerid", "startedat"):
		return appen
	case has("unitid", "trustedjudgments"):
		return appenAggregated
	case has("participantid", "status", "timetaken"):
		return prolific
	case has("responseid", "finished"):
		return qualtrics
	case slices.ContainsFunc(s.header, func(name string) bool { return strings.HasPrefix(name, "INPUT:") }):
		return toloka
	}
	return ""
}

func (s *sheet) isFrom(platforms ...string) bool { return slices.Contains(platforms, s.Platform) }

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
	if s.isFrom(appen, appenAggregated) {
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
		case s.isFrom(qualtrics):
			return s.qualtricsExclusion(r)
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

// qualtricsExclusion reads an export with either choice text or numeric values.
func (s *sheet) qualtricsExclusion(r row) string {
	cell := func(key string) string { return wordOf(r.Cell(s.columnKeyed(key))) }
	status := cmp.Or(cell("status"), cell("responsetype"))
	switch {
	case cell("finished") == "finished":
		return "repeats the header"
	case among("1 2 9 17", status) || strings.Contains(status, "preview") || status == "survey test" ||
		among("preview test", cell("distributionchannel")):
		return "is a preview or a test of the survey"
	case s.opts.KeepRejected:
	case among("8 12", status) || strings.Contains(status, "spam"):
		return "is a response that Qualtrics marks as spam"
	case plainMeaning(Correct, cell("finished")) == No:
		return "is an unfinished response"
	}
	return ""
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
