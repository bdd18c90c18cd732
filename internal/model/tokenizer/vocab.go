package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// maxID leaves room for added tokens within an int32.
const maxID = 1 << 30

// vocabSpec is written {"token": id, ...}, or [["token", score], ...] for Unigram.
type vocabSpec struct {
	entries []entry
	scores  []float64
}

// UnmarshalJSON reads the literals itself, which is several times as fast as reflection on 250,000 entries.
func (v *vocabSpec) UnmarshalJSON(data []byte) error {
	*v = vocabSpec{}
	scored := data[0] == '['
	for in := (literals{string(data)}); in.more(); {
		token, ok := in.text()
		if !ok {
			return fmt.Errorf("vocab entry %d does not start with a token", len(v.entries)+1)
		}
		number := in.number()
		if scored {
			score, ok := parseScore(number)
			if !ok {
				return fmt.Errorf("the vocab token %q has no score", token)
			}
			v.entries, v.scores = append(v.entries, entry{token, int32(len(v.entries))}), append(v.scores, score)
			continue
		}
		id, err := strconv.Atoi(number)
		if err != nil || id < 0 || id > maxID {
			return fmt.Errorf("the vocab token %q has no id from 0 to %d", token, maxID)
		}
		v.entries = append(v.entries, entry{token, int32(id)})
	}
	return nil
}

// parseScore rounds as tokenizers does: the digits to a float, then one division. That is off in the last bit
// for a quarter of XLM-R's scores, and the last bit decides between equal splits such as "nn n" and "n nn".
func parseScore(number string) (float64, bool) {
	mantissa, exponent, hasExponent := strings.Cut(strings.ToLower(number), "e")
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(mantissa, "-"), ".")
	digits, err := strconv.ParseUint(whole+fraction, 10, 64)
	scale := len(fraction)
	if err == nil && hasExponent {
		var power int64
		power, err = strconv.ParseInt(exponent, 10, 16)
		scale -= int(power)
	}
	const largestExactPower = 22
	if err != nil || scale < 0 || scale > largestExactPower {
		score, err := strconv.ParseFloat(number, 64)
		return score, err == nil
	}
	score := float64(digits) / math.Pow10(scale)
	if number[0] == '-' {
		score = -score
	}
	return score, true
}

// mergesSpec is written ["a b", ...] in old files and [["a", "b"], ...] in new ones.
type mergesSpec [][2]string

func (m *mergesSpec) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return errors.New("merges must be a list")
	}
	*m = mergesSpec{}
	paired := strings.HasPrefix(strings.TrimSpace(string(data[1:])), "[")
	for in := (literals{string(data)}); in.more(); {
		left, ok := in.text()
		var right string
		switch {
		case ok && paired:
			right, ok = in.text()
		case ok && isMergesHeader(left):
			continue
		case ok:
			left, right, ok = splitMerge(left)
		}
		if !ok {
			return fmt.Errorf("merge %d is not two tokens", len(*m)+1)
		}
		*m = append(*m, [2]string{left, right})
	}
	return nil
}

func isMergesHeader(line string) bool { return strings.HasPrefix(line, "#version") }

func splitMerge(line string) (left, right string, ok bool) {
	left, right, ok = strings.Cut(line, " ")
	return left, right, ok && !strings.Contains(right, " ")
}

func parseMergesText(text string) (mergesSpec, error) {
	merges, number := mergesSpec{}, 0
	for line := range strings.Lines(text) {
		number++
		if line = strings.TrimRight(line, "\r\n"); line == "" || isMergesHeader(line) {
			continue
		}
		left, right, ok := splitMerge(line)
		if !ok {
			return nil, fmt.Errorf("line %d is not two tokens with a space between", number)
		}
		merges = append(merges, [2]string{left, right})
	}
	return merges, nil
}

// parseVocabText reads one token a line. A token's id is the number of lines before it.
func parseVocabText(text string) vocabSpec {
	var v vocabSpec
	for line := range strings.Lines(text) {
		v.entries = append(v.entries, entry{strings.TrimRightFunc(line, unicode.IsSpace), int32(len(v.entries))})
	}
	return v
}

// literals reads the strings and numbers of valid JSON in order, ignoring how they nest.
type literals struct{ rest string }

func (l *literals) more() bool {
	for ; l.rest != ""; l.rest = l.rest[1:] {
		switch l.rest[0] {
		case ' ', '\n', '\r', '\t', ',', ':', '[', ']', '{', '}':
		default:
			return true
		}
	}
	return false
}

func (l *literals) text() (string, bool) {
	if !l.more() || l.rest[0] != '"' {
		return "", false
	}
	end, escaped := 1, false
	for ; l.rest[end] != '"'; end++ {
		if l.rest[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	quoted := l.rest[:end+1]
	l.rest = l.rest[end+1:]
	if !escaped {
		return quoted[1:end], true
	}
	var text string
	err := json.Unmarshal([]byte(quoted), &text)
	return text, err == nil
}

// number returns "" if the next literal is not one.
func (l *literals) number() string {
	l.more()
	end := 0
	for end < len(l.rest) && strings.IndexByte("0123456789.-+eE", l.rest[end]) >= 0 {
		end++
	}
	number := l.rest[:end]
	l.rest = l.rest[end:]
	return number
}
