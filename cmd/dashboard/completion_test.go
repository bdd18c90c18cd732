package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"parascope/internal/testenv"
)

func TestCompletion(t *testing.T) {
	const files, folders, nothingElse = cobra.ShellCompDirectiveDefault, cobra.ShellCompDirectiveFilterDirs,
		cobra.ShellCompDirectiveNoFileComp
	for _, c := range []struct {
		typed, want string
		then        cobra.ShellCompDirective
	}{
		{"au", "audit augment", nothingElse},
		{"crowd ", "analyze", nothingElse},
		{"eval --thres", "--threshold", nothingElse},
		{"eval --device c", "cpu cuda", nothingElse},
		{"eval --kind ", "cross-encoder bi-encoder", nothingElse},
		{"eval --threshold ", "", nothingElse},
		{"eval --model ", "", files},
		{"eval --data ", "", files},
		{"eval --data a.tsv ", "", files},
		{"serve --log-format=j", "json", nothingElse},
		{"serve --data-dir ", "", folders},
		{"serve ", "", nothingElse},
		{"gate --model ", "", nothingElse},
		{"restore ", "", files},
		{"user list --data-dir ", "", folders},
		{"user role ", "", nothingElse},
		{"user role ada ", "viewer member admin", nothingElse},
	} {
		got := strings.Fields(command(t, 0, "",
			append([]string{cobra.ShellCompNoDescRequestCmd}, strings.Split(c.typed, " ")...)...))
		if want := append(strings.Fields(c.want), fmt.Sprint(":", int(c.then))); !slices.Equal(got, want) {
			t.Errorf("%q completes to %q, want %q", c.typed, got, want)
		}
	}
}

func TestCompletionInBash(t *testing.T) {
	const library = "/usr/share/bash-completion/bash_completion"
	if _, err := os.Stat(library); err != nil {
		testenv.Unavailable(t, "the package bash-completion is not installed")
	}
	const pressTab = `source "$0"; source <(dashboard completion bash)
		COMP_LINE=$1 COMP_POINT=${#1}; read -ra COMP_WORDS <<<"$1"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		__start_dashboard; echo "${COMPREPLY[*]}"`
	for typed, want := range map[string]string{
		"dashboard ev":                    "eval",
		"dashboard serve --log-le":        "--log-level",
		"dashboard serve --log-level w":   "warn",
		"dashboard serve --data-dir test": "testdata",
	} {
		output, err := exec.Command("bash", "-c", pressTab, library, typed).Output()
		if got := strings.TrimSpace(string(output)); err != nil || got != want {
			t.Errorf("%q completes to %q (%v), want %q", typed, got, err, want)
		}
	}
}

func TestOtherShellsHaveCompletionScripts(t *testing.T) {
	for shell, want := range map[string]string{
		"zsh": "#compdef dashboard", "fish": "complete -c dashboard", "powershell": "Register-ArgumentCompleter",
	} {
		command(t, 0, want, "completion", shell)
	}
}
