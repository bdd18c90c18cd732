package importer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"parascope/internal/base/prose"
	"parascope/internal/dataset/tabular"
)

// QuestionKind says what answers a Question.
type QuestionKind string

// The kinds of question.
const (
	AskColumns  QuestionKind = "columns"  // Columns
	AskWords    QuestionKind = "words"    // Options.Words
	AskDates    QuestionKind = "dates"    // Options.Dates
	AskDecimal  QuestionKind = "decimal"  // Options.Decimal
	AskKind     QuestionKind = "kind"     // File.Kind
	AskSheet    QuestionKind = "sheet"    // File.Sheet
	AskEncoding QuestionKind = "encoding" // File.Encoding
	AskHeader   QuestionKind = "header"   // File.Header
	AskSkips    QuestionKind = "skips"    // Options.SkipBadRows
)

// The values of Options.Dates and Options.Decimal.
const (
	DayFirst     = "day-first"
	MonthFirst   = "month-first"
	DecimalPoint = "point"
	DecimalComma = "comma"
)

// Question is the error for a file that can be read in more than one way.
// Read the files again with the answer; another question may follow.
type Question struct {
	Kind QuestionKind `json:"kind"`
	File string       `json:"file"`
	// Place is the file's index among those read.
	Place int `json:"-"`
	// Text asks without naming a flag, so it suits a browser.
	Text string `json:"text"`
	// Flag says how to answer on the command line.
	Flag    string   `json:"flag"`
	Choices []string `json:"choices,omitempty"`
	// Samples has, for each encoding among the Choices, a line of the file as it then reads.
	Samples []string `json:"samples,omitempty"`
}

func (q *Question) Error() string { return q.Text + " " + q.Flag }

func (s *sheet) ask(kind QuestionKind, text, flag string, choices ...string) *Question {
	return &Question{Kind: kind, File: s.Name, Place: s.place, Text: s.Name + ": " + text, Flag: flag, Choices: choices}
}

func (s *sheet) askColumn(role Role, problem string) *Question {
	var names []string
	for _, f := range s.fields {
		names = append(names, f.name)
	}
	return s.ask(AskColumns, fmt.Sprintf("%s Which column holds the %s?", problem, role.noun()),
		fmt.Sprintf("Use --column %s=NAME with one of %s.", role, quoted(names)), names...)
}

func (s *sheet) askChoice(choice *tabular.ChoiceError) *Question {
	if choice.Option == tabular.ChooseEncoding {
		q := s.ask(AskEncoding, choice.Reason+". Which encoding does it have? Saving it as UTF-8 also settles this.",
			"Use --encoding with a name such as "+strings.Join(choice.Choices, ", ")+".", choice.Choices...)
		q.Samples = choice.Samples
		return q
	}
	return s.ask(AskSheet, choice.Reason+". Which table is to be read?",
		"Use --sheet with one of "+quoted(choice.Choices)+", or --sheet '*' to read each as a condition.",
		append(choice.Choices, AllSheets)...)
}

func (s *sheet) askKind(problem string) *Question {
	return s.ask(AskKind, problem+" Does it hold paraphrases as workers wrote them, or judgments of paraphrases?",
		"Name it with --paraphrases FILE or --judgments FILE.", string(Paraphrases), string(Judgments))
}

func (o Options) check() error {
	if !slices.Contains([]string{"", DayFirst, MonthFirst}, o.Dates) {
		return fmt.Errorf("dates are %s or %s, not %q", DayFirst, MonthFirst, o.Dates)
	}
	if !slices.Contains([]string{"", DecimalPoint, DecimalComma}, o.Decimal) {
		return fmt.Errorf("the decimal mark is %s or %s, not %q", DecimalPoint, DecimalComma, o.Decimal)
	}
	for role, words := range o.Words {
		for word, meaning := range words {
			if !role.isVerdict() || !slices.Contains([]Meaning{Yes, No, None, Other}, meaning) {
				return fmt.Errorf("%q cannot mean %q for %s: a value means yes, no, none or other, for correct or grammatical",
					word, meaning, role)
			}
		}
	}
	return o.Columns.check()
}

func quoted(names []string) string {
	return prose.First(names, 40, func(name string) string { return strconv.Quote(prose.Excerpt(name)) })
}
