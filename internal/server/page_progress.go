package server

import (
	"html"
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/crowd/design"
	"parascope/internal/crowd/fieldwork"
	"parascope/internal/crowd/payroll"
)

const participantsPerPage = 50

type progressPage struct {
	designFrame
	feedback
	*fieldwork.Progress
	WorkLink string // empty for those who may not write
	Warnings []string
	Listed   []fieldwork.Worker
	Pager    pager
	Quota    string // as typed
}

// ExternalQuestion is the HIT's question, as Mechanical Turk's CreateHIT takes it.
func (p progressPage) ExternalQuestion() string {
	return `<ExternalQuestion xmlns="http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/ExternalQuestion.xsd">` +
		"\n  <ExternalURL>" + html.EscapeString(p.WorkLink) + "</ExternalURL>\n  <FrameHeight>0</FrameHeight>\n</ExternalQuestion>"
}

// HasChain says whether a condition's prompts form chains.
func (p progressPage) HasChain(name string) bool {
	condition, _ := p.Design.Condition(name)
	return condition.Chain
}

// Live says whether the page keeps itself up to date. One that answers a form has no address to be fetched from.
func (p progressPage) Live() bool {
	return p.Error == "" && (p.State == fieldwork.Open || p.State == fieldwork.Paused)
}

// NextQuota is the smallest extension that every condition can meet.
func (p progressPage) NextQuota() int { return p.Design.Quota + p.Design.QuotaStep() }

func (s *Server) showProgress(c *gin.Context, f designFrame) error { return s.progressForm(c, f, nil) }

func (s *Server) progressForm(c *gin.Context, f designFrame, cause error) error {
	ctx := c.Request.Context()
	progress, err := s.field.Progress(ctx, f.Field)
	if err != nil {
		return err
	}
	page := progressPage{designFrame: f, feedback: s.turnBack(cause), Progress: progress, Quota: c.PostForm("quota")}
	if visitOf(ctx).IsMember() && f.Field.State != fieldwork.Closed {
		page.WorkLink = workLink(ctx, f.Field)
		page.Warnings = linkWarnings(absoluteLink(ctx, "/"), f.Design.Recruiting)
	}
	statement, err := payroll.Find(ctx, s.studies, f.Study.ID)
	if err != nil {
		return err
	}
	page.Warnings = append(page.Warnings, statement.Warnings...)

	show := f.Query.Get("show")
	listed := slices.DeleteFunc(slices.Clone(progress.Workers), func(w fieldwork.Worker) bool {
		return show != "" && show != string(w.Standing) && (show != "flagged" || len(w.Flags) == 0)
	})
	slices.Reverse(listed)
	page.Pager = newPager(c, "page", participantsPerPage, len(listed))
	page.Listed = pageOf(listed, page.Pager)
	return s.form(c, "progress", page, page.feedback)
}

// linkWarnings says why workers might not reach the server.
func linkWarnings(root string, recruiting design.Recruiting) []string {
	address, err := url.Parse(root)
	switch {
	case recruiting.StandIn != "":
		return []string{"this is a rehearsal: workers are sent back to " + recruiting.StandIn + ", not to the platform"}
	case err == nil && IsLoopback(address.Host):
		return []string{"the link works only on this machine: for other people, start the server with --public-url."}
	case err == nil && address.Scheme != "https" && recruiting.Platform == design.Turk:
		return []string{"Mechanical Turk shows only pages that come over HTTPS: give the server a --public-url that begins with https"}
	}
	return nil
}

func (s *Server) takeStep(step studyStep) func(*gin.Context, designFrame) error {
	return func(c *gin.Context, f designFrame) error {
		if _, err := step.take(c.Request.Context(), f.Study.ID); err != nil {
			return s.progressForm(c, f, err)
		}
		return redirect(c, f.Link("/progress"))
	}
}

func (s *Server) extendStudy(c *gin.Context, f designFrame) error {
	form := formValues{Values: url.Values{"quota": {c.PostForm("quota")}}}
	quota := form.whole("quota", "the number of paraphrases to collect of each prompt", 1)
	if form.err == nil {
		_, form.err = s.field.Extend(c.Request.Context(), f.Study.ID, quota)
	}
	if form.err != nil {
		return s.progressForm(c, f, form.err)
	}
	return redirect(c, f.Link("/progress"))
}
