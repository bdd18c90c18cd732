package server

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/dataset"
	"parascope/internal/runs"
)

type augmentPage struct {
	datasetsPage
	// For is the run whose violations led here, if any.
	For *runs.Run
}

func (s *Server) showAugmentForm(c *gin.Context) error {
	return s.augmentForm(c, c.Request.URL.Query(), nil)
}

func (s *Server) augmentForm(c *gin.Context, fields url.Values, problem error) (err error) {
	page := augmentPage{datasetsPage: datasetsPage{feedback: s.turnBack(problem), Fields: fields}}
	if page.Datasets, err = s.Catalog.FindDatasets(c.Request.Context()); err != nil {
		return err
	}
	slices.Reverse(page.Datasets) // the order in which they would be concatenated
	if page.For, err = s.runToCure(c, fields.Get("for")); err != nil {
		return err
	}
	return s.form(c, "augment", page, page.feedback)
}

func (s *Server) augmentDatasets(c *gin.Context) error {
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	ask, err := readAugmentation(fields)
	if err != nil {
		return s.augmentForm(c, fields, err)
	}
	made, _, err := s.Catalog.AugmentDatasets(c.Request.Context(), ask)
	if err != nil {
		return s.augmentForm(c, fields, err)
	}
	return redirect(c, link("/datasets/"+made.ID, nil, "for", fields.Get("for")))
}

func readAugmentation(fields url.Values) (ask runs.Augmentation, err error) {
	ask = runs.Augmentation{
		Datasets: fields["dataset"], Reversed: fields.Has("reversed"), Identical: fields.Has("identical"),
		Name: fields.Get("name"), HeldOutName: fields.Get("held_out_name"),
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
			return ask, fault.Invalid.Errorf("the seed must be a whole number from 0 up, of at most 19 digits, and %.60q is not", text)
		}
	}
	return ask, nil
}
