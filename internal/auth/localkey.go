package auth

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"parascope/internal/store"
)

const keyFile = "key"

// LocalKey opens a server that has no accounts. Reaching loopback proves nothing: any user or proxy there can.
type LocalKey string

// OpenLocalKey returns a data directory's key, which it makes if there is none. It outlasts restarts, as tabs do.
func OpenLocalKey(dataDir string) (LocalKey, error) {
	return keptSecret(filepath.Join(dataDir, keyFile))
}

func keptSecret(path string) (LocalKey, error) {
	key, err := readKey(path)
	if key == "" && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		key = LocalKey(store.NewSecret())
		err = key.write(path)
	}
	return key, err
}

func readKey(path string) (LocalKey, error) {
	text, err := os.ReadFile(path)
	return LocalKey(strings.TrimSpace(string(text))), err
}

// write makes a new file, since an existing one would keep its permissions.
func (k LocalKey) write(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, string(k)+"\n")
	return errors.Join(err, file.Sync(), file.Close())
}

// Is says whether a text is the key.
func (k LocalKey) Is(text string) bool { return sameSecret(string(k), strings.TrimSpace(text)) }

// CookieName differs from key to key, since servers at two ports of one host share their cookies.
func (k LocalKey) CookieName() string { return "parascope_key_" + store.HashSecret(string(k))[:8] }

// noticePath names the machine too, since a home folder may be shared by many.
func noticePath(address string) (string, error) {
	folder, err := os.UserConfigDir()
	machine, _ := os.Hostname()
	return filepath.Join(folder, "parascope", "servers", url.QueryEscape(machine+"-"+address)), err
}

// Announce lets this user's commands find the key of the server at an address, until withdraw is called. The notice
// counts only while it is locked, so after a crash the key is not sent to whoever listens there next.
func (k LocalKey) Announce(address string) (withdraw func(), err error) {
	path, err := noticePath(address)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if err := k.write(path); err != nil {
		return nil, err
	}
	_ = os.Remove(path + ".lock") // whoever left it no longer listens here
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	return func() { _, _, _ = os.Remove(path), lock.Unlock(), os.Remove(lock.Path()) }, nil
}

// FindLocalKey returns the key of this user's running server at a URL, if there is one, and the address that it
// listens at. Send the key there alone: localhost has two addresses, and someone else may hold the other.
func FindLocalKey(server *url.URL) (key LocalKey, address string) {
	hosts := []string{server.Hostname()}
	if strings.EqualFold(hosts[0], "localhost") {
		hosts = []string{"127.0.0.1", "::1"}
	}
	port := server.Port()
	if port == "" {
		port = "80"
	}
	for _, host := range hosts {
		address = net.JoinHostPort(host, port)
		if path, err := noticePath(address); err == nil && server.Scheme == "http" && store.IsLocked(path+".lock") {
			key, _ = readKey(path) // empty if the server has just stopped
			return key, address
		}
	}
	return "", ""
}
