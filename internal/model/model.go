// Package model reads a model folder: what it is, how its outputs become scores, and the graph that runs it.
// It loads no native code, and executes nothing from the folder.
package model

import "errors"

// Model is a validated model folder.
type Model struct {
	Dir         string
	Options     Options
	Description Description
}

var errPending = errors.New("model folders cannot be read yet")

// Locate returns the model's own folder inside an unpacked upload.
func Locate(dir string) (string, error) { return dir, nil }

// Open validates the model in dir.
func Open(dir string, opts Options) (*Model, error) { return nil, errPending }

// Files lists the files that Open and scoring need.
func (m *Model) Files() []string { return nil }

// Hash is the SHA-256 of Files.
func (m *Model) Hash() (string, error) { return "", errPending }

// ChooseFiles picks the files of a hub repository to download.
func ChooseFiles(listing []string, readConfig func() ([]byte, error)) ([]string, error) {
	return nil, errPending
}
