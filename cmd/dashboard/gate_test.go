package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"parascope/internal/model/modeltest"
)

func wantInFile(t *testing.T, path, want string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(text), want) {
		t.Errorf("%s lacks %q: %v\n%s", path, want, err, text)
	}
}

func TestGateOnAServer(t *testing.T) {
	serveForCommands(t, t.TempDir())
	// Two versions with the same scores, so that only the amount of data decides a relative rule.
	folder := modeltest.Tiny(t, "bert-bi")
	first := pushJSON(t, folder, "--name", "mine", "--param", "seed=1", "--dataset", "Sample").Runs[0]
	links := strings.Fields(command(t, 0, "Added mine v2", "push", folder, "--name", "mine", "--param", "seed=2",
		"--dataset", "Sample", "--dataset", "Unlabelled", "--no-wait"))
	t.Chdir(t.TempDir())

	for _, c := range []struct {
		status     int
		want, rule string
		subject    []string
	}{
		{0, "Gate passed: 2 of 2", "reverse_flips <= 0", links},
		{0, "mine v1 on Sample", "f1 > 0", []string{first.ID}},
		{0, "mine v1 on Sample", "f1 > 0", []string{"--model", "mine@1", "--dataset", "Sample"}},
		{0, "mine v2 on Sample", "f1 > 0", []string{"--model", "mine", "--dataset", "Sample"}},
		{1, "which is not at least 99%", "accuracy >= 99%", links[:1]},

		{0, "rules out a loss of more than 2 points", "accuracy no worse than version 1 by more than 2 points", links[:1]},
		{0, "Gate passed", "f1 no worse than run " + first.ID + " by more than 5 points", links[:1]},
		{1, "Too little data cannot pass", "accuracy no worse than previous by more than 1 point", links[:1]},

		{2, "mine v2 on Unlabelled: the rule \"accuracy >= 99%\" cannot be checked", "accuracy >= 99%", links},
		{2, "version 7", "f1 no worse than v7 by more than 1 point", links[:1]},
		{2, "baseline", "f1 no worse than baseline by more than 1 point", links[:1]},
		{2, `there is no run with the id "nosuchrun"`, "f1 > 0", []string{"nosuchrun", first.Link}},
		{2, "mine v1 has no run on Unlabelled", "f1 > 0", []string{"--model", "mine@1", "--dataset", "Unlabelled"}},
		{2, "its latest is mine@2", "f1 > 0", []string{"--model", "mine@3", "--dataset", "Sample"}},
		{2, `no model named "yours": use one such as "mine"`, "f1 > 0", []string{"--model", "yours", "--dataset", "Sample"}},
	} {
		command(t, c.status, c.want,
			append([]string{"gate", "--rule", c.rule, "--junit", "gate.xml", "--markdown", "gate.md"}, c.subject...)...)
		wantInFile(t, "gate.xml", [...]string{`failures="0" errors="0"`, "<failure message=", "<error message="}[c.status])
		wantInFile(t, "gate.md", [...]string{"## Gate passed", "## Gate failed", "could not be"}[c.status])
	}

	command(t, 2, "mine has no rules of its own: give a rule", "gate", first.ID)

	link := command(t, 0, "", "push", "bow", "--dataset", "Sample")
	command(t, 0, "Gate passed", "gate", "--model", "bow", "--dataset", "Sample", "--rule", "identical_rejected <= 0")
	t.Setenv("DASHBOARD_SERVER", "")
	t.Setenv("DASHBOARD_DATASET", "Sample") // as a CI job might, for push
	command(t, 0, "Gate passed: 1 of 1", "gate", strings.TrimSpace(link), "--rule", "identical_rejected <= 0")
}

func TestGateOnAReport(t *testing.T) {
	sample, err := filepath.Abs(samplePairs)
	check(t, err)
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"report.json": command(t, 0, "", "eval", "--model", "bow", "--data", sample, "--json"),
		"rules.txt":   "# Release rules\nreverse_flips <= 2%\nidentical_rejected <= 0\n",
		"typo.txt":    "f1 > 0\nrevers_flips <= 2%\n",
		"other.json":  `{"passed": true}`,
	} {
		check(t, os.WriteFile(name, []byte(text), 0o600))
	}
	command(t, 0, "Gate passed: 2 of 2", "gate", "--report", "report.json", "--rules", "rules.txt")
	command(t, 1, "Gate failed: 1 of 3", "gate", "--report", "report.json", "--rules", "rules.txt", "--rule", "f1 >= 99%")

	for want, args := range map[string][]string{
		"since there are no violations": {"--report", "report.json", "--rule", "paraphrase_over_identical_gap <= 1%"},
		"check it on a server": {"--report", "report.json", "--rule",
			"f1 no worse than v1 by more than 1 point"},
		"typo.txt:2: in the rule":          {"--report", "report.json", "--rules", "typo.txt"},
		"reading the rules":                {"--report", "report.json", "--rules", "missing.txt"},
		"give a rule":                      {"--report", "report.json"},
		"other.json is not a report":       {"--report", "other.json", "--rules", "rules.txt"},
		"rules.txt is not a report":        {"--report", "rules.txt", "--rules", "rules.txt"},
		"name what to check":               {"--rules", "rules.txt"},
		"--model and --dataset name a run": {"--model", "mine", "--rules", "rules.txt"},
		"there is no folder missing": {"--report", "report.json", "--rules", "rules.txt", "--markdown",
			"missing/gate.md"},
		"./report.json would overwrite another": {"--report", "report.json", "--rules", "rules.txt", "--markdown",
			"./report.json"},
	} {
		command(t, 2, want, append([]string{"gate", "--junit", "gate.xml"}, args...)...)
		wantInFile(t, "gate.xml", `errors="1"`)
		wantInFile(t, "gate.xml", want)
	}
	wantInFile(t, "report.json", `"metrics"`)
}
