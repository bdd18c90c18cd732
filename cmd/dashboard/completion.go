package main

import (
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// addCompletions tells the shell what each flag and argument takes. It goes by the names that the help gives
// them, such as "file" or "text|json", so that a new flag needs nothing more.
func addCompletions(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		name, _ := pflag.UnquoteUsage(flag)
		// This fails only for a flag that has a completion of its own.
		_ = cmd.RegisterFlagCompletionFunc(flag.Name,
			func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
				return complete(name, typed)
			})
	})
	cmd.ValidArgsFunction = completeArgument
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
}

var takesPaths = regexp.MustCompile(`\b(FILE|FOLDER|MODEL)\b`)

func completeArgument(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if takesPaths.MatchString(cmd.Use) {
		return nil, cobra.ShellCompDirectiveDefault
	}
	if names := strings.Fields(cmd.Use)[1:]; len(args) < len(names) {
		return complete(names[len(args)], typed)
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

func complete(valueName, typed string) (words []string, _ cobra.ShellCompDirective) {
	switch strings.ToLower(valueName) {
	case "file", "files", "model":
		return nil, cobra.ShellCompDirectiveDefault
	case "folder":
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	for _, word := range choicesIn(valueName) {
		if strings.HasPrefix(word, typed) {
			words = append(words, word)
		}
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}

var optionalPart = regexp.MustCompile(`\[.*?\]`)

// choicesIn returns the words of a name such as "auto|cpu|cuda[:N]", and nothing for one such as "text".
func choicesIn(valueName string) []string {
	if !strings.Contains(valueName, "|") {
		return nil
	}
	return strings.Split(optionalPart.ReplaceAllString(valueName, ""), "|")
}
