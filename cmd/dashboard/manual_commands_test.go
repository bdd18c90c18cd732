package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"parascope/internal/model/hub/hubtest"
	"parascope/internal/model/modeltest"
	"parascope/internal/scorer/neural/ortlib"
	"parascope/internal/testenv"
	"parascope/internal/testenv/services"
)

const shownAddress = "127.0.0.1:8080"

var (
	shownProgram = regexp.MustCompile(`go run \./cmd/dashboard\b|\./dashboard\b`)
	shownModel   = regexp.MustCompile(`\bhf:([\w.-]+/[\w.-]+)`)
	// These would reach out of the test's folder, or to another server than its own.
	outsideTheTest = regexp.MustCompile(`\b(https?|postgres|postgresql|s3|file)://\S+|[\s="'@>]/\w\S*|\.\./\S*|\bsudo\b`)
	insideTheTest  = regexp.MustCompile(`--public-url \S+|http://` + shownAddress + `\S*|/dev/null|#.*`)
)

// script joins the shell blocks of a page that are to be run.
func (p manualPage) script(t *testing.T) (script string) {
	for _, block := range p.blocks {
		switch {
		case block.language == "" || block.language == "bash" || block.language == "shell" || block.language == "console":
			t.Errorf("line %d: mark the block as sh if it holds commands, and else as text or what it is", block.line)
		case block.language == "sh" && block.whyNotRun != "":
			t.Logf("line %d is not run: %s", block.line, block.whyNotRun)
		case block.language == "sh":
			if outside := outsideTheTest.FindString(insideTheTest.ReplaceAllString(block.text, "")); outside != "" {
				t.Fatalf("line %d: %q is outside the test: do without it, or put <!-- not run: REASON --> above the block",
					block.line, outside)
			}
			if strings.Contains(block.text, "dashboard key)") {
				script += "need_server\n"
			}
			script += fmt.Sprintf("echo '--- line %d'\n%s", block.line, block.text)
		}
	}
	return shownProgram.ReplaceAllString(script, "dashboard")
}

// Each page is one shell session, in a folder that has the sample data and a model in out/best. Models of the hub are
// tiny stand-ins. testdata/manual.sh does what a reader would do in a second terminal.
func TestManualCommandsRun(t *testing.T) {
	library, err := ortlib.Find(t.Context(), ortlib.Options{})
	if err != nil {
		testenv.Unavailable(t, "ONNX Runtime: %v", err)
	}
	root := testenv.Root(t)
	for _, page := range readManual(t) {
		t.Run(filepath.Base(page.name), func(t *testing.T) {
			script := page.script(t)
			if script == "" {
				return
			}
			hub := hubtest.NewServer(t)
			for _, named := range shownModel.FindAllStringSubmatch(script, -1) {
				hub.AddModelDir(named[1], modeltest.Tiny(t, "bert-cross"))
			}
			dir, address := t.TempDir(), services.FreeAddress(t)
			check(t, os.CopyFS(filepath.Join(dir, "data"), os.DirFS(filepath.Join(root, "data"))))
			check(t, os.CopyFS(filepath.Join(dir, "out", "best"), os.DirFS(modeltest.Tiny(t, "bert-cross"))))

			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			shell := exec.CommandContext(ctx, "bash", "-c",
				`source "$REPOSITORY/cmd/dashboard/testdata/manual.sh"`+"\n"+strings.ReplaceAll(script, shownAddress, address))
			shell.Dir, shell.WaitDelay = dir, time.Minute
			shell.Cancel = func() error { return shell.Process.Signal(os.Interrupt) } // so that it stops its servers
			shell.Env = []string{
				"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "REPOSITORY=" + root, "HF_ENDPOINT=" + hub.URL,
				"DASHBOARD_SCORING_NICE=0",
				"DASHBOARD_ORT_LIB=" + library.Path, "DASHBOARD_LISTEN=" + address, "DASHBOARD_SERVER=http://" + address,
			}
			if output, err := shell.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output[max(0, len(output)-3000):])
			}
		})
	}
}
