package tabular

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"parascope/internal/base/prose"
)

// ParseNumber reads a finite number as programs and spreadsheets write it: 0.5, 0,5, 5e-1, 50%, −1 or 1,234.5.
// A lone comma is a decimal comma, so 1,234 is a little over one: scores and grades never reach a thousand.
func ParseNumber(cell string) (float64, error) {
	text := strings.TrimSpace(cell)
	if strings.ContainsFunc(text, func(r rune) bool { return !strings.ContainsRune("0123456789.eE+-", r) }) {
		text = plainNumber(text)
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%q is not a number", prose.Excerpt(cell))
	}
	return value, nil
}

// plainNumber respells a number for strconv. It returns "" for text that is none.
func plainNumber(text string) string {
	text = strings.TrimPrefix(text, "'") // a spreadsheet's mark for a number kept as text
	text, percent := strings.CutSuffix(text, "%")
	text = strings.Replace(strings.TrimSpace(text), "−", "-", 1)
	comma, point := strings.LastIndexByte(text, ','), strings.LastIndexByte(text, '.')
	switch {
	case comma >= 0 && point > comma:
		text = ungroup(text[:point], ",") + text[point:]
	case comma >= 0 && point >= 0:
		text = ungroup(text[:comma], ".") + "." + text[comma+1:]
	default:
		text = strings.Replace(text, ",", ".", 1)
	}
	if strings.Trim(text, "0123456789.eE+-") != "" {
		return ""
	}
	if percent {
		return text + "e-2"
	}
	return text
}

// ungroup removes thousands marks, provided that each comes before three digits.
func ungroup(whole, mark string) string {
	groups := strings.Split(whole, mark)
	for _, group := range groups[1:] {
		if len(group) != 3 {
			return whole
		}
	}
	return strings.Join(groups, "")
}

// LooksLikeFormula reports whether a spreadsheet might evaluate a cell that holds this text, apostrophes aside.
func LooksLikeFormula(text string) bool {
	text = strings.TrimLeft(text, "'")
	return text != "" && strings.IndexByte("=+-@\t\r", text[0]) >= 0
}

// Guard keeps a spreadsheet from running a cell of delimited text. Reading the file undoes it.
func Guard(text string) string {
	if LooksLikeFormula(text) {
		return "'" + text
	}
	return text
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func validText(text string) string { return strings.ToValidUTF8(text, "\ufffd") }
