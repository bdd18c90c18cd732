package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"parascope/internal/auth"
)

var (
	quotedWords = regexp.MustCompile(`"[^"\n]*"|'[^'\n]*'`)
	// A call of the program reaches to the end of its line, a comment or an operator of the shell.
	programCall   = regexp.MustCompile(`(?m)(?:^\s*|[(|;&:=>] *|/)dashboard +([a-z][^\n#|;&<>)]*)`)
	shownVariable = regexp.MustCompile(`\bDASHBOARD_[A-Z0-9_]+`)
	// A line goes on after a backslash, and in YAML's folded text before a flag.
	lineBreakInCall = regexp.MustCompile(`\\\n|\n +(--)`)
)

// mistakesInCalls checks the subcommands, flags and choices of each call of the program in a text, and runs none.
func mistakesInCalls(text string) (mistakes []error) {
	text = quotedWords.ReplaceAllString(lineBreakInCall.ReplaceAllString(text, " $1"), "TEXT")
	for _, call := range programCall.FindAllStringSubmatch(text, -1) {
		if err := checkCall(strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(call[1]))); err != nil {
			mistakes = append(mistakes, fmt.Errorf("dashboard %s: %w", call[1], err))
		}
	}
	return mistakes
}

func checkCall(words []string) error {
	if words[0] == "scoring-process" { // which the program starts by itself, and the manual only names
		return nil
	}
	root := rootCommand()
	root.InitDefaultCompletionCmd()
	cmd, words, err := root.Find(words)
	if err != nil {
		return err
	}
	if cmd.HasSubCommands() && len(words) > 0 && !strings.HasPrefix(words[0], "-") {
		return fmt.Errorf("%s has no command %s", cmd.Name(), words[0])
	}
	cmd.InitDefaultHelpFlag()
	for i, word := range words {
		name, isFlag := strings.CutPrefix(word, "--")
		if !isFlag {
			continue
		}
		name, value, joined := strings.Cut(name, "=")
		flag := cmd.Flag(name)
		if flag == nil {
			return fmt.Errorf("there is no flag --%s", name)
		}
		if !joined && i+1 < len(words) {
			value = words[i+1]
		}
		// A word with capitals stands for the reader's own value.
		if choicesIn(flag.Value.Type()) != nil && value != "" && value == strings.ToLower(value) {
			if err := flag.Value.Set(value); err != nil {
				return fmt.Errorf("--%s %s: %w", name, value, err)
			}
		}
	}
	return nil
}

func mistakesInVariables(text string) (mistakes []error) {
	known := []string{"DASHBOARD_PROGRAM", keyVariable, auth.VaultVariable} // the recipe's, and two secrets
	for _, cmd := range allCommands(rootCommand()) {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			known = append(known, "DASHBOARD_"+strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_")))
		})
	}
	for _, variable := range shownVariable.FindAllString(text, -1) {
		if !slices.Contains(known, variable) {
			mistakes = append(mistakes, fmt.Errorf("%s is the variable of no flag", variable))
		}
	}
	return mistakes
}

// This covers the commands that TestManualCommandsRun cannot run, too.
func TestManualShowsOnlyRealFlags(t *testing.T) {
	texts := readFromRoot(t, "Dockerfile", "compose.yaml", "packaging/*.service")
	for _, page := range readManual(t) {
		for _, span := range codeSpan.FindAllString(page.prose, -1) {
			texts[page.name] += strings.Trim(span, "`") + "\n"
		}
		for _, block := range page.blocks {
			if block.language != "text" {
				texts[page.name] += block.text
			}
		}
	}
	for _, cmd := range allCommands(rootCommand()) {
		texts["the help of "+cmd.Name()] = cmd.Example
	}
	for name, text := range texts {
		for _, mistake := range append(mistakesInCalls(text), mistakesInVariables(text)...) {
			t.Errorf("%s: %v", name, mistake)
		}
	}
}

func TestManualMistakesAreFound(t *testing.T) {
	for _, text := range []string{
		"dashboard evaluate", "./dashboard user promote ada", "dashboard eval \\\n  --network bow",
		"dashboard eval --device=tpu",
		"ExecStart=/opt/parascope/dashboard serve --log-level loud", "x=$(dashboard user token ada [--hours N])",
		"DASHBOARD_PORT=80",
	} {
		if mistakes := append(mistakesInCalls(text), mistakesInVariables(text)...); len(mistakes) != 1 {
			t.Errorf("%q: %v, want one mistake", text, mistakes)
		}
	}
}
