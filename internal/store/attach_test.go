package store

import (
	"os"
	"path/filepath"
	"testing"

	"parascope/internal/testenv"
)

var check = testenv.Check

func TestAttachWorksBesideAServerAndBeforeOne(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	first, err := Attach(t.Context(), dir, Options{})
	check(t, err)
	defer first.Close()
	server := mustOpen(t, dir)
	upload, err := server.TempDir()
	check(t, err)

	second, err := Attach(t.Context(), dir, Options{})
	check(t, err)
	check(t, second.Writer.Exec("UPDATE models SET name = 'changed'").Error)
	check(t, second.Close())

	var name string
	if check(t, server.Reader.Raw("SELECT name FROM models").Scan(&name).Error); name != "changed" {
		t.Errorf("the server reads %q", name)
	}
	_, err = os.Stat(upload)
	check(t, err)
	wantRefusal(t, dir, "another server")
}
