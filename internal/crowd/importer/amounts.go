package importer

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"

	"parascope/internal/dataset/tabular"
)

// maxAmount is more seconds, dollars or steps than any task takes.
const maxAmount = 1e8

var (
	stopwatch = regexp.MustCompile(`^(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)$`)
	// grouped could be a whole number with a mark between its thousands, or a fraction with three decimals.
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	units   = regexp.MustCompile(`(?i)^(?:USD|EUR|GBP|US)|(?:USD|EUR|GBP|s|secs?|seconds?)$`)
)

// bareNumber takes a currency or a unit off a number, and spaces out of it.
func bareNumber(cell string) string {
	if strings.Trim(cell, "0123456789.") == "" {
		return cell
	}
	return units.ReplaceAllString(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || (unicode.Is(unicode.Sc, r) && r != '¢') || r == '\'' || r == '’' {
			return -1
		}
		return r
	}, plainForm(cell)), "")
}

// parseAmount reads seconds, money or a count. The decimal mark settles a number such as 1,250.
func parseAmount(cell, decimal string) (float64, bool) {
	if parts := stopwatch.FindStringSubmatch(cell); parts != nil {
		seconds, _ := tabular.ParseNumber(parts[3])
		return float64(atoi(parts[1]))*3600 + float64(atoi(parts[2]))*60 + seconds, true
	}
	text, cents := strings.CutSuffix(bareNumber(cell), "¢")
	if grouped.MatchString(text) {
		text = strings.Replace(text, map[bool]string{true: ".", false: ","}[decimal == DecimalComma], "", 1)
	}
	amount, err := tabular.ParseNumber(text)
	if err != nil || strings.HasSuffix(text, "%") {
		span, err := time.ParseDuration(strings.ReplaceAll(cell, " ", ""))
		return span.Seconds(), err == nil
	}
	if cents {
		amount /= 100
	}
	return amount, true
}

// readAmounts reads every cell of the columns of numbers. It leaves out those that are none, or negative.
func (s *sheet) readAmounts() (map[string]*float64, error) {
	amounts, columns := map[string]*float64{}, s.columnsOf(Seconds, WorkerSeconds, Pay, Bonus, PayCents, BonusCents, Depth)
	var points, commas bool
	var doubt string
	for _, r := range s.rows {
		for _, at := range columns {
			cell := optional(r.Cell(at))
			if _, seen := amounts[cell]; seen || cell == "" {
				continue
			}
			amounts[cell] = nil
			switch text := bareNumber(cell); {
			case !isNumber(text):
			case !grouped.MatchString(text):
				point, comma := strings.LastIndex(text, "."), strings.LastIndex(text, ",")
				points, commas = points || point > comma, commas || comma > point
			case doubt == "" && strings.Contains(text, ","):
				doubt = fmt.Sprintf("%q on line %d", cell, r.Line)
			}
		}
	}
	decimal := s.opts.Decimal
	switch {
	case points != commas:
		decimal = map[bool]string{true: DecimalPoint, false: DecimalComma}[points]
	case doubt != "" && decimal == "":
		return nil,
			s.ask(AskDecimal, "the number "+doubt+" can be read in two ways. Is the file's decimal mark a point or a comma?",
				"Use --decimal "+DecimalPoint+" or --decimal "+DecimalComma+".", DecimalPoint, DecimalComma)
	}
	for cell := range amounts {
		if amount, ok := parseAmount(cell, decimal); ok && amount >= 0 && amount < maxAmount {
			amounts[cell] = &amount
		}
	}
	return amounts, nil
}
