package tabular

import (
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestParseNumber(t *testing.T) {
	for text, want := range map[string]float64{
		"0.5": 0.5, " 0,5 ": 0.5, "5E-1": 0.5, "5,0e-1": 0.5, "50 %": 0.5, ",5": 0.5, "'1": 1, "−1": -1, "1,234.5": 1234.5, "1.234,5": 1234.5,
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

func TestCSVWriter(t *testing.T) {
	var file strings.Builder
	w := NewCSVWriter(&file)
	for _, text := range []string{"plain", `a "b", c`, "=1+1", "-x", "@x", "\tx", "a;=b"} {
		w.Text(text)
	}
	w.EndRow()
	w.Number(-0.1)
	w.Number(math.NaN())
	w.Int(-1)
	w.Empty()
	w.EndRow()
	w.Empty()
	w.EndRow()
	must(0, w.Flush())
	want := "plain,\"a \"\"b\"\", c\",'=1+1,'-x,'@x,\"'\tx\",\"a;=b\"\n-0.1,,-1,\n\"\"\n"
	if file.String() != want {
		t.Errorf("got  %q\nwant %q", file.String(), want)
	}
}

func TestCSVWriterReportsAFailedWrite(t *testing.T) {
	reader, writer := io.Pipe()
	must(0, reader.Close())
	w := NewCSVWriter(writer)
	w.Text("x")
	if err := w.Flush(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestWrittenNumbersReadBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Float64().Draw(t, "number")
		var file strings.Builder
		w := NewCSVWriter(&file)
		w.Number(want)
		must(0, w.Flush())
		for _, text := range []string{file.String(), strings.Replace(file.String(), ".", ",", 1)} {
			if got, err := ParseNumber(text); err != nil || got != want {
				t.Fatalf("%q: got %v, %v", text, got, err)
			}
		}
	})
}
