package model

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const maxWrappingFolders = 8

// Locate returns the model's own folder inside dir: the outermost one that holds a model, or the checkpoint that a
// Trainer found best. If there is none it returns the likeliest folder, of which Open says what is missing.
func Locate(dir string) (string, error) {
	f, err := openFolder(dir)
	if err != nil {
		return "", err
	}
	found := f.outermost(".", holdsModel, maxWrappingFolders)
	if len(found) == 0 {
		found = append(f.outermost(".", holdsModelPart, maxWrappingFolders), ".")
	} else if len(found) > 1 {
		best := f.bestCheckpoint(found)
		if best == "" {
			return "", fmt.Errorf("there are %d models here (%s). Choose one of these folders",
				len(found), strings.Join(found, ", "))
		}
		found[0] = best
	}
	return filepath.Join(dir, found[0]), nil
}

// LocateONNX returns the folder and the Options.ONNXFile for an .onnx file, whose tokenizer lies beside it or,
// for a file in onnx/, one folder up.
func LocateONNX(file string) (dir, onnxFile string) {
	dir, onnxFile = filepath.Dir(file), filepath.Base(file)
	abs, err := filepath.Abs(dir)
	if err != nil || filepath.Base(abs) != "onnx" {
		return dir, onnxFile
	}
	parent := filepath.Dir(abs)
	if hasTokenizer(parent) && (!hasTokenizer(dir) || isFile(filepath.Join(parent, modulesFile))) {
		return parent, path.Join("onnx", onnxFile)
	}
	return dir, onnxFile
}

func hasTokenizer(dir string) bool {
	return slices.ContainsFunc([]string{"tokenizer.json", "vocab.txt", "vocab.json"}, func(name string) bool {
		return isFile(filepath.Join(dir, name))
	})
}

// outermost lists the folders that match, without looking inside them.
func (f *folder) outermost(dir string, matches func(*folder, string) bool, depth int) []string {
	if matches(f, dir) {
		return []string{dir}
	}
	var found []string
	entries, _ := os.ReadDir(f.path(dir))
	for _, entry := range entries {
		if entry.IsDir() && !isHidden(entry.Name()) && depth > 0 {
			found = append(found, f.outermost(path.Join(dir, entry.Name()), matches, depth-1)...)
		}
	}
	return found
}

func holdsModel(f *folder, dir string) bool {
	if f.has(path.Join(dir, modulesFile)) {
		return true
	}
	described := f.has(path.Join(dir, configFile)) || hasTokenizer(f.path(dir))
	return described && slices.ContainsFunc(f.list(dir, path.Join(dir, "onnx")), isWeights)
}

func holdsModelPart(f *folder, dir string) bool {
	return f.has(path.Join(dir, configFile)) || slices.ContainsFunc(f.list(dir), isWeights)
}

func isWeights(file string) bool {
	name := path.Base(file)
	return path.Ext(name) == ".safetensors" || path.Ext(name) == ".onnx" || isPickle(name) || isOtherFramework(name)
}

// bestCheckpoint returns the candidate that the latest trainer_state.json names as best, if all the candidates are
// checkpoints of one training run.
func (f *folder) bestCheckpoint(candidates []string) string {
	var best string
	latest := -1
	for _, dir := range candidates {
		if path.Dir(dir) != path.Dir(candidates[0]) || !strings.HasPrefix(path.Base(dir), "checkpoint-") {
			return ""
		}
		var state struct {
			Step int    `json:"global_step"`
			Best string `json:"best_model_checkpoint"`
		}
		if found, err := f.readJSON(path.Join(dir, TrainingLog), &state); !found || err != nil {
			continue
		}
		if state.Step > latest {
			latest, best = state.Step, path.Join(path.Dir(dir), path.Base(strings.ReplaceAll(state.Best, `\`, "/")))
		}
	}
	if !slices.Contains(candidates, best) {
		return ""
	}
	return best
}
