// Package fault marks the errors whose message is meant for the user, and says what kind of trouble each is.
// Any other error is the server's own: it is logged, and the user gets a general message.
package fault

import (
	"errors"
	"fmt"
	"time"
)

// Kind sorts faults by what the user can do about them.
type Kind int

// The kinds of fault.
const (
	Internal Kind = iota // not the user's doing
	Invalid              // the input must change
	NotFound
	Conflict // the request does not fit what is stored
	TooLarge
	Unauthorized // nobody is signed in
	Forbidden    // the account may not do this
	TooMany      // the same request will work later
)

// The types of the API's problems that clients tell apart, whatever their wording.
const (
	TypeNeedsKey = "urn:parascope:needs-key"
	TypeNoRoute  = "urn:parascope:no-route"
)

type marked struct {
	error
	kind Kind
}

func (m marked) Unwrap() error { return m.error }

// Errorf makes a fault of this kind, as fmt.Errorf would.
func (k Kind) Errorf(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...), k}
}

// KindOf returns the kind that err or its causes were marked with, and Internal if there is none.
func KindOf(err error) Kind {
	if found, ok := errors.AsType[marked](err); ok {
		return found.kind
	}
	return Internal
}

// Delay is a fault of the kind TooMany.
type Delay struct {
	Seconds int
	reason  string
}

func (d Delay) Error() string {
	if d.Seconds == 1 {
		return d.reason + ": try again in a second"
	}
	return fmt.Sprintf("%s: try again in %d seconds", d.reason, d.Seconds)
}

// Wait makes the fault for a caller who has run into a rate limit.
func Wait(wait time.Duration, reason string) error {
	return marked{Delay{int((wait + time.Second - 1) / time.Second), reason}, TooMany}
}
