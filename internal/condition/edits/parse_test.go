package edits

import (
	"os"
	"slices"
	"strings"
	"testing"

	"parascope/internal/base/fault"
	"parascope/internal/testenv"
)

func TestCustomCases(t *testing.T) {
	tests, err := Parse(`
tests:
  - name: Plans
    expect: different
    template: ["{verb} {plan}", "{verb} {other plan}"]
    words: {plan: [Basic, 1.0], verb: [no]}
  - name: Synonyms
    expect: same
    replace: [[cat, feline], [手机, 电话], [кот, кошка]]
  - name: Pinned
    expect: same
    pairs: [[a, b], [a, b]]
`)
	testenv.Check(t, err)
	sentences := slices.Values([]string{"a category", "cat, bobcat, cat", "который", "我的手机坏了", "мой кот"})
	for i, want := range [][]Case{
		{{"no Basic", "no 1.0", false}, {"no 1.0", "no Basic", false}},
		{{"cat, bobcat, cat", "feline, bobcat, feline", true}, {"我的手机坏了", "我的电话坏了", true}},
		{{"a", "b", true}},
	} {
		if got := tests[i].Cases(sentences, 2); !slices.Equal(got, want) {
			t.Errorf("%s has %v, want %v", tests[i].Name, got, want)
		}
	}
	if none, err := Parse("# later\n"); none != nil || err != nil {
		t.Errorf("a comment gave %v, %v", none, err)
	}
}

func TestParseNamesTheLine(t *testing.T) {
	const head = "tests:\n  - name: A\n    expect: different\n    "
	const ten = "[a, b, c, d, e, f, g, h, i, j]"
	for _, c := range [][2]string{
		{"- a", `line 1: expected "tests:"`},
		{head + "pears: []", `line 4: "pears" is unknown`},
		{head + "pairs: [[a, b, c]]", "line 4: expected two texts"},
		{head + "pairs: [[a, a]]", "line 4: the two texts are equal"},
		{head + "pairs: [[a, '']]", "line 4: this text is empty"},
		{head + "pairs: &x [[a, b]]", "line 4: anchors"},
		{head + "pairs: *x", "line 4: unknown anchor"},
		{head + "pairs: a: b", "line 4: mapping values"},
		{head + "pairs: [[a, \xff]]", "line 4: this is not plain text"},
		{head + "pairs: [[a, b]]\n    replace: [[a, b]]", "line 2: a test has just one"},
		{head + "pairs: [[a, b]]\n---\ntests: []", "line 5: put all tests in one list"},
		{head + "pairs: [[a, b]]\n  - {name: a, expect: same, pairs: [[a, b]]}", "line 5: another test"},
		{head + "pairs: " + strings.Repeat("[", 50000), "line 4: exceeded max depth"},
		{head + "pairs:\n" + strings.Repeat("      - [a, b]\n", 2001), "line 2005: a file may have at most 2000"},
		{head + "template: ['{x}', '{y}']\n    words: {x: [a]}", `line 4: "words" has no list named "y"`},
		{head + "template: ['{x}', '{y}']\n    words: {x: [a], y: [a]}", "line 4: both texts become"},
		{head + "template: ['{x}', '{other x}']\n    words: {x: [a]}", "line 4: {other x} needs"},
		{
			head + "template: ['{x}{y}', '{other x}{other y}']\n    words: {x: " + ten + ", y: " + ten + "}",
			"line 4: this template makes at least 8100 cases",
		},
		{"tests:\n  - {name: A, expect: yes, pairs: [[a, b]]}", "line 2: expect either"},
		{strings.Repeat("#", MaxBytes+1), "line 1: the tests may take at most"},
	} {
		if _, err := Parse(c[0]); fault.KindOf(err) != fault.Invalid || !strings.HasPrefix(err.Error(), c[1]) {
			t.Errorf("%.90q gave %v, want %s", c[0], err, c[1])
		}
	}
}

func TestTheManualsExample(t *testing.T) {
	page, err := os.ReadFile("../../../docs/behaviour.md")
	testenv.Check(t, err)
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	if tests, err := Parse(example); err != nil || len(tests) != 3 || len(tests[0].Cases(nil, 0)) != 12 {
		t.Errorf("got %v, %v", tests, err)
	}
}
