package hub

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestFromEnv(t *testing.T) {
	home := t.TempDir()
	in := func(path string) string { return filepath.Join(home, filepath.FromSlash(path)) }
	for _, c := range []struct {
		env    string
		change func(*Client)
	}{
		{"", func(*Client) {}},
		{"XDG_CACHE_HOME=~/xdg", func(c *Client) {
			c.CacheDir, c.TokenFile = in("xdg/huggingface/hub"), in("xdg/huggingface/token")
		}},
		{"XDG_CACHE_HOME=~/xdg HF_HOME=$HOME/signed-in", func(c *Client) {
			c.CacheDir, c.TokenFile = in("signed-in/hub"), in("signed-in/token")
		}},
		{"HF_HOME=~/signed-in HF_HUB_CACHE=~/a HUGGINGFACE_HUB_CACHE=~/b HF_TOKEN=set", func(c *Client) {
			c.CacheDir, c.Token, c.TokenFile = in("a"), "set", in("signed-in/token")
		}},
		{"HUGGINGFACE_HUB_CACHE=~/b HUGGING_FACE_HUB_TOKEN=old", func(c *Client) { c.CacheDir, c.Token = in("b"), "old" }},
		{"HF_TOKEN_PATH=~/signed-in/token", func(c *Client) { c.TokenFile = in("signed-in/token") }},
		{"HF_TOKEN=set HF_HUB_DISABLE_IMPLICIT_TOKEN=1", func(c *Client) { c.TokenFile = "" }},
		{"HF_ENDPOINT=https://mirror.example/", func(c *Client) { c.Endpoint = "https://mirror.example" }},
		{"HF_HUB_OFFLINE=yes HF_HUB_DISABLE_SYMLINKS=On", func(c *Client) { c.Offline, c.NoSymlinks = true, true }},
		{"TRANSFORMERS_OFFLINE=1", func(c *Client) { c.Offline = true }},
		{"HF_HUB_OFFLINE=0 TRANSFORMERS_OFFLINE=1", func(*Client) {}},
		{"HF_HUB_ETAG_TIMEOUT=99999999999999 HF_HUB_DOWNLOAD_TIMEOUT=30", func(c *Client) {
			c.MetadataTimeout, c.StallTimeout = longestTimeout, 30*time.Second
		}},
		{"HF_HUB_ETAG_TIMEOUT=soon HF_HUB_DOWNLOAD_TIMEOUT=-1", func(*Client) {}},
	} {
		t.Run(c.env, func(t *testing.T) {
			for _, setting := range os.Environ() {
				name, _, _ := strings.Cut(setting, "=")
				if prefix, _, _ := strings.Cut(name, "_"); prefix == "HF" || prefix == "XDG" || prefix == "TRANSFORMERS" ||
					strings.HasPrefix(prefix, "HUGGING") {
					t.Setenv(name, "")
				}
			}
			t.Setenv("HOME", home)
			t.Setenv("USERPROFILE", home)
			for setting := range strings.FieldsSeq(c.env) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			want := Client{
				Endpoint: defaultEndpoint, CacheDir: in(".cache/huggingface/hub"), TokenFile: in(".cache/huggingface/token"),
			}
			c.change(&want)
			if got := *FromEnv(); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}
