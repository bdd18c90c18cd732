package hub

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/oauth2"
)

const (
	// loginClient is the OAuth client of `hf auth login`, to which its refresh tokens are bound.
	loginClient = "26be6b09-91c5-47da-9861-d2d2bb7a7e36"
	// renewAhead lets a long download end before its token does.
	renewAhead = time.Hour
)

// useSavedToken takes the token of `hf auth login`. One from a browser login expires, and is renewed as
// huggingface_hub renews it. If that fails the call goes without, so that public repositories still download.
func (r *repository) useSavedToken(ctx context.Context) {
	saved := readLogin(r.TokenFile)
	if saved.expiresWithin(renewAhead) && saved.refresh != "" && !r.Offline {
		saved = r.renew(ctx, saved)
	}
	if r.loginExpired = saved.expiresWithin(0); !r.loginExpired {
		r.Token = saved.token
	}
}

// renew returns the login as it was if it cannot be renewed.
func (r *repository) renew(ctx context.Context, old login) login {
	ctx, cancel := context.WithTimeout(ctx, r.MetadataTimeout)
	defer cancel()
	// A refresh token works once, so the new one must be saved, under the lock that Python takes too.
	lock := flock.New(storedTokens(r.TokenFile) + ".lock")
	if locked, _ := lock.TryLockContext(ctx, lockPollInterval); !locked {
		return old
	}
	defer lock.Close()
	if old = readLogin(r.TokenFile); !old.expiresWithin(renewAhead) {
		return old
	}
	config := oauth2.Config{
		ClientID: cmp.Or(os.Getenv("HF_DEVICE_CODE_OAUTH_CLIENT_ID"), loginClient),
		Endpoint: oauth2.Endpoint{TokenURL: r.Endpoint + "/oauth/token", AuthStyle: oauth2.AuthStyleInParams},
	}
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{
		Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
	fresh, err := config.TokenSource(ctx, &oauth2.Token{RefreshToken: old.refresh}).Token()
	if err != nil {
		return old
	}
	section := fmt.Sprintf("hf_token = %s\nrefresh_token = %s\n", fresh.AccessToken, fresh.RefreshToken)
	if !fresh.Expiry.IsZero() {
		section += fmt.Sprintf("expires_at = %d\n", fresh.Expiry.Unix())
	}
	// If these fail, the token still serves this call.
	_ = os.WriteFile(storedTokens(r.TokenFile), []byte(old.before+"\n"+section+"\n"+old.after), 0o600)
	_ = os.WriteFile(r.TokenFile, []byte(fresh.AccessToken), 0o600)
	return login{token: fresh.AccessToken}
}

// login is the active token, with what the INI file of all tokens says of it.
type login struct {
	token, refresh string
	expiresAt      int64  // 0 if it never does
	before, after  string // that file, around this token's settings
}

func (l login) expiresWithin(d time.Duration) bool {
	return l.expiresAt != 0 && l.expiresAt <= time.Now().Add(d).Unix()
}

func storedTokens(tokenFile string) string {
	return filepath.Join(filepath.Dir(tokenFile), "stored_tokens")
}

// sectionBody matches the lines under a heading.
var sectionBody = regexp.MustCompile(`(?m)^\[.*\]((?:\r?\n(?:[^\[\n].*)?)*)`)

func readLogin(tokenFile string) login {
	active, _ := os.ReadFile(tokenFile) // without one, nobody has logged in
	stored, _ := os.ReadFile(storedTokens(tokenFile))
	l, text := login{token: strings.TrimSpace(string(active))}, string(stored)
	for _, at := range sectionBody.FindAllStringSubmatchIndex(text, -1) {
		settings := map[string]string{}
		for line := range strings.Lines(text[at[2]:at[3]]) {
			key, value, _ := strings.Cut(line, "=")
			settings[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
		if l.token != "" && settings["hf_token"] == l.token {
			l.refresh, l.before, l.after = settings["refresh_token"], text[:at[2]], text[at[3]:]
			l.expiresAt, _ = strconv.ParseInt(settings["expires_at"], 10, 64)
		}
	}
	return l
}
