package fieldwork

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"parascope/internal/crowd/design"
	"parascope/internal/crowd/pay"
	"parascope/internal/crowd/studydata"
	"parascope/internal/crowdstats"
	"parascope/internal/store/storetest"
)

func TestPoorAnswersAreTurnedBackAndOthersWordsAreNot(t *testing.T) {
	tr := newTrial(t, openStore(t), smallDesign(2, 4, design.Task{}), 1)
	ann, bob := tr.join("ann"), tr.join("bob")
	tr.write(ann, "Is it vacant?", "Can I use it?")
	lease := tr.desk(ann).Lease
	for _, c := range []struct {
		texts []string
		want  [2]string
	}{
		{nil, [2]string{"write a sentence", "write a sentence"}},
		{[]string{" \u200b\n", "?!"}, [2]string{"write a sentence", "write a sentence"}},
		{[]string{"fine", strings.ToUpper(strings.TrimSuffix(lease.Shown, "?")) + " ."}, [2]string{"", "sentence above"}},
		{[]string{"is it  VACANT", "fine"}, [2]string{"wrote this one earlier", ""}},
		{[]string{"fine", "Fine!"}, [2]string{"", "another of your versions"}},
		{[]string{strings.Repeat("é", 1001), strings.Repeat("é", 1000)}, [2]string{"1001 characters", ""}},
		{[]string{"one", "two", "three"}, [2]string{"More versions", ""}},
	} {
		_, err := tr.Submit(tr.ctx, tr.study, ann.Token, Answer{Lease: lease.ID, Texts: c.texts})
		back, ok := errors.AsType[*TurnedBack](err)
		if !ok {
			t.Fatalf("%.20q: got %v", c.texts, err)
		}
		for i, want := range c.want {
			if !strings.Contains(back.Texts[i], want) || (want == "") != (back.Texts[i] == "") {
				t.Errorf("%.20q: box %d says %q, want %q", c.texts, i+1, back.Texts[i], want)
			}
		}
	}
	tr.write(bob, "Is it vacant?", "two\r\nlines\x00")
	if rows := tr.rows().Paraphrases; len(rows) != 4 || rows[3].Text != "two lines" {
		t.Errorf("stored %+v", rows)
	}
}

func TestTheServerKeepsTheTimeAndFlagsForTheTeam(t *testing.T) {
	d := smallDesign(4, 2, design.Task{Answers: true})
	d.Checks = []design.Check{{Question: "Pick blue.", Choices: []string{"red", "blue"}, Answer: "blue"}}
	tr := newTrial(t, openStore(t), d, 1)
	p := tr.join("ann")

	tr.wait(20 * time.Second)
	answer := tr.fresh(tr.desk(p)) // a reload does not restart the clock
	tr.wait(22 * time.Second)
	if _, err := tr.Submit(tr.ctx, tr.study, p.Token, answer); err == nil || !strings.Contains(err.Error(), "choose one") {
		t.Fatalf("an unanswered check gave %v", err)
	}
	answer.Checks, answer.Pasted = []string{"red"}, []bool{false, true}
	tr.send(p, answer, Stored)

	tr.wait(5 * time.Second)
	tr.write(p, "a", "b")

	answer = tr.fresh(tr.desk(p))
	tr.wait(time.Hour) // late, but nobody else has taken the prompt
	tr.send(p, answer, Stored)

	tr.wait(time.Hour)
	tr.desk(p) // coming back does restart it
	tr.wait(6 * time.Second)
	tr.write(p, "c", "d")

	var got []string
	for _, row := range tr.rows().Paraphrases {
		got = append(got, fmt.Sprint(*row.Seconds, row.Flags))
		if row.Original != "Is room "+strings.TrimPrefix(row.Answer, "answer ")+" free?" {
			t.Errorf("%q has the answer %q", row.Original, row.Answer)
		}
	}
	if want := "42 [],42 [pasted],5 [quick],5 [quick],3600 [],3600 [],6 [],6 []"; strings.Join(got, ",") != want {
		t.Errorf("got %q", got)
	}
	worker := tr.progress().Workers[0]
	if !slices.Equal(worker.Flags, []string{FlagFailedCheck, studydata.FlagPasted, FlagQuick}) || worker.Seconds != 3653 {
		t.Errorf("%+v", worker)
	}
}

func TestAChainGoesOnFromTheDeepestParaphraseThatIsNoDuplicate(t *testing.T) {
	data, second := openStore(t), map[string]bool{}
	for seed := range uint64(8) {
		tr := newTrial(t, data, smallDesign(1, 10, design.Task{Chain: true}), seed)
		tr.write(tr.join("1"), "first", "second")
		p := tr.join("2")
		shown := tr.desk(p).Lease.Shown
		second[shown] = true
		// The prompt's sibling does not count as a step further.
		tr.write(p, map[string]string{"first": "SECOND", "second": "FIRST"}[shown], "deep")

		p = tr.join("3")
		if lease := tr.desk(p).Lease; lease.Shown != "deep" || lease.Depth != 3 || lease.Parent != 4 {
			t.Fatalf("the third worker got %+v", lease)
		}
		tr.write(p, "first", "second")
		if lease := tr.desk(tr.join("4")).Lease; lease.Shown != "deep" {
			t.Fatalf("the fourth worker got %+v", lease)
		}
	}
	if len(second) != 2 || !second["first"] || !second["second"] {
		t.Errorf("the second workers got %v", second)
	}
}

func TestAChainsOriginalIsTurnedBack(t *testing.T) {
	tr := newTrial(t, openStore(t), smallDesign(1, 4, design.Task{Chain: true, Bonus: pay.Novelty}), 1)
	tr.write(tr.join("ann"), "first", "second")
	bo := tr.join("bo")
	_, err := tr.Submit(tr.ctx, tr.study, bo.Token,
		Answer{Lease: tr.desk(bo).Lease.ID, Texts: []string{"third", "is ROOM 0 free"}})
	if back, ok := errors.AsType[*TurnedBack](err); !ok || back.Texts[0] != "" ||
		!strings.Contains(back.Texts[1], "was made from") || len(tr.rows().Paraphrases) != 2 {
		t.Errorf("the original gave %v", err)
	}
}

func TestClosingSettlesThePay(t *testing.T) {
	d := smallDesign(2, 6, design.Task{Bonus: pay.Match})
	d.Pay.RewardCents = 25
	tr := newTrial(t, openStore(t), d, 1)
	for _, name := range []string{"ann", "bob"} {
		p := tr.join(name)
		for range 2 {
			tr.wait(10 * time.Second)
			room := tr.desk(p).Lease.Prompt
			tr.write(p, fmt.Sprint("same ", room), fmt.Sprint(name, room))
		}
	}
	tr.write(tr.join("leaver"), "only", "mine")
	tr.wait(time.Hour)
	before := tr.progress()
	tr.keep(tr.Close(tr.ctx, tr.study.ID))

	var got []string
	for _, stint := range tr.rows().Stints {
		got = append(got, fmt.Sprintf("%s %gs %d+%d", stint.Worker, *stint.Seconds, *stint.PayCents, *stint.BonusCents))
	}
	if slices.Sort(got); strings.Join(got, ", ") != "ann 20s 25+6, bob 20s 25+6, leaver 0s 25+0" ||
		before.SpentCents() != 87 {
		t.Errorf("the stints are %q, and the spend was %d", got, before.SpentCents())
	}
}

func TestAnotherProcessGoesOnWhereOneStopped(t *testing.T) {
	dir := t.TempDir()
	data := storetest.OpenDir(t, dir)
	tr := newTrial(t, data, smallDesign(2, 2, design.Task{}), 1)
	p := tr.join("ann")
	first := tr.fresh(tr.desk(p))
	tr.send(p, first, Stored)
	second := tr.fresh(tr.desk(p))
	check(t, data.Close())

	data = storetest.OpenDir(t, dir)
	tr.Field = newDraft(t, data, design.Blank(), 2).Field
	tr.send(p, first, Stored)
	tr.send(p, second, Stored)
	if progress := tr.progress(); progress.Paraphrases != 4 || progress.Finished != 1 {
		t.Errorf("%+v", progress.Fill)
	}
}

func TestTimeAwayIsNotInTheTable(t *testing.T) {
	tr := newTrial(t, openStore(t), smallDesign(2, 2, design.Task{}), 1)
	p := tr.join("ann")
	tr.wait(20 * time.Second)
	tr.write(p, "a", "b")
	tr.wait(time.Hour)
	tr.desk(p)
	tr.wait(7 * time.Second)
	tr.write(p, "c", "d")
	result, err := crowdstats.Analyze(tr.rows(), crowdstats.Options{})
	check(t, err)
	if got := result.Conditions[0].Metrics[crowdstats.Seconds].Value; got != 7 {
		t.Errorf("Time is %v", got)
	}
}
