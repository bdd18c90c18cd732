package prose

import (
	"strings"
	"testing"
)

func TestWording(t *testing.T) {
	abc := []string{"a", "b", "c"}
	for _, c := range [][2]string{
		{Plural(0, "pair"), "0 pairs"},
		{Plural(1, "pair"), "1 pair"},
		{Plural(1725, "pair"), "1,725 pairs"},
		{Counted(2, "query", "queries"), "2 queries"},
		{And(nil), ""},
		{And(abc[:1]), "a"},
		{And(abc), "a, b and c"},
		{Or(Quoted(abc[:2])), `"a" or "b"`},
		{First(abc, 3, strings.ToUpper), "A, B, C"},
		{First(abc, 2, strings.ToUpper), "A, B, and 1 more"},
		{Address("https://example.org/a"), "https://example.org/a"},
		{Address("https://me:p/w@#@example.org/a"), "https://…@example.org/a"},
		{Address("me:pw://@example.org"), "…@example.org"},
		{Tidy(" a\t\n b "), "a b"},
		{Shorten("größer", 6), "größer"},
		{Shorten("größer", 3), "grö…"},
		{Excerpt("a\x1b[2J\n\u009b\xff"), "a [2J  \ufffd"},
		{Excerpt(strings.Repeat("é", 101)), strings.Repeat("é", 100) + "…"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
