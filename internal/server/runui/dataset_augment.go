package runui

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/dataset"
	"parascope/internal/runs"
	"parascope/internal/server/site"
)

type augmentPage struct {
	formPage
	// For is the run whose violations led here, if any.
	For *runs.Run
}

func (ui *Pages) augmentForm(c *gin.Context, fields url.Values, problem error) (err error) {
	var page augmentPage
	if page.formPage, err = ui.newForm(c, fields, problem); err != nil {
		return err
	}
	slices.Reverse(page.Datasets) // the order in which they would be concatenated
	if page.For, err = ui.Analyst.RunToCure(c.Request.Context(), fields.Get("for")); err != nil {
		return err
	}
	return ui.Page(c, "augment", page)
}

func (ui *Pages) augmentDatasets(c *gin.Context) error {
	fields := c.Request.PostForm
	ask, err := readAugmentation(fields)
	if err != nil {
		return ui.augmentForm(c, fields, err)
	}
	made, _, err := ui.Catalog.AugmentDatasets(c.Request.Context(), ask)
	if err != nil {
		return ui.augmentForm(c, fields, err)
	}
	return site.Redirect(c, site.Link("/datasets/"+made.ID, nil, "for", fields.Get("for")))
}

func readAugmentation(fields url.Values) (ask runs.Augmentation, err error) {
	ask = runs.Augmentation{
		Datasets: fields["dataset"], Reversed: fields.Has("reversed"), Identical: fields.Has("identical"),
		Name: fields.Get("name"), HeldOutName: fields.Get("held_out_name"),
	}
	if text := strings.TrimSpace(fields.Get("test_cases")); text != "" {
		if ask.TestCases, err = strconv.Atoi(text); err != nil {
			return ask, fault.Invalid.Errorf("the number of test cases must be a whole number, and %.60q is not", text)
		}
	}
	if text := strings.TrimSpace(fields.Get("split")); text != "" {
		if ask.Split, err = strconv.ParseFloat(text, 64); err != nil {
			return ask, fault.Invalid.Errorf("the share to hold out must be a number such as 0.1, and %.60q is not", text)
		}
		if err := dataset.CheckSplit(ask.Split); err != nil {
			return ask, fault.Invalid.Errorf("%w", err)
		}
	}
	if text := strings.TrimSpace(fields.Get("seed")); text != "" {
		if ask.Seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			return ask, fault.Invalid.Errorf("the seed must be a whole number from 0 up, of at most 19 digits, and %.60q is not",
				text)
		}
	}
	return ask, nil
}
