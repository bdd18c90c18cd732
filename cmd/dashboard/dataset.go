package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"parascope/internal/base/prose"
	"parascope/internal/runs/intake"
	"parascope/internal/server/client"
	"parascope/internal/server/uploads"
)

func datasetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dataset",
		Short: "Work with the datasets on a server",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(addDatasetCommand())
	return cmd
}

type addDatasetFlags struct {
	dataFlags
	server, token, name, family string
	asJSON                      bool
}

func addDatasetCommand() *cobra.Command {
	var f addDatasetFlags
	cmd := &cobra.Command{
		Use:   "add FILE... [--name NAME]",
		Short: "Add a dataset to a server",
		Long: "Add a dataset to a server, and print its id. Several files are concatenated.\n" +
			"The same pairs under the same name add nothing, so a script may repeat the command.",
		Example: "  dashboard dataset add support.csv --name Support",
		Args:    cobra.MinimumNArgs(1),
		RunE:    withStatus(f.run),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.server, "server", client.DefaultServer, "the server's `address`")
	flags.StringVar(&f.token, "token", "", tokenUsage)
	flags.StringVar(&f.name, "name", "", "the dataset's `name` (default: the first file's)")
	flags.StringVar(&f.family, "family", "", "the `family` that it shares with its training set (default: suggested)")
	f.addReading(flags)
	flags.BoolVar(&f.asJSON, "json", false, "print the dataset as JSON, in place of its id")
	f.addLimits(flags)
	return cmd
}

func (f *addDatasetFlags) run(ctx context.Context, stdout io.Writer, status *statusLine) error {
	server, err := client.New(f.server, f.token)
	if err != nil {
		return err
	}
	data, err := f.readData(ctx, status) // here first, so that a question names its flag and costs no upload
	if err != nil {
		return err
	}
	status.warn(data.Warnings)
	fields := uploads.DatasetFields(f.options)
	fields.Set("name", f.name)
	fields.Set("family", f.family)
	var files []client.File
	for i, file := range data.files {
		name := filepath.Base(file.Name)
		if slices.ContainsFunc(files, func(other client.File) bool { return other.Name == name }) {
			name = fmt.Sprintf("%d/%s", i+1, name)
		}
		files = append(files, client.File{Path: file.Path, Name: name})
	}
	added, err := server.AddDataset(ctx, fields, files, func(sent, total int64) {
		status.step(intake.Step{Text: "Uploading", Done: sent, Total: total})
	})
	switch {
	case err != nil:
		return err
	case added.Existing:
		status.printf("The server has these pairs already, as %s", added.Name)
	default:
		status.printf("Added %s, with %s", added.Name, prose.Plural(added.Pairs, "pair"))
	}
	if f.asJSON {
		return printJSON(stdout, added)
	}
	_, err = fmt.Fprintln(stdout, added.ID)
	return err
}
