package tabular

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// jsonMembers are the members of an object or array, in order.
type jsonMembers struct {
	keys   []string
	values []jsonValue
}

func (j *jsonText) list(value jsonValue) jsonMembers {
	var m jsonMembers
	j.members(value, func(key string, member jsonValue) {
		m.keys, m.values = append(m.keys, key), append(m.values, member)
	})
	return m
}

func (m jsonMembers) all(test func(jsonValue) bool) bool {
	return len(m.values) > 0 && count(m.values, test) == len(m.values)
}

// openJSONDocument holds the file's text in memory, since a table stored by columns has no row before its end.
func (r *Reader) openJSONDocument(file textFile) error {
	whole, err := file.whole()
	if err != nil {
		return err
	}
	j := &jsonText{text: whole, firstLine: 1, limits: file.limits}
	if file.crEndsLines {
		j.text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(j.text)
	}
	var values []jsonValue
	for at := j.skipSpace(0); at < len(j.text); {
		value, err := j.scan(at, 0, nil)
		if err != nil {
			return err
		}
		values = append(values, value)
		if at = j.skipSpace(value.end); j.byteAt(at) == ',' {
			at = j.skipSpace(at + 1)
		}
	}
	switch {
	case len(values) != 1: // one record after another, as jq prints them
		return r.openValues(j, values)
	case j.isObject(values[0]):
		return r.openObject(j, values[0])
	}
	return r.openValues(j, j.list(values[0]).values)
}

func (r *Reader) openValues(j *jsonText, records []jsonValue) error {
	return r.openRecords(func() nextRecord {
		rest := records
		return func() (jsonRecord, error) {
			if len(rest) == 0 {
				return jsonRecord{}, io.EOF
			}
			record := jsonRecord{text: j, value: rest[0]}
			rest = rest[1:]
			return record, nil
		}
	})
}

// openObject finds the table in an object: one of pandas's orients, a list under a key, or a single record.
func (r *Reader) openObject(j *jsonText, object jsonValue) error {
	m := j.list(object)
	if names, data := slices.Index(m.keys, "columns"), slices.Index(m.keys, "data"); names >= 0 && data >= 0 &&
		j.isArray(m.values[names]) {
		err := r.openValues(j, j.list(m.values[data]).values)
		if r.Header == nil {
			r.Header = j.cells(m.values[names])
		}
		return err
	}
	lists := r.recordLists(j, "", m, 3)
	switch {
	case slices.ContainsFunc(lists.values, j.isObject):
	case m.all(j.isObject) && len(m.keys) > 1 && r.keysAreColumns(m.keys, j.list(m.values[0]).keys):
		return r.openColumns(j, m)
	case m.all(j.isObject) && (len(lists.keys) == 0 || headingCount(j.list(m.values[0]).keys, r.opts) >= 2):
		return r.openKeyed(j, m)
	case len(lists.keys) == 0 || headingCount(m.keys, r.opts) >= 2:
		if m.all(j.isArray) && len(m.keys) > 1 {
			return r.openColumns(j, m)
		}
		return r.openValues(j, []jsonValue{object})
	}
	chosen, err := chooseSheet(lists.keys, r.opts.Sheet, func(i int) (int, error) {
		first, _ := j.first(lists.values[i])
		var names []string
		j.fields("", first, func(key string, _ jsonValue) { names = append(names, key) })
		switch {
		case headingCount(names, r.opts) >= 2:
			return 2, nil
		case len(names) >= 2 && len(j.list(lists.values[i]).values) > notesRows:
			return tooLongToPassOver, nil
		}
		return 1, nil
	})
	if err != nil {
		return err
	}
	if r.Source.Sheet = validText(lists.keys[chosen]); j.isObject(lists.values[chosen]) {
		return r.openKeyed(j, j.list(lists.values[chosen]))
	}
	return r.openValues(j, j.list(lists.values[chosen]).values)
}

// openKeyed keeps the keys of records as a column of ids, unless they have one.
func (r *Reader) openKeyed(j *jsonText, records jsonMembers) error {
	if err := r.openValues(j, records.values); err != nil || slices.Contains(r.Header, "id") {
		return err
	}
	next, keys := r.next, records.keys
	r.Header, r.next = append(r.Header, "id"), func() (Row, error) {
		row, err := next()
		if err == nil {
			row.Cells, keys = append(row.Cells, keys[0]), keys[1:]
		}
		return row, err
	}
	return nil
}

// isKeyed reports whether an object's members are records by their ids.
func (r *Reader) isKeyed(j *jsonText, m jsonMembers) bool {
	if !m.all(j.isObject) || headingCount(m.keys, r.opts) >= 2 {
		return false
	}
	first := j.list(m.values[0])
	return headingCount(first.keys, r.opts) >= 2 ||
		(len(m.keys) > 1 && len(first.keys) > 1 && !first.all(j.isObject) && slices.Equal(first.keys, j.list(m.values[1]).keys))
}

// recordLists returns the arrays and objects of records among the members, down to the given depth.
func (r *Reader) recordLists(j *jsonText, prefix string, m jsonMembers, depth int) jsonMembers {
	var lists jsonMembers
	for i, value := range m.values {
		if j.isObject(value) && r.isKeyed(j, j.list(value)) {
			lists.keys, lists.values = append(lists.keys, prefix+m.keys[i]), append(lists.values, value)
		} else if j.isObject(value) && depth > 1 {
			inner := r.recordLists(j, prefix+m.keys[i]+".", j.list(value), depth-1)
			lists.keys, lists.values = append(lists.keys, inner.keys...), append(lists.values, inner.values...)
		} else if first, found := j.first(value); j.isArray(value) && found && (j.isObject(first) || j.isArray(first)) {
			lists.keys, lists.values = append(lists.keys, prefix+m.keys[i]), append(lists.values, value)
		}
	}
	return lists
}

// keysAreColumns tells {"column": {"row": …}} from {"row": {"column": …}}.
func (r *Reader) keysAreColumns(outer, inner []string) bool {
	areNumbers := func(keys []string) bool {
		return len(keys) > 0 &&
			!slices.ContainsFunc(keys, func(key string) bool { _, err := strconv.Atoi(key); return err != nil })
	}
	if areNumbers(outer) != areNumbers(inner) {
		return areNumbers(inner)
	}
	outerNames, innerNames := headingCount(outer, r.opts), headingCount(inner, r.opts)
	return outerNames > innerNames || (areNumbers(outer) && len(outer) < len(inner))
}

// openColumns makes rows of columns that are arrays, or objects keyed by row. A row's Line is its number.
func (r *Reader) openColumns(j *jsonText, columns jsonMembers) error {
	if len(columns.keys) > maxJSONColumns {
		return errNoTable
	}
	rowOf := make(map[string]int)
	cells := make([]map[int]jsonValue, len(columns.values))
	rows := 0
	for i, column := range columns.values {
		m := j.list(column)
		if j.isArray(column) && i > 0 && len(m.values) != rows {
			return fmt.Errorf("%q has %d values and %q has %d, so they cannot be matched into rows; export the file again",
				columns.keys[0], rows, columns.keys[i], len(m.values))
		}
		cells[i] = make(map[int]jsonValue, len(m.values))
		for row, value := range m.values {
			if j.isObject(column) {
				rowOf[m.keys[row]] = cmp.Or(rowOf[m.keys[row]], len(rowOf)+1)
				row = rowOf[m.keys[row]] - 1
			}
			cells[i][row], rows = value, max(rows, row+1)
		}
	}
	done := 0
	r.Header, r.next = columns.keys, func() (Row, error) {
		if done == rows {
			return Row{}, io.EOF
		}
		row := Row{Line: done + 1, Cells: make([]string, len(cells))}
		for i, column := range cells {
			if value, found := column[done]; found {
				row.Cells[i], row.Nested = j.cell(value), row.Nested || j.isArray(value) || j.isObject(value)
			}
		}
		done++
		return row, nil
	}
	return nil
}
