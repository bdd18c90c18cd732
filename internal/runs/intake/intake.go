// Package intake turns what a user hands over (a file, a folder, an archive or a Hugging Face name) into a
// dataset or a working model. The command line and the server both go through it.
package intake

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"parascope/internal/base/archive"
	"parascope/internal/base/fault"
	"parascope/internal/base/host"
	"parascope/internal/dataset/tabular"
	"parascope/internal/model/hub"
	"parascope/internal/scorer"
)

// Intake holds the settings under which things are taken in.
type Intake struct {
	Hub     *hub.Client
	Limits  tabular.Limits // UnpackedBytes applies to model archives too
	Scoring scorer.Config
}

// Step is the stage that a slow task has reached.
type Step struct {
	Text        string
	Done, Total int64 // bytes; Total is zero where the length is unknown
}

// String gives the step with its bytes.
func (s Step) String() string {
	if s.Total == 0 {
		return s.Text
	}
	return fmt.Sprintf("%s: %s of %s", s.Text, humanize.Bytes(uint64(s.Done)), humanize.Bytes(uint64(s.Total)))
}

// Tell receives the steps of a task. It may be nil.
type Tell func(Step)

func (tell Tell) step(step Step) {
	if tell != nil {
		tell(step)
	}
}

func (tell Tell) download(ref hub.Ref) func(hub.Progress) {
	return func(progress hub.Progress) {
		if progress.Wait > 0 {
			tell.step(Step{Text: "Waiting " + progress.Wait.String() + " for Hugging Face's rate limit"})
			return
		}
		tell.step(Step{"Downloading " + ref.Repo, progress.Done, progress.Total})
	}
}

// blame marks an error as the input's fault, so that its message reaches the user.
func blame(err error) error {
	switch {
	case err == nil || errors.Is(err, context.Canceled) || host.IsNoSpace(err):
		return err
	case errors.Is(err, tabular.ErrTooLarge) || errors.Is(err, archive.ErrTooLarge) || errors.Is(err, hub.ErrTooLarge):
		return fault.TooLarge.Errorf("%w", err)
	}
	return fault.Invalid.Errorf("%w", err)
}
