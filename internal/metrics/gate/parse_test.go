package gate

import (
	"reflect"
	"strings"
	"testing"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Rule{
		"reverse_flips <= 2%":     {Key: metrics.ReverseFlips, Operator: AtMost, Limit: 0.02},
		"F1>=.85":                 {Key: metrics.F1, Operator: AtLeast, Limit: 0.85},
		"auc > 70 percent":        {Key: metrics.AUC, Operator: Above, Limit: 0.7},
		"recall ≥ 100 %":          {Key: metrics.Recall, Operator: AtLeast, Limit: 1},
		"identical_rejected <= 0": {Key: metrics.IdenticalRejected, Operator: AtMost},
		"reverse_flips < 0.7%":    {Key: metrics.ReverseFlips, Operator: Below, Limit: 7.0 / 1000},

		"accuracy no worse than version 3 by more than 1 point": {
			Key: metrics.Accuracy, Against: &Reference{Kind: Version, Number: 3}, Limit: 0.01,
		},
		"f1 is no worse than V12 by more than 0.5pp": {
			Key: metrics.F1, Against: &Reference{Kind: Version, Number: 12}, Limit: 0.005,
		},
		"f1 no worse than baseline by more than 2%": {
			Key: metrics.F1, Against: &Reference{Kind: Baseline}, Limit: 0.02,
		},
		"f1 no worse than the previous version by more than 0.03": {
			Key: metrics.F1, Against: &Reference{Kind: Previous}, Limit: 0.03,
		},
		"reverse_flips no worse than run aB3 by more than 0 points": {
			Key: metrics.ReverseFlips, Against: &Reference{Kind: Run, RunID: "aB3"},
		},
	} {
		want.Text = text
		if got, err := Parse("  " + text + "\r\n"); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v against %v, %v", text, got, got.Against, err)
		}
	}
}

func TestABadRuleNamesTheWordAtFault(t *testing.T) {
	for text, want := range map[string]string{
		" ":                       "a rule is empty",
		"accurasy >= 80%":         `"accurasy" is not a figure; did you mean accuracy?`,
		"flips <= 2%":             "did you mean reverse_flips?",
		"reverse flips <= 2%":     "did you mean reverse_flips?",
		"f1_score >= 80%":         "did you mean f1?",
		"bleu >= 30%":             `"bleu" is not a figure; start with one of accuracy, f1,`,
		">= 80%":                  `">=" is not a figure`,
		"f1":                      `expected <=, <, >=, > or "no worse than" after "f1"`,
		"f1 => 80%":               `not "=>"`,
		"f1 >=":                   `expected an amount such as 0.02, 2% or 2 points after ">="`,
		"f1 >= NaN":               `not "NaN"`,
		"f1 >= -0.1":              `not "-0.1"`,
		"f1 >= 0,8":               `not "0,8"`,
		"f1 >= 80 pionts":         `not "pionts"`,
		"f1 >= 120%":              `"120" is too large`,
		"reverse_flips <= 2":      `does "2" mean 2%?`,
		"reverse_flips <= 1":      `does "1" mean 1%?`,
		"f1 > 80% and auc > 80%":  `"and" follows the end of the rule`,
		strings.Repeat("f1", 999): "too long",

		"f1 no better than v3 by more than 1 point":       `expected "worse", not "better"`,
		"f1 no worse than latest by more than 1 point":    `or "run ID", not "latest"`,
		"f1 no worse than version 0 by more than 1 point": `from 1 up, not "0"`,
		"f1 no worse than version by more than 1 point":   `from 1 up, not "by"`,
		"f1 no worse than run by more than 1 point":       `a run's id, not "by"`,
		"f1 no worse than v3":                             `expected "by" after "v3"; end with the loss that you allow`,
		"f1 no worse than v3 by more than 1":              `does "1" mean 1%?`,
	} {
		if _, err := Parse(text); fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %s", text, err, want)
		}
	}
}

func TestParseFile(t *testing.T) {
	rules, err := ParseFile("rules.txt", "\ufeff# Release rules\r\nf1 >= 80% # agreed\r\n\r\nauc > 0.5")
	if err != nil || len(rules) != 2 || rules[0].Text != "f1 >= 80%" {
		t.Errorf("got %+v, %v", rules, err)
	}
	for text, want := range map[string]string{
		"# none\n": "rules.txt holds no rule", "f1 > 1%\n\nf2 > 1%": "rules.txt:3: in the rule",
	} {
		if _, err := ParseFile("rules.txt", text); fault.KindOf(err) != fault.Invalid ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"f1 >= 85%", "auc no worse than run x by more than 1pt", "\u00a0", "\v", "\x85%"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rule, err := Parse(text)
		if err != nil {
			if fault.KindOf(err) != fault.Invalid {
				t.Errorf("%v is not the user's to see", err)
			}
			return
		}
		if again, err := Parse(rule.Text); err != nil || !reflect.DeepEqual(again, rule) || rule.Limit < 0 || rule.Limit > 1 {
			t.Errorf("%+v was read again as %+v, %v", rule, again, err)
		}
	})
}
