package tabular

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// pythonToken is a value as Python prints it, with the space by which NumPy parts it from the next.
var pythonToken = regexp.MustCompile(
	`('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\b(?:True|False|None|nan|NaN|Infinity)\b|-?\d[\d.eE+-]*)(\s*[,:\]}]|\s*)`)

// ParseList reads a list as JSON, Python or NumPy writes it. It returns nil for any other cell.
func ParseList(cell string) (list []any) {
	if cell = strings.TrimSpace(cell); !strings.HasPrefix(cell, "[") || !strings.HasSuffix(cell, "]") {
		return nil
	}
	text := []byte(cell)
	if !json.Valid(text) {
		if text = pythonToken.ReplaceAllFunc(text, pythonToJSON); !json.Valid(text) {
			return nil
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&list) != nil {
		return nil
	}
	return list
}

func pythonToJSON(match []byte) []byte {
	parts := pythonToken.FindSubmatch(match)
	token, after := string(parts[1]), string(parts[2])
	if isBlank(after) {
		after = ","
	}
	words := map[string]string{"True": "true", "False": "false"}
	if word, ok := words[token]; ok {
		return []byte(word + after)
	}
	if token[0] != '"' && token[0] != '\'' {
		if !strings.ContainsAny(token, "0123456789") {
			token = "null" // a number that JSON lacks
		}
		return []byte(strings.TrimSuffix(token, ".") + after)
	}
	var text strings.Builder
	for rest := token[1 : len(token)-1]; rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, token[0])
		if err != nil {
			return []byte(token + after)
		}
		text.WriteRune(r)
		rest = tail
	}
	quoted, _ := json.Marshal(text.String()) // any string can be
	return append(quoted, after...)
}

// CellOf writes an item of a parsed list as a cell.
func CellOf(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	}
	text, _ := json.Marshal(value) // it came from JSON
	return string(text)
}

// ListCells returns the items of a list as cells.
func ListCells(cell string) (items []string, isList bool) {
	list := ParseList(cell)
	for _, item := range list {
		items = append(items, CellOf(item))
	}
	return items, list != nil
}

// IsNested reports whether a cell holds a list or an object.
func IsNested(cell string) bool {
	return ParseList(cell) != nil || (strings.HasPrefix(cell, "{") && ParseList("["+cell+"]") != nil)
}
