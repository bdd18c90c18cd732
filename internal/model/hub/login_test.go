package hub_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"parascope/internal/model/hub"
	"parascope/internal/model/hub/hubtest"
)

// logIn saves tokens as huggingface_hub does, and returns the file of all of them and the tokens that the hub is sent.
func (f *fixture) logIn(expiresIn time.Duration) (stored string, sent *[]string) {
	home := f.t.TempDir()
	f.client.TokenFile, stored, sent = filepath.Join(home, "token"), filepath.Join(home, "stored_tokens"), new([]string)
	writeFile(f.t, f.client.TokenFile, []byte("old\n"))
	writeFile(f.t, stored, fmt.Appendf(nil, "[a]\nhf_token = first\n\n[oauth-me]\nhf_token = old\nrefresh_token = once\n"+
		"expires_at = %d\n\n[z]\nhf_token = last\n\n", time.Now().Add(expiresIn).Unix()))
	f.Inject("/revision/", hubtest.Always, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		*sent = append(*sent, r.Header.Get("Authorization"))
		r.Header.Del("Authorization")
		next.ServeHTTP(w, r)
	})
	return stored, sent
}

func TestExpiredLoginIsRenewedOnceAndSaved(t *testing.T) {
	f := setup(t)
	stored, sent := f.logIn(-time.Minute)
	f.Inject("/oauth/token", 1, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if r.PostFormValue("grant_type") != "refresh_token" || r.PostFormValue("refresh_token") != "once" ||
			r.PostFormValue("client_id") == "" {
			t.Errorf("asked with %v", r.PostForm)
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token": "new", "refresh_token": "twice", "expires_in": 2592000}`)
	})
	f.mustGet("vocab.txt")
	f.mustGet("vocab.txt")
	if got := strings.Join(*sent, ","); got != "Bearer new,Bearer new" {
		t.Errorf("sent %q", got)
	}
	wantFile(t, f.client.TokenFile, []byte("new"))
	text, _ := os.ReadFile(stored)
	before, after, _ := strings.Cut(string(text), "expires_at = ")
	if before != "[a]\nhf_token = first\n\n[oauth-me]\nhf_token = new\nrefresh_token = twice\n" ||
		strings.TrimLeft(after, "0123456789") != "\n\n[z]\nhf_token = last\n\n" {
		t.Errorf("saved %q", text)
	}
}

func TestLoginThatCannotBeRenewedServesOnlyUntilItExpires(t *testing.T) {
	for expiresIn, want := range map[time.Duration]string{time.Minute: "Bearer old", -time.Minute: ""} {
		t.Run(expiresIn.String(), func(t *testing.T) {
			f := setup(t)
			_, sent := f.logIn(expiresIn)
			f.Inject("/oauth/token", hubtest.Always, hubtest.Status(http.StatusBadRequest))
			if f.mustGet("vocab.txt"); (*sent)[0] != want {
				t.Errorf("sent %q, want %q", *sent, want)
			}
			f.ref.Repo = "acme/private"
			if _, err := f.get(); strings.Contains(fmt.Sprint(err), "login has expired") != (want == "") {
				t.Errorf("error = %v", err)
			}
		})
	}
}

func TestRateLimitIsWaitedOutAndTold(t *testing.T) {
	f := setup(t)
	f.Inject("/revision/", 1, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("RateLimit", `"api";r=0;t=254`)
		w.WriteHeader(http.StatusTooManyRequests)
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var wait time.Duration
	_, err := f.client.Model(ctx, f.ref, pick(), func(progress hub.Progress) {
		wait = progress.Wait
		cancel()
	})
	if !errors.Is(err, context.Canceled) || wait != 255*time.Second {
		t.Errorf("waited %v: %v", wait, err)
	}
}
