package fieldwork

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"parascope/internal/crowd/design"
	"parascope/internal/crowd/studies"
	"parascope/internal/store"
)

// tab is a page that a worker has open, with the answer that it would send.
type tab struct {
	worker *Participant
	answer Answer
}

// crowdModel does to a study whatever a crowd might, and remembers what was acknowledged.
type crowdModel struct {
	*trial
	workers      []*Participant
	tabs         []tab
	acknowledged map[string][]string // by lease
}

func (m *crowdModel) arrive(t *rapid.T) {
	name := fmt.Sprint("w", rapid.IntRange(0, 12).Draw(t, "worker"))
	visitor := Arrival{Worker: name, Assignment: rapid.SampledFrom([]string{"a", "a", "b"}).Draw(t, "assignment")}
	if rapid.Bool().Draw(t, "shouting") {
		visitor.Worker = strings.ToUpper(name)
	}
	p, err := m.Join(m.ctx, m.study.ID, visitor)
	known := slices.IndexFunc(m.workers, func(w *Participant) bool { return strings.EqualFold(w.Worker, name) })
	switch {
	case known >= 0 && m.workers[known].Assignment == visitor.Assignment:
		if err != nil || p.Token != m.workers[known].Token {
			t.Fatalf("%+v did not get their place back: %v", visitor, err)
		}
	case known >= 0:
		if !errors.Is(err, Returning) {
			t.Fatalf("%+v came back, and got %v", visitor, err)
		}
	case m.study.State == Paused:
		if !errors.Is(err, IsPaused) {
			t.Fatalf("a paused study answered %v", err)
		}
	case !errors.Is(err, Full):
		check(t, err)
		m.workers = append(m.workers, p)
		m.tabs = append(m.tabs, tab{p, m.fresh(m.desk(p))}) // whoever is admitted has a prompt
	}
}

func (m *crowdModel) load(t *rapid.T) {
	if len(m.workers) == 0 {
		return
	}
	p := rapid.SampledFrom(m.workers).Draw(t, "worker")
	if desk, err := m.Resume(m.ctx, m.study, p.Token); !errors.Is(err, Lapsed) {
		if check(t, err); desk.Lease != nil {
			m.tabs = append(m.tabs, tab{p, m.fresh(desk)})
		}
	}
}

func (m *crowdModel) submit(t *rapid.T) {
	if len(m.tabs) == 0 {
		return
	}
	open := m.tabs[len(m.tabs)-1-rapid.IntRange(0, len(m.tabs)-1).Draw(t, "tabs back")]
	outcome, err := m.Submit(m.ctx, m.study, open.worker.Token, open.answer)
	check(t, err)
	before, answered := m.acknowledged[open.answer.Lease]
	switch {
	case !answered && outcome == Stored:
		m.acknowledged[open.answer.Lease] = open.answer.Texts
	case !answered && outcome == TooLate:
	case answered && outcome == Stored && slices.Equal(before, open.answer.Texts):
	case answered && outcome == AlreadyAnswered && !slices.Equal(before, open.answer.Texts):
	default:
		t.Fatalf("%+v gave %q after %v", open.answer, outcome, before)
	}
}

func (m *crowdModel) verify(t *rapid.T) {
	rows := m.rows().Paraphrases
	stored, perPrompt, conditionOf, submissionOf := map[string][]string{}, map[[2]string]int{}, map[string]string{},
		map[[2]string]string{}
	for _, p := range rows {
		stored[p.Submission] = append(stored[p.Submission], p.Text)
		if perPrompt[[2]string{
			p.Condition, p.Original,
		}]++; perPrompt[[2]string{p.Condition, p.Original}] > m.study.Design.Quota {
			t.Fatalf("the quota of %q in %s is overrun", p.Original, p.Condition)
		}
		worker := strings.ToLower(p.Worker)
		if other, seen := conditionOf[worker]; seen && other != p.Condition {
			t.Fatalf("%s is in %s and in %s", worker, other, p.Condition)
		}
		if other, seen := submissionOf[[2]string{worker, p.Original}]; seen && other != p.Submission {
			t.Fatalf("%s got %q twice", worker, p.Original)
		}
		conditionOf[worker], submissionOf[[2]string{worker, p.Original}] = p.Condition, p.Submission
		if p.Parent == 0 && (p.Depth != 1 || p.Prompt != p.Original) {
			t.Fatalf("%+v has no parent", p)
		} else if p.Parent > 0 {
			if parent := rows[p.Parent-1]; p.Condition != "Chain" || parent.Condition != p.Condition ||
				parent.Original != p.Original || parent.Text != p.Prompt || parent.Depth != p.Depth-1 {
				t.Fatalf("%+v does not hang from %+v", p, parent)
			}
		}
	}
	if fmt.Sprint(stored) != fmt.Sprint(m.acknowledged) {
		t.Fatalf("stored %v, but acknowledged %v", stored, m.acknowledged)
	}
}

func TestNoCrowdOverrunsAQuotaAndEveryStudyCanBeFilledExactly(t *testing.T) {
	data := openStore(t)
	rapid.Check(t, func(t *rapid.T) {
		prompts, quota := rapid.IntRange(1, 3).Draw(t, "prompts"), 2*rapid.IntRange(1, 2).Draw(t, "turns")
		d := smallDesign(prompts, quota, design.Task{PerWorker: rapid.IntRange(1, 4).Draw(t, "per worker")},
			design.Variant{Name: "Chain", Chain: new(true)}, design.Variant{Name: "One", PerPrompt: 1})
		m := &crowdModel{trial: newTrial(t, data, d, rapid.Uint64().Draw(t, "seed")), acknowledged: map[string][]string{}}
		t.Repeat(map[string]func(*rapid.T){
			"arrive": m.arrive, "arrive too": m.arrive, "load": m.load, "submit": m.submit, "submit too": m.submit, "": m.verify,
			"wait": func(t *rapid.T) {
				m.wait(rapid.SampledFrom([]time.Duration{5, 300, 600}).Draw(t, "seconds") * time.Second)
			},
			"manage": func(t *rapid.T) {
				switch rapid.SampledFrom([]string{"open", "open", "pause", "extend"}).Draw(t, "step") {
				case "open":
					m.keep(m.Open(m.ctx, m.study.ID))
				case "pause":
					m.keep(m.Pause(m.ctx, m.study.ID))
				default:
					m.keep(m.Extend(m.ctx, m.study.ID, quota+2))
				}
			},
		})

		// Everybody so far leaves, and newcomers do the rest.
		m.keep(m.Open(m.ctx, m.study.ID))
		m.wait(time.Hour)
		for i := 0; ; i++ {
			p, err := m.Join(m.ctx, m.study.ID, Arrival{Worker: fmt.Sprint("newcomer", i)})
			if errors.Is(err, Full) {
				break
			}
			check(t, err)
			for desk := m.desk(p); desk.Lease != nil; desk = m.desk(p) {
				answer := m.fresh(desk)
				m.send(p, answer, Stored)
				m.acknowledged[answer.Lease] = answer.Texts
			}
		}
		m.verify(t)
		if got, want := len(m.rows().Paraphrases), 3*prompts*m.study.Design.Quota; got != want || !m.progress().Full {
			t.Fatalf("the study is full with %d paraphrases, not %d", got, want)
		}
	})
}

func TestWorkersAtOnceFillEveryQuotaExactly(t *testing.T) {
	data := openStore(t)
	tr := newTrial(t, data, smallDesign(4, 6, design.Task{PerWorker: 3}, design.Variant{Name: "Chain", Chain: new(true)}),
		1)
	field := New(studies.NewCatalog(data))
	work := func(name string) error {
		p, err := field.Join(t.Context(), tr.study.ID, Arrival{Worker: name})
		for err == nil {
			var desk *Desk
			if desk, err = field.Resume(t.Context(), tr.study, p.Token); err != nil || desk.Lease == nil {
				break
			}
			_, err = field.Submit(t.Context(), tr.study, p.Token,
				Answer{Lease: desk.Lease.ID, Texts: []string{store.NewID(), store.NewID()}})
		}
		return err
	}
	for round := 0; !tr.progress().Full; round++ {
		if round > 24 {
			t.Fatalf("it does not fill: %+v", tr.progress())
		}
		var all sync.WaitGroup
		for i := range 40 {
			all.Go(func() { // two tabs of each worker
				if err := work(fmt.Sprint(round, "-", i/2)); err != nil && !errors.Is(err, Full) {
					t.Error(err)
				}
			})
		}
		all.Wait()
	}
	counts := map[string]int{}
	for _, p := range tr.rows().Paraphrases {
		counts[p.Condition+p.Original]++
	}
	for prompt, count := range counts {
		if count != 6 || len(counts) != 8 {
			t.Errorf("%s has %d paraphrases, among %d prompts", prompt, count, len(counts))
		}
	}
}
