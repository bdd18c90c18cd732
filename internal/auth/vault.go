package auth

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"parascope/internal/base/fault"
)

// VaultVariable holds the secret under which services' keys are stored, where several machines must share it.
const VaultVariable = "DASHBOARD_SECRET"

const (
	vaultFile      = "secret"
	shortestSecret = 32
)

// Vault encrypts the keys of other services. Its secret is in the environment or in the data directory that it names,
// and so in no database and no backup.
type Vault string

var makingSecret sync.Mutex

func vaultCipher(secret string) cipher.AEAD {
	key := sha256.Sum256([]byte(secret))
	block, _ := aes.NewCipher(key[:]) // neither fails with a key of this length
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}

// Seal ties a key to the address that it is for, so that it opens for no other.
func (v Vault) Seal(key, address string) ([]byte, error) {
	secret := strings.TrimSpace(os.Getenv(VaultVariable))
	if secret == "" {
		makingSecret.Lock()
		defer makingSecret.Unlock()
		kept, err := keptSecret(filepath.Join(string(v), vaultFile))
		if secret = string(kept); err != nil {
			return nil, err
		}
	} else if len(secret) < shortestSecret {
		return nil, fault.Invalid.Errorf("%s is too short to protect a key: restart the server with %d characters or more",
			VaultVariable, shortestSecret)
	}
	return vaultCipher(secret).Seal(nil, nil, []byte(key), []byte(address)), nil
}

// Open returns a sealed key, unless this process lacks the secret.
func (v Vault) Open(sealed []byte, address string) (key string, opened bool) {
	inFile, _ := readKey(filepath.Join(string(v), vaultFile))
	for _, secret := range []string{strings.TrimSpace(os.Getenv(VaultVariable)), string(inFile)} {
		if key, err := vaultCipher(secret).Open(nil, nil, sealed, []byte(address)); err == nil && secret != "" {
			return string(key), true
		}
	}
	return "", false
}
