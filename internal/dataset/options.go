package dataset

import "parascope/internal/dataset/tabular"

// Options hold the user's answers about a file. The zero value suits most files.
type Options struct {
	// Name is the file's name in messages. Default: the last element of its path.
	Name string `json:"name,omitempty"`
	// Columns (--columns) are the two sentences and, optionally, the label, by name or by number from 1.
	// With only two, every pair is unlabelled.
	Columns []string `json:"columns,omitempty"`
	// Positive (--positive) lists the labels that mean a paraphrase.
	Positive []string `json:"positive,omitempty"`
	// PositiveFrom (--positive-from) is the lowest graded score that means a paraphrase.
	PositiveFrom *float64 `json:"positive_from,omitempty"`
	// Sheet (--sheet) chooses a worksheet, archive entry or JSON key, by name or by number from 1.
	Sheet string `json:"sheet,omitempty"`
	// Encoding (--encoding) names the character set of a text file that is neither Unicode nor Windows-1252.
	Encoding string         `json:"encoding,omitempty"`
	Limits   tabular.Limits `json:"limits,omitzero"`
}

// QuestionKind says which of the Options answers a Question.
type QuestionKind string

// The kinds of question.
const (
	QuestionColumns  QuestionKind = "columns"  // answered by Options.Columns
	QuestionLabels   QuestionKind = "labels"   // answered by Options.Positive
	QuestionCut      QuestionKind = "cut"      // answered by Options.PositiveFrom
	QuestionSheet    QuestionKind = "sheet"    // answered by Options.Sheet
	QuestionEncoding QuestionKind = "encoding" // answered by Options.Encoding
)

// Question is the error for a file that can be read in more than one way.
// Read the file again with the answer added to the Options; another question may follow.
type Question struct {
	Kind QuestionKind `json:"kind"`
	// Text asks the question without naming a flag, so it suits a browser.
	Text string `json:"text"`
	// Flag says how to answer on the command line.
	Flag string `json:"flag"`
	// Columns are the file's column names. Each is distinct, and valid in Options.Columns.
	Columns []string `json:"columns,omitempty"`
	// Rows are the file's first rows, with one cell for each column. For QuestionEncoding,
	// each is an encoding and a line of the file as it reads in that encoding.
	Rows [][]string `json:"rows,omitempty"`
	// Suggested are the columns settled so far, in the order of Options.Columns.
	Suggested []string `json:"suggested,omitempty"`
	// Values are the distinct labels, for QuestionLabels and QuestionCut.
	Values []ValueCount `json:"values,omitempty"`
	// Min and Max are the range of the scores, for QuestionCut.
	Min float64 `json:"min"`
	Max float64 `json:"max"`
	// Choices are the possible answers, for QuestionSheet and QuestionEncoding.
	Choices []string `json:"choices,omitempty"`
}

// ValueCount is a label as the file writes it, and the number of rows that have it.
type ValueCount struct {
	Value string `json:"value"`
	Count int    `json:"count"`
}

func (q *Question) Error() string {
	return q.Text + " " + q.Flag
}
