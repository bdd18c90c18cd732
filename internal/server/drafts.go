package server

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/model"
	"parascope/internal/runs/intake"
	"parascope/internal/store"
)

// draftLifetime is how long an upload waits for the user to save it.
const draftLifetime = 24 * time.Hour

// draft is a dataset, a study or a model on its way in: downloading, being tried, or waiting for the user's answer.
// Nothing of it is stored yet, so it lives in memory and in a temporary folder.
type draft struct {
	ID     string
	form   *upload
	ctx    context.Context
	cancel context.CancelFunc
	expiry *time.Timer
	tasks  sync.WaitGroup

	mu    sync.Mutex
	state draftState
}

type draftState struct {
	Working  bool
	Step     intake.Step
	Err      error
	File     intake.DatasetFile
	Folder   intake.ModelFolder
	Choices  intake.ModelChoices
	Question *model.Question // the last one that the model raised
	StudyID  string          // the study that its judgments are for
	Location string          // the page of the record that it became
}

func (d *draft) snapshot() draftState {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.state
}

func (d *draft) update(change func(*draftState)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change(&d.state)
}

// by makes the author of a request the author of whatever the draft's tasks store.
func (d *draft) by(request context.Context) *draft {
	d.update(func(*draftState) { d.ctx = auth.WithActor(d.ctx, auth.Actor(request)) })
	return d
}

// work runs a task in the background, unless one is under way or the draft is saved or discarded.
func (d *draft) work(task func(ctx context.Context, tell intake.Tell) error) {
	d.update(func(state *draftState) {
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
				d.update(func(state *draftState) { state.Working, state.Err = false, err })
			}()
			err = task(d.ctx, func(step intake.Step) { d.update(func(state *draftState) { state.Step = step }) })
		})
	})
}

// saved frees the draft's files, and sends anyone who comes back to it on to the record.
func (d *draft) saved(location string) {
	d.update(func(state *draftState) { state.Location = location })
	d.form.remove()
}

type drafts struct {
	mu   sync.Mutex
	open map[string]*draft
}

// add takes over an upload.
func (all *drafts) add(form *upload, state draftState) *draft {
	d := &draft{ID: store.NewSecret(), form: form, state: state}
	d.ctx, d.cancel = context.WithCancel(context.Background())
	all.mu.Lock()
	defer all.mu.Unlock()
	d.expiry = time.AfterFunc(draftLifetime, func() { all.discard(d.ID) })
	all.open[d.ID] = d
	return d
}

func (all *drafts) find(id string) (*draft, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if d, ok := all.open[id]; ok {
		return d, nil
	}
	return nil, fault.NotFound.Errorf("this upload is gone, because it was discarded, a day has passed or the server has restarted: add it again")
}

func (all *drafts) discard(id string) {
	all.mu.Lock()
	d := all.open[id]
	delete(all.open, id)
	all.mu.Unlock()
	if d == nil {
		return
	}
	d.expiry.Stop()
	d.update(func(*draftState) { d.cancel() })
	d.tasks.Wait()
	d.form.remove()
}

func (all *drafts) close() {
	all.mu.Lock()
	ids := slices.Collect(maps.Keys(all.open))
	all.mu.Unlock()
	for _, id := range ids {
		all.discard(id)
	}
}

func (s *Server) discardDraft(next string) func(*gin.Context) error {
	return func(c *gin.Context) error {
		s.drafts.discard(c.Param("id"))
		return redirect(c, next)
	}
}

// workingPage is the page of a draft whose task is under way.
type workingPage struct {
	Title, Path string
	Step        intake.Step
}
