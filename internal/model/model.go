// Package model reads a model folder: what it is, how its outputs become scores, and the graph that runs it.
// It loads no native code, and executes nothing from the folder.
package model

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"parascope/internal/base/checksum"
)

// Model is a validated model folder. It is safe for concurrent use.
type Model struct {
	Dir         string
	Options     Options
	Description Description
	// Text turns sentences into the model's inputs.
	Text Text
	// Readout turns the graph's output into a score.
	Readout Readout
	// IfInverted is the question to ask if the probe pairs come out the wrong way round. It is set where the positive
	// label is only the usual one.
	IfInverted *Question

	files   []string
	network network
	answers bool // whether the logit is that of the next token
}

// network is a model's weights in either format.
type network interface {
	// naturalKind is the kind that the weights are by themselves, or "" if that is for the user to say.
	naturalKind() Kind
	// useHead selects the classifier's logits as the output, and returns their number.
	useHead(m *Model, s *sentenceSettings) (int, error)
	// useEmbeddings selects embeddings as the output, and reports whether they are pooled already.
	useEmbeddings(s *sentenceSettings) (pooled bool, err error)
	size() size
	graph(m *Model, form Form) (Graph, error)
}

// size holds a network's dimensions. A zero is unknown, or no limit.
type size struct {
	vocabulary, tokenTypes, positions int
	hidden, layers                    int
	parameters                        int64
	layerParameters                   int64 // those that every token is multiplied by
}

func layerParameters(layers, hidden, intermediate int) int64 {
	return int64(layers * hidden * (4*hidden + 2*intermediate))
}

// Open validates the model in dir. The error is a *Question where the options must say more.
func Open(dir string, opts Options) (*Model, error) {
	if opts.Kind != "" && opts.Kind != CrossEncoder && opts.Kind != BiEncoder {
		return nil, fmt.Errorf("%q is not a kind of model: choose %s or %s", opts.Kind, CrossEncoder, BiEncoder)
	}
	f, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	settings, err := readSentenceSettings(f)
	if err != nil {
		return nil, err
	}
	cfg, err := readConfig(f, settings.base)
	if err != nil {
		return nil, err
	}
	m := &Model{Dir: f.dir, Options: opts}
	if err := m.openNetwork(f, cfg, settings.base); err != nil {
		return nil, err
	}
	if err := m.openTokenizer(f, cfg, settings); err != nil {
		return nil, err
	}
	if err := m.choosePrompt(settings); err != nil {
		return nil, err
	}
	if err := m.chooseKind(cfg, settings); err != nil {
		return nil, err
	}
	if err := m.chooseInput(f, cfg, settings); err != nil {
		return nil, err
	}
	if err := m.chooseMaxLength(settings); err != nil {
		return nil, err
	}
	m.Description.Parameters = m.network.size().parameters
	m.files = slices.Sorted(maps.Keys(f.used))
	return m, nil
}

func (m *Model) warn(format string, args ...any) {
	m.Description.Warnings = append(m.Description.Warnings, fmt.Sprintf(format, args...))
}

// Files returns the sorted, slash-separated paths under Dir that Open and scoring need. Of the options, only
// ONNXFile changes them.
func (m *Model) Files() []string { return slices.Clone(m.files) }

// TrainingLog is the file in which transformers' Trainer leaves the training curves.
const TrainingLog = "trainer_state.json"

// FilesToKeep returns Files, and the training log if there is one.
func (m *Model) FilesToKeep() []string {
	if isFile(filepath.Join(m.Dir, TrainingLog)) && !slices.Contains(m.files, TrainingLog) {
		return append(m.Files(), TrainingLog)
	}
	return m.Files()
}

// Hash returns, in hex, the SHA-256 of the lines that sha256sum prints for Files.
func (m *Model) Hash() (string, error) {
	all := sha256.New()
	for _, name := range m.files {
		sum, err := checksum.Of(filepath.Join(m.Dir, name))
		if err != nil {
			return "", fmt.Errorf("hash the model: %w", err)
		}
		fmt.Fprintf(all, "%s  %s\n", sum.SHA256, name)
	}
	return hex.EncodeToString(all.Sum(nil)), nil
}

// Operations estimates the floating-point operations that an input of so many tokens takes.
func (m *Model) Operations(tokens int) int64 {
	s, n := m.network.size(), int64(tokens)
	if e, ok := m.network.(*export); ok {
		n = max(n, int64(e.fixedLength))
	}
	const overheadPerToken = 500_000 // tokenizing and copying, which is all the work of a toy model
	return n * (2*s.layerParameters + 4*n*int64(s.hidden*s.layers) + overheadPerToken)
}
