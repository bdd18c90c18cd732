package fieldwork

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"parascope/internal/crowd/design"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowd/studydata"
	"parascope/internal/store"
	"parascope/internal/store/storetest"
	"parascope/internal/testenv"
)

var check = testenv.Check

func openStore(t testing.TB) *store.Store {
	data := storetest.Open(t)
	return data
}

// trial is one open study, with a clock that moves only when told to.
type trial struct {
	*Field
	t       testenv.Failer
	ctx     context.Context
	study   *Study
	clock   time.Time
	written int
}

func smallDesign(prompts, quota int, baseline design.Task, variants ...design.Variant) *design.Design {
	domain := design.Domain{Name: "test"}
	for i := range prompts {
		domain.Prompts = append(domain.Prompts,
			design.Prompt{Text: fmt.Sprintf("Is room %d free?", i), Answer: fmt.Sprint("answer ", i)})
	}
	return &design.Design{
		Quota: quota, Domains: []design.Domain{domain}, Baseline: baseline, Variants: variants,
		Pay: design.Pay{ParaphraseCents: 5, BonusCents: 3},
	}
}

func newDraft(t testenv.Failer, data *store.Store, d *design.Design, seed uint64) *trial {
	t.Helper()
	tr := &trial{
		Field: New(studies.NewCatalog(data)), t: t, ctx: context.Background(),
		clock: time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC),
	}
	tr.Now, tr.Pick = func() time.Time { return tr.clock }, rand.New(rand.NewPCG(seed, 0)).IntN
	tr.keep(tr.Create(tr.ctx, studies.Study{Name: store.NewID()}, d))
	return tr
}

func newTrial(t testenv.Failer, data *store.Store, d *design.Design, seed uint64) *trial {
	t.Helper()
	tr := newDraft(t, data, d, seed)
	tr.keep(tr.Open(tr.ctx, tr.study.ID))
	return tr
}

func (tr *trial) keep(study *Study, err error) {
	tr.t.Helper()
	check(tr.t, err)
	tr.study = study
}

func (tr *trial) wait(d time.Duration) { tr.clock = tr.clock.Add(d) }

func (tr *trial) join(worker string) *Participant {
	tr.t.Helper()
	p, err := tr.Join(tr.ctx, tr.study.ID, Arrival{Worker: worker})
	check(tr.t, err)
	return p
}

func (tr *trial) refuses(visitor Arrival, want Refusal) {
	tr.t.Helper()
	if _, err := tr.Join(tr.ctx, tr.study.ID, visitor); !errors.Is(err, want) {
		tr.t.Fatalf("%+v: got %v, want %v", visitor, err, want)
	}
}

func (tr *trial) desk(p *Participant) *Desk {
	tr.t.Helper()
	desk, err := tr.Resume(tr.ctx, tr.study, p.Token)
	check(tr.t, err)
	return desk
}

// fresh returns an answer that nobody has given.
func (tr *trial) fresh(desk *Desk) Answer {
	answer := Answer{Lease: desk.Lease.ID}
	for range desk.Condition.PerPrompt {
		tr.written++
		answer.Texts = append(answer.Texts, fmt.Sprint("version ", tr.written))
	}
	return answer
}

func (tr *trial) send(p *Participant, answer Answer, want Outcome) {
	tr.t.Helper()
	if outcome, err := tr.Submit(tr.ctx, tr.study, p.Token, answer); outcome != want || err != nil {
		tr.t.Fatalf("%+v: got %q and %v, want %q", answer, outcome, err, want)
	}
}

func (tr *trial) write(p *Participant, texts ...string) {
	tr.t.Helper()
	tr.send(p, Answer{Lease: tr.desk(p).Lease.ID, Texts: texts}, Stored)
}

func (tr *trial) finish(p *Participant) {
	tr.t.Helper()
	for desk := tr.desk(p); desk.Lease != nil; desk = tr.desk(p) {
		tr.send(p, tr.fresh(desk), Stored)
	}
}

func (tr *trial) rows() *studydata.Study {
	tr.t.Helper()
	rows, err := tr.catalog.Load(tr.ctx, tr.study.ID)
	check(tr.t, err)
	return rows
}

func (tr *trial) progress() *Progress {
	tr.t.Helper()
	progress, err := tr.Progress(tr.ctx, tr.study)
	check(tr.t, err)
	return progress
}
