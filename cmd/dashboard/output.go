package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// checkOutput refuses, before the long work, a file that cannot or must not be written.
func checkOutput(path string, inputs []string) error {
	if path == "" {
		return nil
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
	}
	if existing, err := os.Stat(path); err == nil && existing.IsDir() {
		return fmt.Errorf("cannot write %s: it is a folder; name a file", path)
	}
	if isAmong(path, inputs) {
		return fmt.Errorf("writing %s would overwrite the dataset: name another file", path)
	}
	return nil
}

// isAmong says whether a path names one of these files, which need not exist yet.
func isAmong(path string, others []string) bool {
	file, _ := os.Stat(path)
	return slices.ContainsFunc(others, func(name string) bool {
		other, _ := os.Stat(name) // SameFile is false for a file that is missing
		return filepath.Clean(path) == filepath.Clean(name) || os.SameFile(file, other)
	})
}

// writeOutput writes to a file, or without a path to stdout.
func writeOutput(stdout io.Writer, path string, write func(io.Writer) error) error {
	if path == "" {
		return write(stdout)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
