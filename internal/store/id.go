package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// NewID returns 60 random bits that are safe in a URL and a file name. An id is no secret.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// NewSecret returns 130 random bits that are safe in a URL.
func NewSecret() string { return strings.ToLower(rand.Text()) }

// HashSecret returns what is stored in a secret's place. A secret is too long to guess, so a fast
// hash without salt will do.
func HashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
