package studyui

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/design"
	"parascope/internal/runs"
	"parascope/internal/server/site"
)

// designPart is a form that changes one part of a design. Its view is design_NAME, and shows only its fields,
// so that a form that is turned back keeps what was typed.
type designPart struct {
	name string
	// subject is what the log of changes calls the part.
	subject string
	// fill returns the fields as the design has them. subject is the condition or domain in the URL, empty for a new one.
	fill func(d *design.Design, subject string) (url.Values, error)
	// save stores the form, and returns its fields and the page to go on to.
	save func(c *gin.Context, f designFrame) (fields url.Values, next string, err error)
}

func (ui *Pages) designParts() []designPart {
	return []designPart{
		{"baseline", "baseline", baselineFields, ui.revising("#conditions", editBaseline)},
		{"condition", "conditions", conditionFields, ui.revising("#conditions", editCondition)},
		{"domain", "domains", domainFields, ui.revising("#domains", editDomain)},
		{"terms", "terms", termsFields, ui.revising("#terms", editTerms)},
		{"prompts", "prompts", promptFields, ui.savePrompts},
		{"recruiting", "recruiting", recruitingFields, ui.saveRecruiting},
	}
}

type partPage struct {
	designFrame
	site.Feedback
	Fields   url.Values
	Subject  string
	Datasets []runs.Dataset
	MaxBytes int64
}

// Rows returns the places of a field that repeats, with at least some spare ones.
func (p partPage) Rows(name string, spare int) []int {
	values := p.Fields[name]
	rows := make([]int, max(len(values), len(site.NonEmpty(values))+spare))
	for i := range rows {
		rows[i] = i
	}
	return rows
}

// At returns one value of a field that repeats.
func (p partPage) At(name string, row int) string { return itemOrZero(p.Fields[name], row) }

func (ui *Pages) showPart(part designPart) func(*gin.Context, designFrame) error {
	return func(c *gin.Context, f designFrame) error {
		if !f.IsDraft() && part.name != "recruiting" {
			return site.Redirect(c, f.Link("/design"))
		}
		return ui.partForm(c, f, part, nil, nil)
	}
}

func (ui *Pages) partForm(c *gin.Context, f designFrame, part designPart, typed url.Values, cause error) (err error) {
	page := partPage{
		designFrame: f, Feedback: ui.TurnBack(cause), Subject: f.Query.Get("name"), MaxBytes: ui.Importer.MaxUpload,
	}
	if page.Fields, err = part.fill(f.Design, page.Subject); err != nil {
		return err
	}
	maps.Copy(page.Fields, typed)
	if f.Query.Get("from") == "dataset" {
		if page.Datasets, err = ui.Catalog.FindDatasets(c.Request.Context()); err != nil {
			return err
		}
	}
	return ui.Page(c, "design_"+part.name, page)
}

func (ui *Pages) savePart(part designPart) func(*gin.Context, designFrame) error {
	return func(c *gin.Context, f designFrame) error {
		fields, next, err := part.save(c, f)
		if err != nil {
			return ui.partForm(c, f, part, fields, err)
		}
		return site.Redirect(c, next)
	}
}

// revising saves a form without files, and goes back to a section of the design's page.
func (ui *Pages) revising(
	section string, edit func(d *design.Design, subject string, form *formValues),
) func(*gin.Context, designFrame) (url.Values, string, error) {
	return func(c *gin.Context, f designFrame) (url.Values, string, error) {
		fields := c.Request.PostForm
		return fields, f.Link("/design") + section, ui.revise(c.Request.Context(), f, fields, edit)
	}
}

func (ui *Pages) revise(
	ctx context.Context, f designFrame, fields url.Values, edit func(*design.Design, string, *formValues),
) error {
	_, err := ui.Crowd.Field.Revise(ctx, f.Study.ID, func(d *design.Design) error {
		form := &formValues{Values: fields}
		edit(d, f.Query.Get("name"), form)
		return form.err
	})
	return err
}

// formValues reads numbers from a form, and keeps the first fault that it meets.
type formValues struct {
	url.Values
	err error
}

func (f *formValues) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *formValues) whole(name, what string, least int) int {
	number, err := strconv.Atoi(strings.TrimSpace(f.Get(name)))
	if err != nil || number < least {
		f.fail(fault.Invalid.Errorf("%s is %q: give a whole number from %d", what, f.Get(name), least))
	}
	return number
}

var amountOfMoney = regexp.MustCompile(`^[$£€]? ?(\d{0,6})(?:[.,](\d{1,2}))?$`)

// cents reads an amount such as 0.05. An empty field is nothing.
func (f *formValues) cents(name, what string) int {
	parts := amountOfMoney.FindStringSubmatch(strings.TrimSpace(f.Get(name)))
	if parts == nil {
		f.fail(fault.Invalid.Errorf("%s is %q: give an amount in whole cents, such as 0.05", what, f.Get(name)))
		return 0
	}
	cents, _ := strconv.Atoi(parts[1] + (parts[2] + "00")[:2]) // only digits
	return cents
}

func (f *formValues) at(name string, row int) string { return itemOrZero(f.Values[name], row) }

// fieldsOf makes a form's fields from name, value, name, value.
func fieldsOf(pairs ...any) url.Values {
	fields := url.Values{}
	addFields(fields, pairs...)
	return fields
}

func addFields(fields url.Values, pairs ...any) {
	for pair := range slices.Chunk(pairs, 2) {
		fields.Add(fmt.Sprint(pair[0]), fmt.Sprint(pair[1]))
	}
}
