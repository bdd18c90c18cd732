package archive

import (
	"strings"
	"testing"
)

func TestIs(t *testing.T) {
	config := plain("model/config.json", "{}")
	checkpoint := packZip(t, plain("archive/data.pkl", "x"), plain("archive/data/0", "x"), plain("archive/version", "3"))
	for name, c := range map[string]struct {
		content []byte
		want    bool
	}{
		"zip":                  {packZip(t, config), true},
		"empty zip":            {packZip(t), true},
		"truncated zip":        {packZip(t, config)[:40], true},
		"zip with a pickle":    {packZip(t, plain("model/data.pkl", "x"), config), true},
		"zip of a checkpoint":  {packZip(t, plain("pytorch_model.bin", string(checkpoint))), true},
		"tar":                  {packTar(t, config), true},
		"tar.gz":               {gzipped(t, packTar(t, config)), true},
		"checkpoint":           {checkpoint, false},
		"truncated checkpoint": {checkpoint[:60], false},
		"TorchScript": {
			packZip(t, plain("m/data/0", "x"), plain("m/data.pkl", "x"), plain("m/.data/version", "3")), false,
		},
		"gzipped table":     {gzipped(t, []byte(strings.Repeat("a,b,1\n", 200))), false},
		"tar's magic alone": {[]byte(strings.Repeat("0", 257) + "ustar\x0000" + strings.Repeat("0", 300)), false},
		"zeros":             {make([]byte, 2048), false},
		"empty":             {nil, false},
	} {
		if got, err := Is(save(t, c.content)); err != nil || got != c.want {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
		}
	}
	if got, err := Is(t.TempDir()); got || err != nil {
		t.Errorf("a folder: got %v, %v", got, err)
	}
	if _, err := Is(save(t, nil) + "-absent"); err == nil {
		t.Error("a missing file gave no error")
	}
	wantRefusal(t, checkpoint, Limits{}, "PyTorch checkpoint")
	wantRefusal(t, []byte("7z"), Limits{}, "not a zip, tar or tar.gz")
}
