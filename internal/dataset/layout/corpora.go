package layout

import (
	"strings"

	"parascope/internal/dataset/tabular"
)

// paraPhraser grades its pairs -1, 0 (loosely alike) and 1.
func paraPhraser(t Table) *Shape {
	if len(t.all("id_1", "id_2", "text_1", "text_2", "class")) != 5 {
		return nil
	}
	return &Shape{Name: "ParaPhraser", Sentences: t.all("text_1", "text_2"), Labels: t.all("class"), Scale: true}
}

// etpc has each sentence raw and in tokens, and MRPC's label beside its own.
func etpc(t Table) *Shape {
	if len(t.all("sent1_raw", "sent2_raw", "etpc_label")) != 3 {
		return nil
	}
	return &Shape{Name: "ETPC", Sentences: t.all("sent1_raw", "sent2_raw"), Labels: t.all("etpc_label")}
}

// semRel has both sentences in one cell.
func semRel(t Table) *Shape {
	text := t.column("text")
	split := func(cell string) []string {
		for _, mark := range []string{"\n", "\t", `\n`} {
			if texts := strings.Split(strings.TrimSpace(cell), mark); len(texts) == 2 {
				return texts
			}
		}
		return nil
	}
	if t.column("pairid", "pair_id") < 0 || !t.mostly(text, func(cell string) bool { return split(cell) != nil }) {
		return nil
	}
	return &Shape{
		Name: "SemRel", Added: []string{t.Header[text] + ".1", t.Header[text] + ".2"}, Sentences: t.added(2),
		Spent: []int{text}, Rows: appending(func(row tabular.Row) []string { return two(split(row.Cell(text))) }),
	}
}
