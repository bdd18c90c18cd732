package tabular

import (
	"cmp"
	"io"
	"path/filepath"
	"strings"

	"parascope/internal/base/archive"
)

// ReadText returns a text file as it was typed, whatever its encoding, for a caller that knows it to be no table.
// It may be gzipped. Errors are as those of Open.
func ReadText(path string, opts Options) (string, error) {
	opts.Name, opts.Limits = cmp.Or(opts.Name, filepath.Base(path)), opts.Limits.withDefaults()
	r := &Reader{opts: opts}
	defer r.Close()
	text, err := r.readText(path)
	if err != nil {
		return "", r.named(err)
	}
	return text, nil
}

func (r *Reader) readText(path string) (string, error) {
	content, err := r.openFile(path)
	if err != nil {
		return "", err
	}
	if head, err := archive.Head(fromStart(content)); err == nil && archive.TypeOf(head) == ".gz" {
		if content, err = r.gunzip(content); err != nil {
			return "", err
		}
	}
	charset, err := findCharset(content, r.opts.Encoding)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	if _, err := io.Copy(&text, charset.decode(content)); err != nil {
		return "", err
	}
	if looksBinary(text.String()[:min(text.Len(), blockBytes)]) {
		return "", errBinary
	}
	return text.String(), nil
}
