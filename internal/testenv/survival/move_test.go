//go:build linux

package survival

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"parascope/internal/testenv/services"
)

// PostgreSQL keeps microseconds, and earlier releases stored nanoseconds.
var fraction = regexp.MustCompile(`(\d\d:\d\d:\d\d)(\.\d{1,6})\d*`)

func toMicroseconds(text string) string {
	return fraction.ReplaceAllStringFunc(text, func(match string) string {
		parts := fraction.FindStringSubmatch(match)
		return parts[1] + strings.TrimRight(parts[2], ".0")
	})
}

func sameAnswers(t *testing.T, want, got map[string]string) {
	t.Helper()
	for question, answer := range want {
		// Whose times of use move on.
		if a, b := toMicroseconds(answer), toMicroseconds(got[question]); a != b && question != "/api/v1/tokens" {
			at := 0
			for at < min(len(a), len(b)) && a[at] == b[at] {
				at++
			}
			t.Errorf("%s, near byte %d:\nwas %.200s\nis  %.200s", question, at, a[max(0, at-80):], b[max(0, at-80):])
		}
	}
	if len(want) != len(got) || len(want) < 30 {
		t.Errorf("%d answers, and then %d", len(want), len(got))
	}
}

func sharedFlags(t *testing.T) []string {
	return []string{"--database", services.Postgres(t), "--blobs", services.Bucket(t)}
}

func in(dir string, flags []string, args ...string) []string {
	return append(append(args, "--data-dir", dir), flags...)
}

func TestEveryFormatMovesToPostgreSQLWithItsUnfinishedRun(t *testing.T) {
	needRuntime(t)
	formats, _ := filepath.Glob("testdata/schema-*.tar.gz")
	for _, file := range formats {
		t.Run(filepath.Base(file), func(t *testing.T) {
			source, kept := unpackFormat(t, file)
			before, flags := readFiles(t, source), sharedFlags(t)
			command(t, 0, "Copied and verified", in(source, flags, "move")...)
			command(t, 2, "is not empty", in(source, flags, "move")...)
			if !maps.Equal(before, readFiles(t, source)) {
				t.Error("the source has changed")
			}
			dir := t.TempDir()
			s := serve(t, dir, flags...)
			s.token = kept.Token
			s.checkResumed(dir, kept.Unfinished)
			for question, answer := range kept.Answers {
				kept.Answers[question] = toMicroseconds(answer)
			}
			s.checkMemory(kept)
		})
	}
}

func TestEveryAnswerIsTheSameAfterAMoveAndAfterADumpAndItsRestore(t *testing.T) {
	source, flags := t.TempDir(), sharedFlags(t)
	s := serve(t, source)
	made := populate(s, source)
	searches := addOddities(s)
	ask := func(s *server) map[string]string {
		s.token = made.Token
		answers := s.answers(made)
		for _, search := range searches {
			answers[search] = s.do(get(search))
		}
		s.checkLinks(made)
		return answers
	}
	ask(s) // which stores what is worked out once
	want := ask(s)
	command(t, 2, "stop it first", in(source, flags, "move")...)
	s.stop()
	command(t, 0, "With a new --data-dir", in(source, flags, "move")...)

	dir := t.TempDir()
	s = serve(t, dir, flags...)
	sameAnswers(t, want, ask(s))
	command(t, 2, "another server is using postgres://", in(t.TempDir(), flags, "serve", "--listen", "127.0.0.1:0")...)
	command(t, 0, "admin", in(filepath.Join(dir, "absent"), flags, "user", "list")...)
	command(t, 0, "PostgreSQL answers", in(dir, flags, "doctor", "--device", "cpu")...)
	command(t, 2, "pg_dump", "backup", t.TempDir(), "--data-dir", dir)
	command(t, 2, "pg_restore", in(dir, flags, "restore", "backup.tar.gz")...)

	dump, restored := filepath.Join(t.TempDir(), "dump"), services.Postgres(t)
	for _, args := range [][]string{
		{"pg_dump", "--format", "custom", "--file", dump, flags[1]}, {"pg_restore", "--no-owner", "--dbname", restored, dump},
	} {
		if output, err := exec.Command(services.PostgresProgram(t, args[0]), args[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", args[0], err, output)
		}
	}
	if s.stop(); s.troubles() != "" || strings.Contains(s.log(), services.Password) {
		t.Errorf("the log holds trouble, or a secret:\n%s", s.log())
	}
	flags[1] = restored
	s = serve(t, t.TempDir(), flags...)
	sameAnswers(t, want, ask(s))
	addOddities(s)
}

// addOddities stores text that the two databases would by nature sort, match or refuse differently, and returns
// questions about it.
func addOddities(s *server) (questions []string) {
	round := fmt.Sprint(len(s.list("runs")))
	noise := make([]byte, 4000) // too long for an entry of PostgreSQL's indexes, even compressed
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for i, name := range []string{"zoo", "Ärger", "apple", "_under", "Zebra", "ärger 100%"} {
		run := s.create(startRun("bow", s.create(upload("/datasets", name+round, madeUpPairs(uint64(i), 20, 6)))))
		s.scores(run)
		s.do(withJSON(http.MethodPatch, "/api/v1/runs/"+run,
			object{"name": name, "notes": fmt.Sprintf("%x", noise), "tags": []string{"Ü" + fmt.Sprint(i%2)}}))
	}
	s.create(upload(
		"/studies",
		"Odd"+round,
		files{
			"odd.jsonl": `{"condition": "b", "prompt": "Is it far?", "paraphrase": "Is it \ufdd000 near?", "worker": "zoe", "submission": "a\u0000b"}
{"condition": "b", "prompt": "Is it far?", "paraphrase": "Is it close?", "worker": "Émile"}
{"condition": "B2", "prompt": "Is it far?", "paraphrase": "Is it distant?", "worker": "Zoe"}
{"condition": "B2", "prompt": "Is it far?", "paraphrase": "Is it remote?", "worker": "` + fmt.Sprintf(
				"%x",
				noise,
			) +
				`", "pay_cents": 5}`,
		},
		"simulated", "true", "skip_bad_rows", "true",
	))
	for _, sort := range []string{"name", "-name", "dataset", "status", "-auc", "mrr"} {
		questions = append(questions, "/api/v1/runs?sort="+sort)
	}
	for _, search := range []string{"ÄRGER", "100%", "_", "tag:ü1", "\x00", "a\x00", "\xff", "\\", "accuracy>=0.5"} {
		questions = append(questions, "/api/v1/runs?q="+url.QueryEscape(search))
	}
	for _, id := range []string{"%00", "%ff"} {
		if _, err := s.try(get("/api/v1/runs/" + id)); statusOf(err) != http.StatusNotFound {
			s.t.Errorf("the run %s: %v", id, err)
		}
	}
	return questions
}
