package server

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"parascope/internal/base/fault"
)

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
