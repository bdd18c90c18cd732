package archive

import (
	"bytes"
	"testing"
)

func TestTypeOf(t *testing.T) {
	const emptyBzip2 = "BZh9\x17\x72\x45\x38\x50\x90\x00\x00\x00\x00"
	for name, c := range map[string]struct{ content, want string }{
		"gzip":                       {string(gzipped(t, []byte("a,b"))), ".gz"},
		"bzip2":                      {emptyBzip2, ".bz2"},
		"workbook":                   {string(packZip(t, plain("xl/workbook.xml", ""))), ".zip"},
		"tar":                        {string(packTar(t, plain("a", "x"))), ".tar"},
		"tar of a folder named MZ":   {string(packTar(t, plain("MZ/a", "x"))), ".tar"},
		"tar with a long first name": {string(packTar(t, plain(string(bytes.Repeat([]byte("a/"), 90))+"a", ""))), ".tar"},
		"SQLite":                     {"SQLite format 3\x00\x10\x00", ".sqlite"},
		"Parquet":                    {"PAR1\x15\x04", ".parquet"},
		"Parquet that quotes a PDF":  {"PAR1\x15\x04 and further on, %PDF-1.7", ".parquet"},
		"a column named PAR1":        {"PAR1\tPAR2\r\na\tb\r\n", ""},
		"a column named BZh":         {"BZh,n\na,1\n", ""},
		"empty":                      {"", ""},
	} {
		head, err := Head(bytes.NewBufferString(c.content))
		if got := TypeOf(head); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}
