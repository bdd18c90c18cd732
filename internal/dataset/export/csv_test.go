package export

import (
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parascope/internal/dataset/tabular"
	"parascope/internal/testenv"
)

func init() { testenv.SeedProperties() }

func TestCSVCells(t *testing.T) {
	var file strings.Builder
	header := []string{"plain", `a "b", c`, "=1+1", "-x", "@x", "\tx", "a;=b"}
	err := writeTable(&file, CSV, header, []any{-0.1, math.NaN(), -1, nil}, []any{nil})
	want := "plain,\"a \"\"b\"\", c\",'=1+1,'-x,'@x,\"'\tx\",\"a;=b\"\n-0.1,,-1,\n\"\"\n"
	if err != nil || file.String() != want {
		t.Errorf("error %v\n got %q\nwant %q", err, file.String(), want)
	}
}

func TestCSVReportsAFailedWrite(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	if err := writeTable(writer, CSV, []string{"x"}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestWrittenNumbersReadBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Float64().Draw(t, "number")
		var file strings.Builder
		testenv.Check(t, writeTable(&file, CSV, nil, []any{want}))
		for _, text := range []string{file.String(), strings.Replace(file.String(), ".", ",", 1)} {
			if got, err := tabular.ParseNumber(text); err != nil || got != want {
				t.Fatalf("%q: got %v, %v", text, got, err)
			}
		}
	})
}
