package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// maxSettingsBytes bounds the JSON files that are read whole, tokenizers apart.
const maxSettingsBytes = 16 << 20

const fetchAgain = "Copy or download the model again"

// folder reads a model's files by slash-separated relative names, and remembers which ones the model needs.
type folder struct {
	dir  string
	used map[string]bool
}

func openFolder(dir string) (*folder, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(abs)
	if err != nil {
		return nil, fmt.Errorf("open the model's folder: %w", err)
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file: name the folder that holds the model's weights and tokenizer",
			filepath.Base(abs))
	}
	return &folder{dir: abs, used: map[string]bool{}}, nil
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *folder) has(name string) bool { return isFile(f.path(name)) }

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// use records that the model needs a file, and returns its path.
func (f *folder) use(name string) string {
	f.used[name] = true
	return f.path(name)
}

// list names the files directly inside the given subfolders. A missing subfolder is empty.
func (f *folder) list(subfolders ...string) []string {
	var names []string
	for _, sub := range subfolders {
		entries, _ := os.ReadDir(f.path(sub))
		for _, entry := range entries {
			if name := path.Join(sub, entry.Name()); !isHidden(entry.Name()) && f.has(name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

// readJSON decodes a file into each target, and reports whether the file exists.
func (f *folder) readJSON(name string, targets ...any) (bool, error) {
	info, err := os.Stat(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("%s: %w", name, withoutPath(err))
	}
	if !info.Mode().IsRegular() || info.Size() > maxSettingsBytes {
		return false, fmt.Errorf("%s is not a JSON file of at most %d MB. %s", name, maxSettingsBytes>>20, fetchAgain)
	}
	data, err := os.ReadFile(f.use(name))
	if err != nil {
		return false, fmt.Errorf("%s: %w", name, withoutPath(err))
	}
	return true, decodeJSON(name, data, targets...)
}

// pythonConstant matches the values that Python writes into JSON, though JSON has no such numbers.
var pythonConstant = regexp.MustCompile(`([:,\[]\s*)(?:NaN|-?Infinity)\b`)

func decodeJSON(name string, data []byte, targets ...any) error {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if !json.Valid(data) {
		data = pythonConstant.ReplaceAll(data, []byte("${1}null"))
	}
	for _, target := range targets {
		err := json.Unmarshal(data, target)
		if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrongType.Field != "" {
			return fmt.Errorf("%s: %q cannot be a JSON %s. Correct it, or save the model again",
				name, wrongType.Field, wrongType.Value)
		}
		if err != nil {
			return fmt.Errorf("%s is damaged (%w). %s", name, err, fetchAgain)
		}
	}
	return nil
}

// withoutPath keeps the server's own paths out of a message that already names the file.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// damaged words the failure to parse a file of weights.
func (f *folder) damaged(name string, cause error) error {
	if info, err := os.Stat(f.path(name)); err == nil && info.Size() < 1024 {
		if data, _ := os.ReadFile(f.path(name)); strings.HasPrefix(string(data), "version https://git-lfs") {
			return fmt.Errorf("%s is a Git LFS pointer, not the weights. Run `git lfs pull` in the model's folder", name)
		}
	}
	return fmt.Errorf("%s cannot be read: %w. %s", name, withoutPath(cause), fetchAgain)
}

// localName joins a path that one of the model's files gives to the folder that it is relative to.
func localName(from, base, name string) (string, error) {
	if name != "" && (!filepath.IsLocal(filepath.FromSlash(name)) || strings.ContainsAny(name, "\\:\x00")) {
		return "", leavesFolder(from, name)
	}
	return path.Join(".", base, name), nil
}

func leavesFolder(from, name string) error {
	return fmt.Errorf("%s points to %q, outside the model's folder. Save the model with all of its files in one folder",
		from, name)
}

// follow is localName that also refuses symbolic links that lead out of the folder.
func (f *folder) follow(from, base, name string) (string, error) {
	joined, err := localName(from, base, name)
	if err != nil {
		return "", err
	}
	target, err := filepath.EvalSymlinks(f.path(joined))
	if errors.Is(err, fs.ErrNotExist) {
		return joined, nil // the caller knows what a missing file means
	}
	if err != nil {
		return "", fmt.Errorf("%s points to %q: %w", from, name, withoutPath(err))
	}
	root, err := filepath.EvalSymlinks(f.dir)
	if err != nil {
		return "", err
	}
	if !contains(root, target) && !linksToHubBlob(f.path(joined)) {
		return "", leavesFolder(from, name)
	}
	return joined, nil
}

// followFile is follow for a file that must exist.
func (f *folder) followFile(from, base, name string) (string, error) {
	joined, err := f.follow(from, base, name)
	if err == nil && !f.has(joined) {
		return "", fmt.Errorf("%s needs the file %s, which is missing. Add it to the model's folder", from, joined)
	}
	return joined, err
}

func contains(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// linksToHubBlob reports whether path is a link of the kind that makes up a snapshot in the Hugging Face cache.
func linksToHubBlob(path string) bool {
	target, err := os.Readlink(path)
	if err != nil {
		return false
	}
	if !filepath.IsAbs(target) {
		dir, err := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil {
			return false
		}
		target = filepath.Join(dir, target)
	}
	blobs := filepath.Dir(target)
	return filepath.Base(blobs) == "blobs" && strings.HasPrefix(filepath.Base(filepath.Dir(blobs)), "models--")
}
