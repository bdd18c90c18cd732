package uploads

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/model"
	"parascope/internal/runs"
	"parascope/internal/runs/intake"
	"parascope/internal/server/site"
	"parascope/internal/store"
)

const (
	// draftLifetime is how long an upload waits for the user to save it.
	draftLifetime = 24 * time.Hour
	timeToCorrect = 30 * time.Minute
)

// ErrNotShown turns back a form whose answers give something other than its preview showed.
var ErrNotShown = fault.Conflict.Errorf("nothing is saved yet, because your changes alter what is read: " +
	"check the new preview, then save")

// WasShown compares what a form would save with what its preview showed, by their digests.
func WasShown(fields url.Values, digest string) bool {
	return !fields.Has("shown") || fields.Get("shown") == digest
}

// Draft is a dataset, a study or a model on its way in: downloading, being tried, or waiting for the user's answer.
// Nothing of it is stored yet, so it lives in memory and in a temporary folder.
type Draft struct {
	ID     string
	Form   *Form
	ctx    context.Context
	cancel context.CancelFunc
	expiry *time.Timer
	tasks  sync.WaitGroup
	// Turn is held by a request that may save the draft, so that a double click saves it once.
	Turn sync.Mutex

	mu    sync.Mutex
	state DraftState
}

// DraftState is how far a draft has come.
type DraftState struct {
	Working  bool
	Step     intake.Step
	Err      error
	Files    intake.DatasetFiles
	Dataset  *runs.Dataset // the last that was saved from the Files
	Folder   intake.ModelFolder
	Choices  intake.ModelChoices
	Question *model.Question // the last one that the model raised
	StudyID  string          // the study that its judgments are for
	Answers  string          // the form that saved it
	Location string          // the page of the record that it became
}

// Snapshot returns the state as it is now.
func (d *Draft) Snapshot() DraftState {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.state
}

// Update changes the state under its lock.
func (d *Draft) Update(change func(*DraftState)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change(&d.state)
}

// By makes the author of a request the author of whatever the draft's tasks store.
func (d *Draft) By(request context.Context) *Draft {
	d.Update(func(*DraftState) { d.ctx = auth.WithActor(d.ctx, auth.Actor(request)) })
	return d
}

// Work runs a task in the background, unless one is under way or the draft is saved or discarded.
func (d *Draft) Work(task func(ctx context.Context, tell intake.Tell) error) {
	d.Update(func(state *DraftState) {
		if state.Working || state.Location != "" || d.ctx.Err() != nil {
			return
		}
		state.Working, state.Step, state.Err = true, intake.Step{Text: "Starting"}, nil
		d.tasks.Go(func() {
			var err error
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("adding an upload panicked: %v", cause)
				}
				d.Update(func(state *DraftState) { state.Working, state.Err = false, err })
			}()
			err = task(d.ctx, func(step intake.Step) { d.Update(func(state *DraftState) { state.Step = step }) })
		})
	})
}

// Saved frees the draft's files, and sends anyone who comes back to it on to the record.
func (d *Draft) Saved(location string) {
	d.Update(func(state *DraftState) { state.Location = location })
	d.Form.Remove()
}

// SavedDataset keeps the files a little longer, for a user who goes back to correct how they were read.
func (d *Draft) SavedDataset(record *runs.Dataset) {
	d.Update(func(state *DraftState) { state.Dataset = record })
	d.expiry.Reset(timeToCorrect)
}

// Drafts holds the drafts of one server.
type Drafts struct {
	mu   sync.Mutex
	open map[string]*Draft
}

// Add takes over an upload.
func (all *Drafts) Add(form *Form, state DraftState) *Draft {
	d := &Draft{ID: store.NewSecret(), Form: form, state: state}
	d.ctx, d.cancel = context.WithCancel(context.Background())
	all.mu.Lock()
	defer all.mu.Unlock()
	d.expiry = time.AfterFunc(draftLifetime, func() { all.discard(d.ID) })
	all.open[d.ID] = d
	return d
}

// Find returns the draft with an id.
func (all *Drafts) Find(id string) (*Draft, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if d, ok := all.open[id]; ok {
		return d, nil
	}
	return nil, fault.NotFound.Errorf("this upload is gone, because it was discarded, " +
		"its time has passed or the server has restarted: add it again")
}

func (all *Drafts) discard(id string) {
	all.mu.Lock()
	d := all.open[id]
	delete(all.open, id)
	all.mu.Unlock()
	if d == nil {
		return
	}
	d.expiry.Stop()
	d.Update(func(*DraftState) { d.cancel() })
	d.tasks.Wait()
	d.Form.Remove()
}

// Close discards every draft.
func (all *Drafts) Close() {
	all.mu.Lock()
	ids := slices.Collect(maps.Keys(all.open))
	all.mu.Unlock()
	for _, id := range ids {
		all.discard(id)
	}
}

// NewDrafts returns an empty set.
func NewDrafts() *Drafts { return &Drafts{open: map[string]*Draft{}} }

// DiscardThen serves the button that discards a draft, and leads on to a page.
func (all *Drafts) DiscardThen(next string) site.Handler {
	return func(c *gin.Context) error {
		all.discard(c.Param("id"))
		return site.Redirect(c, next)
	}
}

// DraftAnswers returns the fields of a draft's form, which asks for a preview by GET, and saves the draft by POST.
func DraftAnswers(c *gin.Context) (fields url.Values, save bool) {
	if c.Request.Method == http.MethodPost {
		return c.Request.PostForm, true
	}
	return c.Request.URL.Query(), false
}
