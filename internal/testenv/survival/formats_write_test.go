//go:build linux

package survival

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"parascope/internal/store"
)

var writeFormat = flag.Bool("write", false, "write the data directory of the program's format into testdata")

// memory is what the program that wrote a data directory said of it.
type memory struct {
	stock
	Answers    map[string]string
	Unfinished string // the run that was under way when the server stopped
}

// storedAnswer matches the questions that read back records and scores. What is worked out from those may improve.
var storedAnswer = regexp.MustCompile(
	`^/api/v1/((datasets|models|runs)/\w+(/pairs|/scores)?|studies/\w+/(rows|skipped)|compare\?.*|datasets|models|studies|users|shares)$`,
)

func formatFile(schema int64) string { return fmt.Sprintf("testdata/schema-%d.tar.gz", schema) }

func TestWriteFormat(t *testing.T) {
	if !*writeFormat {
		t.Skip("go test ./internal/testenv/survival -run TestWriteFormat -write")
	}
	root := t.TempDir()
	dir := filepath.Join(root, "data")
	s := serve(t, dir)
	kept := memory{stock: populate(s, dir)}
	long := startRun(s.create(upload("/models", "Tiny", tinyModel(t, "bert-cross"))),
		s.create(upload("/datasets", "Long", madeUpPairs(2, 100, 6000))))
	kept.Answers = s.answers(kept.stock)
	maps.DeleteFunc(kept.Answers, func(question, _ string) bool { return !storedAnswer.MatchString(question) })

	kept.Unfinished = s.create(long)
	await(t, "a shard", func() bool { return s.run(kept.Unfinished).Progress.Done > 0 })
	s.stop()
	if rows := readRows(t, dir)["runs"]; !strings.Contains(fmt.Sprint(rows), "status:running") {
		t.Fatal("the last run ended before the server did: try again")
	}

	text, err := json.MarshalIndent(kept, "", " ")
	check(t, err)
	check(t, os.WriteFile(filepath.Join(root, "memory.json"), text, 0o600))
	home, _ := os.UserHomeDir()
	for name, content := range readFiles(t, root) {
		if strings.Contains(content, os.TempDir()+"/") || strings.Contains(content, home+"/") {
			t.Fatalf("%s holds a path of this machine", name)
		}
	}
	schema, err := store.ReadSchema(t.Context(), dir)
	check(t, err)
	if output, err := exec.Command("tar", "--owner=0", "--group=0", "--numeric-owner", "-czf", formatFile(schema.Stored),
		"-C", root, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}
