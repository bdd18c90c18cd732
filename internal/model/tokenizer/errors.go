package tokenizer

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// ErrMissing is wrapped by Load's error when a folder has no tokenizer files that it can use.
var ErrMissing = errors.New("no tokenizer files")

// ErrUnsupported is wrapped by Load's error when sound files use a component that this package lacks.
var ErrUnsupported = errors.New("not supported")

func unsupported(part, name string) error {
	return fmt.Errorf("the %s %q is %w", part, name, ErrUnsupported)
}

// damaged adds the place and the next step to a cause.
func damaged(place string, cause error) error {
	if errors.Is(cause, ErrUnsupported) {
		return fmt.Errorf("%s: %w; use another model, or score the pairs elsewhere and upload the scores", place, cause)
	}
	return fmt.Errorf("%s: %w; copy the tokenizer files again from where the model was saved", place, cause)
}

const convertCommand = `python -c "from transformers import AutoTokenizer; ` +
	`AutoTokenizer.from_pretrained('.').save_pretrained('.')"`

// missing explains what a folder without a usable tokenizer needs.
func (f *folder) missing() error {
	files, err := os.ReadDir(f.dir)
	if err != nil {
		return fmt.Errorf("%w: %w; give the folder that the model was saved in", ErrMissing, err)
	}
	for _, file := range files {
		if name := file.Name(); strings.HasSuffix(name, ".model") {
			return fmt.Errorf("%w but the SentencePiece file %s; to write %s from it, run this in the model's folder: %s",
				ErrMissing, name, tokenizerFile, convertCommand)
		}
	}
	for _, pair := range [][2]string{{vocabJSONFile, mergesFile}, {mergesFile, vocabJSONFile}} {
		if f.has(pair[0]) {
			return fmt.Errorf("%w but %s; add the %s that was saved with it", ErrMissing, pair[0], pair[1])
		}
	}
	return fmt.Errorf("%w: add the model's %s, or its %s, or its %s and %s (tokenizer.save_pretrained writes them)",
		ErrMissing, tokenizerFile, vocabTextFile, vocabJSONFile, mergesFile)
}
