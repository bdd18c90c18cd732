package server

import (
	"context"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
)

// maxSubjects bounds the entries that one request adds.
const maxSubjects = 1000

// noteChange is for a handler that can say more than its route does.
func noteChange(ctx context.Context, action string, about subject) {
	visitOf(ctx).noted = &auth.Change{Action: action, Subject: about.title, Link: about.page}
}

func noteAccountChange(ctx context.Context, action, whose string) {
	visitOf(ctx).noted = &auth.Change{Action: action, Subject: whose, Link: "/people", ForAdmins: true}
}

// noteMade takes the id of a new record from the answer of an API operation.
func noteMade(ctx context.Context, out any) {
	value := reflect.ValueOf(out)
	for _, name := range []string{"Body", "ID"} {
		if value = reflect.Indirect(value); value.Kind() != reflect.Struct {
			return
		}
		field, ok := value.Type().FieldByName(name)
		if !ok {
			return
		}
		value, _ = value.FieldByIndexErr(field.Index)
	}
	if value.Kind() == reflect.String {
		visitOf(ctx).made = value.String()
	}
}

// noteDestination takes the id from where a form leads.
func noteDestination(ctx context.Context, location string) {
	if ids := idsOfPage(location); len(ids) == 1 {
		visitOf(ctx).made = ids[0]
	}
}

// idsOfPage returns the records that a page is about, as in /runs/ID or /compare?run=A&run=B.
func idsOfPage(location string) []string {
	address, err := url.Parse(location)
	if err != nil {
		return nil
	}
	if segments := strings.Split(address.Path, "/"); len(segments) > 2 {
		return segments[2:3]
	}
	return address.Query()["run"]
}

func idsIn(fields url.Values) []string {
	ids := slices.Concat(fields["run"], fields["model"], fields["dataset"], fields["study"])
	return ids[:min(len(ids), maxSubjects)]
}

// record logs each request that changed something: every accepted write that needs a member or an admin.
// It stores names and pages, never a request's own path or fields, which can hold secrets.
func (s *Server) record(c *gin.Context) {
	// The change stands even if its sender has gone.
	ctx := context.WithoutCancel(c.Request.Context())
	v, action := visitOf(ctx), s.actionOf(c)
	var before []subject
	if action != "" { // now, since it may be about to go
		before = s.describeAny(ctx, append(idsIn(c.Request.URL.Query()), c.Param("id"))...)
	}
	c.Next()

	var changes []auth.Change
	switch {
	case v.noted != nil:
		changes = append(changes, *v.noted)
	case action == "" || c.Writer.Status() >= http.StatusBadRequest || v.unchanged:
		return
	default:
		for _, about := range s.subjectsOf(ctx, c, before) {
			changes = append(changes, auth.Change{Action: action, Subject: about.title, Link: about.page, ForAdmins: s.audienceOf(c) == admins})
		}
	}
	for i := range changes {
		if v.Account != nil {
			changes[i].Actor = v.Account.Name
		}
		if v.token != nil {
			changes[i].Via = "token " + v.token.Label
		}
	}
	s.logChanges(ctx, changes...)
}

// recordLater is for a change that is made after its request has been answered. The context names the actor.
func (s *Server) recordLater(ctx context.Context, action string, about subject) {
	s.logChanges(context.WithoutCancel(ctx), auth.Change{Actor: auth.Actor(ctx), Action: action, Subject: about.title, Link: about.page})
}

func (s *Server) logChanges(ctx context.Context, changes ...auth.Change) {
	if err := s.keeper.Record(ctx, changes...); err != nil {
		s.Log.Error("a change was made, but not logged", "action", changes[0].Action, "actor", changes[0].Actor, "error", err)
	}
}

// subjectsOf prefers the record that a request made to those that it named.
func (s *Server) subjectsOf(ctx context.Context, c *gin.Context, before []subject) []subject {
	if made := s.describeAny(ctx, visitOf(ctx).made); len(made) > 0 {
		return made
	}
	if len(before) > 0 {
		return before
	}
	if named := s.describeAny(ctx, idsIn(c.Request.PostForm)...); len(named) > 0 {
		return named
	}
	return []subject{{}}
}
