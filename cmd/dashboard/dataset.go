package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"parascope/internal/runs/intake"
	"parascope/internal/server/client"
	"parascope/internal/server/uploads"
)

type addDatasetFlags struct {
	dataFlags
	serverFlags
	name, family                  string
	asJSON, nextVersion, moveRuns bool
}

func addDatasetCommand() *cobra.Command {
	var f addDatasetFlags
	cmd := &cobra.Command{
		Use:   "add FILE... [--name NAME]",
		Short: "Add a dataset to a server",
		Long: "Add a dataset to a server, and print its id. Several files are concatenated.\n" +
			"A changed file under a name in use becomes that dataset's next version, and keeps the edits made on the " +
			"server. A file that any version holds already adds nothing, so a script may repeat the command.",
		Example: "  dashboard dataset add support.csv --name Support",
		Args:    cobra.MinimumNArgs(1),
		RunE:    withStatus(f.run),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.addServer(flags)
	flags.StringVar(&f.name, "name", "", "the dataset's `name` (default: the first file's)")
	flags.StringVar(&f.family, "family", "", "the `family` that it shares with its training set (default: suggested)")
	flags.BoolVar(&f.nextVersion, "next-version", false,
		"make it the next version of --name, even if it shares under half of its pairs with that")
	flags.BoolVar(&f.moveRuns, "move-runs", false,
		"repeat the runs of earlier versions on this one, reusing their scores; not those at services")
	f.addReading(flags)
	flags.BoolVar(&f.asJSON, "json", false, "print the dataset as JSON, in place of its id")
	f.addLimits(flags)
	return cmd
}

func (f *addDatasetFlags) run(ctx context.Context, stdout io.Writer, status *statusLine) error {
	server, err := f.client()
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
	fields.Set("next_version", strconv.FormatBool(f.nextVersion))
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
	case added.Superseded:
		status.printf("The server has these pairs already, as %s, which is not the newest version. "+
			"To go back to it, restore it on its Versions tab", added.Label())
	case added.Existing && added.Hash != data.Hash():
		status.printf("The server has this file already, and has made %s of it", added.Label())
	case added.Existing:
		status.printf("The server has these pairs already, as %s", added.Label())
	case added.Revision != nil:
		status.printf("Added %s, from %s. Since v%d: %s", added.Label(), added.Source, added.Revision.From,
			added.Revision.Text())
	default:
		status.printf("Added %s, with %s", added.Label(), added.Size())
	}
	if f.moveRuns {
		if err := moveRuns(ctx, server, added.ID, status); err != nil {
			return err
		}
	}
	if f.asJSON {
		return printJSON(stdout, added)
	}
	_, err = fmt.Fprintln(stdout, added.ID)
	return err
}

// moveRuns waits for the runs, so that a gate can follow.
func moveRuns(ctx context.Context, server *client.Client, datasetID string, status *statusLine) error {
	all, err := server.MoveRuns(ctx, datasetID)
	for _, moved := range all {
		if moved.Problem != "" {
			status.warn([]string{moved.Model + ": " + moved.Problem})
		}
		if moved.Run == "" {
			continue
		}
		run, err := server.FindRun(ctx, moved.Run)
		if err == nil {
			err = awaitRuns(ctx, server, []client.Run{run}, status)
		}
		if err != nil {
			return err
		}
	}
	return err
}
