//go:build linux

package survival

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestARestoredBackupGivesTheSameAnswers(t *testing.T) {
	dir, restored := t.TempDir(), filepath.Join(t.TempDir(), "new")
	s := serve(t, dir)
	made := populate(s, dir)
	want := s.answers(made)
	file := strings.TrimSpace(command(t, 0, "Backed up", "backup", t.TempDir(), "--data-dir", dir))
	s.create(upload("/datasets", "after the backup", madeUpPairs(9, 20, 20)))

	command(t, 2, "overwrite it with --replace", "backup", file, "--data-dir", dir)
	command(t, 2, "holds no parascope.db", "backup", t.TempDir(), "--data-dir", restored)
	command(t, 2, "another server is using", "restore", file, "--data-dir", dir, "--replace")
	command(t, 0, "Verified", "restore", file, "--dry-run")
	command(t, 0, "Restored", "restore", file, "--data-dir", restored)
	command(t, 2, "add --replace", "restore", file, "--data-dir", restored)

	twin := serve(t, restored)
	twin.token = made.Token
	got := twin.answers(made)
	for question, answer := range want {
		if got[question] != answer && question != "/api/v1/tokens" { // which says when this one was last used
			t.Errorf("%s:\n%.2000s\nwant\n%.2000s", question, got[question], answer)
		}
	}
	if twin.checkLinks(made); len(got) != len(want) || len(want) < 100 {
		t.Errorf("%d answers, and %d before", len(got), len(want))
	}
}

func TestBackupsAreWholeWhileThingsComeAndGo(t *testing.T) {
	dir := t.TempDir()
	s, model := serve(t, dir), tinyModel(t, "bert-bi")
	var (
		churn   sync.WaitGroup
		over    atomic.Bool
		deleted atomic.Int64
	)
	defer churn.Wait()
	defer over.Store(true)
	for worker, collection := range []string{"/datasets", "/datasets", "/models"} {
		churn.Go(func() {
			for turn := 0; !over.Load(); turn++ {
				content := model
				if collection == "/datasets" {
					content = madeUpPairs(uint64(turn), 200, 100)
				}
				id, err := s.tryCreate(upload(collection, fmt.Sprint(worker, "/", turn), content))
				if err == nil {
					_, err = s.try(request{method: http.MethodDelete, path: "/api/v1" + collection + "/" + id})
				}
				if deleted.Add(1); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	file, caught := filepath.Join(t.TempDir(), "backup.tar"), 0
	for backups := 0; !t.Failed() && (backups < 10 || caught < 3 || deleted.Load() < 30); backups++ {
		command(t, 0, "Backed up", "backup", file, "--replace", "--data-dir", dir)
		verdict := command(t, 0, "Verified", "restore", file, "--dry-run")
		if strings.Contains(verdict, "lacks") {
			t.Error(verdict)
		}
		if !strings.Contains(verdict, "Verified 1 file ") {
			caught++
		}
	}
}
