package server

import (
	"context"
	"maps"
	"net/url"

	"github.com/gin-gonic/gin"

	"parascope/internal/crowd/design"
	"parascope/internal/runs"
)

// designPart is a form that changes one part of a design. Its view is design_NAME, and shows only its fields,
// so that a form that is turned back keeps what was typed.
type designPart struct {
	name string
	// fill returns the fields as the design has them. subject is the condition or domain in the URL, empty for a new one.
	fill func(d *design.Design, subject string) (url.Values, error)
	// save stores the form, and returns its fields and the page to go on to.
	save func(c *gin.Context, f designFrame) (fields url.Values, next string, err error)
}

func (s *Server) designParts() []designPart {
	return []designPart{
		{"baseline", baselineFields, s.revising("#conditions", editBaseline)},
		{"condition", conditionFields, s.revising("#conditions", editCondition)},
		{"domain", domainFields, s.revising("#domains", editDomain)},
		{"terms", termsFields, s.revising("#terms", editTerms)},
		{"prompts", promptFields, s.savePrompts},
		{"recruiting", recruitingFields, s.saveRecruiting},
	}
}

type partPage struct {
	designFrame
	feedback
	Fields   url.Values
	Subject  string
	Datasets []runs.Dataset
	MaxBytes int64
}

// Rows returns the places of a field that repeats, with at least some spare ones.
func (p partPage) Rows(name string, spare int) []int {
	values := p.Fields[name]
	rows := make([]int, max(len(values), len(nonEmpty(values))+spare))
	for i := range rows {
		rows[i] = i
	}
	return rows
}

// At returns one value of a field that repeats.
func (p partPage) At(name string, row int) string { return itemOrZero(p.Fields[name], row) }

func (s *Server) showPart(part designPart) func(*gin.Context, designFrame) error {
	return func(c *gin.Context, f designFrame) error {
		if !f.IsDraft() && part.name != "recruiting" {
			return redirect(c, f.Link("/design"))
		}
		return s.partForm(c, f, part, nil, nil)
	}
}

func (s *Server) partForm(c *gin.Context, f designFrame, part designPart, typed url.Values, cause error) (err error) {
	page := partPage{designFrame: f, feedback: s.turnBack(cause), Subject: f.Query.Get("name"), MaxBytes: s.MaxUpload}
	if page.Fields, err = part.fill(f.Design, page.Subject); err != nil {
		return err
	}
	maps.Copy(page.Fields, typed)
	if f.Query.Get("from") == "dataset" {
		if page.Datasets, err = s.Catalog.FindDatasets(c.Request.Context()); err != nil {
			return err
		}
	}
	return s.form(c, "design_"+part.name, page, page.feedback)
}

func (s *Server) savePart(part designPart) func(*gin.Context, designFrame) error {
	return func(c *gin.Context, f designFrame) error {
		fields, next, err := part.save(c, f)
		if err != nil {
			return s.partForm(c, f, part, fields, err)
		}
		return redirect(c, next)
	}
}

// revising saves a form without files, and goes back to a section of the design's page.
func (s *Server) revising(section string, edit func(d *design.Design, subject string, form *formValues)) func(*gin.Context, designFrame) (url.Values, string, error) {
	return func(c *gin.Context, f designFrame) (url.Values, string, error) {
		fields, err := postedFields(c)
		if err == nil {
			err = s.revise(c.Request.Context(), f, fields, edit)
		}
		return fields, f.Link("/design") + section, err
	}
}

func (s *Server) revise(ctx context.Context, f designFrame, fields url.Values, edit func(*design.Design, string, *formValues)) error {
	_, err := s.field.Revise(ctx, f.Study.ID, func(d *design.Design) error {
		form := &formValues{Values: fields}
		edit(d, f.Query.Get("name"), form)
		return form.err
	})
	return err
}
