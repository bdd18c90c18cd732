package tabular

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// jsonText is JSON with the slips that people and Python make: comments, trailing commas, NaN and Infinity.
// Values are spans of it, parsed when they are needed, so a large file never becomes a tree in memory.
type jsonText struct {
	text      string
	firstLine int
	limits    Limits

	counted, lines int // text[:counted] has this many line ends
}

// jsonValue is the span text[start:end].
type jsonValue struct{ start, end int }

// visitMember receives a member of an object, or an element of an array with "" for its key.
type visitMember func(key string, value jsonValue)

type jsonSyntaxError struct {
	line    int
	problem string
}

func (e *jsonSyntaxError) Error() string {
	return fmt.Sprintf("line %d is not valid JSON: %s; mend it there, or export the file again", e.line, e.problem)
}

func (j *jsonText) lineAt(offset int) int {
	if offset < j.counted {
		j.counted, j.lines = 0, 0
	}
	j.lines += strings.Count(j.text[j.counted:offset], "\n")
	j.counted = offset
	return j.firstLine + j.lines
}

func (j *jsonText) expected(what string, at int) error {
	if at >= len(j.text) {
		return &jsonSyntaxError{line: j.lineAt(len(j.text)), problem: "it is cut short where " + what + " should follow"}
	}
	found, _ := utf8.DecodeRuneInString(j.text[at:])
	return &jsonSyntaxError{line: j.lineAt(at), problem: fmt.Sprintf("found %q where %s should be", found, what)}
}

// byteAt returns 0 past the end.
func (j *jsonText) byteAt(at int) byte {
	if at >= len(j.text) {
		return 0
	}
	return j.text[at]
}

// skipSpace returns the offset of the next token, past comments and code fences.
func (j *jsonText) skipSpace(at int) int {
	for at < len(j.text) {
		closer := "\n"
		switch rest := j.text[at:]; {
		case rest[0] == ' ' || rest[0] == '\n' || rest[0] == '\t' || rest[0] == '\r':
			at++
			continue
		case strings.HasPrefix(rest, "/*"):
			closer = "*/"
		case rest[0] != '#' && !strings.HasPrefix(rest, "//") && !strings.HasPrefix(rest, "```"):
			return at
		}
		length := strings.Index(j.text[at:], closer)
		if length < 0 {
			break
		}
		at += length + len(closer)
	}
	return len(j.text)
}

// scan checks the value that starts at the offset, inside depth others. It calls visit, if not nil, for each member.
func (j *jsonText) scan(start, depth int, visit visitMember) (jsonValue, error) {
	var end int
	var err error
	switch j.byteAt(start) {
	case '{', '[':
		end, err = j.scanMembers(start, depth+1, visit)
	case '"':
		end, err = j.scanString(start)
	default:
		end, err = j.scanWord(start)
	}
	return jsonValue{start, end}, err
}

func (j *jsonText) scanMembers(start, depth int, visit visitMember) (int, error) {
	if depth > j.limits.JSONDepth {
		return 0, j.limits.depthError(j.lineAt(start))
	}
	isObject, closer := j.text[start] == '{', byte(']')
	if isObject {
		closer = '}'
	}
	at := j.skipSpace(start + 1)
	for j.byteAt(at) != closer {
		key := ""
		if isObject {
			end, err := j.scanString(at)
			if err != nil {
				return 0, err
			}
			if visit != nil {
				key = j.cell(jsonValue{at, end})
			}
			if at = j.skipSpace(end); j.byteAt(at) != ':' {
				return 0, j.expected("a colon", at)
			}
			at = j.skipSpace(at + 1)
		}
		value, err := j.scan(at, depth, nil)
		if err != nil {
			return 0, err
		}
		if visit != nil {
			visit(key, value)
		}
		if at = j.skipSpace(value.end); j.byteAt(at) == ',' {
			at = j.skipSpace(at + 1)
		} else if j.byteAt(at) != closer {
			return 0, j.expected("a comma or "+string(closer), at)
		}
	}
	return at + 1, nil
}

func (j *jsonText) scanString(start int) (int, error) {
	if j.byteAt(start) != '"' {
		return 0, j.expected("a name in double quotes", start)
	}
	for at := start + 1; at < len(j.text); at++ {
		switch j.text[at] {
		case '"':
			return at + 1, nil
		case '\n':
			return 0, j.expected("a closing quotation mark", at)
		case '\\':
			at++
			if j.byteAt(at) == 'u' && at+5 <= len(j.text) && strings.Trim(j.text[at+1:at+5], "0123456789abcdefABCDEF") == "" {
				continue
			}
			if strings.IndexByte(`"\/bfnrt`, j.byteAt(at)) < 0 {
				return 0, j.expected("an escape", at)
			}
		}
	}
	return 0, j.expected("a closing quotation mark", len(j.text))
}

func (j *jsonText) scanWord(start int) (int, error) {
	end := start
	for c := j.byteAt(end); c == '-' || c == '+' || c == '.' || (c >= '0' && c <= '9') ||
		(c|0x20 >= 'a' && c|0x20 <= 'z'); c = j.byteAt(end) {
		end++
	}
	if word := j.text[start:end]; word != "true" && word != "false" && word != "null" {
		if _, err := strconv.ParseFloat(word, 64); err != nil {
			return 0, j.expected("a value", start)
		}
	}
	return end, nil
}

// members visits the members of a value that has been scanned before.
func (j *jsonText) members(value jsonValue, visit visitMember) {
	_, _ = j.scan(value.start, 0, visit)
}

// first returns the first member of a value that has been scanned before.
func (j *jsonText) first(value jsonValue) (first jsonValue, found bool) {
	j.members(value, func(_ string, member jsonValue) {
		if !found {
			first, found = member, true
		}
	})
	return first, found
}

func (j *jsonText) isObject(value jsonValue) bool { return j.text[value.start] == '{' }
func (j *jsonText) isArray(value jsonValue) bool  { return j.text[value.start] == '[' }

// rawControls escapes the control characters that people leave raw in strings.
var rawControls = func() *strings.Replacer {
	var pairs []string
	for r := range rune(' ') {
		pairs = append(pairs, string(r), fmt.Sprintf(`\u%04x`, r))
	}
	return strings.NewReplacer(pairs...)
}()

// cell returns a value as the text of a cell.
func (j *jsonText) cell(value jsonValue) string {
	raw := j.text[value.start:value.end]
	switch {
	case raw == "null" || raw == "NaN":
		return ""
	case raw[0] == '[' || raw[0] == '{':
		var compact bytes.Buffer
		if json.Compact(&compact, []byte(raw)) != nil {
			return raw
		}
		return compact.String()
	case raw[0] != '"':
		return raw
	case strings.IndexByte(raw, '\\') < 0 || !utf8.ValidString(raw): // decoding would hide invalid bytes
		return raw[1 : len(raw)-1]
	}
	var text string
	_ = json.Unmarshal([]byte(rawControls.Replace(raw)), &text) // scanString has checked the escapes
	return text
}
