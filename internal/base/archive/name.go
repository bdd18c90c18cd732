package archive

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const (
	maxDepth     = 32
	maxPartBytes = 255
)

var (
	drivePrefix  = regexp.MustCompile(`^[A-Za-z]:`)
	ignoredParts = []string{"__MACOSX", ".DS_Store", "Icon\r", "Thumbs.db", "desktop.ini", ".git"}
)

// CleanName turns the name of an archive entry or an uploaded file into a slash-separated
// path that stays inside its folder, or says why it cannot. Check Ignored first.
func CleanName(name string) (string, error) {
	clean, err := cleanName(name)
	if err != nil {
		return "", fmt.Errorf("the file name %.200q %w: use plain names, relative to the model's folder", name, err)
	}
	return clean, nil
}

func cleanName(name string) (string, error) {
	if !utf8.ValidString(name) {
		// Zip's original encoding, which Windows still writes. It gives every byte a letter.
		name, _ = charmap.CodePage437.NewDecoder().String(name)
	}
	parts := splitName(name)
	clean := strings.Join(parts, "/")
	switch {
	case strings.IndexFunc(name, isSeparator) == 0 || drivePrefix.MatchString(clean):
		return "", errors.New("is an absolute path")
	case clean == "":
		return "", errors.New("is empty")
	case slices.Contains(parts, ".."):
		return "", errors.New(`holds "..", which could lead out of its folder`)
	case strings.ContainsFunc(clean, unicode.IsControl):
		return "", errors.New("holds a control character")
	case len(parts) > maxDepth:
		return "", fmt.Errorf("is more than %d folders deep", maxDepth)
	case slices.ContainsFunc(parts, func(part string) bool { return len(part) > maxPartBytes }):
		return "", fmt.Errorf("has a part longer than %d bytes", maxPartBytes)
	case !filepath.IsLocal(filepath.FromSlash(clean)):
		return "", errors.New("is not allowed on this operating system")
	}
	return clean, nil
}

// Ignored reports whether a file is one that a desktop or git leaves in a folder, and that Unpack leaves out.
func Ignored(name string) bool {
	return slices.ContainsFunc(splitName(name), func(part string) bool {
		// macOS keeps a file's attributes in ._name, which would pass for a second model.
		return slices.Contains(ignoredParts, part) || strings.HasPrefix(part, "._")
	})
}

func splitName(name string) []string {
	return slices.DeleteFunc(strings.FieldsFunc(name, isSeparator), func(part string) bool { return part == "." })
}

func isSeparator(r rune) bool { return r == '/' || r == '\\' }
