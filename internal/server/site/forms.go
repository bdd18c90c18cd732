package site

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/dataset/tabular"
	"parascope/internal/runs"
)

// ParseThreshold gives nil for an empty field.
func ParseThreshold(text string) (*float64, error) {
	if text = strings.TrimSpace(text); text == "" {
		return nil, nil
	}
	threshold, err := tabular.ParseNumber(text)
	if err != nil {
		return nil, fault.Invalid.Errorf("%q is no threshold: give a number from 0 to 1, such as 0.5", text)
	}
	return &threshold, runs.CheckThreshold(threshold)
}

// NonEmpty leaves out the values that are blank.
func NonEmpty(values []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return strings.TrimSpace(value) == "" })
}

// PostedFields reads a form without files.
func PostedFields(c *gin.Context) (url.Values, error) {
	if err := c.Request.ParseForm(); err != nil {
		return nil, fault.Invalid.Errorf("the form cannot be read: %w", err)
	}
	return c.Request.PostForm, nil
}

// IsTicked reads a checkbox or a flag.
func IsTicked(value string) bool {
	ticked, _ := strconv.ParseBool(value)
	return ticked
}

// Prefilled shows a form for the first time, with the fields that its URL gives.
func Prefilled(form func(c *gin.Context, fields url.Values, problem error) error) Handler {
	return func(c *gin.Context) error { return form(c, c.Request.URL.Query(), nil) }
}
