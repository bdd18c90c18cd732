package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"parascope/internal/base/archive"
	"parascope/internal/dataset/tabular"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/runs/intake"
	"parascope/internal/scorer"
	"parascope/internal/scorer/neural"
	"parascope/internal/server/client"
)

type pushFlags struct {
	serverFlags
	location             string // of the model
	connection, examples string // for a model at a service
	details              runs.NewVersion
	params, datasets     []string
	choices              intake.ModelChoices
	conditions           conditionFlags
	lookup               runs.Lookup
	precision            choice
	device               choice
	unpacked             size
	asJSON, noWait       bool
	saysTrainedOn        bool // even if as none
}

// pushed is what --json prints.
type pushed struct {
	Model runs.Version `json:"model"`
	Runs  []client.Run `json:"runs"`
}

func pushCommand() *cobra.Command {
	var f pushFlags
	cmd := &cobra.Command{
		Use:   "push MODEL [--dataset NAME]...",
		Short: "Add a model version to a server, and run it on datasets there",
		Long: "Add a model version to a server, run it on the named datasets, wait, and print each run's link.\n\n" +
			"MODEL is a folder, an archive, an .onnx file with its tokenizer beside it, hf:owner/name[@revision], or bow.\n" +
			"A model at a service is embeddings:NAME, rerank:NAME or judge:NAME, with --connection.",
		Example: "  dashboard push out/best --name paraphraser --param seed=42 --dataset MRPC --dataset PAWS",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("name one model to push: a folder, an archive, an .onnx file or hf:owner/name; " +
					"give each dataset its own --dataset")
			}
			return nil
		},
		PreRun: func(cmd *cobra.Command, args []string) {
			f.location, f.saysTrainedOn = args[0], cmd.Flags().Changed("trained-on")
		},
		RunE: withStatus(f.run),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.addServer(flags)
	flags.StringVar(&f.details.Name, "name", "",
		"the model's `name`; one in use gets its next version (default: the folder's)")
	flags.StringArrayVar(&f.datasets, "dataset", nil,
		"the `name` or id of a dataset on the server to run it on; repeat for several")
	flags.StringVar(&f.details.TrainedOn, "trained-on", "",
		"the `families` that the model was trained on, such as \"QQP + PAWS\" (default: those of its latest version)")
	flags.StringArrayVar(&f.params, "param", nil, "a training parameter as `NAME=VALUE`; repeat for several")
	flags.StringVar(&f.details.Notes, "notes", "", "`text` to keep with the version")
	f.conditions.add(flags)
	flags.StringVar(&f.lookup.Corpus, "corpus", "",
		"the `name` of a dataset on the server, whose sentences --search may find too")
	flags.StringVar(&f.lookup.FirstStage, "first-stage", "",
		"the `name` of a bi-encoder on the server, whose matches are reranked (default: bow)")
	f.precision = choice{allowed: scorer.Precisions}
	flags.Var(&f.precision, "precision",
		"the arithmetic of the runs; fp16 is for a GPU, and int8 and adaptive for the CPU (default: the server's)")
	f.device = choice{allowed: []string{scorer.DeviceAuto, scorer.DeviceCPU, scorer.DeviceCUDA}}
	flags.Var(&f.device, "device",
		"the kind of device to score on; the server chooses among its GPUs (default: the server's)")
	addModelChoices(flags, &f.choices)
	flags.StringVar(&f.connection, "connection", "", "the `name` of the server's connection to the model's service")
	flags.StringVar(&f.examples, "examples", "", "the `name` of a small dataset on the server, to show to a judge")
	flags.Var(&f.unpacked, "max-unpacked", "the most that an archive may unpack to (default: 20 GiB)")
	flags.BoolVar(&f.asJSON, "json", false, "print the version and its runs as JSON, in place of the links")
	flags.BoolVar(&f.noWait, "no-wait", false, "end once the runs are queued")
	return cmd
}

func (f *pushFlags) run(ctx context.Context, stdout io.Writer, status *statusLine) error {
	server, err := f.client()
	if err != nil {
		return err
	}
	if err := f.checkDetails(); err != nil {
		return err
	}
	datasets, err := f.findDatasets(ctx, server)
	if err != nil {
		return err
	}
	if err := f.findLookup(ctx, server); err != nil {
		return err
	}
	for _, dataset := range datasets {
		if err := f.conditions.choice().Check(dataset.Sentences); err != nil {
			return fmt.Errorf("%s: %w", dataset.Label(), err)
		}
	}
	result := pushed{Runs: []client.Run{}}
	if result.Model, err = f.addVersion(ctx, server, status); err != nil {
		return err
	}
	if f.conditions.yaml != "" {
		if err := server.SaveTests(ctx, result.Model, f.conditions.yaml); err != nil {
			return err
		}
		status.printf("These are now the own tests of every version of %s", result.Model.Model.Name)
	}
	for _, dataset := range datasets {
		run, err := server.StartRun(ctx, result.Model, dataset, f.settings())
		if err != nil {
			return fmt.Errorf("starting the run on %s: %w", dataset.Label(), err)
		}
		if result.Runs = append(result.Runs, run); !f.asJSON {
			fmt.Fprintln(stdout, run.Link) // now, so that it outlives an interrupted wait
		}
	}
	if !f.noWait {
		err = awaitRuns(ctx, server, result.Runs, status)
	}
	if f.asJSON {
		status.clear()
		err = errors.Join(err, printJSON(stdout, result))
	}
	return err
}

// checkDetails finds now what the server would refuse only after the upload.
func (f *pushFlags) checkDetails() error {
	details := f.details
	details.Name = cmp.Or(details.Name, "model")
	_, detailsErr := details.Clean()
	_, paramsErr := runs.ParseParams(f.params)
	_, choicesErr := f.choices.Options()
	_, settingsErr := f.settings().Resolve("", "")
	return cmp.Or(detailsErr, paramsErr, choicesErr, settingsErr)
}

func (f *pushFlags) settings() runs.Settings {
	return runs.Settings{
		Conditions: f.conditions.choice(),
		Lookup:     f.lookup,
		Precision:  f.precision.value,
		Device:     f.device.value,
	}
}

// findLookup turns the names of a corpus and a first stage into ids.
func (f *pushFlags) findLookup(ctx context.Context, server *client.Client) error {
	if f.lookup.Corpus != "" {
		corpus, err := server.FindDataset(ctx, f.lookup.Corpus)
		if f.lookup.Corpus = corpus.ID; err != nil {
			return fmt.Errorf("--corpus: %w", err)
		}
	}
	if f.lookup.FirstStage != "" && f.lookup.FirstStage != runs.BagOfWordsID {
		stage, err := server.FindVersion(ctx, f.lookup.FirstStage)
		if f.lookup.FirstStage = stage.ID; err != nil {
			return fmt.Errorf("--first-stage: %w", err)
		}
	}
	return nil
}

func (f *pushFlags) findDatasets(ctx context.Context, server *client.Client) (datasets []runs.Dataset, err error) {
	for _, name := range f.datasets {
		dataset, err := server.FindDataset(ctx, name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(datasets, func(other runs.Dataset) bool { return other.ID == dataset.ID }) {
			datasets = append(datasets, dataset)
		}
	}
	return datasets, nil
}

func (f *pushFlags) addVersion(ctx context.Context, server *client.Client, status *statusLine) (runs.Version, error) {
	if kind, name := scorer.ParseModel(f.location); kind.Remote {
		return f.addVersionAtService(ctx, server, kind, name, status)
	}
	if f.location == runs.BagOfWordsID {
		if f.details.Name+f.details.TrainedOn+f.details.Notes != "" || len(f.params) > 0 {
			return runs.Version{},
				errors.New("bow is built in, so it takes no name, families, notes or parameters: give only --dataset")
		}
		return server.FindVersion(ctx, f.location)
	}
	fields := url.Values{"name": {f.details.Name}, "notes": {f.details.Notes}, "param": f.params}
	for name, choice := range f.choices.Fields() {
		fields.Set(name, *choice)
	}
	if f.saysTrainedOn {
		fields.Set("trained_on", f.details.TrainedOn)
	}
	var files []client.File
	if intake.IsHubModel(f.location) {
		fields.Set("source", f.location)
		status.printf("The server is fetching %s", f.location)
	} else {
		scratch, err := os.MkdirTemp("", "parascope")
		if err != nil {
			return runs.Version{}, err
		}
		defer os.RemoveAll(scratch)
		var name string
		if name, files, err = f.localFiles(ctx, scratch, status); err != nil {
			return runs.Version{}, err
		}
		fields.Set("name", cmp.Or(f.details.Name, name))
	}

	version, err := server.AddVersion(ctx, fields, files, func(sent, total int64) {
		status.show(progressBar(float64(sent)/float64(total)) +
			intake.Step{Text: "Uploading", Done: sent, Total: total}.String())
	})
	switch {
	case err != nil:
		return version, err
	case version.Existing:
		status.printf("The server has this model already, as %s", version.Label())
	default:
		status.printf("Added %s, a %s: %s", version.Label(), version.Description.Kind, version.Description.ScoreRule)
		if !f.saysTrainedOn && version.TrainedOn != "" {
			status.printf("It counts as trained on %s, like the version before; --trained-on says otherwise", version.TrainedOn)
		}
	}
	return version, nil
}

// localFiles checks a model and lists what the server needs of it, leaving out optimizer states and the like.
func (f *pushFlags) localFiles(
	ctx context.Context, scratch string, status *statusLine,
) (name string, files []client.File, err error) {
	opts, err := f.choices.Options()
	if err != nil {
		return "", nil, err
	}
	in := intake.Intake{Limits: tabular.Limits{UnpackedBytes: int64(f.unpacked)}}
	folder, err := in.LocalModel(ctx, f.location, scratch, status.step)
	if err != nil {
		return "", nil, err
	}
	opened, err := folder.Open(opts)
	if err != nil {
		return "", nil, err
	}
	if err := neural.Kind.CheckPrecision(f.precision.value, f.location, opened.Description.Format); err != nil {
		return "", nil, err
	}
	// The server records the upload's one folder as the version's source.
	root, err := archive.CleanName(folder.Source)
	if err != nil || archive.Ignored(root) {
		root = "model"
	}
	for _, file := range opened.FilesToKeep() {
		files = append(files,
			client.File{Path: filepath.Join(opened.Dir, filepath.FromSlash(file)), Name: path.Join(root, file)})
	}
	return folder.Name, files, nil
}

// awaitRuns replaces each run with its final state. One that fails does not stop the wait for the rest.
func awaitRuns(ctx context.Context, server *client.Client, started []client.Run, status *statusLine) error {
	var failures []error
	for i, run := range started {
		run, err := server.Wait(ctx, run, status.run)
		if err != nil {
			return errors.Join(append(failures, err)...)
		}
		if started[i] = run; run.Status != runs.Done {
			failures = append(failures, run.Failure())
			continue
		}
		status.printf("%s on %s, with %s: accuracy %s, F1 %s, reverse flips %s, identical rejected %s",
			run.Label(), run.DatasetName, run.Point(),
			report.Value(run.Metrics[metrics.Accuracy]), report.Value(run.Metrics[metrics.F1]),
			report.Value(run.Metrics[metrics.ReverseFlips]), report.Value(run.Metrics[metrics.IdenticalRejected]))
		status.warn(run.Warnings)
	}
	return errors.Join(failures...)
}
