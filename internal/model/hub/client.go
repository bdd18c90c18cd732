// Package hub downloads models and dataset files from Hugging Face into the cache that Python's huggingface_hub uses.
package hub

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	defaultEndpoint   = "https://huggingface.co"
	defaultTimeout    = 10 * time.Second
	defaultRetryDelay = 500 * time.Millisecond
	longestTimeout    = 24 * time.Hour
)

// Client downloads from one hub into one cache. It is safe for concurrent use, also beside other processes.
type Client struct {
	Endpoint string // empty means huggingface.co
	CacheDir string
	Token    string // sent to Endpoint's host and to no other
	// TokenFile is where `hf auth login` keeps a token. It is read at each call, if there is no Token.
	TokenFile string
	Offline   bool  // use only the cache
	MaxBytes  int64 // the most that the files of one call may add up to; zero means no limit

	MetadataTimeout time.Duration // for each answer about a repository; zero means 10 s
	StallTimeout    time.Duration // the silence after which a download reconnects; zero means 10 s
	RetryDelay      time.Duration // the first pause between attempts, which then doubles; zero means 0.5 s
	NoSymlinks      bool          // snapshots hold hard links or copies
}

// FromEnv returns a client set up by the HF_* variables, read as huggingface_hub reads them.
func FromEnv() *Client {
	home := expandPath(cmp.Or(os.Getenv("HF_HOME"),
		filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), "~/.cache"), "huggingface")))
	c := &Client{
		Endpoint: strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), defaultEndpoint), "/"),
		CacheDir: expandPath(cmp.Or(os.Getenv("HF_HUB_CACHE"), os.Getenv("HUGGINGFACE_HUB_CACHE"),
			filepath.Join(home, "hub"))),
		Offline:         isTrue(cmp.Or(os.Getenv("HF_HUB_OFFLINE"), os.Getenv("TRANSFORMERS_OFFLINE"))),
		MetadataTimeout: parseSeconds(os.Getenv("HF_HUB_ETAG_TIMEOUT")),
		StallTimeout:    parseSeconds(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT")),
		NoSymlinks:      isTrue(os.Getenv("HF_HUB_DISABLE_SYMLINKS")),
	}
	if !isTrue(os.Getenv("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
		c.Token = strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN")))
		c.TokenFile = expandPath(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(home, "token")))
	}
	return c
}

// expandPath expands a leading ~ and the variables that are set.
func expandPath(path string) string {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		if home, err := os.UserHomeDir(); err == nil {
			path = filepath.Join(home, path[1:])
		}
	}
	return os.Expand(path, func(name string) string {
		if value, ok := os.LookupEnv(name); ok {
			return value
		}
		return "$" + name
	})
}

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(value))
}

// parseSeconds returns zero, and so the default, for anything but a positive number.
func parseSeconds(value string) time.Duration {
	seconds, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err == nil && seconds > 0 {
		return time.Duration(min(seconds, longestTimeout.Seconds()) * float64(time.Second))
	}
	return 0
}
