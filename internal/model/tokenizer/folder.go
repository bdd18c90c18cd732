package tokenizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"unicode/utf8"
)

const (
	tokenizerFile     = "tokenizer.json"
	vocabTextFile     = "vocab.txt"
	vocabJSONFile     = "vocab.json"
	mergesFile        = "merges.txt"
	settingsFile      = "tokenizer_config.json"
	specialTokensFile = "special_tokens_map.json"
	addedTokensFile   = "added_tokens.json"
	modelConfigFile   = "config.json"
)

// FileNames lists every file that Load may read.
var FileNames = []string{
	tokenizerFile, vocabTextFile, vocabJSONFile, mergesFile,
	settingsFile, specialTokensFile, addedTokensFile, modelConfigFile,
}

// maxFileSize is seven times XLM-R's tokenizer.json.
const maxFileSize = 64 << 20

// folder reads a model's files, and remembers which.
type folder struct {
	dir  string
	read []string
}

func (f *folder) has(name string) bool {
	_, err := os.Stat(filepath.Join(f.dir, name))
	return !errors.Is(err, fs.ErrNotExist)
}

// names returns the files read so far, in the order of FileNames.
func (f *folder) names() []string {
	return slices.DeleteFunc(slices.Clone(FileNames), func(name string) bool { return !slices.Contains(f.read, name) })
}

// text returns a file's UTF-8, without a byte-order mark.
func (f *folder) text(name string) ([]byte, error) {
	path := filepath.Join(f.dir, name)
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, damaged(name, errors.New("it is not a plain file"))
	}
	if err == nil && info.Size() > maxFileSize {
		return nil, damaged(name, fmt.Errorf("it is over the limit of %d MB for a tokenizer file", maxFileSize>>20))
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; check the file and its permissions", name, err)
	}
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return nil, fmt.Errorf("%s is a Git LFS pointer and not the file itself; run `git lfs pull` in the model's folder",
			name)
	}
	if !utf8.Valid(data) {
		return nil, damaged(name, errors.New("it is not UTF-8 text"))
	}
	f.read = append(f.read, name)
	return bytes.TrimPrefix(data, []byte("\uFEFF")), nil
}

// decode reads a JSON file into each target. It leaves them alone if there is no such file.
func (f *folder) decode(name string, targets ...any) error {
	if !f.has(name) {
		return nil
	}
	data, err := f.text(name)
	if err != nil {
		return err
	}
	if name == settingsFile || name == modelConfigFile {
		data = nonFiniteValue.ReplaceAll(data, []byte("${1}null"))
	}
	for _, target := range targets {
		if err := json.Unmarshal(data, target); err != nil {
			return damaged(name, explainJSON(data, err))
		}
	}
	return nil
}

func explainJSON(data []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n"))
		return fmt.Errorf("line %d is not valid JSON (%w)", line, err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return fmt.Errorf("it has a JSON %s where an object belongs", mismatch.Value)
		}
		return fmt.Errorf("%s cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	return err
}

// nonFiniteValue matches the Infinity and NaN that Python writes, and JSON lacks.
var nonFiniteValue = regexp.MustCompile(`(":\s*)(?:-?Infinity|NaN)\b`)
