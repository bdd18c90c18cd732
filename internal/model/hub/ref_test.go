package hub

import (
	"path/filepath"
	"strings"
	"testing"
)

var modelNames = map[string]Ref{
	"hf:acme/mini-L6_v2.1":                                  {Repo: "acme/mini-L6_v2.1"},
	"  acme/mini/ \n":                                       {Repo: "acme/mini"},
	"HF://acme/mini":                                        {Repo: "acme/mini"},
	"hf://models/acme/mini@v2":                              {Repo: "acme/mini", Revision: "v2"},
	"hf:acme/mini@refs/pr/3":                                {Repo: "acme/mini", Revision: "refs/pr/3"},
	"bert-base-uncased":                                     {Repo: "bert-base-uncased"},
	"huggingface.co/acme/mini":                              {Repo: "acme/mini"},
	"https://hf.co/acme/mini?a=b#":                          {Repo: "acme/mini"},
	"https://huggingface.co/acme/mini/tree/main/onnx":       {Repo: "acme/mini"},
	"https://huggingface.co/acme/mini/discussions/4":        {Repo: "acme/mini"},
	"https://huggingface.co/acme/mini/blob/v2/config.json":  {Repo: "acme/mini", Revision: "v2"},
	"https://huggingface.co/acme/mini/tree/refs%2Fpr%2F3":   {Repo: "acme/mini", Revision: "refs/pr/3"},
	"https://huggingface.co/acme/tree/tree/v2":              {Repo: "acme/tree", Revision: "v2"},
	"https://huggingface.co/gpt2/blob/main/onnx/model.onnx": {Repo: "gpt2"},
}

var datasetNames = map[string]Ref{
	"hf://datasets/acme/pairs/test.tsv":                         {"acme/pairs", "", true, "test.tsv"},
	"hf://datasets/acme/pairs/a b/x@y 100%.csv":                 {"acme/pairs", "", true, "a b/x@y 100%.csv"},
	"hf://datasets/acme/pairs@v1/en/test.tsv":                   {"acme/pairs", "v1", true, "en/test.tsv"},
	"hf://datasets/acme/pairs@team%2Fnew/test.tsv":              {"acme/pairs", "team/new", true, "test.tsv"},
	"hf://datasets/acme/pairs@refs/convert/parquet/0.parquet":   {"acme/pairs", "refs/convert/parquet", true, "0.parquet"},
	"hf://datasets/acme/pairs@~parquet/0.parquet":               {"acme/pairs", "refs/convert/parquet", true, "0.parquet"},
	"https://huggingface.co/datasets/a/b/blob/main/x%20y.csv":   {"a/b", "", true, "x y.csv"},
	"https://hf.co/datasets/a/b/resolve/v1/x.csv?download=true": {"a/b", "v1", true, "x.csv"},
}

func TestParse(t *testing.T) {
	for name, want := range modelNames {
		if got, err := ParseModel(name); err != nil || got != want {
			t.Errorf("ParseModel(%q) = %#v, %v; want %#v", name, got, err, want)
		}
	}
	for name, want := range datasetNames {
		if got, err := ParseDatasetFile(name); err != nil || got != want {
			t.Errorf("ParseDatasetFile(%q) = %#v, %v; want %#v", name, got, err, want)
		}
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for _, c := range []struct {
		parse      func(string) (Ref, error)
		name, want string
	}{
		{ParseModel, "hf:", "empty"},
		{ParseModel, "hf:a/b/c", "one slash"},
		{ParseModel, "hf:../b", "letters, digits"},
		{ParseModel, "hf:a--b/c", "single dots or hyphens"},
		{ParseModel, "my model", "letters, digits"},
		{ParseModel, "hf:a/b@", "nothing follows"},
		{ParseModel, "hf:a/b@../../x", "cannot be a branch"},
		{ParseModel, "https://huggingface.co/a/b/tree/..%2Fx", "cannot be a branch"},
		{ParseModel, "https://huggingface.co/datasets/a/b", "datasets"},
		{ParseModel, "https://huggingface.co.example/a/b", "not on huggingface.co"},
		{ParseDatasetFile, "pairs.csv", "does not start with hf://"},
		{ParseDatasetFile, "hf://a/b/x.csv", `"datasets/" is missing`},
		{ParseDatasetFile, "hf://datasets/a/b", "names no file"},
		{ParseDatasetFile, "https://huggingface.co/datasets/a/b/viewer/en", "names no file"},
		{ParseDatasetFile, "hf://datasets/a/b@/x.csv", "revision is empty"},
		{ParseDatasetFile, "hf://datasets/a/b/../x.csv", "not the path of a file"},
		{ParseDatasetFile, `hf://datasets/a/b/..\x.csv`, "not the path of a file"},
	} {
		if _, err := c.parse(c.name); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want an error with %q", c.name, err, c.want)
		}
	}
}

// FuzzParse holds that an accepted name reads back from its String, and stays in the cache.
func FuzzParse(f *testing.F) {
	for _, names := range []map[string]Ref{modelNames, datasetNames} {
		for name := range names {
			f.Add(name)
		}
	}
	client := Client{CacheDir: f.TempDir()}
	f.Fuzz(func(t *testing.T, name string) {
		for _, parse := range []func(string) (Ref, error){ParseModel, ParseDatasetFile} {
			ref, err := parse(name)
			if err != nil {
				continue
			}
			if again, err := parse(ref.String()); err != nil || again != ref {
				t.Errorf("%#v reads back as %#v, %v", ref, again, err)
			}
			cache, err := client.cacheOf(ref)
			if err != nil || filepath.Dir(cache.dir) != client.CacheDir {
				t.Errorf("%#v is cached in %s, %v", ref, cache.dir, err)
			}
			for folder, path := range map[string]string{
				"refs": cache.refPath(ref.revision()), "snapshots": cache.snapshotPath("c", ref.Path),
			} {
				if !strings.HasPrefix(path, filepath.Join(cache.dir, folder)+string(filepath.Separator)) {
					t.Errorf("%#v leads to %s", ref, path)
				}
			}
		}
	})
}
