package intake_test

import (
	"archive/zip"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parascope/internal/base/fault"
	"parascope/internal/dataset"
	"parascope/internal/dataset/tabular"
	"parascope/internal/model"
	"parascope/internal/model/hub/hubtest"
	"parascope/internal/model/modeltest"
	"parascope/internal/runs/intake"
	"parascope/internal/scorer"
	"parascope/internal/scorer/neural"
	"parascope/internal/scorer/neural/ortlib"
	"parascope/internal/testenv"
)

const pairs = "sentence1,sentence2,label\nIt is late.,It is not early.,1\nIt is late.,The cat sleeps.,0\n"

func TestMain(m *testing.M) {
	neural.RunChildIfAsked()
	os.Exit(m.Run())
}

var check = testenv.Check

func wantFault(t *testing.T, err error, kind fault.Kind, phrase string) {
	t.Helper()
	if err == nil || fault.KindOf(err) != kind || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v of kind %d, want kind %d with %q", err, fault.KindOf(err), kind, phrase)
	}
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// zipped packs a folder, with the folder itself at the top.
func zipped(t *testing.T, dir, name string) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), name))
	check(t, err)
	packed := zip.NewWriter(file)
	check(t, errors.Join(packed.AddFS(os.DirFS(filepath.Dir(dir))), packed.Close(), file.Close()))
	return file.Name()
}

// steps keeps the texts of a task's steps, without repeats.
type steps []string

func (s *steps) tell(step intake.Step) { *s = slices.Compact(append(*s, step.Text)) }

func TestLocalModel(t *testing.T) {
	dir, export := modeltest.Tiny(t, "bert-cross"), modeltest.Tiny(t, "onnx-cross")
	for name, c := range map[string]struct {
		location, name, source string
		steps                  steps
	}{
		"a folder":     {dir, "bert-cross", "bert-cross", nil},
		"its parent":   {filepath.Dir(dir), filepath.Base(filepath.Dir(dir)), filepath.Base(filepath.Dir(dir)), nil},
		"its weights":  {filepath.Join(dir, "model.safetensors"), "model.safetensors", "model.safetensors", nil},
		"an archive":   {zipped(t, dir, "mine.zip"), "mine", "mine.zip", steps{"Unpacking mine.zip"}},
		"no extension": {zipped(t, dir, "upload"), "upload", "upload", steps{"Unpacking upload"}},
		"an export":    {filepath.Join(export, "model.onnx"), "onnx-cross", "model.onnx", nil},
	} {
		t.Run(name, func(t *testing.T) {
			var told steps
			folder, err := new(intake.Intake).LocalModel(t.Context(), c.location, t.TempDir(), told.tell)
			check(t, err)
			if folder.Name != c.name || folder.Source != c.source || !slices.Equal(told, c.steps) {
				t.Errorf("got %+v after %q", folder, told)
			}
			opened, err := folder.Open(model.Options{})
			if check(t, err); opened.Description.Kind != model.CrossEncoder {
				t.Errorf("it is a %s", opened.Description.Kind)
			}
		})
	}
}

func TestLocalModelsThatAreRefused(t *testing.T) {
	dir, scratch := t.TempDir(), t.TempDir()
	whole := zipped(t, modeltest.Tiny(t, "bert-cross"), "mine.zip")
	content, err := os.ReadFile(whole)
	check(t, err)
	in := &intake.Intake{}
	for location, phrase := range map[string]string{
		filepath.Join(dir, "absent"):                    "there is no file or folder",
		write(t, dir, "notes.txt", "hello"):             "notes.txt is neither an archive",
		write(t, dir, "cut.zip", string(content[:999])): "cut.zip: the archive is truncated",
	} {
		_, err := in.LocalModel(t.Context(), location, scratch, nil)
		wantFault(t, err, fault.Invalid, phrase)
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = in.LocalModel(cancelled, whole, scratch, nil)
	wantFault(t, err, fault.Internal, context.Canceled.Error())

	in.Limits.UnpackedBytes = 1000
	_, err = in.LocalModel(t.Context(), whole, scratch, nil)
	wantFault(t, err, fault.TooLarge, "raise --max-unpacked")
}

func TestErrorsNameTheModelAndNotItsTemporaryFolder(t *testing.T) {
	gone := intake.ModelFolder{Dir: filepath.Join(t.TempDir(), "unpacked"), Name: "mine"}
	_, err := gone.Open(model.Options{})
	if wantFault(t, err, fault.Invalid, "mine"); strings.Contains(err.Error(), gone.Dir) {
		t.Errorf("the message has the folder: %v", err)
	}
}

func TestAModelsQuestionReachesTheCaller(t *testing.T) {
	folder := intake.ModelFolder{Dir: modeltest.Tiny(t, "bert-headless"), Name: "mine"}
	_, err := folder.Open(model.Options{})
	if question, asked := errors.AsType[*model.Question](err); !asked || question.Kind != model.QuestionNoHead {
		t.Errorf("got %v", err)
	}
	_, err = folder.Open(model.Options{Kind: model.BiEncoder})
	check(t, err)
}

func TestFetchModel(t *testing.T) {
	server, dir := hubtest.NewServer(t), modeltest.Tiny(t, "bert-cross")
	write(t, dir, "optimizer.pt", "not needed for scoring")
	commit := server.AddModelDir("acme/mini", dir)
	in := &intake.Intake{Hub: server.Client(t)}

	var told steps
	folder, err := in.FetchModel(t.Context(), "hf:acme/mini", told.tell)
	check(t, err)
	if folder.Name != "mini" || folder.Source != "hf:acme/mini@"+commit ||
		!slices.Equal(told, steps{"Looking up acme/mini", "Downloading acme/mini"}) {
		t.Errorf("got %+v after %q", folder, told)
	}
	if _, err := os.Stat(filepath.Join(folder.Dir, "optimizer.pt")); err == nil {
		t.Error("the optimizer's state was downloaded")
	}
	_, err = folder.Open(model.Options{})
	check(t, err)

	server.AddModel("acme/pickled", map[string][]byte{"pytorch_model.bin": []byte("x")})
	for name, phrase := range map[string]string{
		"hf:a/b/c": "is not a Hugging Face model name", "hf:acme/absent": "was not found", "hf:acme/pickled": "never loaded",
	} {
		_, err := in.FetchModel(t.Context(), name, nil)
		wantFault(t, err, fault.Invalid, phrase)
	}
	in.Hub.MaxBytes = 10_000
	_, err = in.FetchModel(t.Context(), "hf:acme/mini", nil)
	wantFault(t, err, fault.TooLarge, "raise --max-upload")
}

func TestTry(t *testing.T) {
	library, err := ortlib.Find(t.Context(), ortlib.Options{Path: os.Getenv("DASHBOARD_ORT_LIB")})
	if err != nil {
		testenv.Unavailable(t, "ONNX Runtime: %v", err)
	}
	in := &intake.Intake{Scoring: scorer.Config{Device: scorer.DeviceCPU, ORTLib: library.Path}}
	_, probes, err := in.Try(t.Context(), intake.ModelFolder{Dir: modeltest.Tiny(t, "bert-cross")}, model.Options{}, nil)
	if check(t, err); len(probes) != 5 || probes[0].Score <= 0 || probes[0].Score >= 1 {
		t.Errorf("got %+v", probes)
	}
	_, _, err = in.Try(t.Context(), intake.ModelFolder{Dir: modeltest.Tiny(t, "bert-nan")}, model.Options{}, nil)
	wantFault(t, err, fault.Invalid, "NaN")
}

func TestFetchAndReadDataset(t *testing.T) {
	server := hubtest.NewServer(t)
	server.AddDataset("acme/support", map[string][]byte{"en/test.csv": []byte(pairs)})
	in := &intake.Intake{Hub: server.Client(t)}

	const name = "hf://datasets/acme/support/en/test.csv"
	file, err := in.FetchDataset(t.Context(), name, nil)
	if check(t, err); file.Source != name || file.SuggestName() != "support/en/test" {
		t.Errorf("got %+v", file)
	}
	parts, err := in.ReadDataset(intake.DatasetFiles{file}, dataset.Options{})
	if check(t, err); len(parts[0].Pairs) != 2 || parts[0].Parts[0].Name != "support/en/test.csv" {
		t.Errorf("got %+v", parts[0])
	}
	_, err = in.FetchDataset(t.Context(), "hf://datasets/acme/support/en/train.csv", nil)
	wantFault(t, err, fault.Invalid, "choose from en/test.csv")
	_, err = in.FetchDataset(t.Context(), "hf://acme/support", nil)
	wantFault(t, err, fault.Invalid, "is not a Hugging Face dataset file")
}

func TestDatasetsThatAreRefused(t *testing.T) {
	read := func(in intake.Intake, content string, opts dataset.Options) error {
		_, err := in.ReadDataset(intake.DatasetFiles{{Path: write(t, t.TempDir(), "upload", content), Name: "mine.csv"}},
			opts)
		return err
	}
	wantFault(t, read(intake.Intake{}, "", dataset.Options{}), fault.Invalid, "mine.csv: the file is empty")

	generous := dataset.Options{Limits: tabular.DefaultLimits()} // which a caller's answers must not impose
	err := read(intake.Intake{Limits: tabular.Limits{FieldBytes: 10}}, pairs, generous)
	wantFault(t, err, fault.TooLarge, "raise --max-field")

	err = read(intake.Intake{}, strings.NewReplacer(",1\n", ",red\n", ",0\n", ",blue\n").Replace(pairs), dataset.Options{})
	if question, asked := errors.AsType[*dataset.Question](err); !asked || question.Kind != dataset.QuestionLabels {
		t.Errorf("got %v", err)
	}
}

func TestModelChoices(t *testing.T) {
	opts, err := intake.ModelChoices{
		Kind: " bi-encoder", PositiveLabel: "yes ", ScoreRange: "-1, 5", MaxLength: "128",
	}.Options()
	check(t, err)
	if opts.Kind != model.BiEncoder || opts.PositiveLabel != "yes" || *opts.ScoreRange != [2]float64{-1, 5} ||
		opts.MaxLength != 128 {
		t.Errorf("got %+v", opts)
	}
	for choices, phrase := range map[intake.ModelChoices]string{
		{Kind: "judge"}: "no kind of model", {MaxLength: "0"}: "no length limit", {MaxLength: "1.5"}: "no length limit",
		{ScoreRange: "5,0"}: "no score range", {ScoreRange: "5"}: "no score range", {ScoreRange: "0,4,5"}: "no score range",
	} {
		_, err := choices.Options()
		wantFault(t, err, fault.Invalid, phrase)
	}
}
