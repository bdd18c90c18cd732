package gate

import (
	"encoding/xml"
	"io"
	"strings"
	"testing"

	"parascope/internal/testenv"
)

var results = []Result{
	{RunID: "r1", Model: "<b>*mine*</b> v2", Dataset: "a|b\n# c\x01", Outcomes: []Outcome{
		{Rule: "f1 >= 80%", Passed: true, Detail: "It is."}, {Rule: "reverse_flips <= 2%", Detail: "It is [not](x) ]]>."},
	}},
	{RunID: "r2", Error: `there is no run with the id "r2"`},
}

func written(t *testing.T, write func(io.Writer, ...Result) error, results ...Result) string {
	t.Helper()
	var text strings.Builder
	testenv.Check(t, write(&text, results...))
	return text.String()
}

func TestMarkdown(t *testing.T) {
	const want = `## Gate failed: 1 of 2 checks failed, and 1 more could not be made

### \<b\>\*mine\*\</b\> v2 on a\|b \# c` + " " + `

Run r1

| Result | Rule | Detail |
|---|---|---|
| passed | f1 \>= 80% | It is. |
| **failed** | reverse\_flips \<= 2% | It is \[not\](x) \]\]\>. |

### run r2

**Error:** there is no run with the id "r2"
`
	if got := written(t, WriteMarkdown, results...); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestJUnit(t *testing.T) {
	text := written(t, WriteJUnit, results...)
	var file junitFile
	testenv.Check(t, xml.Unmarshal([]byte(text), &file))
	if !strings.Contains(text, `<testsuites name="Parascope gate" tests="3" failures="1" errors="1">`) ||
		len(file.Suites) != 2 {
		t.Fatalf("got\n%s", text)
	}
	passed, failed, broken := file.Suites[0].Cases[0], file.Suites[0].Cases[1], file.Suites[1].Cases[0]
	if passed.Failure != nil || !strings.HasPrefix(passed.Class, "<b>*mine*</b> v2 on a|b") ||
		failed.Name != "reverse_flips <= 2%" || failed.Failure.Text != "It is [not](x) ]]>." ||
		broken.Error.Message != results[1].Error {
		t.Errorf("got\n%s", text)
	}
}

func TestHeadline(t *testing.T) {
	for want, results := range map[string][]Result{
		"Gate passed: 1 of 1 checks passed": {{Outcomes: results[0].Outcomes[:1]}},
		"Gate failed: 1 of 2 checks failed": results[:1],
		"Gate could not be checked":         nil,
	} {
		if got := Headline(results...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
