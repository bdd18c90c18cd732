package importer

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/design"
	"parascope/internal/testenv"
)

func readContent(t *testing.T, content string, opts CorpusOptions) ([]design.Prompt, error) {
	path := filepath.Join(t.TempDir(), "upload")
	testenv.Check(t, os.WriteFile(path, []byte(content), 0o600))
	return ReadCorpus(path, opts)
}

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	const lines = "Well, is the café open?\n\"Soon\", he said; then he left.\n"
	const quoted = "\"Well, is the café open?\"\n\"\"\"Soon\"\", he said; then he left.\"\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lines)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if _, writeErr := packer.Write([]byte(lines)); err != nil || writeErr != nil || packer.Close() != nil {
		t.Fatal(err, writeErr)
	}
	for opts, content := range map[CorpusOptions]string{
		{Name: "plain.txt"}:                     lines,
		{Name: "no extension"}:                  "\n" + strings.TrimSpace(lines),
		{Name: "windows.txt"}:                   "\ufeff" + strings.ReplaceAll(lines, "\n", "\r\n\r\n"),
		{Name: "mac.txt"}:                       strings.ReplaceAll(lines, "\n", "\r"),
		{Name: "wide.txt"}:                      wide,
		{Name: "packed.txt.gz"}:                 packed.String(),
		{Name: "headed.txt"}:                    "Sentence\n" + lines,
		{Name: "typed.csv", Column: WholeLines}: lines,
		{Name: "bare.csv"}:                      quoted,
		{Name: "headed.csv"}:                    "Prompt\n" + quoted,
		{Name: "table.txt"}:                     "id\ttext\n1\t" + strings.Replace(lines, "\n", "\n2\t", 1),
		{Name: "chosen.tsv", Column: "2"}:       "1\t" + strings.Replace(lines, "\n", "\n2\t", 1),
		{Name: "rows.jsonl"}: `{"id": 1, "question": "Well, is the café open?"}` + "\n" +
			`{"id": 2, "question": "\"Soon\", he said; then he left."}`,
		{Name: "list.json"}: `["Well, is the café open?", "\"Soon\", he said; then he left."]`,
	} {
		prompts, err := readContent(t, content, opts)
		if got := fmt.Sprint(design.Usable(prompts)); err != nil ||
			got != `[{Well, is the café open? } {"Soon", he said; then he left. }]` {
			t.Errorf("%s: got %s and %v", opts.Name, got, err)
		}
	}
}

func TestAnswersComeWithTheirQuestions(t *testing.T) {
	for name, content := range map[string]string{
		"copied.txt": "Who teaches it?\tNobody\nWhere is it held?\n",
		"table.csv":  "Answer,Question\nNobody,Who teaches it?\n,Where is it held?\n",
	} {
		if prompts, err := readContent(t, content, CorpusOptions{Name: name}); err != nil ||
			fmt.Sprint(prompts) != "[{Who teaches it? Nobody} {Where is it held? }]" {
			t.Errorf("%s: got %v and %v", name, prompts, err)
		}
	}
}

func TestAnUnclearFileGetsAQuestion(t *testing.T) {
	for _, c := range []struct{ name, column, content, want string }{
		{"two.csv", "", "text,question\nIt rains a lot.,Does it rain?\n",
			`which column of two.csv holds the sentences? Give its name or number (1 "text", 2 "question")`},
		{"two.csv", "third", "text,question\nIt rains a lot.,Does it rain?\n", "which column"},
		{"typed.csv", "", "Well, it rains.\nYes, it does.\n", `or "lines" if each line is one sentence`},
		{"ids.txt", "", "1\tIt rains a lot.\n2\tIt snows a lot.\n", "which column"},
		{"wide.txt", WholeLines, "fine\na\tb\tc\n", "wide.txt: line 2 has 3 columns"},
		{"picture.txt", "", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00", "picture.txt"},
	} {
		if _, err := readContent(t, c.content,
			CorpusOptions{Name: c.name, Column: c.column}); fault.KindOf(err) != fault.Invalid ||
			!strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}
