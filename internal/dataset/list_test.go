package dataset

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parascope/internal/testenv"
)

func TestListsOfSentences(t *testing.T) {
	want := []string{"How do I reset my password?", `Hi, is "Pro" worth it?`, "Where is my invoice?"}
	lines, quoted := strings.Join(want, "\n")+"\n", `"Hi, is ""Pro"" worth it?"`
	commas := "Hi, how do I log in?\nWell, where is it?\nOk, what now?\n"
	for _, each := range []struct {
		name, text string
		opts       Options
		refusal    string
		want       []string
	}{
		{name: "plain.txt", text: lines},
		{name: "windows.txt", text: "\ufeff" + strings.ReplaceAll(lines, "\n", "\r\n\r\n")},
		{name: "headed.txt", text: "question\n" + lines},
		{name: "column.csv", text: "question\n" + want[0] + "\n" + quoted + "\n" + want[2]},
		{name: "column.txt", text: want[0] + "\n" + quoted + "\n" + want[2]},
		{name: "trailing.csv", text: "id,text,\n7," + want[0] + ",\n8," + quoted + ",\n9," + want[2] + ","},
		{name: "ids.csv", text: "id,text\n7," + want[0] + "\n8," + quoted + "\n9," + want[2]},
		{name: "records.jsonl", text: `{"id": 1, "question": "Where is my invoice?"}` + "\n" + `{"id": 2, "question": "Is it free?"}`,
			want: []string{want[2], "Is it free?"}},
		{name: "chat.txt", text: "how do i reset my password\nwhere is my invoice\n",
			want: []string{"how do i reset my password", "where is my invoice"}},
		{name: "quotes.txt", text: "Is it free?\n\"Is it free?\"\n", want: []string{"Is it free?", `"Is it free?"`}},
		{name: "votes.csv", text: "question,views\nIs it free?,3\nWhere is my invoice?,1\n", refusal: "--columns 1"},
		{name: "chosen.csv", text: "question,answer\nIs it free?,Yes it is.\n", opts: Options{Columns: []string{"question"}},
			want: []string{"Is it free?"}},
		{name: "commas.txt", text: commas, refusal: "--lines"},
		{name: "lines.txt", text: commas, opts: Options{Lines: true}, want: strings.Split(strings.TrimSpace(commas), "\n")},
		{name: "marked.txt", text: "Is it free? ### Does it cost?\nWhere is it? ### Where can I find it?\n", refusal: "only one column"},
		{name: "half.csv", text: "sentence1\nIs it free?\nWhere is it?\n", refusal: "only one column"},
	} {
		path := filepath.Join(t.TempDir(), each.name)
		testenv.Check(t, os.WriteFile(path, []byte(each.text), 0o600))
		if each.want == nil {
			each.want = want
		}
		switch data, err := ReadFile(path, each.opts); {
		case each.refusal != "":
			if err == nil || !strings.Contains(err.Error(), each.refusal) {
				t.Errorf("%s gives %v, want a refusal with %q", each.name, err, each.refusal)
			}
		case err != nil:
			t.Errorf("%s: %v", each.name, err)
		case !slices.Equal(data.Sentences, each.want) || data.Counts().Lone != len(each.want) || len(data.Skipped) > 0:
			t.Errorf("%s gives %q, with %+v", each.name, data.Sentences, data.Counts())
		}
	}
}
