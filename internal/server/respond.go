package server

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/crowdfile"
	"parascope/internal/dataset"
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
	Question any `json:"question,omitempty"`
}

func newProblem(status int, detail string) *Problem {
	return &Problem{ErrorModel: huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: detail}}
}

// explain decides what the user learns of an error. Causes that are not their doing go to the log.
func (s *Server) explain(err error) *Problem {
	if question, ok := errors.AsType[*dataset.Question](err); ok {
		return asking(question.Text, question)
	}
	if question, ok := errors.AsType[*crowdfile.Question](err); ok {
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
	case store.IsFull(err) && s.Catalog.Store().Database()+s.Catalog.Store().Bucket() != "":
		return newProblem(http.StatusInsufficientStorage, "the disk of the data directory, the database or the bucket is full: free some space and try again")
	case store.IsFull(err):
		return newProblem(http.StatusInsufficientStorage, "the disk of the data directory is full: free some space and try again")
	case store.IsDown(err):
		return newProblem(http.StatusServiceUnavailable, "the database does not answer just now: try again shortly")
	case errors.Is(err, store.ErrUnreachable):
		return newProblem(http.StatusServiceUnavailable, "the bucket that holds datasets and models cannot be used just now: try again, and see the server's log")
	}
	return newProblem(http.StatusInternalServerError, internalMessage)
}

func asking(text string, question any) *Problem {
	problem := newProblem(http.StatusUnprocessableEntity, text)
	problem.Question = question
	return problem
}

// handle lets a page's handler fail in one line.
func (s *Server) handle(handler func(*gin.Context) error) gin.HandlerFunc {
	return func(c *gin.Context) {
		if err := handler(c); err != nil {
			problem := s.explain(err)
			setRetryAfter(c, err)
			s.refuse(c, problem.Status, problem.Detail)
		}
	}
}

func setRetryAfter(c *gin.Context, err error) {
	if delay, ok := errors.AsType[fault.Delay](err); ok {
		c.Header("Retry-After", strconv.Itoa(delay.Seconds))
	}
}

// refuse ends a request with a problem, as JSON or as a page.
func (s *Server) refuse(c *gin.Context, status int, detail string) {
	defer c.Abort()
	problem := newProblem(status, detail)
	page := struct {
		*Problem
		Bare bool
	}{problem, visitOf(c.Request.Context()).bare}
	if status == http.StatusUnauthorized {
		c.Header("WWW-Authenticate", `Bearer realm="Parascope"`)
	}
	if wantsJSON(c) {
		body, _ := json.Marshal(problem) // only strings and numbers
		c.Data(status, "application/problem+json", body)
	} else if err := s.views.render(c, status, "problem", page); err != nil {
		s.Log.Error("the error page failed", "error", err)
		c.String(status, "%s", detail)
	}
}

// wantsJSON is true for the API, and for a form that our script sends so as to show an upload's progress.
func wantsJSON(c *gin.Context) bool {
	return strings.HasPrefix(c.Request.URL.Path, "/api/") || c.GetHeader("Accept") == "application/json"
}

// redirect sends the browser on after a form has been accepted.
func redirect(c *gin.Context, location string) error {
	ctx := c.Request.Context()
	noteDestination(ctx, location)
	if wantsJSON(c) {
		c.JSON(http.StatusOK, gin.H{"location": visitOf(ctx).rooted(location)})
	} else {
		c.Redirect(http.StatusSeeOther, location)
	}
	return nil
}

// feedback is the part of a page that says why its form was turned back.
type feedback struct {
	Error  string
	status int
}

// turnBack returns the feedback for a form's error, which may be nil.
func (s *Server) turnBack(err error) feedback {
	if err == nil {
		return feedback{}
	}
	problem := s.explain(err)
	return feedback{problem.Detail, problem.Status}
}

// page renders a view.
func (s *Server) page(c *gin.Context, view string, data any) error {
	return s.form(c, view, data, feedback{})
}

// form renders a view whose form may have been turned back. Our script keeps the form as it is, files and all,
// and needs only the reason.
func (s *Server) form(c *gin.Context, view string, data any, result feedback) error {
	if result.status == 0 || c.Request.Method != http.MethodPost {
		return s.views.render(c, http.StatusOK, view, data)
	}
	if wantsJSON(c) {
		s.refuse(c, result.status, asSentence(result.Error))
		return nil
	}
	return s.views.render(c, result.status, view, data)
}
