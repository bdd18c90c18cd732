// Dashboard is Parascope's one program: a web dashboard and a command line for evaluating paraphrase models.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"syscall"

	"github.com/spf13/cobra"

	"parascope/internal/base/host"
	"parascope/internal/base/version"
	"parascope/internal/scorer/neural"
)

const (
	exitGateFailed = 1
	exitError      = 2
)

func main() {
	neural.RunChildIfAsked()
	host.LimitGarbage()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the program at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "dashboard",
		Short: "Evaluate paraphrase models, and track the results",
		Long: "Parascope scores paraphrase models on original, reversed and identical pairs.\n" +
			"Every flag can also be set by a variable: --data-dir by DASHBOARD_DATA_DIR, and so on.",
		Version:           version.Program(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return readEnvironment(cmd.Flags()) },
	}
	root.SetVersionTemplate("{{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", inPlainWords(err), cmd.CommandPath())
	})
	root.AddCommand(
		serveCommand(), workerCommand(), evalCommand(), inputsCommand(),
		group("dataset", "Work with the datasets on a server", addDatasetCommand()), pushCommand(), gateCommand(),
		group("crowd", "Work with crowd studies of paraphrasing", analyzeCommand()), auditCommand(), augmentCommand(),
		keyCommand(), userCommand(), backupCommand(), restoreCommand(), moveCommand(), doctorCommand(), setupGPUCommand(),
		versionCommand(),
	)
	addCompletions(root)
	return root
}

// group makes a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	return cmd
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if errors.Is(err, errGateFailed) {
		return exitGateFailed
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(stderr, "dashboard:", passwordInURL.ReplaceAllString(err.Error(), "$1:…@"))
	return exitError
}

// passwordInURL finds one in a URL that was given in the wrong place, and so is quoted as an argument or a path.
var passwordInURL = regexp.MustCompile(`((?:postgres|postgresql|s3):/+[^:@/\s]*):\S*@`)
