package tabular

import "testing"

func TestParseNumber(t *testing.T) {
	for text, want := range map[string]float64{
		"0.5": 0.5, " 0,5 ": 0.5, "5E-1": 0.5, "5,0e-1": 0.5, "50 %": 0.5, ",5": 0.5, "'1": 1, "−1": -1, "1,234.5": 1234.5,
		"1.234,5": 1234.5,
	} {
		if got, err := ParseNumber(text); err != nil || got != want {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "NaN", "inf", "1e999", "0x10", "1_000", "1,2,3", "1,2.5", "about 1", "%"} {
		if got, err := ParseNumber(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}
