package fieldwork

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"parascope/internal/crowd/design"
)

const (
	prolificOrigin = "https://app.prolific.com"
	// turkPreview is the assignmentId of a HIT that is looked at, but not accepted yet.
	turkPreview = "ASSIGNMENT_ID_NOT_AVAILABLE"
)

// A platform's ids end up in its payment files, so nothing passes that could mean something there.
var platformID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.@-]{0,127}$`)

// Arrival is who a visitor says they are.
type Arrival struct {
	Worker                        string // empty in a preview, and until a plain link's visitor has given a name
	Assignment, Listing, SubmitTo string
	Browser                       string
	Previewing                    bool
}

// ReadArrival reads the parameters that a platform adds to the link. It fails with MissingID.
func ReadArrival(r design.Recruiting, query url.Values) (Arrival, error) {
	var a Arrival
	get := func(name string) string { return strings.TrimSpace(query.Get(name)) }
	switch r.Platform {
	case design.Prolific:
		a = Arrival{Worker: get("PROLIFIC_PID"), Assignment: get("SESSION_ID"), Listing: get("STUDY_ID")}
	case design.Turk:
		if get("assignmentId") == turkPreview {
			return Arrival{Previewing: true}, nil
		}
		a = Arrival{
			Worker: get("workerId"), Assignment: get("assignmentId"), Listing: get("hitId"),
			SubmitTo: strings.TrimSuffix(get("turkSubmitTo"), "/"),
		}
		if a.Assignment == "" || !slices.Contains(turkSubmitOrigins(r), a.SubmitTo) {
			return Arrival{}, MissingID
		}
	default:
		return Arrival{}, nil
	}
	for _, id := range []string{a.Worker, cmp.Or(a.Assignment, "none"), cmp.Or(a.Listing, "none")} {
		if !platformID.MatchString(id) {
			return Arrival{}, MissingID
		}
	}
	return a, nil
}

func turkSubmitOrigins(r design.Recruiting) []string {
	if r.StandIn != "" {
		return []string{r.StandIn}
	}
	return []string{"https://www.mturk.com", "https://workersandbox.mturk.com"}
}

// Host returns the origins that show the workers' pages in a frame and take their last form, as a content policy
// names them. It is empty for a platform that does neither.
func Host(r design.Recruiting) string {
	if r.Platform != design.Turk {
		return ""
	}
	return cmp.Or(r.StandIn, "https://*.mturk.com")
}

// EntryQuery returns what follows the link on the platform. Prolific fills in the placeholders;
// Mechanical Turk adds its own.
func EntryQuery(r design.Recruiting) string {
	if r.Platform != design.Prolific {
		return ""
	}
	return "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
}

// Exit returns where a worker who has finished reports that: a link on Prolific, or a form's address
// on Mechanical Turk.
func (d *Desk) Exit() string {
	switch r := d.Study.Design.Recruiting; r.Platform {
	case design.Prolific:
		return cmp.Or(r.StandIn, prolificOrigin) + "/submissions/complete?cc=" + url.QueryEscape(r.CompletionCode)
	case design.Turk:
		return d.Participant.SubmitTo + "/mturk/externalSubmit"
	}
	return ""
}
