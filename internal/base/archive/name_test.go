package archive

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

var cleanNames = map[string]string{
	"config.json":           "config.json",
	"./model//a b.json":     "model/a b.json",
	`model\onnx\model.onnx`: "model/onnx/model.onnx",
	"modèle/..weights":      "modèle/..weights",
	"mod\x8ale/vocab.txt":   "modèle/vocab.txt",
}

var refusedNames = map[string]string{
	"":                       "empty",
	"./":                     "empty",
	"/tmp/x":                 "absolute",
	`\\server\share`:         "absolute",
	`C:\model\x`:             "absolute",
	"./C:x":                  "absolute",
	"../x":                   `".."`,
	`a\..\..\x`:              `".."`,
	"a\x00b":                 "control character",
	strings.Repeat("a/", 33): "folders deep",
	strings.Repeat("a", 256): "longer than",
}

func TestCleanName(t *testing.T) {
	for name, want := range cleanNames {
		if got, err := CleanName(name); err != nil || got != want {
			t.Errorf("CleanName(%q) = %q, %v; want %q", name, got, err, want)
		}
	}
	for name, phrase := range refusedNames {
		if _, err := CleanName(name); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("CleanName(%q): got %v, want an error with %q", name, err, phrase)
		}
	}
}

func FuzzCleanName(f *testing.F) {
	for _, names := range []map[string]string{cleanNames, refusedNames} {
		for name := range names {
			f.Add(name)
		}
	}
	f.Fuzz(func(t *testing.T, name string) {
		clean, err := CleanName(name)
		if err != nil {
			return
		}
		if clean == "." || !fs.ValidPath(clean) || !filepath.IsLocal(clean) || strings.Contains(clean, `\`) {
			t.Errorf("%q was accepted as %q", name, clean)
		}
		if again, err := CleanName(clean); err != nil || again != clean || Ignored(clean) != Ignored(name) {
			t.Errorf("%q became %q, and then %q, %v", name, clean, again, err)
		}
	})
}
