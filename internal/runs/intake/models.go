package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"parascope/internal/base/archive"
	"parascope/internal/base/fault"
	"parascope/internal/dataset/tabular"
	"parascope/internal/model"
	"parascope/internal/model/hub"
	"parascope/internal/scorer"
	"parascope/internal/scorer/neural"
)

// ModelFolder is a model's folder on this machine.
type ModelFolder struct {
	Dir      string
	Name     string // as the user knows it
	Source   string // where it came from
	ONNXFile string // the graph that the user named, if any
}

// IsHubModel says whether a name is meant as a model on the hub, and not as a path.
func IsHubModel(name string) bool {
	return strings.HasPrefix(name, "hf:") || strings.HasPrefix(name, "https://")
}

// FetchModel downloads the files of a hub model that scoring needs.
func (in *Intake) FetchModel(ctx context.Context, name string, tell Tell) (ModelFolder, error) {
	ref, err := hub.ParseModel(name)
	if err != nil {
		return ModelFolder{}, blame(err)
	}
	tell.step(Step{Text: "Looking up " + ref.Repo})
	readConfig := func() ([]byte, error) {
		snapshot, err := in.Hub.Model(ctx, ref, func([]string) ([]string, error) {
			return []string{"config.json"}, nil
		}, nil)
		if err != nil {
			return nil, err
		}
		return os.ReadFile(filepath.Join(snapshot.Dir, "config.json"))
	}
	snapshot, err := in.Hub.Model(ctx, ref, func(files []string) ([]string, error) {
		return model.ChooseFiles(files, readConfig)
	}, tell.download(ref))
	if err != nil {
		return ModelFolder{}, blame(err)
	}
	return ModelFolder{Dir: snapshot.Dir, Name: path.Base(ref.Repo), Source: "hf:" + ref.Repo + "@" + snapshot.Commit}, nil
}

// LocalModel finds the model in a folder, in an archive, which it unpacks under scratch, or around an .onnx file.
func (in *Intake) LocalModel(ctx context.Context, location, scratch string, tell Tell) (ModelFolder, error) {
	info, err := os.Stat(location)
	if errors.Is(err, fs.ErrNotExist) {
		return ModelFolder{}, fault.Invalid.Errorf("there is no file or folder %s. A model is bow, a folder, an archive, "+
			"an .onnx file or hf:owner/name", location)
	}
	if err != nil {
		return ModelFolder{}, blame(err)
	}
	if location, err = filepath.Abs(location); err != nil {
		return ModelFolder{}, err
	}
	folder := ModelFolder{Dir: location, Name: tabular.Stem(filepath.Base(location)), Source: filepath.Base(location)}
	if !info.IsDir() {
		if strings.EqualFold(filepath.Ext(location), ".onnx") {
			folder.Dir, folder.ONNXFile = model.LocateONNX(location)
			if folder.Name == "model" && !strings.HasPrefix(location, scratch+string(filepath.Separator)) {
				folder.Name = filepath.Base(folder.Dir) // every exporter's name for the file says nothing
			}
			return folder, nil
		}
		if folder.Dir, err = in.unpack(ctx, location, scratch, tell); err != nil {
			return ModelFolder{}, folder.explain(err, filepath.Dir(location))
		}
	}
	return LocateModel(folder)
}

// LocateModel narrows a folder to the one in it that holds the model.
func LocateModel(folder ModelFolder) (_ ModelFolder, err error) {
	root := folder.Dir
	folder.Dir, err = model.Locate(root)
	return folder, folder.explain(err, root)
}

// unpack returns the folder that a single file stands for: an archive's contents, or else the folder that it lies in.
func (in *Intake) unpack(ctx context.Context, file, scratch string, tell Tell) (string, error) {
	packed, err := archive.Is(file)
	if err != nil {
		return "", err
	}
	if !packed {
		if slices.Contains([]string{".safetensors", ".bin", ".pt", ".pth", ".json"}, strings.ToLower(filepath.Ext(file))) {
			return filepath.Dir(file), nil
		}
		return "", fault.Invalid.Errorf("%s is neither an archive (zip, tar, tar.gz) nor a model's file: "+
			"give the model's folder, or an archive of it", filepath.Base(file))
	}
	tell.step(Step{Text: "Unpacking " + filepath.Base(file)})
	dir, err := os.MkdirTemp(scratch, "unpacked")
	if err != nil {
		return "", err
	}
	if err := archive.Unpack(ctx, file, dir, archive.Limits{Bytes: in.Limits.UnpackedBytes}); err != nil {
		return "", fmt.Errorf("%s: %w", filepath.Base(file), err)
	}
	return dir, nil
}

// Find fetches a model from the hub, or finds it on this machine.
func (in *Intake) Find(ctx context.Context, name, scratch string, tell Tell) (ModelFolder, error) {
	if IsHubModel(name) {
		return in.FetchModel(ctx, name, tell)
	}
	return in.LocalModel(ctx, name, scratch, tell)
}

// OpenModel reads a model of any kind, from what scorer.ParseModel gave. The error may be a *model.Question.
func (in *Intake) OpenModel(
	ctx context.Context, kind *scorer.Kind, location string, choices ModelChoices, scratch string, tell Tell,
) (*scorer.Model, error) {
	if !kind.HasWeights {
		return kind.Open(scorer.Source{Location: location, Table: tabular.Options{Name: location, Limits: in.Limits}})
	}
	opts, err := choices.Options()
	if err != nil {
		return nil, err
	}
	folder, err := in.Find(ctx, location, scratch, tell)
	if err != nil {
		return nil, err
	}
	opts.ONNXFile = folder.ONNXFile
	opened, err := kind.Open(scorer.Source{Location: folder.Dir, Options: opts})
	return opened, folder.explain(err, folder.Dir)
}

// Open checks the folder's model. The error may be a *model.Question.
func (f ModelFolder) Open(opts model.Options) (*model.Model, error) {
	opts.ONNXFile = cmp.Or(opts.ONNXFile, f.ONNXFile)
	opened, err := model.Open(f.Dir, opts)
	return opened, f.explain(err, f.Dir)
}

// Try opens a model and scores the probe pairs with it, so that a broken one fails now and not in a run.
func (in *Intake) Try(
	ctx context.Context, folder ModelFolder, opts model.Options, tell Tell,
) (*model.Model, []scorer.Probe, error) {
	opened, err := folder.Open(opts)
	if err != nil {
		return nil, nil, err
	}
	tell.step(Step{Text: "Trying the model on a few pairs"})
	config := in.Scoring
	config.Notify = func(message string) { tell.step(Step{Text: message}) }
	engine, err := neural.Start(ctx, opened, config)
	if err != nil {
		return nil, nil, folder.explain(err, folder.Dir)
	}
	defer engine.Close()
	probes, err := scorer.TryPairs(ctx, engine)
	return opened, probes, folder.explain(err, folder.Dir)
}

// explain blames the model, and calls it by its name where the message has a temporary folder.
func (f ModelFolder) explain(err error, dir string) error {
	if err == nil {
		return nil
	}
	return blame(renamed{err, strings.ReplaceAll(err.Error(), dir, f.Name)})
}

type renamed struct {
	cause   error
	message string
}

func (r renamed) Error() string { return r.message }
func (r renamed) Unwrap() error { return r.cause }
