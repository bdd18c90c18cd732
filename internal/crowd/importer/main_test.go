package importer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parascope/internal/crowd/studydata"
	"parascope/internal/testenv"
)

// written makes files of name, content, name, content.
func written(t testing.TB, namesAndContents ...string) (files []File) {
	dir := t.TempDir()
	for pair := range slices.Chunk(namesAndContents, 2) {
		files = append(files, File{Path: filepath.Join(dir, pair[0])})
		testenv.Check(t, os.WriteFile(files[len(files)-1].Path, []byte(pair[1]), 0o600))
	}
	return files
}

func fixtures(names ...string) (files []File) {
	for _, name := range names {
		files = append(files, File{Path: filepath.Join("testdata", name)})
	}
	return files
}

func mustRead(t testing.TB, files []File, opts Options) *Result {
	t.Helper()
	result, err := Read(files, opts)
	testenv.Check(t, err)
	return result
}

func mustAsk(t *testing.T, files []File, opts Options, kind QuestionKind, text string) {
	t.Helper()
	_, err := Read(files, opts)
	if q, ok := errors.AsType[*Question](err); !ok || q.Kind != kind || !strings.Contains(q.Error(), text) {
		t.Fatalf("got %v, want a question on %s with %q", err, kind, text)
	}
}

// each shows every paraphrase in one way, with | between them.
func each(result *Result, show func(p studydata.Paraphrase) any) string {
	var shown []string
	for _, p := range result.Study.Paraphrases {
		shown = append(shown, fmt.Sprint(show(p)))
	}
	return strings.Join(shown, "|")
}

func pairs(p studydata.Paraphrase) any { return p.Original + ">" + p.Text }

func letters(j studydata.Judgment) string {
	return string("-ny"[j.Correct]) + string("-ny"[j.Grammatical])
}

// verdicts shows the consensus and then each rating, as "y- ann:yn".
func verdicts(p studydata.Paraphrase) any {
	shown := letters(p.Consensus)
	for _, rating := range p.Ratings {
		shown += " " + rating.Judge + ":" + letters(rating.Judgment)
	}
	return shown
}

func value[T any](pointer *T) any {
	if pointer == nil {
		return "-"
	}
	return *pointer
}

func clock(p studydata.Paraphrase) any {
	if p.SubmittedAt == nil {
		return "-"
	}
	return p.SubmittedAt.Format("2006-01-02 15:04:05.999")
}

func seconds(p studydata.Paraphrase) any { return value(p.Seconds) }

func stints(result *Result) string {
	var shown []string
	for _, s := range result.Study.Stints {
		shown = append(shown, fmt.Sprintf("%s %vs %v+%v", s.Worker, value(s.Seconds), value(s.PayCents), value(s.BonusCents)))
	}
	return strings.Join(shown, "|")
}

func skips(result *Result) string {
	var shown []string
	for _, skip := range result.Skipped {
		shown = append(shown, fmt.Sprint(skip.Line, " ", skip.Reason))
	}
	return strings.Join(shown, "|")
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}
