package hub

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// The errors that Client returns match these under errors.Is, and name the cause and the next step themselves.
var (
	// ErrNotFound is a missing repository, revision or file. The hub reports a private repository the same way.
	ErrNotFound = errors.New("not found on Hugging Face")
	// ErrGated is a repository whose terms the user must accept first.
	ErrGated = errors.New("gated on Hugging Face")
	// ErrForbidden is any other refusal, such as a revoked token or a proxy's block.
	ErrForbidden = errors.New("refused by Hugging Face")
	// ErrOffline means that the hub is out of reach, or switched off, and the cache lacks the files.
	ErrOffline = errors.New("offline and not in the Hugging Face cache")
	// ErrTooLarge means that the files add up to more than Client.MaxBytes. Nothing was downloaded.
	ErrTooLarge = errors.New("download too large")
	// ErrCorrupt means that a file kept arriving with the wrong content. It was not kept.
	ErrCorrupt = errors.New("download damaged")
)

// failure matches a sentinel without repeating the sentinel's words in its message.
type failure struct {
	kind    error
	message string
}

func (f *failure) Error() string { return f.message }
func (f *failure) Unwrap() error { return f.kind }

func fail(kind error, format string, args ...any) error {
	return &failure{kind: kind, message: fmt.Sprintf(format, args...)}
}

// refusal explains an answer that asking again would not change. file is empty for a question about the repository.
func (r *repository) refusal(resp *http.Response, file string) error {
	name := fmt.Sprintf("the %s %s", r.ref.kind(), r.ref.Repo)
	code, reason := resp.Header.Get("X-Error-Code"), resp.Header.Get("X-Error-Message")
	hasToken := r.Token != ""
	tokenStep := "set HF_TOKEN to an access token (or run `hf auth login`)"
	if r.loginExpired {
		tokenStep = "run `hf auth login` again, since your login has expired"
	}
	answer := resp.Status
	if reason != "" {
		answer += ": " + reason
	}

	switch status := resp.StatusCode; {
	case code == "GatedRepo" && hasToken:
		return fail(ErrGated, "%s is gated, and your token's account has no access yet: ask for it at %s, "+
			"and let the token read gated repositories", name, r.page())
	case code == "GatedRepo":
		return fail(ErrGated, "%s is gated: accept its terms at %s, then %s", name, r.page(), tokenStep)
	case code == "RevisionNotFound":
		return fail(ErrNotFound, "%s has no revision %q: choose a branch, tag or commit at %s, or leave the revision out",
			name, r.ref.revision(), r.page())
	case code == "EntryNotFound" || (status == http.StatusNotFound && code == "" && file != ""):
		return fail(ErrNotFound, "%s has no %q: see its files at %s", name, file, r.page())
	case status == http.StatusUnauthorized && hasToken && (code == "" || strings.Contains(reason, "credentials")):
		return fail(ErrForbidden, "Hugging Face did not accept your token (%s): renew it, "+
			"or unset HF_TOKEN and run `hf auth logout` to go without one", answer)
	case code == "RepoNotFound" || status == http.StatusNotFound || status == http.StatusUnauthorized:
		step := tokenStep
		if hasToken {
			step = "use a token that may read it"
		}
		return fail(ErrNotFound, "%s was not found on Hugging Face: check the spelling or, if it is private, %s", name, step)
	case status == http.StatusForbidden || status == http.StatusUnavailableForLegalReasons:
		return fail(ErrForbidden, "Hugging Face refused %s (%s): check that %s opens from this machine, "+
			"and that your token or proxy allows it", name, answer, r.page())
	}
	return fmt.Errorf("asking for %s got an unexpected answer (%s): check HF_ENDPOINT and any proxy", name, answer)
}

// notCached explains why what is missing cannot be fetched: cause, or offline mode if cause is nil.
func (r *repository) notCached(what string, cause error) error {
	_, transient := errors.AsType[*transientError](cause)
	switch {
	case cause == nil:
		return fail(ErrOffline, "%s is not in the Hugging Face cache (%s), and offline mode is on: "+
			"unset HF_HUB_OFFLINE to download it", what, r.CacheDir)
	case transient:
		return fail(ErrOffline, "%s is not in the Hugging Face cache, and could not be downloaded (%v): "+
			"check the network, HTTPS_PROXY and HF_ENDPOINT, then try again", what, cause)
	}
	return cause
}
