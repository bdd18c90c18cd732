package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"parascope/internal/testenv"
)

const flagsPreface = `# Commands and flags

Every flag has an environment variable: ` + "`--data-dir` is `DASHBOARD_DATA_DIR`" + `, and so on.
A flag on the command line overrides its variable, and a variable gives a repeatable flag one value. Results go to
standard output, and progress and warnings to standard error. The exit status is 0 for success, 1 for a failed gate
and 2 for any error.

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

const flagTableHead = "\n| Flag | Meaning | Default |\n|---|---|---|\n"

// A flag that has the same meaning and default in several commands is described once, at the end of the page.
func TestFlagReferenceIsCurrent(t *testing.T) {
	commands := slices.DeleteFunc(allCommands(rootCommand()), func(cmd *cobra.Command) bool {
		return cmd.HasSubCommands() || cmd.Hidden
	})
	uses := map[flagRow]int{}
	for _, cmd := range commands {
		for _, row := range flagRows(cmd) {
			uses[row]++
		}
	}

	var index, sections strings.Builder
	var shared []flagRow
	for _, cmd := range commands {
		name := strings.TrimPrefix(cmd.CommandPath(), "dashboard ")
		index.WriteString(testenv.TableRow(fmt.Sprintf("[`%s`](#%s)", name, anchorOf(name)), cmd.Short))
		fmt.Fprintf(&sections, "\n## %s\n\n```text\n%s\n```\n", name, commandHelp(cmd))
		var own, sharedNames []string
		for _, row := range flagRows(cmd) {
			// Two rows of one name in the shared table would leave the reader guessing which is meant.
			taken := slices.ContainsFunc(shared, func(other flagRow) bool { return other.name == row.name })
			if uses[row] > 1 && !taken {
				shared = append(shared, row)
			}
			if slices.Contains(shared, row) {
				sharedNames = append(sharedNames, "`--"+row.name+"`")
			} else {
				own = append(own, row.markdown)
			}
		}
		if own != nil {
			sections.WriteString(flagTableHead + strings.Join(own, ""))
		}
		if sharedNames != nil {
			fmt.Fprintf(&sections, "\n[Shared flags](#shared-flags): %s.\n", strings.Join(sharedNames, ", "))
		}
	}
	slices.SortFunc(shared, func(a, b flagRow) int { return strings.Compare(a.name, b.name) })
	sections.WriteString("\n## Shared flags\n" + flagTableHead)
	for _, row := range shared {
		sections.WriteString(row.markdown)
	}
	testenv.GeneratedPage(t, "flags.md", flagsPreface+index.String()+sections.String())
}

func commandHelp(cmd *cobra.Command) string {
	return strings.TrimRight(cmd.UseLine()+"\n\n"+cmp.Or(cmd.Long, cmd.Short+".")+"\n\n"+cmd.Example, "\n")
}

type flagRow struct{ name, markdown string }

func flagRows(cmd *cobra.Command) (rows []flagRow) {
	add := func(flag *pflag.Flag) {
		valueName, usage := pflag.UnquoteUsage(flag)
		usage, standard, inWords := strings.Cut(usage, "(default")
		standard = strings.Trim(standard, ": )")
		if !inWords && !slices.Contains([]string{"", "0", "false", "[]"}, flag.DefValue) {
			standard = "`" + flag.DefValue + "`"
		}
		if !flag.Hidden {
			shown := "`" + strings.TrimSpace("--"+flag.Name+" "+valueName) + "`"
			rows = append(rows, flagRow{flag.Name, testenv.TableRow(shown, strings.TrimSpace(usage), standard)})
		}
	}
	cmd.LocalFlags().VisitAll(add)
	cmd.InheritedFlags().VisitAll(add)
	return rows
}
