// Package checksum measures and hashes files, so that a copy can be verified.
package checksum

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
)

// File is what a file must hold. The manifests of backups and buckets store it.
type File struct {
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// Copy is io.Copy that also describes what it copied.
func Copy(to io.Writer, from io.Reader) (File, error) {
	sum := sha256.New()
	bytes, err := io.Copy(io.MultiWriter(to, sum), from)
	return File{bytes, hex.EncodeToString(sum.Sum(nil))}, err
}

// Of reads a whole file.
func Of(path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer file.Close()
	return Copy(io.Discard, file)
}
