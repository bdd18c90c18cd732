package site

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/importer"
	"parascope/internal/dataset"
	"parascope/internal/metrics/gate"
	"parascope/internal/model"
	"parascope/internal/store"
)

const internalMessage = "something went wrong on the server; its log has the cause"

var faultStatus = map[fault.Kind]int{
	fault.Invalid:  http.StatusUnprocessableEntity,
	fault.NotFound: http.StatusNotFound,
	fault.Conflict: http.StatusConflict,
	fault.TooLarge: http.StatusRequestEntityTooLarge,

	fault.Unauthorized: http.StatusUnauthorized,
	fault.Forbidden:    http.StatusForbidden,
	fault.TooMany:      http.StatusTooManyRequests,
}

// Problem is an error as RFC 9457 has it.
type Problem struct {
	huma.ErrorModel
	// Question is set when the input is sound, but can be read in more than one way.
	Question any          `json:"question,omitempty"`
	Gate     *gate.Result `json:"gate,omitempty" doc:"The outcome of every rule, where some could not be checked"`
}

func newProblem(status int, detail string) *Problem {
	return &Problem{ErrorModel: huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: detail}}
}

// TypedProblem makes an error that clients know by its type.
func TypedProblem(status int, typeURI, detail string) error {
	problem := newProblem(status, detail)
	problem.Type = typeURI
	return problem
}

// Explain decides what the user learns of an error. Causes that are not their doing go to the log.
func (s *Site) Explain(err error) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	if question, ok := errors.AsType[*dataset.Question](err); ok {
		return asking(question.Text, question)
	}
	if question, ok := errors.AsType[*importer.Question](err); ok {
		return asking(question.Text, question)
	}
	if question, ok := errors.AsType[*model.Question](err); ok {
		return asking(question.Text, question)
	}
	if status, ok := faultStatus[fault.KindOf(err)]; ok {
		return newProblem(status, err.Error())
	}
	if errors.Is(err, context.Canceled) {
		return newProblem(http.StatusServiceUnavailable, "the request was interrupted: try again")
	}
	s.Log.Error("a request failed", "error", err)
	switch {
	case store.IsFull(err) && s.remoteData:
		return newProblem(http.StatusInsufficientStorage,
			"the disk of the data directory, the database or the bucket is full: free some space and try again")
	case store.IsFull(err):
		return newProblem(http.StatusInsufficientStorage,
			"the disk of the data directory is full: free some space and try again")
	case store.IsDown(err):
		return newProblem(http.StatusServiceUnavailable, "the database does not answer just now: try again shortly")
	case errors.Is(err, store.ErrUnreachable):
		return newProblem(http.StatusServiceUnavailable,
			"the bucket that holds datasets and models cannot be used just now: try again, and see the server's log")
	}
	return newProblem(http.StatusInternalServerError, internalMessage)
}

func asking(text string, question any) *Problem {
	problem := newProblem(http.StatusUnprocessableEntity, text)
	problem.Question = question
	return problem
}

// Handle lets a page's handler fail in one line.
func (s *Site) Handle(handler func(*gin.Context) error) gin.HandlerFunc {
	return func(c *gin.Context) {
		if err := handler(c); err != nil {
			SetRetryAfter(c, err)
			s.refuse(c, s.Explain(err))
		}
	}
}

// SetRetryAfter tells the client how long to wait, if the error says.
func SetRetryAfter(c *gin.Context, err error) {
	if delay, ok := errors.AsType[fault.Delay](err); ok {
		c.Header("Retry-After", strconv.Itoa(delay.Seconds))
	}
}

// refuse ends a request with a problem, as JSON or as a page.
func (s *Site) refuse(c *gin.Context, problem *Problem) {
	defer c.Abort()
	status := problem.Status
	page := struct {
		*Problem
		Bare   bool
		SignIn string
	}{problem, VisitOf(c.Request.Context()).Bare, SignInLink(pageAskedFor(c))}
	if status == http.StatusUnauthorized {
		c.Header("WWW-Authenticate", `Bearer realm="Parascope"`)
	}
	if wantsJSON(c) {
		body, _ := json.Marshal(problem) // which holds only plain values
		c.Data(status, "application/problem+json", body)
	} else if err := s.Render(c, status, "problem", page); err != nil {
		s.Log.Error("the error page failed", "error", err)
		c.String(status, "%s", problem.Detail)
	}
}

// pageAskedFor is, for a form, the page that it was on.
func pageAskedFor(c *gin.Context) string {
	if c.Request.Method == http.MethodGet {
		return c.Request.URL.RequestURI()
	}
	return LocalOr(strings.TrimPrefix(c.Request.Referer(), Absolute(c.Request.Context(), "")), "/")
}

// wantsJSON is true for the API, and for a form that our script sends so as to show an upload's progress.
func wantsJSON(c *gin.Context) bool {
	return strings.HasPrefix(c.Request.URL.Path, "/api/") || c.GetHeader("Accept") == "application/json"
}

// Redirect sends the browser on after a form has been accepted.
func Redirect(c *gin.Context, location string) error {
	v := VisitOf(c.Request.Context())
	if ids := IDsOfPage(location); len(ids) == 1 {
		v.Made = ids[0]
	}
	if wantsJSON(c) {
		c.JSON(http.StatusOK, gin.H{"location": Rooted(v.Root, location)})
	} else {
		c.Redirect(http.StatusSeeOther, location)
	}
	return nil
}

// Feedback is the part of a page that says why its form was turned back. A page embeds it.
type Feedback struct {
	Error      string
	HTTPStatus int
}

// TurnBack returns the feedback for a form's error, which may be nil.
func (s *Site) TurnBack(err error) Feedback {
	if err == nil {
		return Feedback{}
	}
	problem := s.Explain(err)
	return Feedback{problem.Detail, problem.Status}
}

// Page renders a view. If it answers a form and has Feedback, it takes the status from that; our script then keeps
// the form as it is, files and all, and gets only the reason.
func (s *Site) Page(c *gin.Context, view string, data any) error {
	form, ok := data.(interface{ formFeedback() Feedback })
	if !ok || form.formFeedback().HTTPStatus == 0 || c.Request.Method != http.MethodPost {
		return s.Render(c, http.StatusOK, view, data)
	}
	result := form.formFeedback()
	if wantsJSON(c) {
		s.refuse(c, newProblem(result.HTTPStatus, AsSentence(result.Error)))
		return nil
	}
	return s.Render(c, result.HTTPStatus, view, data)
}

func (f Feedback) formFeedback() Feedback { return f }

// Recover answers a request whose handler panicked.
func (s *Site) Recover(c *gin.Context, cause any) {
	s.Log.Error("a request panicked", "route", c.FullPath(), "cause", cause, "stack", string(debug.Stack()))
	s.refuse(c, newProblem(http.StatusInternalServerError, internalMessage))
}
