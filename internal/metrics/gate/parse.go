package gate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	_ "parascope/internal/condition" // which registers the metrics
	"parascope/internal/metrics"
)

// maxRuleBytes is far more than any rule needs, and bounds what an error repeats.
const maxRuleBytes = 300

// BeatsMajority is the rule that a model must be of some use.
const BeatsMajority = "accuracy beats the commoner label"

const examples = `"reverse_flips <= 2%" or "accuracy no worse than version 3 by more than 1 point"`

var (
	// Operators and percent signs need no spaces around them.
	wordPattern    = regexp.MustCompile(`[<>=!≤≥]+|%|[^\s\pZ<>=!≤≥%]+`)
	amountPattern  = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([a-z]*)$`)
	versionPattern = regexp.MustCompile(`^v\d+$`)
	// A slice's value is the user's own text, so it is taken out before the rest is split into words.
	slicePattern = regexp.MustCompile(
		`(?i)^([^=<>≤≥]+?) on ([^=<>≤≥]+?) ?= ?(?:"([^"]*)"|(.+?))( ?[<>≤≥].*| (?:is )?no worse .*| beats .*)$`)

	operators = map[string]Operator{"<=": AtMost, "≤": AtMost, "<": Below, ">=": AtLeast, "≥": AtLeast, ">": Above}
	// units all stand for a hundredth.
	units = []string{"%", "percent", "point", "points", "pt", "pts", "pp"}
)

// Parse reads one rule, in one of these forms:
//
//	FIGURE <=|<|>=|> AMOUNT
//	FIGURE no worse than version N|vN|baseline|previous|run ID by more than AMOUNT
//	accuracy beats the commoner label
//
// FIGURE is a key, or "recall at precision AMOUNT", and "on COLUMN=VALUE" may follow it.
// An amount is a fraction, such as 0.02, or hundredths, such as 2% or 2 points. Errors are fault.Invalid.
func Parse(text string) (Rule, error) {
	rule := Rule{Text: prose.Tidy(text)}
	switch {
	case rule.Text == "":
		return Rule{}, fault.Invalid.Errorf("a rule is empty: write one such as %s", examples)
	case len(rule.Text) > maxRuleBytes:
		return Rule{}, fault.Invalid.Errorf("the rule that starts %.40q is too long: give each rule by itself, such as %s",
			rule.Text, examples)
	}
	text = rule.Text
	if parts := slicePattern.FindStringSubmatch(text); parts != nil {
		rule.Slice, text = &Slice{parts[2], parts[3] + parts[4]}, parts[1]+parts[5]
	}
	p := parser{words: wordPattern.FindAllString(text, -1)}
	if err := p.rule(&rule); err != nil {
		return Rule{}, fault.Invalid.Errorf("in the rule %q: %w", rule.Text, err)
	}
	return rule, nil
}

type parser struct {
	words []string // those not yet read
	last  string
}

// peek returns the next word in lower case, or nothing at the end.
func (p *parser) peek() string {
	if len(p.words) == 0 {
		return ""
	}
	return strings.ToLower(p.words[0])
}

func (p *parser) take() string {
	p.last, p.words = p.words[0], p.words[1:]
	return p.last
}

// accept reads the next word if it is one of these.
func (p *parser) accept(words ...string) bool {
	found := slices.Contains(words, p.peek())
	if found {
		p.take()
	}
	return found
}

// expected blames the next word.
func (p *parser) expected(what string) error {
	if len(p.words) == 0 {
		return fmt.Errorf("expected %s after %q", what, p.last)
	}
	return fmt.Errorf("expected %s, not %q", what, p.words[0])
}

func (p *parser) phrase(phrase, hint string) error {
	for word := range strings.FieldsSeq(phrase) {
		if !p.accept(word) {
			return fmt.Errorf("%w; %s", p.expected(strconv.Quote(word)), hint)
		}
	}
	return nil
}

func (p *parser) rule(rule *Rule) (err error) {
	if rule.Key, err = findKey(p.take(), p.peek()); err != nil {
		return err
	}
	if rule.Key == metrics.Recall && p.accept("at") {
		if rule.AtPrecision, err = p.precision(); err != nil {
			return err
		}
	}
	if err := p.demand(rule); err != nil {
		return err
	}
	switch {
	case len(p.words) > 0:
		return fmt.Errorf("%q follows the end of the rule; give each rule by itself", p.words[0])
	case rule.AtPrecision != "" && rule.Against != nil:
		return errors.New("a recall at a precision takes a limit, such as >= 60%; to compare two runs, use average_precision")
	case rule.Slice != nil && rule.Key.Metric().Table.Number == 0:
		return fmt.Errorf("a slice has only the figures of Tables 1 to 4, and %s is not among them", rule.Key)
	}
	return nil
}

// precision reads "precision 95%", after "recall at".
func (p *parser) precision() (string, error) {
	if err := p.phrase("precision", `write "recall at precision 95% >= 60%"`); err != nil {
		return "", err
	}
	precision, err := p.amount()
	return exactHundredths(precision), err
}

// demand reads what the rule asks of its figure.
func (p *parser) demand(rule *Rule) (err error) {
	if operator, found := operators[p.peek()]; found {
		p.take()
		rule.Operator = operator
	} else if rule.BeatsMajority = rule.Key == metrics.Accuracy && p.accept("beats"); rule.BeatsMajority {
		return p.phrase("the commoner label", `write "`+BeatsMajority+`"`)
	} else if rule.Against, err = p.comparison(); err != nil {
		return err
	}
	rule.Limit, err = p.amount()
	return err
}

// comparison reads "no worse than REFERENCE by more than".
func (p *parser) comparison() (*Reference, error) {
	p.accept("is")
	if p.peek() != "no" {
		return nil, p.expected(`<=, <, >=, > or "no worse than"`)
	}
	if err := p.phrase("no worse than", `write "no worse than version 3 by more than 1 point"`); err != nil {
		return nil, err
	}
	reference, err := p.reference()
	if err != nil {
		return nil, err
	}
	return reference, p.phrase("by more than", `end with the loss that you allow, such as "by more than 1 point"`)
}

func (p *parser) reference() (*Reference, error) {
	p.accept("the")
	switch word := p.peek(); {
	case p.accept(string(Baseline), string(Previous)):
		p.accept("version")
		return &Reference{Kind: Kind(word)}, nil
	case p.accept(string(Run)):
		if p.peek() == "" || p.peek() == "by" {
			return nil, p.expected("a run's id")
		}
		return &Reference{Kind: Run, RunID: p.take()}, nil
	case versionPattern.MatchString(word) || p.accept(string(Version)):
		number, err := strconv.Atoi(strings.TrimPrefix(p.peek(), "v"))
		if err != nil || number < 1 {
			return nil, p.expected("a version's number, from 1 up")
		}
		p.take()
		return &Reference{Kind: Version, Number: number}, nil
	}
	return nil, p.expected(`"version N", "baseline", "previous" or "run ID"`)
}

func (p *parser) amount() (float64, error) {
	parts := amountPattern.FindStringSubmatch(p.peek())
	if parts == nil || parts[2] != "" && !slices.Contains(units, parts[2]) {
		return 0, p.expected("an amount such as 0.02, 2% or 2 points")
	}
	p.take()
	digits := parts[1]
	hundredths := parts[2] != "" || p.accept(units...)
	written := digits
	if hundredths {
		written += "e-2" // dividing by 100 would round twice, and 7 of 1,000 could then miss 0.7%
	}
	amount, err := strconv.ParseFloat(written, 64)
	switch {
	case err != nil || amount > 100 || hundredths && amount > 1:
		return 0, fmt.Errorf("%q is too large: every figure lies between 0 and 100%%", digits)
	case !hundredths && len(p.words) > 0 && operators[p.peek()] == "" && p.peek() != "no":
		return 0, p.expected(`"%", "points" or the end of the rule`)
	case !hundredths && amount >= 1:
		return 0, fmt.Errorf("does %q mean %s%%? Write %s%%, or a fraction below 1; for the whole, write 100%%",
			digits, digits, digits)
	}
	return amount, nil
}

// findKey reads a figure's key. The word after it helps to guess what "reverse flips" was meant to be.
func findKey(word, following string) (metrics.Key, error) {
	lower := strings.ToLower(word)
	if metrics.Key(lower).Metric() != nil {
		return metrics.Key(lower), nil
	}
	for _, guess := range []string{lower + "_" + following, strings.ReplaceAll(lower, "@", "_at_")} {
		if key, found := nearestKey(guess); found {
			return "", fmt.Errorf("%q is not a figure; did you mean %s?", word, key)
		}
	}
	return "", fmt.Errorf("%q is not a figure; start with one of %s", word, metrics.All())
}

var beforeComment = regexp.MustCompile(`^(?:"[^"]*"|[^#])*`)

// Uncommented returns a line up to the # that starts its comment, which is the first outside quotation marks.
func Uncommented(line string) string { return strings.TrimSpace(beforeComment.FindString(line)) }

// ParseFile reads a rule from each line of a file's text. A # starts a comment, and empty lines are passed over.
func ParseFile(name, text string) (rules []Rule, err error) {
	for i, line := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		if line = Uncommented(line); line == "" {
			continue
		}
		rule, err := Parse(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
		rules = append(rules, rule)
	}
	if len(rules) == 0 {
		return nil, fault.Invalid.Errorf("%s holds no rule: write one on each line, such as %s", name, examples)
	}
	return rules, nil
}
