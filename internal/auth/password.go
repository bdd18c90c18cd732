package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"parascope/internal/base/fault"
)

// The lengths that a password may have, in characters.
const (
	MinPassword = 12
	MaxPassword = 256
)

// cost is what one argon2id hash takes. It is stored with each, so it can rise without locking anyone out.
type cost struct {
	kibibytes, passes uint32
	lanes             uint8
}

const costFormat = "m=%d,t=%d,p=%d"

var currentCost = cost{kibibytes: 19 << 10, passes: 2, lanes: 1}

// hashSlots bounds the memory and the cores that a crowd of attempts can take.
var hashSlots = make(chan struct{}, 2)

func (c cost) derive(ctx context.Context, password string, salt []byte, length int) ([]byte, error) {
	select {
	case hashSlots <- struct{}{}:
		defer func() { <-hashSlots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// Keyboards differ in how they encode an accented letter.
	return argon2.IDKey([]byte(norm.NFKC.String(password)), salt, c.passes, c.kibibytes, c.lanes, uint32(length)), nil
}

// hashPassword checks a new password, and gives its hash in the PHC string format.
func hashPassword(ctx context.Context, password string) (string, error) {
	if length := utf8.RuneCountInString(password); length < MinPassword || length > MaxPassword {
		return "", fault.Invalid.Errorf("the password has %d characters: choose one of %d to %d, such as a few words",
			length, MinPassword, MaxPassword)
	}
	salt := make([]byte, 16)
	rand.Read(salt)
	key, err := currentCost.derive(ctx, password, salt, 32)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf("$argon2id$v=%d$"+costFormat+"$%s$%s",
		argon2.Version, currentCost.kibibytes, currentCost.passes, currentCost.lanes, encode(salt), encode(key)), err
}

// matchPassword takes as long for an empty hash as for a real one, so that the time does not tell which names exist.
func matchPassword(ctx context.Context, hash, password string) (bool, error) {
	if hash == "" {
		_, err := currentCost.derive(ctx, password, make([]byte, 16), 32)
		return false, err
	}
	stored, salt, want, ok := parseHash(hash)
	if !ok {
		return false, fmt.Errorf("a stored password hash of %d bytes cannot be read", len(hash))
	}
	got, err := stored.derive(ctx, password, salt, len(want))
	return err == nil && subtle.ConstantTimeCompare(got, want) == 1, err
}

func parseHash(hash string) (c cost, salt, key []byte, ok bool) {
	parts := strings.Split(hash, "$")
	if len(parts) != 6 || parts[1] != "argon2id" {
		return c, nil, nil, false
	}
	_, costErr := fmt.Sscanf(parts[3], costFormat, &c.kibibytes, &c.passes, &c.lanes)
	salt, saltErr := base64.RawStdEncoding.DecodeString(parts[4])
	key, keyErr := base64.RawStdEncoding.DecodeString(parts[5])
	return c, salt, key, costErr == nil && saltErr == nil && keyErr == nil && c.passes > 0 && c.lanes > 0 && len(key) > 0
}
