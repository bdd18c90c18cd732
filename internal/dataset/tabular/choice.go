package tabular

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The options that a ChoiceError can ask for.
const (
	ChooseSheet    = "sheet"
	ChooseEncoding = "encoding"
)

// ChoiceError says that the file cannot be read until the user sets Options.Sheet or Options.Encoding.
type ChoiceError struct {
	Option  string // ChooseSheet or ChooseEncoding
	Reason  string
	Choices []string
	// Samples has, for each encoding among the Choices, a line of the file as it then reads.
	Samples []string
}

func (e *ChoiceError) Error() string {
	return fmt.Sprintf("%s; choose the %s from: %s", e.Reason, e.Option, strings.Join(e.Choices, ", "))
}

// namedSheet returns the index of the table that the user chose.
func namedSheet(names []string, wanted string) (int, error) {
	if i := slices.Index(names, wanted); i >= 0 {
		return i, nil
	}
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) }); i >= 0 {
		return i, nil
	}
	if number, err := strconv.Atoi(wanted); err == nil && number >= 1 && number <= len(names) {
		return number - 1, nil
	}
	return 0, &ChoiceError{Option: ChooseSheet, Reason: fmt.Sprintf("there is no table named %q", wanted), Choices: names}
}

const (
	// notesRows is the most rows that a table of unknown names may have and still be taken for notes.
	notesRows = 5
	// tooLongToPassOver rates a longer one. It outranks no other table, but is always among the choices.
	tooLongToPassOver = -1
)

// chooseSheet returns the index of the table to read: the one that the user chose, or the only one that suits best.
// rate gives 0 to a table that is no use, and more to a better one.
func chooseSheet(names []string, wanted string, rate func(i int) (int, error)) (int, error) {
	if wanted != "" {
		return namedSheet(names, wanted)
	}
	if len(names) == 1 {
		return 0, nil
	}
	ratings, bestRating := make([]int, len(names)), 1
	for i := range names {
		var err error
		if ratings[i], err = rate(i); err != nil {
			return 0, err
		}
		bestRating = max(bestRating, ratings[i])
	}
	var best []string
	for i, rating := range ratings {
		if rating == bestRating || rating == tooLongToPassOver {
			best = append(best, names[i])
		}
	}
	switch len(best) {
	case 0:
		return 0, errNoTable
	case 1:
		return slices.Index(names, best[0]), nil
	}
	return 0, &ChoiceError{Option: ChooseSheet, Reason: fmt.Sprintf("the file holds %d tables", len(best)), Choices: best}
}

// rateRows rates a table for chooseSheet by its first rows.
func rateRows(rows []Row, opts Options) int {
	isTable := commonest(rows, filledCount) >= 2
	switch {
	case headingRow(rows, opts) >= 0:
		return 2
	case isTable && len(rows) > notesRows:
		return tooLongToPassOver
	case isTable:
		return 1
	}
	return 0
}

// Sheets lists the tables of a file of a kind that can hold several.
func Sheets(path string, opts Options) []string {
	opts.Sheet = "\x00" // which no table is called
	r, err := Open(path, opts)
	if err == nil {
		_ = r.Close()
	}
	if choice, ok := errors.AsType[*ChoiceError](err); ok && choice.Option == ChooseSheet {
		return choice.Choices
	}
	return nil
}
