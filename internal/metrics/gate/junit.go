package gate

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitFile struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases    []junitCase `xml:"testcase"`
	Judged   string      `xml:"system-out,omitempty"`
	Warnings string      `xml:"system-err,omitempty"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

// junitProblem has its text twice, since some CI systems show the one and some the other.
type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func newJUnitCounts(name string, results ...Result) junitCounts {
	t := count(results...)
	return junitCounts{name, t.checked + t.errors + t.skipped, t.failed, t.errors}
}

// WriteJUnit writes a test suite for each run, with a test case for each rule and one for an error.
func WriteJUnit(w io.Writer, results ...Result) error {
	file := junitFile{junitCounts: newJUnitCounts("Parascope gate", results...)}
	for _, result := range results {
		suite := junitSuite{
			junitCounts: newJUnitCounts(result.Title(), result), Warnings: strings.Join(result.Warnings, "\n"),
			Judged: result.Judged(),
		}
		for _, outcome := range result.Outcomes {
			test := junitCase{Name: outcome.Rule, Class: suite.Name}
			switch problem := (&junitProblem{outcome.Detail, outcome.Detail}); {
			case outcome.Passed:
				test.Output = outcome.Detail
			case outcome.Skipped:
				test.Skipped = problem
			case outcome.Unchecked:
				test.Error = problem
			default:
				test.Failure = problem
			}
			suite.Cases = append(suite.Cases, test)
		}
		if result.Error != "" {
			suite.Cases = append(suite.Cases,
				junitCase{Name: "the rules can be checked", Class: suite.Name, Error: &junitProblem{result.Error, result.Error}})
		}
		file.Suites = append(file.Suites, suite)
	}
	text, err := xml.MarshalIndent(file, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}
