package studydata

import "testing"

func TestFold(t *testing.T) {
	for text, want := range map[string]string{
		"  Is the\tLAB \r\n open? ": "is the lab open?",
		"Is\u00a0the  Lab\u3000":    "is the lab",
		"STRASSE Straße":            "strasse strasse",
		"ΟΔΟΣ οδος":                 "οδοσ οδοσ",
		"CAFE\u0301 café":           "café café",
		" ":                         "",
	} {
		if got := Fold(text); got != want {
			t.Errorf("Fold(%q) = %q, want %q", text, got, want)
		}
	}
}
