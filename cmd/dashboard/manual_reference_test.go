package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"parascope/internal/testenv"
)

const flagsPreface = `# Commands and flags

Every flag has a variable: ` + "`--data-dir` is `DASHBOARD_DATA_DIR`" + `, and so on. A typed flag wins, and a variable gives a
repeatable flag one value. Results go to standard output, and progress and warnings to standard error. The exit status is 0
for success, 1 for a failed gate and 2 for any error.

| Command | Does |
|---|---|
`

// allCommands lists a command and those under it.
func allCommands(cmd *cobra.Command) []*cobra.Command {
	commands := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		commands = append(commands, allCommands(sub)...)
	}
	return commands
}

func TestFlagReferenceIsCurrent(t *testing.T) {
	var index, sections strings.Builder
	for _, cmd := range allCommands(rootCommand()) {
		if cmd.HasSubCommands() || cmd.Hidden {
			continue
		}
		name := strings.TrimPrefix(cmd.CommandPath(), "dashboard ")
		index.WriteString(testenv.TableRow(fmt.Sprintf("[`%s`](#%s)", name, strings.ReplaceAll(name, " ", "-")), cmd.Short))
		about := []string{cmd.UseLine(), cmd.Short + "."}
		if cmd.Long != "" {
			about[1] = cmd.Long
		}
		if cmd.Example != "" {
			about = append(about, cmd.Example)
		}
		fmt.Fprintf(&sections, "\n## %s\n\n```text\n%s\n```\n", name, strings.Join(about, "\n\n"))
		if rows := flagRows(cmd.LocalFlags()) + flagRows(cmd.InheritedFlags()); rows != "" {
			sections.WriteString("\n| Flag | Meaning | Default |\n|---|---|---|\n" + rows)
		}
	}
	testenv.GeneratedPage(t, "flags.md", flagsPreface+index.String()+sections.String())
}

func flagRows(flags *pflag.FlagSet) (rows string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		valueName, usage := pflag.UnquoteUsage(flag)
		usage, standard, inWords := strings.Cut(usage, "(default")
		standard = strings.Trim(standard, ": )")
		if !inWords && !slices.Contains([]string{"", "0", "false", "[]"}, flag.DefValue) {
			standard = "`" + flag.DefValue + "`"
		}
		if !flag.Hidden {
			rows += testenv.TableRow("`"+strings.TrimSpace("--"+flag.Name+" "+valueName)+"`", strings.TrimSpace(usage), standard)
		}
	})
	return rows
}
