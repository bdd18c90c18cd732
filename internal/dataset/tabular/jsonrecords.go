package tabular

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxJSONColumns stops records that each have keys of their own from making a vast, empty table.
const maxJSONColumns = 2000

// jsonRecord is one row in JSON: an object or an array. Without text it is a damaged line.
type jsonRecord struct {
	text    *jsonText
	value   jsonValue
	damaged Row
}

// nextRecord returns the next record, or io.EOF.
type nextRecord func() (jsonRecord, error)

// isJSONLines reports whether the text has a value on each line. The first may be damaged.
func isJSONLines(file textFile, start string) bool {
	lines := file.linesOf(strings.NewReader(start))
	for seen, firstIsWhole := 0, false; seen < 2; {
		next, err := lines.next()
		if err != nil {
			break
		}
		record, isRecord, _ := parseLine(next, file.limits)
		if !isRecord {
			continue
		}
		text := strings.TrimRight(next.text, " \t")
		if seen++; seen == 2 {
			return firstIsWhole || (record.text != nil && text[0] == '{' && strings.HasSuffix(text, "}"))
		}
		if firstIsWhole = record.text != nil; !firstIsWhole &&
			(text[0] == '[' || strings.ContainsAny(text[len(text)-1:], "[{:,")) {
			break // one value goes on over many lines
		}
	}
	return false
}

func lineRecords(file textFile) nextRecord {
	lines := file.lines()
	return func() (jsonRecord, error) {
		for {
			next, err := lines.next()
			if err != nil {
				return jsonRecord{}, err
			}
			if record, isRecord, err := parseLine(next, file.limits); isRecord {
				return record, err
			}
		}
	}
}

// parseLine parses one of JSON Lines. A blank line or a comment is no record.
func parseLine(l line, limits Limits) (record jsonRecord, isRecord bool, err error) {
	text := &jsonText{text: l.text, firstLine: l.number, limits: limits}
	start := text.skipSpace(0)
	if start == len(l.text) {
		return jsonRecord{}, false, nil
	}
	value, err := text.scan(start, 0, nil)
	if err == nil {
		end := text.skipSpace(value.end)
		if text.byteAt(end) == ',' {
			end = text.skipSpace(end + 1)
		}
		if end == len(l.text) {
			return jsonRecord{text: text, value: value}, true, nil
		}
		err = text.expected("the end of the line", end)
	}
	var syntax *jsonSyntaxError
	if errors.As(err, &syntax) {
		return jsonRecord{
			damaged: Row{Line: l.number, Cells: []string{l.text}, Problem: "is not valid JSON: " + syntax.problem},
		}, true, nil
	}
	return jsonRecord{}, true, err
}

// openRecords makes a table of records, which it reads twice: any record may bring a new key.
func (r *Reader) openRecords(records func() nextRecord) error {
	header, columns, err := recordKeys(records())
	if err != nil {
		return err
	}
	next := records()
	r.Header, r.next = header, func() (Row, error) {
		record, err := next()
		if err != nil || record.text == nil {
			return record.damaged, err
		}
		text := record.text
		row := Row{Line: text.lineAt(record.value.start), Cells: make([]string, len(header))}
		switch {
		case text.isObject(record.value):
			text.fields("", record.value, func(key string, value jsonValue) {
				row.Cells[columns[key]], row.Nested = text.cell(value), row.Nested || text.isArray(value)
			})
		case text.isArray(record.value) && header == nil:
			row.Cells, row.Nested = text.cells(record.value), true
		default:
			row.Cells, row.Problem = []string{text.text[record.value.start:record.value.end]}, "is not a JSON object"
		}
		return row, nil
	}
	return nil
}

func recordKeys(next nextRecord) (header []string, columns map[string]int, err error) {
	columns = make(map[string]int)
	for {
		record, err := next()
		if errors.Is(err, io.EOF) {
			return header, columns, nil
		}
		if err != nil {
			return nil, nil, err
		}
		if record.text == nil || !record.text.isObject(record.value) {
			continue
		}
		record.text.fields("", record.value, func(key string, _ jsonValue) {
			if _, known := columns[key]; !known {
				columns[key] = len(header)
				header = append(header, key)
			}
		})
		if len(header) > maxJSONColumns {
			return nil, nil, fmt.Errorf("by line %d the records have over %d different keys, "+
				"so they are not the rows of a table; write one object for each row, with the same keys",
				record.text.lineAt(record.value.start), maxJSONColumns)
		}
	}
}

// fields visits an object's values. Those of a nested object get keys such as "pair.first".
func (j *jsonText) fields(prefix string, object jsonValue, visit visitMember) {
	j.members(object, func(key string, value jsonValue) {
		if j.isObject(value) {
			j.fields(prefix+key+".", value, visit)
		} else {
			visit(prefix+key, value)
		}
	})
}

func (j *jsonText) cells(array jsonValue) []string {
	var cells []string
	j.members(array, func(_ string, value jsonValue) { cells = append(cells, j.cell(value)) })
	return cells
}
